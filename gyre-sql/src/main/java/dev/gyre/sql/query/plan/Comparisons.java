package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Form;
import dev.gyre.sql.query.syntax.Position;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;

/** The six comparisons, for every type, from {@link Op#EQUAL} and {@link Op#LESS}. */
record Comparisons(Exprs exprs, Conversions conversions) {
    static final String TEXT_ORDER = "the server can only test encrypted text for equality with a literal."
            + " Use =, <> or IN, or encrypt with --clear for this column";

    Expr compare(Form form, Typed left, Typed right, Position at) {
        List<Typed> both = conversions.unify(List.of(left, right), "a comparison", at);
        Typed a = both.getFirst();
        Typed b = both.getLast();
        return switch (form) {
            case EQ -> test(Op.EQUAL, a, b, at);
            case NE -> exprs.not(test(Op.EQUAL, a, b, at));
            case LT -> test(Op.LESS, a, b, at);
            case GE -> exprs.not(test(Op.LESS, a, b, at));
            case GT -> test(Op.LESS, b, a, at);
            case LE -> exprs.not(test(Op.LESS, b, a, at));
            default -> throw new IllegalArgumentException(form + " is not a comparison");
        };
    }

    private Expr test(Op op, Typed a, Typed b, Position at) {
        if (a.kind() == SqlType.TEXT) {
            return text(op, a.expr(), b.expr(), at);
        }
        // Rounding a constant is free, where scaling up the other side would cost a multiplication.
        if (b.scale() > a.scale() && b.expr().payload() instanceof BigInteger constant) {
            return rounded(op, a, new BigDecimal(constant, b.scale()), true);
        }
        if (a.scale() > b.scale() && a.expr().payload() instanceof BigInteger constant) {
            return rounded(op, b, new BigDecimal(constant, a.scale()), false);
        }
        int scale = Math.max(a.scale(), b.scale());
        return exprs.call(op, conversions.rescale(a, scale), conversions.rescale(b, scale));
    }

    /** For a whole x, x &lt; c when x &lt; ceil(c), and c &lt; x when floor(c) &lt; x. */
    private Expr rounded(Op op, Typed value, BigDecimal constant, boolean valueFirst) {
        BigDecimal near = constant.setScale(value.scale(), valueFirst ? RoundingMode.CEILING : RoundingMode.FLOOR);
        if (op == Op.EQUAL && near.compareTo(constant) != 0) {
            return unlessNull(value.expr(), false);
        }
        Expr bound = exprs.constant(near.unscaledValue());
        return valueFirst ? exprs.call(op, value.expr(), bound) : exprs.call(op, bound, value.expr());
    }

    /** Moves a comparison into the branches of encrypted choices, until it is of a column with a literal. */
    private Expr text(Op op, Expr a, Expr b, Position at) {
        if ((!a.secret() && !b.secret()) || a.isNull() || b.isNull()) {
            return exprs.call(op, a, b);
        }
        if (a == b) {
            return unlessNull(a, op == Op.EQUAL);
        }
        for (Expr choice : List.of(a, b)) {
            if (choice.secret() && choice.op() != Op.INPUT) {
                Expr first = choice.operand(choice.operands().size() - 2);
                Expr second = choice.operands().getLast();
                return exprs.call(
                        Op.IF,
                        choice.op() == Op.IF ? choice.operand(0) : exprs.isPresent(first),
                        choice == a ? text(op, first, b, at) : text(op, a, first, at),
                        choice == a ? text(op, second, b, at) : text(op, a, second, at));
            }
        }
        if (op != Op.EQUAL) {
            throw at.error("comparing the order of encrypted text is not supported: " + TEXT_ORDER);
        }
        Expr column = a.secret() ? a : b;
        Expr other = a.secret() ? b : a;
        if (!other.isConstant()) {
            throw at.error("comparing encrypted text with another column is not supported: each has its own"
                    + " dictionary, so it can only be compared with a literal");
        }
        return exprs.call(Op.EQUAL, column, other);
    }

    private Expr unlessNull(Expr value, boolean truth) {
        return exprs.call(Op.IF, exprs.isPresent(value), exprs.truth(truth), exprs.constant(null));
    }
}
