package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;

/** The values other than NULL that a key could have, in order; none if they are too many to group by. */
final class Candidates {
    private Candidates() {}

    static List<BigInteger> of(Range range) {
        return range.size().compareTo(BigInteger.valueOf(1 << 16)) > 0
                ? List.of()
                : Stream.iterate(range.min(), range::contains, BigInteger.ONE::add)
                        .toList();
    }

    /** Sees the gaps in a range that a choice of constants leaves, or a factor as in {@code age / 10 * 10}. */
    static List<BigInteger> of(Expr key) {
        List<List<BigInteger>> parts = switch (key.op()) {
            case IF, COALESCE ->
                key.operands().stream()
                        .skip(key.op() == Op.IF ? 1 : 0)
                        .filter(branch -> !branch.isNull())
                        .map(Candidates::of)
                        .toList();
            case ADD, SUBTRACT, MULTIPLY -> List.of(image(key));
            default -> List.of(List.of());
        };
        return parts.contains(List.<BigInteger>of())
                ? of(key.range())
                : parts.stream().flatMap(List::stream).distinct().sorted().toList();
    }

    private static List<BigInteger> image(Expr key) {
        if (key.operands().stream().noneMatch(Expr::isConstant)) {
            return List.of();
        }
        List<BigInteger> right = of(key.operand(1));
        return of(key.operand(0)).stream()
                .flatMap(a -> right.stream().map(b -> key.op().arithmetic(a, b)))
                .filter(key.range()::contains)
                .toList();
    }
}
