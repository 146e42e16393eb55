package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.syntax.Position;
import java.util.List;

/** {@link Op#EQUAL} or {@link Op#LESS} on text. Of encrypted text, the server can only ask whether a column has a given value. */
record TextComparison(Exprs exprs, Op op, Position at) {
    static GyreException refusal(String what, Position at) {
        return at.error(
                ErrorCode.NOT_SUPPORTED,
                what + " is not supported: the server can only test encrypted text against literals, with =, <> or IN",
                Remedy.of("let the server read the column", Remedy.Setting.CLEAR));
    }

    /** Moves the comparison into the branches of encrypted choices, until it is of a column with a literal. */
    Expr of(Expr a, Expr b) {
        Binder.checkCount(exprs, at);
        if ((!a.secret() && !b.secret()) || a.isNull() || b.isNull()) {
            return exprs.call(op, a, b);
        }
        if (a == b) {
            return exprs.unlessNull(a, exprs.truth(op == Op.EQUAL));
        }
        for (Expr choice : List.of(a, b)) {
            if (choice.secret() && !choice.operands().isEmpty()) {
                Expr first = choice.operand(choice.operands().size() - 2);
                Expr second = choice.operands().getLast();
                return exprs.call(
                        Op.IF,
                        choice.op() == Op.IF ? choice.operand(0) : exprs.isPresent(first),
                        choice == a ? of(first, b) : of(a, first),
                        choice == a ? of(second, b) : of(a, second));
            }
        }
        if (op != Op.EQUAL) {
            throw refusal("comparing the order of encrypted text", at);
        }
        Expr column = a.secret() && a.op() == Op.INPUT ? a : b;
        Expr other = column == a ? b : a;
        if (!other.isConstant() && other.op() != Op.PARAMETER) {
            throw refusal("comparing encrypted text with another column", at);
        }
        return exprs.call(Op.EQUAL, column, other);
    }
}
