package dev.gyre;

import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.ir.Op.Binary;
import dev.gyre.internal.ir.Op.Unary;
import java.math.BigInteger;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/**
 * An encrypted integer in a program that is being traced.
 *
 * <p>Arithmetic wraps, as Java's does, and no operation fails on a value, since the server cannot see one. Both sides
 * of an operation have one type, except for the amount of a shift or rotation. A {@code long} stands for its signed
 * value and must fit the type, except in a comparison; {@link Tracer#constant(IntType, BigInteger)} makes wider
 * constants. Breaking either rule throws {@link GyreException} while tracing.
 */
public final class EncInt extends EncValue {
    private static final int MAX_MAP_BITS = 8;

    /**
     * The wrapped result of an operation, and whether it differs from the exact one.
     *
     * @param value the result, wrapped
     * @param overflow true if the exact result does not fit the type
     */
    public record Checked(EncInt value, EncBool overflow) {}

    EncInt(Scope scope, Node node) {
        super(scope, node);
    }

    /** The sum, wrapped: in a u8, 255 + 1 is 0. */
    public EncInt add(EncInt other) {
        return binary(Binary.ADD, other);
    }

    /** As {@link #add(EncInt)}, with a constant that must fit the type. */
    public EncInt add(long other) {
        return add(constant(other));
    }

    /** The difference, wrapped: in a u8, 0 − 1 is 255. */
    public EncInt subtract(EncInt other) {
        return binary(Binary.SUBTRACT, other);
    }

    /** As {@link #subtract(EncInt)}, with a constant that must fit the type. */
    public EncInt subtract(long other) {
        return subtract(constant(other));
    }

    /** The low bits of the product. Cost grows with the square of the width. */
    public EncInt multiply(EncInt other) {
        return binary(Binary.MULTIPLY, other);
    }

    /** As {@link #multiply(EncInt)}, with a constant that must fit the type. */
    public EncInt multiply(long other) {
        return multiply(constant(other));
    }

