package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Lets a scan group by what it cannot compute, or only dearly. It groups by finer keys instead, from which the key holder
 * computes the wanted ones, and merges. So {@code GROUP BY UPPER(city)} and {@code WHERE city LIKE 'O%'} both group by city.
 * Finer groups tell more than the answer, so this is only for the key holder's own rows.
 */
final class FinerKeys {
    /** The most values of a column that stands in for a function of it. */
    static final int MAX_VALUES = 4_096;

    /** Up to so many months or years are cheap to tell apart as they are. */
    private static final BigInteger FEW_PERIODS = BigInteger.valueOf(128);

    private final Exprs exprs;
    private final ServerColumns server;
    private final ServerLimits limits;
    private final Catalog catalog;
    private final Map<Expr, Expr> finished = new HashMap<>();
    private final Set<Expr> dear = new HashSet<>();

    /** For a time, the shortest of its periods that are dear. */
    private final Map<Expr, Expr> shortest = new HashMap<>();

    FinerKeys(Exprs exprs, ServerColumns server, ServerLimits limits, Catalog catalog) {
        this.exprs = exprs;
        this.server = server;
        this.limits = limits;
        this.catalog = catalog;
    }

    /** As {@link ServerColumns#keys}. */
    List<Expr> keys(List<Term> keys) {
        for (Expr node : Expr.inOrder(keys.stream().map(Term::value).toList())) {
            if (node.op() == Op.PERIODS && node.secret() && node.range().size().compareTo(FEW_PERIODS) > 0) {
                dear.add(node);
                shortest.merge(node.operand(0), node, (a, b) -> months(a) <= months(b) ? a : b);
            } else if (!node.operands().isEmpty()
                    && !node.range().isBoolean()
                    && node.operands().stream().allMatch(operand -> operand.isConstant() || dear.contains(operand))) {
                dear.add(node);
            }
        }
        // A scan computes its first key once, and later ones once for each total. So the dear bit comes first.
        keys.stream().filter(key -> dear.contains(key.value())).forEach(key -> finish(key, key.value()));
        return keys.stream().map(key -> finish(key, key.value())).toList();
    }

    private Expr finish(Term key, Expr value) {
        Expr result = finished.get(value);
        if (result == null) {
            result = value.isConstant() && value != key.value()
                    ? value
                    : dear.contains(value) && value.op() == Op.PERIODS
                            ? periods(key, value)
                            : dear.contains(value) || !limits.allow(value)
                                    ? fromOperands(key, value)
                                    : grouped(key, value);
            finished.put(value, result);
        }
        return result;
    }

    private Expr fromOperands(Term key, Expr value) {
        List<Expr> operands = new ArrayList<>();
        for (Expr operand : value.operands()) {
            if (!limits.allow(value)
                    && limits.allow(operand)
                    && !operand.isConstant()
                    && !dear.contains(operand)
                    && !isNarrow(operand)) {
                limits.require(key, false);
            }
            operands.add(finish(key, operand));
        }
        return exprs.restore(value.op(), operands, null, value.traits());
    }

    private boolean isNarrow(Expr value) {
        return value.secret()
                && (value.text()
                        ? value.op() != Op.INPUT || catalog.dictionarySize(value.input()) <= MAX_VALUES
                        : value.range().size().compareTo(BigInteger.valueOf(MAX_VALUES)) <= 0);
    }

    /**
     * A time's high bits cost a scan nothing, and leave a span that is shorter than a period. So they and one more bit, whether
     * the period's number is odd, say which period it is.
     */
    private Expr periods(Term key, Expr periods) {
        Expr time = periods.operand(0);
        Expr finest = Objects.requireNonNull(shortest.get(time));
        if (finest != periods) {
            return exprs.floorDivide(finish(key, finest), exprs.number(months(periods) / months(finest)));
        }
        BigInteger least = periods.operand(2).range().min().multiply(BigInteger.valueOf(28 * months(periods)));
        Expr span = exprs.constant(BigInteger.ONE.shiftLeft(least.bitLength() - 1));

        Expr odd =
                grouped(key, exprs.call(Op.COALESCE, exprs.floorRemainder(periods, BigInteger.TWO), exprs.number(0)));
        Expr start = exprs.call(Op.MULTIPLY, grouped(key, exprs.floorDivide(time, span)), span);
        Expr first = exprs.call(Op.PERIODS, start, periods.operand(1), periods.operand(2));
        return exprs.call(Op.ADD, first, exprs.floorRemainder(exprs.call(Op.ADD, first, odd), BigInteger.TWO));
    }

    private Expr grouped(Term key, Expr value) {
        return server.keys(List.of(key.with(value))).getFirst();
    }

    private static long months(Expr periods) {
        return periods.operand(1).range().min().longValueExact();
    }
}
