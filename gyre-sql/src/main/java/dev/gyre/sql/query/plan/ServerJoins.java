package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the joins and the EXISTS tests of a region that the server can make: those on clear keys, with a table of which the query
 * reads only clear columns. That table leaves the region, and its columns become those of the table that it is joined to.
 */
final class ServerJoins {
    /** The most rows that the server holds of a table that it joins. */
    private static final int MAX_PARTNERS = 1 << 19;

    private final Terms terms;
    private final ClearRows tables;
    private final Region region;
    private final Set<Integer> needed;

    /** @param needed the ids that are read above the region */
    ServerJoins(Terms terms, ClearRows tables, Region region, Set<Integer> needed) {
        this.terms = terms;
        this.tables = tables;
        this.region = region;
        this.needed = needed;
    }

    /** Larger tables take in smaller ones first. */
    void make() {
        region.leaves.replaceAll(this::leftJoin);
        List<Integer> bySize = region.leaves.stream()
                .flatMap(leaf -> leaf.node() instanceof Node.Scan scan ? Stream.of(scan) : Stream.of())
                .sorted(Comparator.comparingLong(scan -> -scan.catalog().rows()))
                .map(Node.Scan::firstId)
                .toList();
        for (int firstId : bySize) {
            Set<Integer> tried = new HashSet<>();
            for (boolean more = true; more; ) {
                more = region.leaves.stream()
                        .filter(leaf -> leaf.node() instanceof Node.Scan scan && scan.firstId() == firstId)
                        .findFirst()
                        .map(main -> takeOne(main, tried))
                        .orElse(false);
            }
        }
    }

    /** A left join as its left table with more columns, if the server can make it; any other leaf as it is. */
    private Region.Leaf leftJoin(Region.Leaf leaf) {
        if (!(leaf.node() instanceof Node.Join join
                && join.kind() == HashJoin.Kind.LEFT
                && join.right() instanceof Node.Extend right)) {
            return leaf;
        }
        Set<Integer> read = Terms.union(needed, region.reads());
        read.addAll(terms.inputs(
                List.of(terms.all(leaf.conditions()), join.condition().value())));
        Region left = new Region(terms, join.left(), read),
                optional = new Region(terms, right.source(), terms.inputs(right.expressions()));
        Node.Scan table = optional.onlyTable(right.expressions());
        if (table == null) {
            return leaf;
        }
        new ServerJoins(terms, tables, left, read).make();
        Node.Scan scan = left.onlyTable(List.of());
        Region.Leaf main = left.leaves.getFirst(), other = optional.leaves.getFirst();
        List<Term> equalities = new ArrayList<>();
        for (Term part : terms.conjuncts(join.condition(), false)) {
            if (terms.within(part.value(), table)) {
                other.conditions().add(part);
            } else {
                equalities.add(part);
            }
        }
        if (scan == null
                || !left.subqueries.isEmpty()
                || equalities.stream().anyMatch(each -> keys(each, main, table).isEmpty())) {
            return leaf;
        }
        Map<Integer, Expr> values = new LinkedHashMap<>(right.values());
        values.keySet().retainAll(read);
        ClearJoin made = read(main, other, table, equalities, values, terms.newId(), true);
        return made == null
                ? leaf
                : new Region.Leaf(
                        wider(scan, made, values, true),
                        new ArrayList<>(Stream.concat(main.conditions().stream(), leaf.conditions().stream())
                                .toList()));
    }

    private boolean takeOne(Region.Leaf main, Set<Integer> tried) {
        for (Region.Leaf other : region.leaves) {
            if (!other.equals(main)
                    && other.node() instanceof Node.Scan table
                    && table.joins().isEmpty()) {
                List<Term> equalities = region.conditions.stream()
                        .filter(each -> !keys(each, main, table).isEmpty())
                        .toList();
                if (!equalities.isEmpty() && tried.add(table.firstId()) && join(main, other, table, equalities)) {
                    return true;
                }
            }
        }
        for (Node.Subquery test : region.subqueries) {
            if (test.exists()
                    && terms.made(main.node()).containsAll(terms.free(test.query()))
                    && tried.add(test.id())
                    && semiJoin(main, test)) {
                return true;
            }
        }
        return false;
    }

    private List<Expr> keys(Term condition, Region.Leaf main, Node.Scan other) {
        return condition.value().secret()
                ? List.of()
                : terms.equated(condition.value(), terms.made(main.node()), terms.made(other));
    }

