package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Exact arithmetic on decimals and quotients, in integers. A quotient keeps its dividend and divisor apart through every
 * operation, so {@code a / b > c} is {@code a > c * b}, and only {@link #round} and the showing of the answer divide. Types
 * have been checked by then. A value that is no number passes through as one whose divisor is 1.
 */
record Decimals(Exprs exprs) {
    /** The places that a quotient is shown with, unless an operand has more. */
    private static final int QUOTIENT_SCALE = 6;

    /** Stands for the size of a folded fraction's terms, which has no bound. It limits how many can be multiplied. */
    private static final Range FRACTION_TERMS = Range.only(BigInteger.ONE.shiftLeft(200));

    /** An operation whose result is over the operands' common divisor, as a sum or a minimum is. */
    Typed combine(Op op, List<Typed> values) {
        int half = values.size() / 2;
        if (half == 0) {
            return values.getFirst();
        }
        List<Typed> both =
                align(List.of(combine(op, values.subList(0, half)), combine(op, values.subList(half, values.size()))));
        Typed a = both.getFirst();
        Typed b = both.getLast();
        if (a.variable() == b.variable()) {
            return a.with(exprs.call(op, a.expr(), b.expr()));
        }
        return a.with(exprs.call(op, times(a.expr(), b.variable()), times(b.expr(), a.variable())))
                .over(a.constant(), product(a.variable(), b.variable()));
    }

    Typed multiply(Typed a, Typed b) {
        SqlType type = b.type() == SqlType.INTEGER || a.type() == SqlType.INTERVAL ? a.type() : b.type();
        Typed product =
                new Typed(times(a.expr(), b.expr()), type, a.scale() + b.scale(), null).asTotal(a.total() || b.total());
        return a.divisor() == null && b.divisor() == null
                ? product
                : product.over(a.constant().multiply(b.constant()), product(a.variable(), b.variable()));
    }

    /** The exact quotient, which is NULL if the divisor is zero. */
    Typed divide(Typed a, Typed b) {
        Expr by = b.expr();
        boolean fixed = by.isConstant() && by.range().abs().min().signum() > 0;
        BigInteger constant = a.constant().multiply(fixed ? by.range().abs().min() : BigInteger.ONE);
        BigInteger shared = constant.gcd(b.constant());
        Expr dividend = times(scaled(a.expr(), b.constant().divide(shared)), b.variable());

        Expr zero = exprs.number(0);
        Expr ifNotPositive = exprs.constant(null);
        if (by.range().isSigned()) {
            ifNotPositive = exprs.call(
                    Op.IF, exprs.call(Op.LESS, by, zero), exprs.call(Op.SUBTRACT, zero, dividend), ifNotPositive);
        }
        return new Typed(
                exprs.call(Op.IF, exprs.call(Op.LESS, zero, by), dividend, ifNotPositive),
                a.type() == SqlType.INTERVAL ? a.type() : SqlType.DECIMAL,
                Math.max(QUOTIENT_SCALE, Math.max(a.scale(), b.scale())),
                new Typed.Divisor(
                        constant.divide(shared),
                        product(a.variable(), by.isConstant() ? null : exprs.call(Op.ABS, by))));
    }

    /** {@link Op#EQUAL} or {@link Op#LESS}. */
    Expr compare(Op op, Typed a, Typed b) {
        // Rounding a constant is free, where scaling up the other side would cost a multiplication.
        if (a.variable() == null && b.variable() == null) {
            if (b.expr().payload() instanceof BigInteger) {
                return compareWithConstant(op, a, b, true);
            }
            if (a.expr().payload() instanceof BigInteger) {
                return compareWithConstant(op, b, a, false);
            }
        }
        return combine(op, List.of(a, b)).expr();
    }

    /** For a whole x, x &lt; c when x &lt; ceil(c), and c &lt; x when floor(c) &lt; x. */
    private Expr compareWithConstant(Op op, Typed value, Typed constant, boolean valueFirst) {
        BigInteger scaled = constant.expr().range().min().multiply(value.constant());
        if (op == Op.EQUAL && scaled.mod(constant.constant()).signum() != 0) {
            return exprs.unlessNull(value.expr(), exprs.truth(false));
        }
        Expr bound = exprs.constant(new BigDecimal(scaled)
                .divide(new BigDecimal(constant.constant()), 0, valueFirst ? RoundingMode.CEILING : RoundingMode.FLOOR)
                .toBigInteger());
        return valueFirst ? exprs.call(op, value.expr(), bound) : exprs.call(op, bound, value.expr());
    }

    /** The result beside the first condition that is true, or else the last result. */
    Typed choose(List<Expr> conditions, List<Typed> results) {
        return select(conditions, results, values -> exprs.choose(conditions, values));
    }

    /** The first that is not NULL. */
    Typed coalesce(List<Typed> values) {
        List<Expr> present = values.stream()
                .limit(values.size() - 1L)
                .map(value -> exprs.isPresent(value.expr()))
                .toList();
        return select(present, values, all -> exprs.tree(Op.COALESCE, all));
    }

    private Typed select(List<Expr> conditions, List<Typed> results, Function<List<Expr>, Expr> choice) {
        List<Typed> alike = align(results);
        Typed chosen = alike.getFirst()
                .with(choice.apply(alike.stream().map(Typed::expr).toList()));
        if (alike.stream().allMatch(value -> value.variable() == null)) {
            return chosen;
        }
        List<Expr> variables = alike.stream()
                .map(value -> Objects.requireNonNullElse(value.variable(), exprs.number(1)))
                .toList();
        return chosen.over(chosen.constant(), exprs.choose(conditions, variables));
    }

    /** A decimal of so many places. A half goes away from zero. */
    Typed round(Typed value, int places) {
        return round(value, places, RoundingMode.HALF_UP);
    }

    /** The mode is HALF_UP, DOWN, FLOOR or CEILING. */
    Typed round(Typed value, int places, RoundingMode mode) {
        BigInteger unit = BigInteger.TEN.pow(places);
        BigInteger shared = unit.gcd(value.constant());
        Expr divisor = times(exprs.constant(value.constant().divide(shared)), value.variable());
        Expr dividend = scaled(value.expr(), unit.divide(shared));
        Expr rounded = switch (mode) {
            case DOWN -> exprs.call(Op.DIVIDE, dividend, divisor);
            case FLOOR -> exprs.floorDivide(dividend, divisor);
            case CEILING ->
                exprs.floorDivide(
                        exprs.call(Op.ADD, dividend, exprs.call(Op.SUBTRACT, divisor, exprs.number(1))), divisor);
            default -> exprs.divideHalfUp(dividend, divisor);
        };
        return new Typed(rounded, value.type(), places, null);
    }

    /** A quotient divided out and cut off, after enough digits that it is shown just as the exact one would be. */
    Typed cut(Typed quotient) {
        Expr divisor = times(exprs.constant(quotient.constant()), quotient.variable());
        int digits = divisor.range().max().toString().length();
        BigInteger unit = BigInteger.TEN.pow(Math.max(quotient.scale(), digits + QUOTIENT_SCALE) + 1);
        return quotient.with(exprs.call(Op.DIVIDE, scaled(quotient.expr(), unit), divisor))
                .over(unit, null);
    }

    /** The value as the answer holds it: a quotient becomes a fraction, which only the key holder can compute. */
    Expr whole(Typed value) {
        return value.divisor() == null
                ? value.expr()
                : exprs.fraction(value.expr(), times(exprs.constant(value.constant()), value.variable()));
    }

    /** One expression that can be compared, grouped and summed across rows in the value's place. */
    Expr foldable(Typed value) {
        return value.variable() == null ? value.expr() : whole(value);
    }

    /** The value that a key or a fold of {@link #foldable} stands for. */
    Typed unfold(Typed original, Expr folded) {
        if (original.variable() == null) {
            return original.with(folded);
        }
        BigInteger most = folded.range().abs().hull(FRACTION_TERMS).max();
        return original.with(exprs.term(Op.NUMERATOR, folded, new Range(most.negate(), most)))
                .over(BigInteger.ONE, exprs.term(Op.DENOMINATOR, folded, FRACTION_TERMS.withZero()));
    }

    /** The same values at one scale, and over one constant. */
    List<Typed> align(List<Typed> values) {
        int scale = values.stream().mapToInt(Typed::scale).max().orElseThrow();
        boolean total = values.stream().anyMatch(Typed::total);
        boolean quotients = values.stream().anyMatch(value -> value.divisor() != null);
        BigInteger common = values.stream()
                .map(Typed::constant)
                .reduce((a, b) -> a.divide(a.gcd(b)).multiply(b))
                .orElseThrow();
        return values.stream()
                .map(value -> new Typed(
                        scaled(value.expr(), common.divide(value.constant())),
                        value.type(),
                        scale,
                        quotients ? new Typed.Divisor(common, value.variable()) : null,
                        value.order(),
                        total))
                .toList();
    }

    private Expr scaled(Expr value, BigInteger factor) {
        return factor.equals(BigInteger.ONE) ? value : times(value, exprs.constant(factor));
    }

    private Expr times(Expr a, @Nullable Expr b) {
        return b == null ? a : exprs.call(Op.MULTIPLY, a, b);
    }

    private @Nullable Expr product(@Nullable Expr a, @Nullable Expr b) {
        return a == null ? b : times(a, b);
    }
}
