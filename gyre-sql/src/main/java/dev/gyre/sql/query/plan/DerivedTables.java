package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Merges the queries in a grouping's {@code FROM} into it, so that the server can aggregate their tables' rows. */
final class DerivedTables {
    private final Terms terms;

    /** The merged queries' columns, by their ids. */
    private final Map<Integer, Expr> values = new HashMap<>();

    private DerivedTables(Terms terms) {
        this.terms = terms;
    }

    static Node.Grouped merged(Terms terms, Node.Grouped node) {
        DerivedTables tables = new DerivedTables(terms);
        Node source = tables.merge(node.source(), Set.of());
        return tables.values.isEmpty()
                ? node
                : new Node.Grouped(source, node.grouping().map(tables::rewritten), node.ids());
    }

    /** @param kept the ids that subqueries read, whose columns must stay */
    private Node merge(Node node, Set<Integer> kept) {
        return switch (node) {
            case Node.Filter(Node source, BoundSelect.Term condition) ->
                new Node.Filter(merge(source, kept), condition.with(rewritten(condition.value())));
            case Node.Join join
            when join.kind() == HashJoin.Kind.INNER ->
                new Node.Join(join.kind(), merge(join.left(), kept), merge(join.right(), kept), join.condition());
            case Node.Subquery(Node source, Node query, int id, boolean exists) ->
                new Node.Subquery(merge(source, Terms.union(kept, terms.free(query))), query, id, exists);
            case Node.Output output
            when isPlain(output) && Collections.disjoint(kept, output.ids()) -> {
                Node source = merge(output.source(), kept);
                for (int i = 0; i < output.ids().size(); i++) {
                    values.put(output.ids().get(i), rewritten(output.values().get(i)));
                }
                yield source;
            }
            default -> node;
        };
    }

    /** What reads a constant would have been folded, and what reads a quotient takes it apart. */
    private static boolean isPlain(Node.Output output) {
        return output.ending().equals(Node.Ending.NONE)
                && output.values().stream().noneMatch(value -> value.isConstant() || value.op() == Op.FRACTION);
    }

    private Expr rewritten(Expr value) {
        return terms.substitution(values).apply(value);
    }
}
