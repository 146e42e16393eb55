package dev.gyre.sql.query.expr;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * Logarithms and powers, to {@link #PLACES} decimal places. They are worked out in binary fixed point with so many more bits
 * that a result which has no more places is exact. Outside its domain, a function is NULL.
 */
public final class Reals {
    public static final int PLACES = 30;

    /** What stands for 1 in arguments and results. */
    public static final BigInteger UNIT = BigInteger.TEN.pow(PLACES);

    public static final BigInteger PI = new BigInteger("3141592653589793238462643383280");

    private static final int MAX_DIGITS = 38;

    /** The largest result. */
    static final BigInteger MAX = BigInteger.TEN.pow(MAX_DIGITS + PLACES);

    private static final int BITS = 320;
    private static final BigInteger ONE = BigInteger.ONE.shiftLeft(BITS);
    private static final BigInteger LN_2 = lnNearOne(ONE.shiftLeft(1));

    private Reals() {}

    static @Nullable BigInteger ln(BigInteger x) {
        return x.signum() > 0 ? decimal(fixedLn(x)) : null;
    }

    static @Nullable BigInteger log(BigInteger base, BigInteger x) {
        return x.signum() > 0 && base.signum() > 0 && !base.equals(UNIT)
                ? decimal(fixedLn(x).shiftLeft(BITS).divide(fixedLn(base)))
                : null;
    }

    static BigInteger exp(BigInteger x) {
        return fixedExp(x.shiftLeft(BITS).divide(UNIT));
    }

    static @Nullable BigInteger power(BigInteger x, BigInteger y) {
        if (x.signum() == 0) {
            return y.signum() < 0 ? null : y.signum() == 0 ? UNIT : x;
        }
        if (x.signum() < 0 && y.mod(UNIT).signum() != 0) {
            return null;
        }
        BigInteger size = fixedExp(fixedLn(x.abs()).multiply(y).divide(UNIT));
        return x.signum() < 0 && y.divide(UNIT).testBit(0) ? size.negate() : size;
    }

    private static BigInteger fixedLn(BigInteger x) {
        int twos = x.bitLength() - UNIT.bitLength();
        return lnNearOne(x.shiftLeft(BITS - twos).divide(UNIT)).add(LN_2.multiply(BigInteger.valueOf(twos)));
    }

    /** From a half to two: ln x = 2 (z + z^3/3 + ...), where z = (x - 1) / (x + 1). */
    private static BigInteger lnNearOne(BigInteger x) {
        BigInteger term = x.subtract(ONE).shiftLeft(BITS).divide(x.add(ONE));
        BigInteger square = term.pow(2).shiftRight(BITS);
        BigInteger sum = BigInteger.ZERO;
        for (long odd = 1; term.bitLength() > 0; odd += 2) {
            sum = sum.add(term.divide(BigInteger.valueOf(odd)));
            term = term.multiply(square).shiftRight(BITS);
        }
        return sum.shiftLeft(1);
    }

    /** A power of two, times the series of what remains. A power that is out of range stays so when it is clamped. */
    private static BigInteger fixedExp(BigInteger x) {
        BigInteger rest = x.mod(LN_2);
        BigInteger sum = BigInteger.ZERO;
        BigInteger term = ONE;
        for (long n = 1; term.signum() > 0; n++) {
            sum = sum.add(term);
            term = term.multiply(rest).shiftRight(BITS).divide(BigInteger.valueOf(n));
        }
        BigInteger bound = BigInteger.valueOf(BITS);
        return decimal(sum.shiftLeft(
                Values.floorDivide(x, LN_2).min(bound).max(bound.negate()).intValueExact()));
    }

    private static BigInteger decimal(BigInteger fixed) {
        BigInteger rounded = fixed.multiply(UNIT).add(ONE.shiftRight(1)).shiftRight(BITS);
        if (rounded.abs().compareTo(MAX) > 0) {
            throw new GyreException(
                    ErrorCode.OUT_OF_RANGE, "a power has more than " + MAX_DIGITS + " digits, the limit");
        }
        return rounded;
    }
}
