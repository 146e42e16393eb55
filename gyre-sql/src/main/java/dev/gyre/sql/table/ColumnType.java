package dev.gyre.sql.table;

import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.sql.Cell;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;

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
}
