package dev.gyre.tfhe.f128;

import java.math.BigDecimal;
import java.math.BigInteger;

/** The roots of unity that the transforms need, computed in 192-bit fixed point and rounded to two doubles. */
final class Roots {
    /** The doubles of a root: the high and low parts of its cosine, then of its sine. */
    static final int PARTS = 4;

    private static final int BITS = 192;
    private static final BigInteger ONE = BigInteger.ONE.shiftLeft(BITS);
    private static final int QUARTER_TURN = PolynomialSize.MAX / 2;
    private static final BigInteger[] COSINES = cosines();

    private Roots() {}

    /** The parts of exp(i pi exponent / N). */
    static double[] power(PolynomialSize size, int exponent) {
        int angle = exponent * (PolynomialSize.MAX / size.coefficients());
        double[] parts = new double[PARTS];
        round(cosine(angle), parts, 0);
        round(cosine(angle - QUARTER_TURN), parts, 2);
        return parts;
    }

    private static BigInteger cosine(int angle) {
        int inTurn = Math.floorMod(angle, 4 * QUARTER_TURN);
        int inHalfTurn = Math.min(inTurn, 4 * QUARTER_TURN - inTurn);
        return inHalfTurn <= QUARTER_TURN ? COSINES[inHalfTurn] : COSINES[2 * QUARTER_TURN - inHalfTurn].negate();
    }

    private static void round(BigInteger value, double[] parts, int at) {
        double high = value.doubleValue();
        double low = value.subtract(new BigDecimal(high).toBigInteger()).doubleValue();
        parts[at] = Math.scalb(high, -BITS);
        parts[at + 1] = Math.scalb(low, -BITS);
    }

    /** Halves a right angle down to one step t, then uses cos((j + 1) t) = 2 cos t cos(j t) - cos((j - 1) t). */
    private static BigInteger[] cosines() {
        BigInteger step = BigInteger.ZERO;
        for (int angle = QUARTER_TURN; angle > 1; angle /= 2) {
            step = ONE.add(step).shiftLeft(BITS - 1).sqrt();
        }
        BigInteger[] cosines = new BigInteger[QUARTER_TURN + 1];
        cosines[0] = ONE;
        cosines[1] = step;
        for (int j = 1; j < QUARTER_TURN - 1; j++) {
            cosines[j + 1] = step.multiply(cosines[j]).shiftRight(BITS - 1).subtract(cosines[j - 1]);
        }
        cosines[QUARTER_TURN] = BigInteger.ZERO;
        return cosines;
    }
}
