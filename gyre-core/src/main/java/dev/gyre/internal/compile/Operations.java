package dev.gyre.internal.compile;

import dev.gyre.IntType;
import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import dev.gyre.internal.integer.BitCounts;
import dev.gyre.internal.integer.Bits;
import dev.gyre.internal.integer.Conjunction;
import dev.gyre.internal.integer.Division;
import dev.gyre.internal.integer.Multiplexer;
import dev.gyre.internal.integer.Shifts;
import dev.gyre.internal.integer.Sum;
import dev.gyre.internal.integer.Tournaments;
import dev.gyre.internal.integer.Value;
import dev.gyre.internal.integer.Word;
import dev.gyre.internal.integer.WordComparisons;
import dev.gyre.internal.ir.Op;

/** Picks the integer algorithm for each operation, and leaves sums and conjunctions open where the next can use them. */
final class Operations {
    /** A value with its declared type. An open sum is exact, and stands for what it wraps to in that type. */
    record Operand(Value value, IntType type) {}

    private final Circuit circuit;

    Operations(Circuit circuit) {
        this.circuit = circuit;
    }

    Word word(Operand operand) {
        return switch (operand.value()) {
            case Word word -> word;
            case Sum sum -> sum.resolve(circuit, operand.type());
            case Conjunction conjunction -> Word.of(conjunction.resolve(circuit));
        };
    }

    Value cast(Operand a, IntType type) {
        return a.value() instanceof Sum sum && (type.bits() <= a.type().bits() || sum.fits(a.type()))
                ? sum
                : Bits.cast(circuit, word(a), type);
    }

    Value unary(Op.Unary op, Operand a) {
        IntType type = a.type();
        return switch (op) {
            case NOT -> type.isBoolean() ? conjunction(a).not() : Bits.not(circuit, word(a), type);
            case ABS -> Bits.cast(circuit, Division.abs(circuit, word(a)), type);
            case BIT_COUNT -> BitCounts.ones(circuit, word(a), type);
            case LEADING_ZEROS -> BitCounts.leadingZeros(circuit, word(a), type);
            case TRAILING_ZEROS -> BitCounts.trailingZeros(circuit, word(a), type);
        };
    }

    Value binary(Op.Binary op, Operand a, Operand b) {
        IntType type = a.type();
        return switch (op) {
            case ADD -> sum(a).plus(sum(b));
            case SUBTRACT -> sum(a).minus(sum(b));
            case MULTIPLY -> Sum.product(word(a), word(b));
            case DIVIDE -> Division.quotient(circuit, word(a), word(b), type);
            case REMAINDER -> Division.remainder(circuit, word(a), word(b));
            case MIN -> Multiplexer.min(circuit, word(a), word(b));
            case MAX -> Multiplexer.max(circuit, word(a), word(b));
            case AND -> type.isBoolean() ? conjunction(a).and(circuit, conjunction(b)) : bitwise(Bits::and, a, b);
            case OR -> bitwise(Bits::or, a, b);
            case XOR -> bitwise(Bits::xor, a, b);
            case SHIFT_LEFT -> Shifts.left(circuit, word(a), unsigned(b), type);
            case SHIFT_RIGHT -> Shifts.right(circuit, word(a), unsigned(b), type);
            case ROTATE_LEFT -> Shifts.rotate(circuit, word(a), word(b), 1, type);
            case ROTATE_RIGHT -> Shifts.rotate(circuit, word(a), word(b), -1, type);
            case EQ -> Word.of(WordComparisons.equal(circuit, word(a), word(b)));
            case LT -> Word.of(WordComparisons.lessThan(circuit, word(a), word(b)));
            case ADD_OVERFLOWS -> overflows(Sum.of(word(a)).plus(Sum.of(word(b))), type);
            case SUBTRACT_OVERFLOWS -> overflows(Sum.of(word(a)).minus(Sum.of(word(b))), type);
            case MULTIPLY_OVERFLOWS -> overflows(Sum.product(word(a), word(b)), type);
        };
    }

    Value select(Operand condition, Operand a, Operand b) {
        Block flag = word(condition).flag();
        if (a.value() instanceof Sum sum && sum.isProduct() && b.value() instanceof Word other && other.isZero()) {
            return sum.masked(circuit, flag);
        }
        if (b.value() instanceof Sum sum && sum.isProduct() && a.value() instanceof Word other && other.isZero()) {
            return sum.masked(circuit, flag.from(1));
        }
        return Multiplexer.select(circuit, flag, word(a), word(b));
    }

    Word reduce(Op.Reduce op, Operand column, long rows) {
        IntType type = column.type();
        return switch (op) {
            case SUM -> sum(column).acrossRows(circuit, rows, type);
            case MIN -> rows == 0 ? Word.of(type.max()) : min(word(column), type, rows);
            case MAX -> rows == 0 ? Word.of(type.min()) : max(word(column), type, rows);
        };
    }

    private Word min(Word column, IntType type, long rows) {
        return type.isBoolean()
                ? Word.of(Tournaments.all(circuit, column.flag(), rows))
                : Tournaments.best(column, rows, (a, b) -> Multiplexer.min(circuit, a, b));
    }

    private Word max(Word column, IntType type, long rows) {
        return type.isBoolean()
                ? Word.of(Tournaments.all(circuit, column.flag().from(1), rows).from(1))
                : Tournaments.best(column, rows, (a, b) -> Multiplexer.max(circuit, a, b));
    }

    private interface Bitwise {
        Word apply(Circuit circuit, Word a, Word b);
    }

    /** The result fits the type, but its range, which comes from its digits, may not show that. */
    private Word bitwise(Bitwise operation, Operand a, Operand b) {
        return Bits.cast(circuit, operation.apply(circuit, word(a), word(b)), a.type());
    }

    private Word overflows(Sum sum, IntType type) {
        return Word.of(WordComparisons.overflows(circuit, sum, type));
    }

    private Word unsigned(Operand amount) {
        return Bits.cast(circuit, word(amount), IntType.unsigned(amount.type().bits()));
    }

    private Sum sum(Operand operand) {
        return operand.value() instanceof Sum sum ? sum : Sum.of(word(operand));
    }

    private Conjunction conjunction(Operand operand) {
        return operand.value() instanceof Conjunction open
                ? open
                : Conjunction.of(word(operand).flag());
    }
}
