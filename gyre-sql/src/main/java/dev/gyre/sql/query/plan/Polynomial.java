package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A number as a sum of products of columns, each times a coefficient that is the same in all rows. All its sealed
 * constants are in the coefficients, and so is every plain factor, which may be the scale of a sealed one. Where the
 * number is NULL, the sum means nothing.
 *
 * @param terms for each product, in the order in which the query has them, its coefficient. The constant's product is 1
 * @param chooses whether a product is a choice between a value and zero
 */
record Polynomial(SequencedMap<Expr, Expr> terms, boolean chooses) {
    private static final int MAX_TERMS = 64;

    /** Null if a sealed constant meets anything but addition, multiplication and choices. */
    static @Nullable Polynomial of(Exprs exprs, Expr value) {
        return new Expansion(exprs, new HashMap<>()).of(value);
    }

    /** Whether a number that has a polynomial is not NULL, as a condition that holds no arithmetic on sealed constants. */
    static Expr presence(Exprs exprs, Expr value) {
        if (!value.nullable() || value.isNull()) {
            return exprs.truth(!value.isNull());
        }
        return switch (value.sealed() || isScaled(value) ? value.op() : Op.INPUT) {
            case ADD, SUBTRACT, MULTIPLY ->
                exprs.call(Op.AND, presence(exprs, value.operand(0)), presence(exprs, value.operand(1)));
            case COALESCE -> exprs.call(Op.OR, presence(exprs, value.operand(0)), presence(exprs, value.operand(1)));
            case IF ->
                exprs.call(
                        Op.IF, value.operand(0), presence(exprs, value.operand(1)), presence(exprs, value.operand(2)));
            default -> exprs.isPresent(value);
        };
    }

    static boolean isScaled(Expr value) {
        return value.op() == Op.MULTIPLY && value.operands().stream().anyMatch(Expr::isConstant);
    }

    /** Whether it reads no column. */
    static boolean isFixed(Expr value) {
        return Expr.inOrder(List.of(value)).stream().noneMatch(node -> node.op() == Op.INPUT);
    }

    /** The value of what reads no column. */
    static @Nullable Object evaluate(Expr fixed) {
        return Formula.of(List.of(fixed)).evaluate(_ -> null).getFirst();
    }

    private record Expansion(Exprs exprs, Map<Expr, Optional<Polynomial>> known) {
        @Nullable
        Polynomial of(Expr value) {
            if (!known.containsKey(value)) {
                known.put(
                        value,
                        Optional.ofNullable(expand(value))
                                .filter(sum -> sum.terms().size() <= MAX_TERMS));
            }
            return Objects.requireNonNull(known.get(value)).orElse(null);
        }

        private @Nullable Polynomial expand(Expr value) {
            SequencedMap<Expr, Expr> terms = new LinkedHashMap<>();
            Expr one = exprs.number(1), zero = exprs.number(0);
            if (value.isNull()) {
                return new Polynomial(terms, true);
            }
            if (!value.nullable() && isFixed(value)) {
                terms.put(one, value);
                return new Polynomial(terms, false);
            }
            // A condition stays whole: its constants are hidden in another way.
            if (value.sealed() ? value.range().isBoolean() : !isScaled(value)) {
                terms.put(value, one);
                return new Polynomial(terms, false);
            }
            if (!List.of(Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.IF, Op.COALESCE).contains(value.op())) {
                return null;
            }
            Expr first = value.operand(value.operands().size() - 2);
            Polynomial a = of(first), b = of(value.operands().getLast());
            if (a == null || b == null) {
                return null;
            }
            BiConsumer<Expr, Expr> add = (product, by) -> terms.merge(product, by, (x, y) -> exprs.call(Op.ADD, x, y));
            boolean chooses = value.op() == Op.IF || value.op() == Op.COALESCE;
            if (chooses) {
                Expr condition = value.op() == Op.IF ? value.operand(0) : presence(exprs, first);
                a.terms().forEach((product, by) -> add.accept(exprs.call(Op.IF, condition, product, zero), by));
                b.terms().forEach((product, by) -> add.accept(exprs.call(Op.IF, condition, zero, product), by));
            } else if (value.op() == Op.MULTIPLY) {
                a.terms()
                        .forEach((p, x) -> b.terms()
                                .forEach((q, y) ->
                                        add.accept(exprs.call(Op.MULTIPLY, p, q), exprs.call(Op.MULTIPLY, x, y))));
            } else {
                a.terms().forEach(add);
                b.terms().forEach((product, by) -> add.accept(product, exprs.call(value.op(), zero, by)));
            }
            return new Polynomial(terms, chooses || a.chooses() || b.chooses());
        }
    }
}
