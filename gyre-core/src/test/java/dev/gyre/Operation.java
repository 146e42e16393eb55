package dev.gyre;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;

import java.math.BigInteger;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** An operation on two integers of one type, beside what it should give, worked out with {@link BigInteger}. */
public record Operation(String name, BiFunction<EncInt, EncInt, EncValue> traced, Reference reference) {
    public interface Reference {
        BigInteger apply(IntType type, BigInteger a, BigInteger b);
    }

    public static final List<Operation> ALL = List.of(
            wrapping("add", EncInt::add, BigInteger::add),
            wrapping("subtract", EncInt::subtract, BigInteger::subtract),
            wrapping("multiply", EncInt::multiply, BigInteger::multiply),
            wrapping("divide", EncInt::divide, (a, b) -> b.signum() == 0 ? ONE.negate() : a.divide(b)),
            wrapping("remainder", EncInt::remainder, (a, b) -> b.signum() == 0 ? a : a.remainder(b)),
            wrapping("negate", (a, _) -> a.negate(), (a, _) -> a.negate()),
            wrapping("abs", (a, _) -> a.abs(), (a, _) -> a.abs()),
            wrapping("min", EncInt::min, BigInteger::min),
            wrapping("max", EncInt::max, BigInteger::max),
            wrapping("and", EncInt::and, BigInteger::and),
            wrapping("or", EncInt::or, BigInteger::or),
            wrapping("xor", EncInt::xor, BigInteger::xor),
            wrapping("not", (a, _) -> a.not(), (a, _) -> a.not()),
            wrapping(
                    "select",
                    (a, b) -> a.xor(b).cast(IntType.unsigned(1)).eq(1).select(a, b),
                    (a, b) -> a.testBit(0) != b.testBit(0) ? a : b),
            comparison("eq", EncInt::eq, order -> order == 0),
            comparison("ne", EncInt::ne, order -> order != 0),
            comparison("lt", EncInt::lt, order -> order < 0),
            comparison("le", EncInt::le, order -> order <= 0),
            comparison("gt", EncInt::gt, order -> order > 0),
            comparison("ge", EncInt::ge, order -> order >= 0),
            overflow("addChecked", EncInt::addChecked, BigInteger::add),
            overflow("subtractChecked", EncInt::subtractChecked, BigInteger::subtract),
            overflow("multiplyChecked", EncInt::multiplyChecked, BigInteger::multiply),
            new Operation(
                    "multiplyWide",
                    (a, b) -> a.type().bits() > 128 ? a.multiply(b) : a.multiplyWide(b),
                    (t, a, b) -> t.bits() > 128 ? wrap(t, a.multiply(b)) : a.multiply(b)),
            new Operation("shiftLeft", EncInt::shiftLeft, (t, a, b) -> wrap(t, a.shiftLeft(shift(t, b)))),
            new Operation("shiftRight", EncInt::shiftRight, (t, a, b) -> a.shiftRight(shift(t, b))),
            new Operation("rotateLeft", EncInt::rotateLeft, Operation::rotateLeft),
            new Operation("rotateRight", EncInt::rotateRight, (t, a, b) -> rotateLeft(t, a, b.negate())),
            new Operation(
                    "bitCount",
                    (a, _) -> a.bitCount(),
                    (t, a, _) -> BigInteger.valueOf(bits(t, a).bitCount())),
            new Operation(
                    "leadingZeros",
                    (a, _) -> a.leadingZeros(),
                    (t, a, _) -> BigInteger.valueOf(t.bits() - bits(t, a).bitLength())),
            new Operation(
                    "trailingZeros",
                    (a, _) -> a.trailingZeros(),
                    (t, a, _) -> BigInteger.valueOf(a.signum() == 0 ? t.bits() : a.getLowestSetBit())));

    /** Those whose right side may have any type. */
    static final List<Operation> MOVES =
            ALL.stream().filter(op -> op.name.matches("(shift|rotate).*")).toList();

    public static Operation named(String name) {
        return ALL.stream().filter(op -> op.name.equals(name)).findFirst().orElseThrow();
    }

    /** What this should give on two columns. */
    List<BigInteger> expected(IntType type, List<BigInteger> a, List<BigInteger> b) {
        return IntStream.range(0, a.size())
                .mapToObj(row -> reference.apply(type, a.get(row), b.get(row)))
                .toList();
    }

    /** This alone, on the columns a and b. */
    Program program(IntType type) {
        return program(type, List.of(this));
    }

    /** Several operations on the columns a and b, each an output under its own name. */
    static Program program(IntType type, List<Operation> operations) {
        return Program.trace(p -> {
            EncInt a = p.input("a", type);
            EncInt b = p.input("b", type);
            operations.forEach(op -> p.output(op.name, op.traced.apply(a, b)));
        });
    }

    /** Written apart from {@link IntType#wrap}, which the compiler uses. */
    static BigInteger wrap(IntType type, BigInteger value) {
        BigInteger low = bits(type, value);
        return type.isSigned() && low.testBit(type.bits() - 1) ? low.subtract(ONE.shiftLeft(type.bits())) : low;
    }

    static BigInteger of(boolean value) {
        return value ? ONE : ZERO;
    }

    @Override
    public String toString() {
        return name;
    }

    private static Operation wrapping(
            String name, BiFunction<EncInt, EncInt, EncValue> traced, BinaryOperator<BigInteger> exact) {
        return new Operation(name, traced, (type, a, b) -> wrap(type, exact.apply(a, b)));
    }

    private static Operation comparison(String name, BiFunction<EncInt, EncInt, EncValue> traced, IntPredicate holds) {
        return new Operation(name, traced, (_, a, b) -> of(holds.test(a.compareTo(b))));
    }

    private static Operation overflow(
            String name, BiFunction<EncInt, EncInt, EncInt.Checked> traced, BinaryOperator<BigInteger> exact) {
        return new Operation(name, (a, b) -> traced.apply(a, b).overflow(), (type, a, b) -> {
            BigInteger result = exact.apply(a, b);
            return of(!wrap(type, result).equals(result));
        });
    }

    private static BigInteger bits(IntType type, BigInteger value) {
        return value.and(ONE.shiftLeft(type.bits()).subtract(ONE));
    }

    private static int shift(IntType type, BigInteger amount) {
        return bits(type, amount).min(BigInteger.valueOf(type.bits())).intValueExact();
    }

    private static BigInteger rotateLeft(IntType type, BigInteger value, BigInteger amount) {
        BigInteger shifted = bits(type, value)
                .shiftLeft(amount.mod(BigInteger.valueOf(type.bits())).intValueExact());
        return wrap(type, shifted.or(shifted.shiftRight(type.bits())));
    }
}
