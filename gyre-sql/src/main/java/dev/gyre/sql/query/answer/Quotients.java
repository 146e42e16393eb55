package dev.gyre.sql.query.answer;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** Divides {@linkplain Op#FRACTION fractions} out under encryption. */
record Quotients(Exprs exprs) {
    /** As in {@link Fraction#round}: a quotient with this many zeros after the point, or more, keeps six significant digits. */
    private static final int FEWEST_ZEROS = 3;

    private static final int DIGITS = 6;

    /** A whole number that is in the same order as the fraction. Two that differ, do so by at least 1 over the product of their denominators. */
    Expr ordered(Expr fraction) {
        Expr below = fraction.operand(1);
        if (below.isConstant()) {
            return fraction.operand(0);
        }
        BigInteger unit = BigInteger.ONE.shiftLeft(2 * below.range().max().bitLength());
        return exprs.call(Op.DIVIDE, times(fraction.operand(0), unit), below);
    }

    /**
     * The quotient just as {@link Fraction#round} shows it, over a constant power of ten. Every digit that is not shown is zero.
     * It takes one division: comparisons first find how many places are shown.
     */
    Expr shown(Expr fraction, int places) {
        Expr above = fraction.operand(0), below = fraction.operand(1);
        Expr size = exprs.call(Op.ABS, above);
        BigInteger most = below.range().max();
        Expr small = exprs.call(Op.LEAST, size, exprs.constant(most));
        // The most zeros come first.
        List<Expr> conditions = new ArrayList<>();
        List<Integer> shown = new ArrayList<>(List.of(places));
        for (int zeros = Math.max(FEWEST_ZEROS, places - DIGITS + 1); ten(zeros).compareTo(most) < 0; zeros++) {
            conditions.addFirst(exprs.call(Op.LESS, times(small, ten(zeros)), below));
            shown.addFirst(zeros + DIGITS);
        }
        int finest = shown.getFirst();
        List<Expr> dividends = new ArrayList<>(), results = new ArrayList<>();
        for (int digits : shown) {
            dividends.add(
                    digits == places
                            ? times(size, ten(digits))
                            : atMost(times(small, ten(digits)), most.multiply(ten(DIGITS))));
        }
        Expr rounded = exprs.divideHalfUp(exprs.choose(conditions, dividends), below);
        for (int digits : shown) {
            Expr result = times(rounded, ten(finest - digits));
            results.add(digits == places || digits == finest ? result : atMost(result, ten(DIGITS + finest - digits)));
        }
        Expr result = exprs.choose(conditions, results);
        Expr zero = exprs.number(0);
        if (above.range().isSigned()) {
            result = exprs.call(Op.IF, exprs.call(Op.LESS, above, zero), exprs.call(Op.SUBTRACT, zero, result), result);
        }
        return exprs.fraction(result, exprs.constant(ten(finest)));
    }

    /** A product that is used only where it is within a bound, and so can be computed in fewer bits. */
    private Expr atMost(Expr product, BigInteger bound) {
        return product.range().contains(bound) ? exprs.within(product, new Range(BigInteger.ZERO, bound)) : product;
    }

    private Expr times(Expr value, BigInteger factor) {
        return exprs.call(Op.MULTIPLY, value, exprs.constant(factor));
    }

    private static BigInteger ten(int power) {
        return BigInteger.TEN.pow(power);
    }
}
