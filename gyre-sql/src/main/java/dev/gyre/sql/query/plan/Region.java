package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A run of inner joins, filters and subqueries, taken apart so that it can be put together in any order. Each condition
 * on one leaf alone has gone to that leaf.
 */
final class Region {
    /** A node that is none of those, with the conditions on it alone. */
    record Leaf(Node node, List<Term> conditions) {}

    final List<Leaf> leaves = new ArrayList<>();

    /** Those that read several leaves, an outer query or a subquery. */
    final List<Term> conditions = new ArrayList<>();

    /** Those whose values are read. Each may read the ones before it. */
    final List<Node.Subquery> subqueries = new ArrayList<>();

    private final Terms terms;

    /** @param needed the ids that are read above it */
    Region(Terms terms, Node root, Set<Integer> needed) {
        this.terms = terms;
        List<Term> written = new ArrayList<>();
        collect(root, written);
        for (Term whole : written) {
            for (Term part : terms.conjuncts(
                    whole, leaves.size() > 1 || !terms.free(root).isEmpty())) {
                List<Leaf> takers = leaves.stream()
                        .filter(leaf -> terms.within(part.value(), leaf.node()))
                        .toList();
                takers.forEach(leaf -> leaf.conditions().add(part));
                if (takers.isEmpty()) {
                    conditions.add(part);
                }
            }
        }
        Set<Integer> read = Terms.union(needed, terms.inputs(terms.all(conditions)));
        for (Node.Subquery subquery : List.copyOf(subqueries).reversed()) {
            if (read.contains(subquery.id())) {
                read.addAll(terms.free(subquery.query()));
            } else {
                subqueries.removeIf(other -> other.id() == subquery.id());
            }
        }
    }

    private void collect(Node node, List<Term> written) {
        switch (node) {
            case Node.Filter filter -> {
                collect(filter.source(), written);
                written.add(filter.condition());
            }
            case Node.Subquery subquery -> {
                collect(subquery.source(), written);
                subqueries.add(subquery);
            }
            case Node.Join join
            when join.kind() == HashJoin.Kind.INNER -> {
                collect(join.left(), written);
                collect(join.right(), written);
            }
            default -> leaves.add(new Leaf(node, new ArrayList<>()));
        }
    }

    /** The table, if the region is one table's filter and these expressions read nothing else. */
    Node.@Nullable Scan onlyTable(List<Expr> values) {
        return leaves.size() == 1
                        && conditions.isEmpty()
                        && leaves.getFirst().node() instanceof Node.Scan scan
                        && values.stream().allMatch(value -> terms.within(value, scan))
                ? scan
                : null;
    }

    /** The ids that its conditions across leaves, and its subqueries, read. */
    Set<Integer> reads() {
        Set<Integer> read = new TreeSet<>(terms.inputs(terms.all(conditions)));
        subqueries.forEach(subquery -> read.addAll(terms.free(subquery.query())));
        return read;
    }
}
