package dev.gyre.sql.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import dev.gyre.sql.table.ColumnFit;
import dev.gyre.sql.table.Times;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A value that came with a type, from Java, JDBC or Parquet. A timestamp's cell is its ISO text.
 *
 * @param floating whether it was a binary floating-point number; its cell is then the shortest decimal that reads back as it
 */
record TypedValue(Cell cell, TypeKind kind, boolean floating) {
    /** Its kind means nothing. */
    static final TypedValue NULL = new TypedValue(Cell.NULL, TypeKind.TEXT, false);

    /** Far beyond what a column holds, and small enough to compute with. */
    private static final int MAX_PLACES = 400;

    static TypedValue of(@Nullable Object value) throws ColumnFit.Mismatch {
        return switch (value) {
            case null -> NULL;
            case Cell.Null _ -> NULL;
            case Cell.Int(BigInteger whole) -> of(whole);
            case Cell.Decimal(BigDecimal number) -> of(number);
            case Cell.Bool(boolean truth) -> of(truth);
            case Cell.Date(LocalDate day) -> of(day);
            case Cell.Text(String text) -> of(text);
            case Long _, Integer _, Short _, Byte _ -> of(BigInteger.valueOf(((Number) value).longValue()));
            case BigInteger whole -> new TypedValue(new Cell.Int(whole), TypeKind.INTEGER, false);
            case BigDecimal number -> decimal(number, false);
            case Double _, Float _ -> {
                if (!Double.isFinite(((Number) value).doubleValue())) {
                    throw new ColumnFit.Mismatch(ErrorCode.INVALID_VALUE, "is NaN or infinite; make it NULL");
                }
                yield decimal(new BigDecimal(value.toString()).stripTrailingZeros(), true);
            }
            case Boolean truth -> new TypedValue(new Cell.Bool(truth), TypeKind.BOOLEAN, false);
            case LocalDate day -> new TypedValue(new Cell.Date(day), TypeKind.DATE, false);
            case LocalDateTime clock -> time(clock.toInstant(ZoneOffset.UTC), TypeKind.TIMESTAMP);
            case Instant _, OffsetDateTime _, ZonedDateTime _ ->
                time(Instant.from((TemporalAccessor) value), TypeKind.TIMESTAMPTZ);
            case UUID _, Character _ -> of(value.toString());
            case String text -> {
                if (Cells.hasTooManyMarks(text) || !UTF_8.newEncoder().canEncode(text)) {
                    throw new ColumnFit.Mismatch(
                            ErrorCode.INVALID_VALUE,
                            "has half of a surrogate pair, or over " + Cells.MARKS + " combining marks in a row");
                }
                yield new TypedValue(new Cell.Text(text), TypeKind.TEXT, false);
            }
            default ->
                throw new ColumnFit.Mismatch(
                        ErrorCode.TYPE_MISMATCH,
                        "is a " + value.getClass().getTypeName()
                                + "; give a number, a boolean, a string, or a date or a timestamp of java.time");
        };
    }

    private static TypedValue decimal(BigDecimal number, boolean floating) throws ColumnFit.Mismatch {
        if (Math.abs((long) number.scale()) > MAX_PLACES) {
            throw new ColumnFit.Mismatch(ErrorCode.OUT_OF_RANGE, "has more digits than any column holds");
        }
        return new TypedValue(new Cell.Decimal(number), TypeKind.DECIMAL, floating);
    }

    private static TypedValue time(Instant instant, TypeKind kind) {
        return new TypedValue(
                new Cell.Text(Times.spell(Times.seconds(instant), kind == TypeKind.TIMESTAMPTZ)), kind, false);
    }

    /** The number, the days or the seconds by which a type is sized; null for other values. */
    @Nullable
    BigDecimal magnitude() {
        return switch (cell) {
            case Cell.Int(BigInteger whole) -> new BigDecimal(whole);
            case Cell.Decimal(BigDecimal number) -> number;
            case Cell.Date(LocalDate day) -> BigDecimal.valueOf(day.toEpochDay());
            case Cell.Text(String time)
            when kind != TypeKind.TEXT -> Times.seconds(Times.parse(time).instant());
            default -> null;
        };
    }

    void write(DataOutputStream out) throws IOException {
        byte[] text = cell.toString().getBytes(UTF_8);
        out.writeInt(cell instanceof Cell.Null ? -1 : text.length);
        out.writeByte(kind.ordinal());
        out.writeBoolean(floating);
        out.write(text);
    }

    static TypedValue read(DataInputStream in) throws IOException {
        int length = in.readInt();
        TypeKind kind = TypeKind.values()[in.readByte()];
        boolean floating = in.readBoolean();
        if (length < 0) {
            return NULL;
        }
        String text = new String(in.readNBytes(length), UTF_8);
        Cell cell = switch (kind) {
            case BOOLEAN -> new Cell.Bool(Boolean.parseBoolean(text));
            case INTEGER -> new Cell.Int(new BigInteger(text));
            case DECIMAL -> new Cell.Decimal(new BigDecimal(text));
            case DATE -> new Cell.Date(LocalDate.parse(text));
            case TIMESTAMP, TIMESTAMPTZ, TEXT -> new Cell.Text(text);
        };
        return new TypedValue(cell, kind, floating);
    }
}
