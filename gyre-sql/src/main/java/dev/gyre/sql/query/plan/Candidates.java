package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Months;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Values;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The values other than NULL that a key could have. It sees the gaps in a range that are left by a filter's list, by a choice
 * of constants, or by a factor as in {@code age / 10 * 10}.
 */
final class Candidates {
    private final Map<Integer, Bounds.Bound> bounds;
    private final BigInteger most;
    private final Map<Expr, List<BigInteger>> sparse = new HashMap<>();

    /** Never lists more than {@code most} members of a range. */
    Candidates(Map<Integer, Bounds.Bound> bounds, int most) {
        this.bounds = bounds;
        this.most = BigInteger.valueOf(most);
    }

    BigInteger count(Expr key) {
        return sparse(key).isEmpty()
                ? key.range().size()
                : BigInteger.valueOf(sparse(key).size());
    }

    /** In order; none if they are too many. */
    List<BigInteger> of(Expr key) {
        return sparse(key).isEmpty() ? of(key.range()) : sparse(key);
    }

    List<BigInteger> of(Range range) {
        return range.size().compareTo(most) > 0 ? List.of() : range.members().toList();
    }

    /** None if no gap is known. */
    private List<BigInteger> sparse(Expr key) {
        List<BigInteger> values = sparse.get(key);
        if (values == null) {
            values = derive(key)
                    .filter(key.range()::contains)
                    .distinct()
                    .sorted()
                    .toList();
            sparse.put(key, values);
        }
        return values;
    }

    private Stream<BigInteger> derive(Expr key) {
        return switch (key.op()) {
            case INPUT ->
                Stream.ofNullable(bounds.get(key.input()))
                        .flatMap(bound -> bound.values().stream())
                        .map(Values::number);
            case IF -> union(key.operands().subList(1, 3));
            case COALESCE, PREDICTION -> union(key.operands());
            case MONTH_START -> of(key.operand(0)).stream().map(Months::firstDay);
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER -> image(key.op(), key.operand(0), key.operand(1));
            default -> Stream.of();
        };
    }

    private Stream<BigInteger> union(List<Expr> branches) {
        List<List<BigInteger>> parts = new ArrayList<>();
        for (Expr branch : branches) {
            if (!branch.isNull()) {
                parts.add(of(branch));
            }
        }
        return parts.stream().anyMatch(List::isEmpty)
                ? Stream.of()
                : parts.stream().flatMap(List::stream);
    }

    private Stream<BigInteger> image(Op op, Expr a, Expr b) {
        boolean gaps = (a.isConstant() || b.isConstant())
                && (op == Op.MULTIPLY || !sparse(a.isConstant() ? b : a).isEmpty());
        if (!gaps) {
            return Stream.of();
        }
        List<BigInteger> right =
                of(b).stream().filter(y -> !op.divides() || y.signum() != 0).toList();
        return of(a).stream().flatMap(x -> right.stream().map(y -> op.arithmetic(x, y)));
    }
}
