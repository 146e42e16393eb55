package dev.gyre.internal.ir;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;

/** What a {@link Node} computes from its operands. The Javadoc of {@link dev.gyre.EncInt} gives the edge cases. */
public sealed interface Op {
    /** An input of the graph. Arrays and scalars are never nodes: other operations refer to them. */
    record Input(String name, IntType type, Kind kind) implements Op {
        public enum Kind {
            /** A value for each row. */
            COLUMN,
            /** One value. */
            SINGLE,
            /** One clear value, which {@link Graph#bind} makes a constant. */
            CLEAR_SINGLE,
            /** Any number of values. */
            ARRAY,
            /** One clear number, which takes no blocks. */
            SCALAR,
            /** A column that the engine supplies: the number of each row in the whole run, from 0. */
            ROW_INDEX
        }

        /** Starts the names of the inputs that the engine supplies, and so no name of a user's. */
        public static final String RESERVED = "#";

        public static Input rowIndex(IntType type) {
            return new Input(RESERVED + "row " + type, type, Kind.ROW_INDEX);
        }

        public boolean perRow() {
            return kind == Kind.COLUMN || kind == Kind.ROW_INDEX;
        }
    }

    record Constant(BigInteger value) implements Op {}

    /** A single value, repeated in every row. */
    record Broadcast() implements Op {}

    /** The operand, wrapped to the node's type. */
    record Cast() implements Op {}

    enum Unary implements Op {
        NOT,
        ABS,
        BIT_COUNT,
        LEADING_ZEROS,
        TRAILING_ZEROS
    }

    enum Binary implements Op {
        ADD,
        SUBTRACT,
        MULTIPLY,
        DIVIDE,
        REMAINDER,
        MIN,
        MAX,
        AND,
        OR,
        XOR,
        SHIFT_LEFT,
        SHIFT_RIGHT,
        ROTATE_LEFT,
        ROTATE_RIGHT,
        EQ,
        LT,
        ADD_OVERFLOWS,
        SUBTRACT_OVERFLOWS,
        MULTIPLY_OVERFLOWS;

        /** The name for error messages. */
        @Override
        public String toString() {
            return this == EQ || this == LT ? "a comparison" : name().toLowerCase(Locale.ROOT);
        }
    }

    /** Operands: a condition, the value if it is true, and the value if not. */
    record Select() implements Op {}

    /** The clear entry at the operand's index, or 0. */
    record Table(List<BigInteger> entries) implements Op {
        public Table {
            Pick.checkEntries(entries.size());
            entries = List.copyOf(entries);
        }
    }

    /** Operands: an index, then the entries. The entry at that index, or 0. */
    record Pick() implements Op {
        public static final int MAX_ENTRIES = 1 << 12;

        public static void checkEntries(long entries) {
            if (entries > MAX_ENTRIES) {
                throw new GyreException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "a look-up by encrypted index takes at most " + MAX_ENTRIES + " entries, not " + entries
                                + ": make them a column, and sum the row whose index matches");
            }
        }
    }

    /** The entry of an array at the operand's index, or 0. */
    record PickFromArray(Input array) implements Op {}

    /** The entry of an array at a clear index. */
    record Element(Input array, ClearExpression index) implements Op {}

    /** A clear number as a value. */
    record Load(ClearExpression value) implements Op {}

    /**
     * One value from a column of the node's own type. Each is associative and has an identity for no rows, so the
     * same reduction over the results of parts gives the result of the whole. On booleans MIN is all and MAX is any.
     */
    enum Reduce implements Op {
        SUM,
        MIN,
        MAX
    }

    /** An operation that moves values between rows. No circuit holds one: a graph is cut there before it is compiled. */
    sealed interface Rearrangement extends Op {}

    /** Operands: a key and a value. The values in the order of their keys, and then of their rows: the first {@code limit}. */
    record Sort(boolean descending, long limit) implements Rearrangement {}

    /** In each row, the sum of the operand up to and including that row. */
    record PrefixSum() implements Rearrangement {}

    /** The first rows of a {@link Broadcast} or of the row index, to go with those of a {@link Sort} that has this limit. */
    record FirstRows(long limit) implements Rearrangement {}

    /**
     * An operation with bodies, which read its operands as {@link Parameter}s and nothing else from outside. Its node
     * has no value, and its type means nothing: {@link Result} nodes give what it computes.
     */
    sealed interface Region extends Op {
        /** Each body is the list of its results. All have the same types, and are per-row in the same places. */
        List<List<Node>> bodies();
    }

    /** The first {@code next.size()} operands start the state, and {@code next} replaces it {@code count} times. */
    record Loop(ClearExpression count, List<Node> next) implements Region {
        @Override
        public List<List<Node>> bodies() {
            return List.of(next);
        }
    }

    /** Gives {@code ifTrue} unless the condition is 0. */
    record Branch(ClearExpression condition, List<Node> ifTrue, List<Node> ifFalse) implements Region {
        @Override
        public List<List<Node>> bodies() {
            return List.of(ifTrue, ifFalse);
        }
    }

    /** Inside a body: an operand of its {@link Region}. */
    record Parameter(int index, boolean perRow) implements Op {}

    /** One result of the {@link Region} that is its operand. */
    record Result(int index) implements Op {}
}
