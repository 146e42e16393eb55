package dev.gyre.sql.query.model;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.function.Predicate;

/** A number that a model is given: an integer over a positive constant, as a decimal's digits are over a power of ten. */
public record Argument(Expr digits, BigInteger divisor) {
    /**
     * Whether a split goes to {@code yes}, which is never NULL. Rounding to the model's type and each step of a feature are
     * monotone, so the integers fall into three runs: on one side of the threshold, at it, and on the other side.
     */
    Expr passes(Feature feature, Model.Split split) {
        Exprs exprs = digits.graph();
        double threshold = split.threshold(), absent = feature.absent();
        BigInteger min = digits.range().min(), max = digits.range().max();
        double sign = at(feature, min) <= at(feature, max) ? 1 : -1;
        Expr before = exprs.call(Op.LESS, digits, first(n -> sign * at(feature, n) >= sign * threshold));
        Expr upTo = exprs.call(Op.LESS, digits, first(n -> sign * at(feature, n) > sign * threshold));
        boolean low = split.mode().passes(-sign, 0), middle = split.mode().passes(0, 0);
        Expr asLow = low == middle
                ? upTo
                : low != split.mode().passes(sign, 0) ? before : exprs.call(Op.OR, before, exprs.not(upTo));
        return exprs.call(
                Op.COALESCE,
                low ? asLow : exprs.not(asLow),
                exprs.truth(split.mode().passes(absent, threshold) || (split.missingPasses() && Double.isNaN(absent))));
    }

    private double at(Feature feature, BigInteger n) {
        int places = divisor.toString().length() - 1;
        // Dividing is slow, and a column's divisor is a power of ten.
        BigDecimal exact = divisor.equals(BigInteger.TEN.pow(places)) ? new BigDecimal(n, places) : value(n);
        return feature.rounded(exact);
    }

    BigDecimal value(BigInteger n) {
        return new BigDecimal(n).divide(new BigDecimal(divisor), Feature.PRECISION);
    }

    /** The least integer of the range from which on a test holds, or the one after the range. */
    private Expr first(Predicate<BigInteger> holds) {
        BigInteger low = digits.range().min(), high = digits.range().max().add(BigInteger.ONE);
        while (low.compareTo(high) < 0) {
            BigInteger middle = low.add(high).shiftRight(1);
            if (holds.test(middle)) {
                high = middle;
            } else {
                low = middle.add(BigInteger.ONE);
            }
        }
        return digits.graph().constant(low);
    }
}
