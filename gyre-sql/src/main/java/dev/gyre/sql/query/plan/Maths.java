package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Builtins;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reals;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.List;

/** The bodies of the functions of numbers. Their results are decimals, so that a later {@code /} is exact. */
final class Maths {
    private static final int MAX_PLACES = 76;
    private static final int SHOWN_PLACES = 6;

    /** A power of up to this is a product, which is exact and which the server can compute. */
    private static final int MAX_FACTORS = 64;

    private Maths() {}

    /** A value that is held to {@link Reals#PLACES} places, and shown as a quotient is. */
    static Typed real(Expr digits) {
        return new Typed(digits, SqlType.DECIMAL, SHOWN_PLACES, new Typed.Divisor(Reals.UNIT, null));
    }

    /** To the places of the second argument, or to none. Fewer than none round to tens, hundreds and so on. */
    static Typed round(Invocation call, RoundingMode mode) {
        int places = call.arguments().size() > 1 ? call.constantCount(1, "its places", MAX_PLACES) : 0;
        Typed value = call.number(0).as(SqlType.DECIMAL);
        if (places >= 0) {
            return call.decimals().round(value, places, mode);
        }
        BigInteger unit = BigInteger.TEN.pow(-places);
        Typed units = call.decimals().round(value.over(value.constant().multiply(unit), value.variable()), 0, mode);
        return units.with(
                call.exprs().call(Op.MULTIPLY, units.expr(), call.exprs().constant(unit)));
    }

    /** The root is cut off, far beyond the places that are shown, so it is rounded only once. */
    static Typed squareRoot(Invocation call) {
        Typed value = call.number(0).as(SqlType.DECIMAL);
        Expr square = call.decimals()
                .round(value, 2 * Reals.PLACES, RoundingMode.FLOOR)
                .expr();
        Range roots = new Range(
                BigInteger.ZERO, square.range().max().max(BigInteger.ONE).sqrt());
        return real(call.exprs().within(call.exprs().builtin("root", List.of(square)), roots));
    }

    static Typed power(Invocation call) {
        Exprs exprs = call.exprs();
        Typed base = call.number(0).as(SqlType.DECIMAL);
        Typed exponent = call.number(1);
        if (exponent.expr().isConstant()
                && exponent.variable() == null
                && exponent.expr().payload() instanceof BigInteger digits
                && digits.mod(exponent.constant()).signum() == 0) {
            BigInteger whole = digits.divide(exponent.constant());
            long bits = Math.max(base.expr().range().bits(), base.constant().bitLength());
            if (whole.abs().compareTo(BigInteger.valueOf(Math.min(MAX_FACTORS, 2 * Width.MAX_BITS / bits))) <= 0) {
                Typed one = new Typed(exprs.unlessNull(base.expr(), exprs.number(1)), SqlType.DECIMAL);
                Typed product = Collections.nCopies(whole.abs().intValueExact(), base).stream()
                        .reduce(call.decimals()::multiply)
                        .orElse(one);
                Typed shown = product.scale() <= Math.max(2 * SHOWN_PLACES, base.scale())
                        ? product
                        : new Typed(
                                product.expr(),
                                SqlType.DECIMAL,
                                SHOWN_PLACES,
                                new Typed.Divisor(product.constant(), product.variable()));
                return whole.signum() < 0 ? call.decimals().divide(one, shown) : shown;
            }
        }
        return call.builtin(Builtins.named("power"));
    }

    /** To the base 10, or to the base that comes first. */
    static Typed logarithm(Invocation call) {
        Typed ten = new Typed(call.exprs().number(10), SqlType.INTEGER);
        return (call.arguments().size() == 1 ? call.with(ten, call.argument(0)) : call).builtin(Builtins.named("log"));
    }
}
