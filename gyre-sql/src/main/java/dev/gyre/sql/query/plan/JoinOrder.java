package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins some pieces one after another. The first streams, and the others are held by their keys, so it is the largest; or in
 * a correlated subquery the outer row, which makes every equality with it a search by key. Next is always the piece that is
 * likely to add the fewest rows, supposing that an equality pairs the larger table's rows with one row each of the smaller.
 */
final class JoinOrder {
    /** A piece, with how many rows its table has before any filter. */
    record Side(Piece piece, double tableRows) {}

    private final Terms terms;
    private final TreePlanner planner;

    JoinOrder(Terms terms, TreePlanner planner) {
        this.terms = terms;
        this.planner = planner;
    }

    /** Takes from the list the conditions that it applies, which are all that read only these pieces. */
    Piece join(List<Side> sides, @Nullable Piece outer, List<Term> conditions) {
        List<Side> waiting = new ArrayList<>(sides);
        int largest = IntStream.range(0, sides.size())
                .boxed()
                .max(Comparator.comparingDouble(i -> sides.get(i).piece().rows()))
                .orElseThrow();
        Side first = outer != null ? new Side(outer, Double.MAX_VALUE) : waiting.remove(largest);
        Map<Integer, Double> tableRows = new HashMap<>();
        first.piece().ids().forEach(id -> tableRows.put(id, first.tableRows()));
        Piece joined = planner.filter(first.piece(), take(conditions, tableRows.keySet()));
        while (!waiting.isEmpty()) {
            double[] growth = waiting.stream()
                    .mapToDouble(side -> growth(side, tableRows, conditions))
                    .toArray();
            int best = IntStream.range(0, growth.length)
                    .boxed()
                    .min(Comparator.comparingDouble(i -> growth[i]))
                    .orElseThrow();
            Side next = waiting.remove(best);
            next.piece().ids().forEach(id -> tableRows.put(id, next.tableRows()));
            joined = pair(HashJoin.Kind.INNER, joined, next.piece(), take(conditions, tableRows.keySet()))
                    .withRows(
                            joined.rows() * Math.min(growth[best], next.piece().rows()));
        }
        return joined;
    }

    /** Removes and gives the conditions that read only these columns. */
    List<Term> take(List<Term> conditions, Collection<Integer> ids) {
        Set<Integer> known = new HashSet<>(ids);
        List<Term> taken = conditions.stream()
                .filter(each -> known.containsAll(terms.inputs(each.value())))
                .toList();
        conditions.removeAll(taken);
        return taken;
    }

    /** The rows that one row becomes. A piece that no equality reaches comes after all that one does. */
    private double growth(Side side, Map<Integer, Double> tableRows, List<Term> conditions) {
        double growth = side.piece().rows() * 1e20;
        for (Term condition : conditions) {
            List<Expr> keys = terms.equated(
                    condition.value(), tableRows.keySet(), side.piece().ids());
            if (!keys.isEmpty()) {
                double other = terms.inputs(keys.getFirst()).stream()
                        .mapToDouble(id -> tableRows.getOrDefault(id, 1.0))
                        .min()
                        .orElseThrow();
                growth = Math.min(growth, side.piece().rows() / Math.max(1, Math.min(other, side.tableRows())));
            }
        }
        return growth;
    }

    /** One join, on conditions that read nothing but its two sides. */
    Piece pair(HashJoin.Kind kind, Piece left, Piece right, List<Term> conditions) {
        List<Expr> leftKeys = new ArrayList<>(), rightKeys = new ArrayList<>();
        List<Term> rest = new ArrayList<>();
        for (Term condition : conditions) {
            List<Expr> keys = terms.equated(condition.value(), left.ids(), right.ids());
            if (keys.isEmpty()) {
                rest.add(condition);
            } else {
                leftKeys.add(keys.getFirst());
                rightKeys.add(keys.getLast());
            }
        }
        Piece a = withKeys(left, leftKeys), b = withKeys(right, rightKeys);
        List<Integer> ids = a.idsAnd(b.ids());
        HashJoin join = new HashJoin(
                kind,
                a.operator(),
                b.operator(),
                places(a, leftKeys),
                places(b, rightKeys),
                Piece.formula(List.of(terms.all(rest)), ids));
        return new Piece(join, ids, Math.max(a.rows(), b.rows()), 1 + Math.max(a.depth(), b.depth()));
    }

    private static boolean areColumns(List<Expr> keys) {
        return keys.stream().allMatch(key -> key.op() == Op.INPUT);
    }

    private Piece withKeys(Piece piece, List<Expr> keys) {
        return areColumns(keys) ? piece : planner.extend(piece, keys, Collections.nCopies(keys.size(), -1));
    }

    private static List<Integer> places(Piece piece, List<Expr> keys) {
        int width = piece.ids().size();
        return areColumns(keys)
                ? keys.stream().map(key -> piece.ids().indexOf(key.input())).toList()
                : IntStream.range(width - keys.size(), width).boxed().toList();
    }
}
