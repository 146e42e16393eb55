package dev.gyre.internal.ir;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;

/** A clear number that is known only at run time. As a condition, 0 is false and 1 is true. */
public sealed interface ClearExpression {
    int MAX_OPERATIONS = 256;

    /** Throws {@link GyreException} on overflow or a zero divisor. */
    long evaluate(Bindings bindings);

    /** Whether the value depends on the index of the loop at this depth. */
    default boolean reads(int depth) {
        return switch (this) {
            case Literal _, Given _ -> false;
            case Counter counter -> counter.depth() == depth;
            case Binary(var _, ClearExpression left, ClearExpression right) -> left.reads(depth) || right.reads(depth);
        };
    }

    /** How many operators one evaluation may apply. */
    default int operations() {
        return this instanceof Binary(var _, ClearExpression left, ClearExpression right)
                ? 1 + left.operations() + right.operations()
                : 0;
    }

    record Literal(long value) implements ClearExpression {
        @Override
        public long evaluate(Bindings bindings) {
            return value;
        }
    }

    /** The value of a scalar input, or the length of an array. */
    record Given(String name) implements ClearExpression {
        @Override
        public long evaluate(Bindings bindings) {
            return bindings.size(name);
        }
    }

    /** The index of an enclosing loop; the outermost has depth 0. */
    record Counter(int depth) implements ClearExpression {
        @Override
        public long evaluate(Bindings bindings) {
            return bindings.counters().get(depth);
        }
    }

    enum Operator {
        ADD,
        SUBTRACT,
        MULTIPLY,
        DIVIDE,
        REMAINDER,
        EQ,
        LT,
        AND
    }

    record Binary(Operator operator, ClearExpression left, ClearExpression right) implements ClearExpression {
        @Override
        public long evaluate(Bindings bindings) {
            long a = left.evaluate(bindings);
            if (operator == Operator.AND && a == 0) {
                return 0;
            }
            long b = right.evaluate(bindings);
            try {
                return switch (operator) {
                    case ADD -> Math.addExact(a, b);
                    case SUBTRACT -> Math.subtractExact(a, b);
                    case MULTIPLY -> Math.multiplyExact(a, b);
                    case DIVIDE -> Math.divideExact(a, b);
                    case REMAINDER -> a % b;
                    case EQ -> a == b ? 1 : 0;
                    case LT -> a < b ? 1 : 0;
                    case AND -> b;
                };
            } catch (ArithmeticException e) {
                throw new GyreException(
                        ErrorCode.OUT_OF_RANGE,
                        "clear " + operator + " of " + a + " and " + b + " failed: " + e.getMessage());
            }
        }
    }
}