    private boolean join(Region.Leaf main, Region.Leaf other, Node.Scan table, List<Term> equalities) {
        List<Term> rest = new ArrayList<>(region.conditions);
        rest.removeAll(equalities);
        Set<Integer> read = Terms.union(needed, terms.inputs(terms.all(rest)));
        region.subqueries.forEach(subquery -> read.addAll(terms.free(subquery.query())));
        Map<Integer, Expr> values = new LinkedHashMap<>();
        table.ids().stream().filter(read::contains).forEach(id -> values.put(id, terms.read(table, id)));
        int found = terms.newId();
        ClearJoin join = read(main, other, table, equalities, values, found, true);
        if (join != null) {
            region.leaves.remove(other);
            region.conditions.removeAll(equalities);
            main.conditions()
                    .add(equalities
                            .getFirst()
                            .with(terms.exprs.input(found, new Expr.Traits(Range.BOOLEAN, false, false, false))));
            add(main, join, values);
        }
        return join != null;
    }

    private boolean semiJoin(Region.Leaf main, Node.Subquery test) {
        Region inner = new Region(terms, test.query(), Set.of());
        Region.Leaf other = inner.leaves.getFirst();
        ClearJoin join = inner.leaves.size() == 1
                        && other.node() instanceof Node.Scan table
                        && inner.conditions.stream()
                                .noneMatch(each -> keys(each, main, table).isEmpty())
                ? read(main, other, table, inner.conditions, Map.of(), test.id(), false)
                : null;
        if (join != null) {
            region.subqueries.removeIf(subquery -> subquery.id() == test.id());
            add(main, join, Map.of());
        }
        return join != null;
    }

    /** Null if the other table's columns are not all clear, if it has too many rows, or if keys that must be unique are not. */
    private @Nullable ClearJoin read(
            Region.Leaf main,
            Region.Leaf other,
            Node.Scan table,
            List<Term> equalities,
            Map<Integer, Expr> values,
            int found,
            boolean unique) {
        List<List<Expr>> pairs =
                equalities.stream().map(each -> keys(each, main, table)).toList();
        List<Expr> results = new ArrayList<>(List.of(terms.all(other.conditions())));
        pairs.forEach(pair -> results.add(pair.getLast()));
        results.addAll(values.values());
        Map<List<@Nullable Object>, List<@Nullable Object>> partners = new LinkedHashMap<>();
        boolean whole = results.stream().noneMatch(Expr::secret)
                && tables.read(table.table(), Formula.of(results, id -> id - table.firstId()), row -> {
                    List<@Nullable Object> key = row.subList(1, 1 + pairs.size());
                    return !Values.isTrue(row.getFirst())
                            || key.contains(null)
                            || ((partners.put(key, row.subList(1 + pairs.size(), row.size())) == null || !unique)
                                    && partners.size() <= MAX_PARTNERS);
                });
        return whole
                ? new ClearJoin(
                        table.name(),
                        pairs.stream().map(List::getFirst).toList(),
                        Stream.concat(Stream.of(found), values.keySet().stream())
                                .toList(),
                        partners)
                : null;
    }

    private Node.Scan wider(Node.Scan scan, ClearJoin join, Map<Integer, Expr> values, boolean optional) {
        Map<Integer, Expr> columns = new LinkedHashMap<>(scan.joined());
        columns.put(
                join.ids().getFirst(),
                terms.exprs.input(join.ids().getFirst(), new Expr.Traits(Range.BOOLEAN, false, false, false)));
        values.forEach((id, value) -> columns.put(id, terms.column(id, value, optional)));
        return new Node.Scan(
                scan.table(),
                scan.catalog(),
                scan.firstId(),
                scan.name(),
                scan.at(),
                Stream.concat(scan.joins().stream(), Stream.of(join)).toList(),
                columns);
    }

    private void add(Region.Leaf main, ClearJoin join, Map<Integer, Expr> values) {
        Node.Scan wider = wider((Node.Scan) main.node(), join, values, false);
        region.leaves.set(region.leaves.indexOf(main), new Region.Leaf(wider, main.conditions()));
        List<Term> local = region.conditions.stream()
                .filter(each -> terms.within(each.value(), wider))
                .toList();
        region.conditions.removeAll(local);
        main.conditions().addAll(local);
    }
}
