package dev.gyre.sql;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;

/** One clear value of a table or a result. Its {@code toString} is the form that CSV output uses. */
public sealed interface Cell {
    /** SQL's NULL. */
    Cell NULL = new Null();

    /** The absence of a value; written as an empty cell. */
    record Null() implements Cell {
        @Override
        public String toString() {
            return "";
        }
    }

    /** A whole number. */
    record Int(BigInteger value) implements Cell {
        /** From a {@code long}. */
        public Int(long value) {
            this(BigInteger.valueOf(value));
        }

        @Override
        public String toString() {
            return value.toString();
        }
    }

    /** An exact fixed-point number, written with all the places of its scale. */
    record Decimal(BigDecimal value) implements Cell {
        @Override
        public String toString() {
            return value.toPlainString();
        }
    }

    /** A truth value. */
    record Bool(boolean value) implements Cell {
        @Override
        public String toString() {
            return Boolean.toString(value);
        }
    }

    /** A calendar day, written in ISO form. */
    record Date(LocalDate value) implements Cell {
        @Override
        public String toString() {
            return value.toString();
        }
    }

    /** Text. A timestamp or an interval is text here too, as output spells it; {@link Cursor} gives those their types. */
    record Text(String value) implements Cell {
        @Override
        public String toString() {
            return value;
        }
    }
}
