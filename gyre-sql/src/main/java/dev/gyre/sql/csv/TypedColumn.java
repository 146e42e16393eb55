package dev.gyre.sql.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnFit;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.Times;
import dev.gyre.sql.table.Vocabulary;
import dev.gyre.sql.table.Width;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One column of {@link TypedRows}: what its values have shown so far, and the type that follows from that. */
final class TypedColumn {
    final String name;
    final Declaration declared;
    /** Whether floating-point numbers are rounded to the declared places. */
    private final boolean rounds;

    private @Nullable TypeKind kind;
    private boolean hasNull;
    private @Nullable BigDecimal min;
    private @Nullable BigDecimal max;
    private int places;
    private int longestText;
    /** Null once the words are too many for a dictionary. */
    private @Nullable Vocabulary words =
            new Vocabulary(new Schema(List.of(new Column("", new ColumnType.Text(Limits.CODE_BITS), true, false))));

    TypedColumn(ColumnSelection.Choice choice, @Nullable TypeKind natural, boolean rounds) {
        this.name = choice.name();
        this.declared = choice.declaration();
        this.kind = declared.kind() == null ? natural : declared.kind();
        this.rounds = rounds;
    }

    void add(TypedValue value) throws ColumnFit.Mismatch {
        if (value.cell() instanceof Cell.Null) {
            hasNull = true;
            return;
        }
        if (kind == null) {
            kind = value.kind();
        } else if (kind != value.kind() && declared.kind() == null) {
            if (!EnumSet.of(TypeKind.INTEGER, TypeKind.DECIMAL).equals(EnumSet.of(kind, value.kind()))) {
                throw new ColumnFit.Mismatch(
                        ErrorCode.TYPE_MISMATCH,
                        "is of type " + value.kind().word() + ", among others of " + kind.word());
            }
            kind = TypeKind.DECIMAL;
        }
        if (declared.type() != null) {
            return;
        }
        BigDecimal magnitude = value.magnitude();
        if (kind == TypeKind.TEXT) {
            addWord(Dictionary.normalize(value.cell().toString()));
        } else if (magnitude != null) {
            min = min == null ? magnitude : min.min(magnitude);
            max = max == null ? magnitude : max.max(magnitude);
            places = Math.max(places, magnitude.scale());
        }
    }

    private void addWord(String word) {
        longestText = Math.max(longestText, word.getBytes(UTF_8).length);
        if (words != null && words.overflows(0, word)) {
            words = null;
        } else if (words != null) {
            words.add(List.of(new Cell.Text(word)), _ -> name);
        }
    }

    /** A value that does not fit the widest type is refused when the rows are checked. */
    Column column(Sizing sizing) {
        ColumnType type = declared.type() == null ? inferred(sizing) : declared.type();
        return declared.column(name, type, Objects.requireNonNullElse(declared.nullable(), sizing.nullable(hasNull)));
    }

    private ColumnType inferred(Sizing sizing) {
        BigDecimal least = Objects.requireNonNullElse(min, BigDecimal.ZERO);
        BigDecimal most = Objects.requireNonNullElse(max, BigDecimal.ZERO);
        int scale = Math.min(places, Limits.SCALE);
        return switch (Objects.requireNonNullElse(kind, TypeKind.TEXT)) {
            case BOOLEAN -> new ColumnType.Bool();
            case INTEGER -> new ColumnType.Int(sizing.number(digits(least, 0), digits(most, 0)));
            case DECIMAL -> new ColumnType.Decimal(sizing.number(digits(least, scale), digits(most, scale)), scale);
            case DATE -> new ColumnType.Date(sizing.date(digits(least, 0), digits(most, 0)));
            case TIMESTAMP, TIMESTAMPTZ -> {
                int fraction = Math.min(places, Times.MAX_SCALE);
                yield sizing.timestamp(
                        new BigDecimal(digits(least, fraction), fraction),
                        new BigDecimal(digits(most, fraction), fraction),
                        fraction,
                        kind == TypeKind.TIMESTAMPTZ);
            }
            case TEXT ->
                words == null
                        ? sizing.varchar(Math.min(longestText, Limits.VARCHAR_BYTES))
                        : sizing.text(words.words(0).size(), words.bytes(0));
        };
    }

    private static BigInteger digits(BigDecimal number, int scale) {
        Width widest = new Width(Limits.COLUMN_BITS, true);
        return number.movePointRight(scale).toBigInteger().max(widest.min()).min(widest.max());
    }

    Cell cell(TypedValue value, Column column) throws ColumnFit.Mismatch {
        return ColumnFit.cell(
                rounds
                                && value.floating()
                                && value.cell() instanceof Cell.Decimal(BigDecimal number)
                                && declared.type() instanceof ColumnType.Decimal type
                        ? new Cell.Decimal(number.setScale(type.scale(), RoundingMode.HALF_UP))
                        : value.cell(),
                column);
    }
}
