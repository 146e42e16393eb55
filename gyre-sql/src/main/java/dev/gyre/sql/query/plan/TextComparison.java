package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.syntax.Position;
import java.util.List;

/**
 * {@link Op#EQUAL} or {@link Op#LESS} on text. Of encrypted text, the server can only ask whether a column has a given value,
 * so a comparison is given that form where it can be.
 */
record TextComparison(Exprs exprs, Op op, Position at) {
    /** Moves the comparison into the branches of encrypted choices, and puts an encrypted column first. */
    Expr of(Expr a, Expr b) {
        Binder.checkCount(exprs, at);
        if ((!a.secret() && !b.secret()) || a.isNull() || b.isNull()) {
            return exprs.call(op, a, b);
        }
        if (a == b) {
            return exprs.unlessNull(a, exprs.truth(op == Op.EQUAL));
        }
        for (Expr choice : List.of(a, b)) {
            if (choice.secret() && (choice.op() == Op.IF || choice.op() == Op.COALESCE)) {
                Expr first = choice.operand(choice.operands().size() - 2);
                Expr second = choice.operands().getLast();
                return exprs.call(
                        Op.IF,
                        choice.op() == Op.IF ? choice.operand(0) : exprs.isPresent(first),
                        choice == a ? of(first, b) : of(a, first),
                        choice == a ? of(second, b) : of(a, second));
            }
        }
        return op != Op.EQUAL || (a.secret() && a.op() == Op.INPUT) ? exprs.call(op, a, b) : exprs.call(op, b, a);
    }
}