    /** The exact product, in a type of twice the width. So this type may have at most 128 bits. */
    public EncInt multiplyWide(EncInt other) {
        requireSameType(other, "multiplyWide");
        if (2 * type().bits() > IntType.MAX_BITS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "multiplyWide of " + type() + " needs more than " + IntType.MAX_BITS
                            + " bits: use multiplyChecked, or narrower values");
        }
        IntType wide = withBits(2 * type().bits());
        return cast(wide).multiply(other.cast(wide));
    }

    /** As {@link #multiplyWide(EncInt)}, with a constant that must fit this type. */
    public EncInt multiplyWide(long other) {
        return multiplyWide(constant(other));
    }

    /**
     * The quotient, rounded towards zero. A zero divisor gives all ones: the largest unsigned value, or −1. The
     * smallest signed value divided by −1 wraps to itself.
     */
    public EncInt divide(EncInt divisor) {
        return binary(Binary.DIVIDE, divisor);
    }

    /** As {@link #divide(EncInt)}, a zero divisor included, but several times cheaper. */
    public EncInt divide(long divisor) {
        return divide(constant(divisor));
    }

    /** The remainder, which has the sign of this value. A zero divisor gives this value. */
    public EncInt remainder(EncInt divisor) {
        return binary(Binary.REMAINDER, divisor);
    }

    /** As {@link #remainder(EncInt)}, with a constant that must fit the type. */
    public EncInt remainder(long divisor) {
        return remainder(constant(divisor));
    }

    /** Zero minus this, wrapped: the smallest signed value gives itself, and an unsigned 1 gives all ones. */
    public EncInt negate() {
        return constant(0).subtract(this);
    }

    /** The absolute value, wrapped: the smallest signed value gives itself. */
    public EncInt abs() {
        return recorder().integer(Unary.ABS, type(), this);
    }

    /** The smaller of the two, in each row. */
    public EncInt min(EncInt other) {
        return binary(Binary.MIN, other);
    }

    /** As {@link #min(EncInt)}, with a constant that must fit the type. */
    public EncInt min(long other) {
        return min(constant(other));
    }

    /** The larger of the two, in each row. */
    public EncInt max(EncInt other) {
        return binary(Binary.MAX, other);
    }

    /** As {@link #max(EncInt)}, with a constant that must fit the type. */
    public EncInt max(long other) {
        return max(constant(other));
    }

    /** The wrapped sum, and whether it wrapped. For an unsigned type the flag is the carry. */
    public Checked addChecked(EncInt other) {
        return new Checked(add(other), test(Binary.ADD_OVERFLOWS, other));
    }

    /** As {@link #addChecked(EncInt)}, with a constant that must fit the type. */
    public Checked addChecked(long other) {
        return addChecked(constant(other));
    }

    /** The wrapped difference, and whether it wrapped: in an i8, 0 − (−128) gives −128 and true. */
    public Checked subtractChecked(EncInt other) {
        return new Checked(subtract(other), test(Binary.SUBTRACT_OVERFLOWS, other));
    }

    /** As {@link #subtractChecked(EncInt)}, with a constant that must fit the type. */
    public Checked subtractChecked(long other) {
        return subtractChecked(constant(other));
    }

    /** The wrapped product, and whether it wrapped. The flag needs the whole product, which doubles the cost. */
    public Checked multiplyChecked(EncInt other) {
        return new Checked(multiply(other), test(Binary.MULTIPLY_OVERFLOWS, other));
    }

    /** As {@link #multiplyChecked(EncInt)}, with a constant that must fit the type. */
    public Checked multiplyChecked(long other) {
        return multiplyChecked(constant(other));
    }

    /** Bitwise and, of the two's complement if the type is signed. */
    public EncInt and(EncInt other) {
        return binary(Binary.AND, other);
    }

    /** The constant must fit the type: all ones is −1 only in a signed one. */
    public EncInt and(long other) {
        return and(constant(other));
    }

    /** Bitwise or, of the two's complement if the type is signed. */
    public EncInt or(EncInt other) {
        return binary(Binary.OR, other);
    }

    /** As {@link #or(EncInt)}, with a constant that must fit the type. */
    public EncInt or(long other) {
        return or(constant(other));
    }

    /** Bitwise exclusive or, of the two's complement if the type is signed. */
    public EncInt xor(EncInt other) {
        return binary(Binary.XOR, other);
    }

    /** As {@link #xor(EncInt)}, with a constant that must fit the type. */
    public EncInt xor(long other) {
        return xor(constant(other));
    }

    /** Every bit flipped, which costs no bootstrap. */
    public EncInt not() {
        return recorder().integer(Unary.NOT, type(), this);
    }

    /**
     * Shifts left. <b>Unlike Java's {@code <<}, the amount is not masked:</b> the width or more gives 0. The amount may
     * have any type, and its bits are read as unsigned.
     */
    public EncInt shiftLeft(EncInt amount) {
        return recorder().integer(Binary.SHIFT_LEFT, type(), this, amount);
    }

    /** Shifts left. The amount is not masked: the width or more gives 0, and a negative one is refused. */
    public EncInt shiftLeft(long amount) {
        return shiftLeft(shiftAmount(amount));
    }

    /**
     * Shifts right, keeping the sign of a signed value. <b>Unlike Java's {@code >>}, the amount is not masked:</b> the
     * width or more gives 0, or −1 for a negative value. The amount may have any type, and its bits are read as
     * unsigned.
     */
    public EncInt shiftRight(EncInt amount) {
        return recorder().integer(Binary.SHIFT_RIGHT, type(), this, amount);
    }

    /** As {@link #shiftRight(EncInt)}. A negative amount is refused. */
    public EncInt shiftRight(long amount) {
        return shiftRight(shiftAmount(amount));
    }

    /** Rotates by the amount modulo the width, so a negative one rotates right. The amount may have any type. */
    public EncInt rotateLeft(EncInt amount) {
        return recorder().integer(Binary.ROTATE_LEFT, type(), this, amount);
    }

    /** As {@link #rotateLeft(EncInt)}, by any amount. */
    public EncInt rotateLeft(long amount) {
        return rotateLeft(recorder().constant(IntType.INT64, BigInteger.valueOf(amount)));
    }

    /** Rotates by the amount modulo the width, so a negative one rotates left. The amount may have any type. */
    public EncInt rotateRight(EncInt amount) {
        return recorder().integer(Binary.ROTATE_RIGHT, type(), this, amount);
    }

    /** As {@link #rotateRight(EncInt)}, by any amount. */
    public EncInt rotateRight(long amount) {
        return rotateRight(recorder().constant(IntType.INT64, BigInteger.valueOf(amount)));
    }

    /** The number of one bits, sign bit included, as {@link Long#bitCount} counts them. The result is a u32. */
    public EncInt bitCount() {
        return recorder().integer(Unary.BIT_COUNT, IntType.UINT32, this);
    }

    /** The number of zeros above the highest one bit, as a u32: the width for 0, and 0 for a negative value. */
    public EncInt leadingZeros() {
        return recorder().integer(Unary.LEADING_ZEROS, IntType.UINT32, this);
    }

    /** The number of zeros below the lowest one bit, as a u32: the width for 0. */
    public EncInt trailingZeros() {
        return recorder().integer(Unary.TRAILING_ZEROS, IntType.UINT32, this);
    }

    /** Whether the two are equal. */
    public EncBool eq(EncInt other) {
        return test(Binary.EQ, other);
    }

    /** False for a constant outside the type. */
    public EncBool eq(long other) {
        return fits(other) ? eq(constant(other)) : always(false);
    }

    /** Whether the two differ. */
    public EncBool ne(EncInt other) {
        return eq(other).not();
    }

    /** True for a constant outside the type. */
    public EncBool ne(long other) {
        return eq(other).not();
    }

    /** Whether this is less, in the order of the type: signed or unsigned. */
    public EncBool lt(EncInt other) {
        return test(Binary.LT, other);
    }

    /** Compares the true values, even if the constant lies outside the type: a u8 is always less than 300. */
    public EncBool lt(long other) {
        return fits(other) ? lt(constant(other)) : always(other > 0);
    }

    /** Whether this is less or equal. */
    public EncBool le(EncInt other) {
        return gt(other).not();
    }

    /** As {@link #le(EncInt)}. The constant may lie outside the type. */
    public EncBool le(long other) {
        return gt(other).not();
    }

    /** Whether this is greater. */
    public EncBool gt(EncInt other) {
        return other.lt(this);
    }

    /** As {@link #gt(EncInt)}. The constant may lie outside the type. */
    public EncBool gt(long other) {
        return fits(other) ? gt(constant(other)) : always(other < 0);
    }

    /** Whether this is greater or equal. */
    public EncBool ge(EncInt other) {
        return lt(other).not();
    }

    /** As {@link #ge(EncInt)}. The constant may lie outside the type. */
    public EncBool ge(long other) {
        return lt(other).not();
    }

    /**
     * Converts as a Java cast does: a signed value is sign-extended, and a narrower type keeps the low bits. Widening
     * does not make later operations dearer, since the compiler remembers the range. For a boolean, use {@code ne(0)}.
     */
    public EncInt cast(IntType type) {
        return type.equals(type()) ? this : recorder().integer(new Op.Cast(), type, this);
    }

    /**
     * Applies any function to a value of at most 8 bits. The function is called now, once for each
     * value of the type, and every result must fit the result type.
     */
    public EncInt map(IntType resultType, LongUnaryOperator function) {
        if (type().bits() > MAX_MAP_BITS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "map takes at most " + MAX_MAP_BITS + " bits, not " + type() + ": cast the value, or use lookUp");
        }
        long[] table = IntStream.range(0, 1 << type().bits())
                .mapToLong(bits -> type().wrap(BigInteger.valueOf(bits)).longValueExact())
                .map(function)
                .toArray();
        return cast(IntType.unsigned(type().bits())).lookUp(resultType, table);
    }

    /**
     * The entry of a clear array at this index, or 0 if there is none. There are at most 4,096, and each must fit the
     * type.
     */
    public EncInt lookUp(IntType type, long... entries) {
        Op.Pick.checkEntries(entries.length);
        return lookUp(
                type,
                IntStream.range(0, entries.length)
                        .mapToObj(i -> BigInteger.valueOf(entries[i]))
                        .toList());
    }

    /** As {@link #lookUp(IntType, long...)}, for entries of any width. */
    public EncInt lookUp(IntType type, List<BigInteger> entries) {
        entries.forEach(type::require);
        return recorder().integer(new Op.Table(entries), type, this);
    }

    /**
     * The entry of an encrypted list at this index, or 0 if there is none. The entries have one type, and there are
     * 1 to 4,096. See also {@link EncArray#get(EncInt)}.
     */
    public EncInt lookUp(List<EncInt> entries) {
        Op.Pick.checkEntries(entries.size());
        if (entries.isEmpty()) {
            throw new GyreException("lookUp needs at least one entry, to know the type of its result");
        }
        EncValue[] operands = new EncValue[1 + entries.size()];
        operands[0] = this;
        for (int i = 0; i < entries.size(); i++) {
            entries.getFirst().requireSameType(entries.get(i), "lookUp");
            operands[1 + i] = entries.get(i);
        }
        return recorder().integer(new Op.Pick(), entries.getFirst().type(), operands);
    }

    @Override
    public EncInt everyRow() {
        return (EncInt) broadcast();
    }

    /**
     * The sum of all rows, as a single value: 0 if there are none. Each row is cast to the result type, and the sum
     * wraps in it. A wide result type costs next to nothing.
     */
    public EncInt sum(IntType resultType) {
        return recorder().integer(Op.Reduce.SUM, resultType, cast(resultType).everyRow());
    }

    /** The smallest of all rows, as a single value: the type's largest value if there are none. */
    public EncInt min() {
        return recorder().integer(Op.Reduce.MIN, type(), everyRow());
    }

    /** The largest of all rows, as a single value: the type's smallest value if there are none. */
    public EncInt max() {
        return recorder().integer(Op.Reduce.MAX, type(), everyRow());
    }

    /**
     * The number, from 0, of the first row that holds the largest value, as a single value. The index type is unsigned,
     * and a run is refused if a row's number does not fit it. With no rows the result is its largest value.
     */
    public EncInt argmax(IntType indexType) {
        EncInt row = (EncInt) onOwnRows(recorder().rowIndex(indexType));
        int shift = 2 * indexType.blocks();
        if (type().bits() + shift > IntType.MAX_BITS) {
            return eq(max())
                    .select(row, recorder().constant(indexType, indexType.max()))
                    .min();
        }
        // One maximum does it all, with the value in the high blocks and the complement of the row in the low ones.
        IntType key = withBits(type().bits() + shift);
        return cast(key)
                .shiftLeft(shift)
                .or(row.not().cast(key))
                .max()
                .cast(indexType)
                .not();
    }

    /** As {@link #argmax}, for the first row that holds the smallest value. */
    public EncInt argmin(IntType indexType) {
        return not().argmax(indexType);
    }

    /**
     * In each row, the sum of the rows up to and including it. Each is cast to the result type, and the sums wrap in it.
     * It cannot stand in a loop's body or a branch.
     */
    public EncInt prefixSum(IntType resultType) {
        return recorder()
                .integer(new Op.PrefixSum(), resultType, cast(resultType).everyRow());
    }

    /** The column from its smallest value to its largest. It cannot stand in a loop's body or a branch. */
    public EncInt sorted() {
        return sortedBy(this);
    }

    /**
     * This column in the order of a key, smallest key first. Rows with equal keys keep their order, so all columns that
     * are sorted by one key stay together. They share its comparisons too.
     */
    public EncInt sortedBy(EncInt key) {
        return (EncInt) inOrderOf(key, false, Node.ALL_ROWS);
    }

    /**
     * The {@code k} largest values, largest first, or all of them if there are fewer. The result is a shorter column: it
     * combines with single values and with other columns of the top {@code k}, but not with a column of all rows, and it cannot enter a loop or branch.
     *
     * @throws GyreException if {@code k} is negative
     */
    public EncInt top(long k) {
        return topBy(this, k);
    }

    /** This column's values in the rows of {@code key.top(k)}. Of rows with equal keys, the earlier comes first. */
    public EncInt topBy(EncInt key, long k) {
        return (EncInt) inOrderOf(key, true, k);
    }

    EncInt constant(long value) {
        return recorder().constant(type(), BigInteger.valueOf(value));
    }

    private EncInt binary(Binary op, EncInt other) {
        requireSameType(other, op.toString());
        return recorder().integer(op, type(), this, other);
    }

    private EncBool test(Binary op, EncInt other) {
        requireSameType(other, op.toString());
        return recorder().bool(op, this, other);
    }

    private boolean fits(long value) {
        return type().contains(BigInteger.valueOf(value));
    }

    private EncBool always(boolean answer) {
        EncBool constant = recorder().constant(answer);
        return isColumn() ? (EncBool) constant.columnLike(this) : constant;
    }

    private EncInt shiftAmount(long amount) {
        if (amount < 0) {
            throw new GyreException("cannot shift by " + amount + ": shift the other way instead");
        }
        return recorder().constant(IntType.UINT64, BigInteger.valueOf(amount));
    }

    private IntType withBits(int bits) {
        return type().isSigned() ? IntType.signed(bits) : IntType.unsigned(bits);
    }
}
