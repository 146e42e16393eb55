package dev.gyre.sql.table;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.sql.Cell;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a column holds, and the integer that stands for each value. No type has an offset or a
 * bound drawn from the data. {@code toString} gives the spelling that {@code --type} accepts.
 */
public sealed interface ColumnType {
    /** The integer that holds one value. */
    Width width();

    /** The type of the column's ciphertexts. */
    default IntType intType() {
        return this instanceof Bool ? IntType.BOOLEAN : width().intType();
    }

    /** A type whose values map to integers with no dictionary. */
    sealed interface Scalar extends ColumnType {
        /** The integer for a cell of this type, whether or not it fits the width. NULL is 0. */
        default BigInteger encode(Cell cell) {
            return switch (cell) {
                case Cell.Null _ -> BigInteger.ZERO;
                case Cell.Int(BigInteger value) when this instanceof Int -> value;
                case Cell.Decimal(BigDecimal value)
                when this instanceof Decimal type ->
                    value.setScale(type.scale()).unscaledValue();
                case Cell.Bool(boolean value) when this instanceof Bool -> value ? BigInteger.ONE : BigInteger.ZERO;
                case Cell.Date(LocalDate value) when this instanceof Date -> BigInteger.valueOf(value.toEpochDay());
                default ->
                    throw new IllegalArgumentException(
                            "a " + cell.getClass().getSimpleName() + " cell is not of type " + this);
            };
        }

        /** The cell that an integer stands for. */
        Cell decode(BigInteger value);
    }

    /** Whole numbers, held as they are. */
    record Int(Width width) implements Scalar {
        @Override
        public Cell decode(BigInteger value) {
            return new Cell.Int(value);
        }

        @Override
        public String toString() {
            return width.toString();
        }
    }

    /** Exact fixed point, held as the value times 10^scale. */
    record Decimal(Width width, int scale) implements Scalar {
        public Decimal {
            if (scale < 0) {
                throw new IllegalArgumentException("a scale cannot be negative: " + scale);
            }
        }

        @Override
        public Cell decode(BigInteger value) {
            return new Cell.Decimal(new BigDecimal(value, scale));
        }

        @Override
        public String toString() {
            return "decimal(" + width + "," + scale + ")";
        }
    }

    /** Truth values, held as encrypted booleans. */
    record Bool() implements Scalar {
        @Override
        public Width width() {
            return new Width(1, false);
        }

        @Override
        public Cell decode(BigInteger value) {
            return new Cell.Bool(value.signum() != 0);
        }

        @Override
        public String toString() {
            return "boolean";
        }
    }

    /** Calendar days, held as days since 1970-01-01. */
    record Date(Width width) implements Scalar {
        @Override
        public Cell decode(BigInteger value) {
            if (value.bitLength() >= Integer.SIZE) {
                throw new GyreException("day " + value + " after 1970-01-01 is not a date: the data is damaged");
            }
            return new Cell.Date(LocalDate.ofEpochDay(value.longValue()));
        }

        @Override
        public String toString() {
            return "date(" + width + ")";
        }
    }

    /** Text, held as an unsigned code of {@code bits} bits into its file's {@link Dictionary}. */
    record Text(int bits) implements ColumnType {
        public Text {
            if (bits < 1 || bits > Limits.CODE_BITS) {
                throw new IllegalArgumentException("a text code is 1 to " + Limits.CODE_BITS + " bits, not " + bits);
            }
        }

        /** The narrowest type, in whole 2-bit blocks, for so many distinct values. */
        public static Text holding(int words) {
            return new Text(Width.covering(BigInteger.ZERO, BigInteger.valueOf(Math.max(words, 1) - 1L))
                    .bits());
        }

        @Override
        public Width width() {
            return new Width(bits, false);
        }

        /** How many distinct values the codes can name. */
        public int capacity() {
            return 1 << bits;
        }

        /** The bytes that those values may take together, as UTF-8 with four more for each length. */
        public int room() {
            return Math.max(32 << 10, 256 * capacity());
        }

        @Override
        public String toString() {
            return "text(" + capacity() + ")";
        }
    }

    /** A type that is held as an integer, also in a clear column, and whose cells are that integer's spelling as text. */
    sealed interface Spelled extends Scalar {}

    /** One of a public list of texts, held as its place there. They sort in the order of the list. */
    record Enumerated(List<String> labels) implements Spelled {
        public Enumerated {
            labels = labels.stream().map(Dictionary::normalize).toList();
            if (labels.isEmpty()
                    || labels.size() > Limits.ENUM_LABELS
                    || Set.copyOf(labels).size() < labels.size()
                    || labels.stream()
                            .anyMatch(label -> label.isEmpty()
                                    || label.length() > Limits.NAME_LENGTH
                                    || label.chars().anyMatch(Character::isISOControl))) {
                throw new IllegalArgumentException("an enum lists 1 to " + Limits.ENUM_LABELS
                        + " different texts, each of 1 to " + Limits.NAME_LENGTH + " printable characters");
            }
        }

        @Override
        public Width width() {
            return Width.covering(BigInteger.ZERO, BigInteger.valueOf(labels.size() - 1L));
        }

        /** Negative for a text that is not listed. */
        @Override
        public BigInteger encode(Cell cell) {
            return BigInteger.valueOf(cell instanceof Cell.Text(String label) ? labels.indexOf(label) : 0);
        }

        @Override
        public Cell decode(BigInteger value) {
            if (value.intValue() >= labels.size()) {
                throw new GyreException(
                        ErrorCode.DAMAGED_FILE, "an enum holds a choice that is not in its list: the data is damaged");
            }
            return new Cell.Text(labels.get(value.intValue()));
        }

        @Override
        public String toString() {
            return labels.stream()
                    .map(label -> "'" + label.replace("'", "''") + "'")
                    .collect(Collectors.joining(", ", "enum(", ")"));
        }
    }

    /**
     * A day and a time, held as the seconds since 1970 began, times 10^scale.
     *
     * @param zoned whether it is an instant, which is held and shown in UTC, and not a reading of some local clock
     */
    record Timestamp(Width width, int scale, boolean zoned) implements Spelled {
        public Timestamp {
            if (scale < 0 || scale > Times.MAX_SCALE) {
                throw new IllegalArgumentException("a second has at most " + Times.MAX_SCALE + " places");
            }
        }

        @Override
        public BigInteger encode(Cell cell) {
            return cell instanceof Cell.Text(String text)
                    ? Times.seconds(Times.parse(text).instant()).setScale(scale).unscaledValue()
                    : BigInteger.ZERO;
        }

        @Override
        public Cell decode(BigInteger value) {
            return new Cell.Text(Times.spell(new BigDecimal(value, scale), zoned));
        }

        @Override
        public String toString() {
            return (zoned ? "timestamptz(" : "timestamp(") + width + "," + scale + ")";
        }
    }

    /** Text of up to so many bytes of UTF-8, with no dictionary. The column holds each row's key to its {@link SealedText}. */
    record Varchar(int bytes) implements ColumnType {
        public Varchar {
            if (bytes < 1 || bytes > Limits.VARCHAR_BYTES) {
                throw new IllegalArgumentException("a varchar has 1 to " + Limits.VARCHAR_BYTES + " bytes");
            }
        }

        @Override
        public Width width() {
            return new Width(SealedText.KEY_BITS, false);
        }

        @Override
        public String toString() {
            return "varchar(" + bytes + ")";
        }
    }
}
