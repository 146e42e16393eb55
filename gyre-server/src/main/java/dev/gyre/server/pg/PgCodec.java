package dev.gyre.server.pg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.server.pg.catalog.PgType;
import dev.gyre.server.pg.catalog.PgValues;
import dev.gyre.sql.Cell;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Values on the wire, as text or in PostgreSQL's binary forms. */
final class PgCodec {
    private static final LocalDate EPOCH = LocalDate.of(2000, 1, 1);
    private static final BigInteger BASE = BigInteger.valueOf(10_000);
    private static final long DAY = TimeUnit.DAYS.toMicros(1);
    private static final int NEGATIVE = 0x4000;
    private static final int MAX_DIGITS = 256;

    /** How pgjdbc spells a date, with no type and with the JVM's offset. */
    private static final Pattern JDBC_DATE = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) [+-]\\d\\d(:\\d\\d){0,2}");

    /** A timestamp as the time since 2000 began, or an interval, with the text that stands for it. */
    record Timed(Duration value, String text) {
        static Timed of(LocalDateTime time, String text) {
            return new Timed(Duration.between(EPOCH.atStartOfDay(), time), text);
        }

        @Override
        public String toString() {
            return text;
        }

        private long microseconds() {
            return BigDecimal.valueOf(value.getSeconds())
                    .add(BigDecimal.valueOf(value.getNano(), 9))
                    .movePointRight(6)
                    .longValueExact();
        }
    }

    private PgCodec() {}

    static byte[] encode(Object value, PgType type, boolean binary) {
        if (!binary) {
            return (value instanceof LocalDate date ? text(date) : PgValues.text(value)).getBytes(UTF_8);
        }
        try {
            return switch (type) {
                case BOOL -> new byte[] {(byte) (PgValues.truth(value) ? 1 : 0)};
                case INT8 ->
                    ByteBuffer.allocate(Long.BYTES)
                            .putLong(PgValues.number(value).longValueExact())
                            .array();
                case NUMERIC -> numeric(PgValues.number(value));
                case DATE ->
                    ByteBuffer.allocate(Integer.BYTES)
                            .putInt(Math.toIntExact(EPOCH.until((LocalDate) value, ChronoUnit.DAYS)))
                            .array();
                case TIMESTAMP, TIMESTAMPTZ ->
                    ByteBuffer.allocate(type.length)
                            .putLong(((Timed) value).microseconds())
                            .array();
                case INTERVAL -> {
                    long time = ((Timed) value).microseconds();
                    yield ByteBuffer.allocate(type.length)
                            .putLong(time % DAY)
                            .putInt((int) (time / DAY))
                            .array();
                }
                default -> encode(value, type, false);
            };
        } catch (ArithmeticException e) {
            throw new GyreException(
                    ErrorCode.OUT_OF_RANGE,
                    "a value does not fit PostgreSQL's " + type.spelling
                            + (type == PgType.INT8 ? "; cast it to DECIMAL(38, 0)" : ""),
                    e);
        }
    }

    /** PostgreSQL has no year 0, and no sign before a year. */
    private static String text(LocalDate date) {
        int year = date.getYear();
        return String.format(
                Locale.ROOT,
                "%04d-%02d-%02d%s",
                year > 0 ? year : 1 - year,
                date.getMonthValue(),
                date.getDayOfMonth(),
                year > 0 ? "" : " BC");
    }

    /** A count of digits in base 10,000, the power of the first, a sign, the decimal places, and the digits. */
    private static byte[] numeric(BigDecimal value) {
        int scale = Math.max(0, value.scale());
        int fraction = Math.ceilDiv(scale, 4);
        List<Integer> digits = new ArrayList<>();
        for (BigInteger rest = value.abs().setScale(4 * fraction).unscaledValue();
                rest.signum() > 0;
                rest = rest.divide(BASE)) {
            digits.addFirst(rest.mod(BASE).intValue());
        }
        int weight = digits.isEmpty() ? 0 : digits.size() - fraction - 1;
        while (!digits.isEmpty() && digits.getLast() == 0) {
            digits.removeLast();
        }
        ByteBuffer out = ByteBuffer.allocate(Short.BYTES * (4 + digits.size()));
        Stream.concat(Stream.of(digits.size(), weight, value.signum() < 0 ? NEGATIVE : 0, scale), digits.stream())
                .forEach(field -> out.putShort(field.shortValue()));
        return out.array();
    }

    /** A parameter. One of no stated type is text, which the query reads as it would a literal in quotes. */
    static Cell decode(@Nullable ByteBuffer bytes, int oid, boolean binary) {
        if (bytes == null) {
            return Cell.NULL;
        }
        PgType type = oid == 0
                ? PgType.UNKNOWN
                : PgType.ofOid(oid)
                        .filter(known -> known != PgType.INTERVAL)
                        .orElseThrow(() -> new GyreException(
                                ErrorCode.NOT_SUPPORTED,
                                "a parameter has the type " + oid
                                        + "; the proxy takes numbers, booleans, dates, timestamps and text"));
        String text = binary ? toText(bytes, type) : PgWire.utf8(bytes);
        try {
            return switch (type) {
                case BOOL -> new Cell.Bool(PgValues.truth(text));
                case INT2, INT4, INT8, OID -> new Cell.Int(PgValues.number(text).toBigIntegerExact());
                case FLOAT4, FLOAT8, NUMERIC -> {
                    BigDecimal number = PgValues.number(text);
                    yield new Cell.Decimal(number.setScale(Math.max(0, number.scale())));
                }
                case DATE ->
                    new Cell.Date(LocalDate.parse(JDBC_DATE.matcher(text).replaceFirst("$1")));
                case UNKNOWN ->
                    JDBC_DATE.matcher(text).matches()
                            ? new Cell.Date(LocalDate.parse(text.substring(0, 10)))
                            : new Cell.Text(text);
                default -> new Cell.Text(text);
            };
        } catch (ArithmeticException | DateTimeException e) {
            throw new GyreException(
                    ErrorCode.INVALID_VALUE, "a parameter is not a value of the type " + type.spelling, e);
        }
    }

    /** A float becomes the shortest decimal that stands for it, which is what its user wrote. */
    private static String toText(ByteBuffer in, PgType type) {
        String text = String.valueOf(
                switch (type) {
                    case BOOL -> in.get() != 0;
                    case INT2 -> in.getShort();
                    case INT4 -> in.getInt();
                    case OID -> Integer.toUnsignedLong(in.getInt());
                    case INT8 -> in.getLong();
                    case FLOAT4 -> Float.toString(in.getFloat());
                    case FLOAT8 -> Double.toString(in.getDouble());
                    case NUMERIC -> numeric(in);
                    case DATE -> EPOCH.plusDays(in.getInt());
                    case TIMESTAMP, TIMESTAMPTZ ->
                        EPOCH.atStartOfDay()
                                        .plus(in.getLong(), ChronoUnit.MICROS)
                                        .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                                + (type == PgType.TIMESTAMP ? "" : "Z");
                    default -> PgWire.utf8(in);
                });
        if (in.hasRemaining()) {
            throw new PgError("22P03", "a binary parameter is too long for the type " + type.spelling);
        }
        return text;
    }

    private static BigDecimal numeric(ByteBuffer in) {
        int count = in.getShort();
        int weight = in.getShort();
        int sign = in.getShort();
        int scale = in.getShort();
        if ((sign != 0 && sign != NEGATIVE)
                || scale < 0
                || Math.max(Math.max(count, scale), Math.abs(weight)) > MAX_DIGITS) {
            throw new GyreException(
                    ErrorCode.INVALID_VALUE, "a numeric parameter is not a finite number of a size that Gyre takes");
        }
        BigInteger digits = BigInteger.ZERO;
        for (int i = 0; i < count; i++) {
            digits = digits.multiply(BASE).add(BigInteger.valueOf(in.getShort()));
        }
        return new BigDecimal(sign == 0 ? digits : digits.negate(), 4 * (count - 1 - weight))
                .setScale(scale, RoundingMode.DOWN);
    }

    /** A stand-in for a parameter, by which to learn a statement's columns before it has values. */
    static Cell sample(int oid) {
        return switch (PgType.ofOid(oid).orElse(PgType.UNKNOWN)) {
            case BOOL -> new Cell.Bool(true);
            case INT2, INT4, INT8, OID -> new Cell.Int(1);
            case FLOAT4, FLOAT8, NUMERIC -> new Cell.Decimal(new BigDecimal("1.0"));
            case DATE -> new Cell.Date(EPOCH);
            default -> Cell.NULL;
        };
    }
}
