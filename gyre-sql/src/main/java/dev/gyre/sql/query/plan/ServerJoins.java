package dev.gyre.sql.query.plan;

import java.util.ArrayList;
import java.util.Comparator;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Formula;
import java.util.HashSet;
import java.util.stream.IntStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import dev.gyre.sql.query.expr.Range;
import java.util.Set;
import java.util.stream.Stream;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.plan.BoundSelect.Term;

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

    private boolean takeOne(Region.Leaf main, Set<Integer> tried) {
        for (Region.Leaf other : region.leaves) {
            if (!other.equals(main) && other.node() instanceof Node.Scan table && table.joins().isEmpty()) {
                List<Term> equalities = region.conditions.stream().filter(each -> !keys(each, main, table).isEmpty()).toList();
                if (!equalities.isEmpty() && tried.add(table.firstId()) && join(main, other, table, equalities)) {
                    return true;
                }
            }
        }
        for (Node.Subquery test : region.subqueries) {
            if (test.exists() && terms.made(main.node()).containsAll(terms.free(test.query())) && tried.add(test.id()) && semiJoin(main, test)) {
                return true;
            }
        }
        return false;
    }

    private List<Expr> keys(Term condition, Region.Leaf main, Node.Scan other) {
        return condition.value().secret() ? List.of() : terms.equated(condition.value(), terms.made(main.node()), terms.made(other));
    }

    private boolean join(Region.Leaf main, Region.Leaf other, Node.Scan table, List<Term> equalities) {
        List<Term> rest = new ArrayList<>(region.conditions);
        rest.removeAll(equalities);
        Set<Integer> read = Terms.union(needed, terms.inputs(terms.all(rest)));
        region.subqueries.forEach(subquery -> read.addAll(terms.free(subquery.query())));
        List<Integer> ids = table.ids().stream().filter(read::contains).toList();
        int found = terms.newId();
        ClearJoin join = read(main, other, table, equalities, ids, found, true);
        if (join != null) {
            region.leaves.remove(other);
            region.conditions.removeAll(equalities);
            main.conditions().add(equalities.getFirst().with(terms.exprs.input(found, new Expr.Traits(Range.BOOLEAN, false, false, false))));
            add(main, join, ids.stream().map(id -> terms.read(table, id)).toList());
        }
        return join != null;
    }

    private boolean semiJoin(Region.Leaf main, Node.Subquery test) {
        Region inner = new Region(terms, test.query(), Set.of());
        Region.Leaf other = inner.leaves.getFirst();
        ClearJoin join = inner.leaves.size() == 1 && other.node() instanceof Node.Scan table && inner.conditions.stream().noneMatch(each -> keys(each, main, table).isEmpty())
                ? read(main, other, table, inner.conditions, List.of(), test.id(), false)
                : null;
        if (join != null) {
            region.subqueries.removeIf(subquery -> subquery.id() == test.id());
            add(main, join, List.of());
        }
        return join != null;
    }

    /** Null if the other table's columns are not all clear, if it has too many rows, or if keys that must be unique are not. */
    private @Nullable ClearJoin read(Region.Leaf main, Region.Leaf other, Node.Scan table, List<Term> equalities, List<Integer> ids, int found, boolean unique) {
        List<List<Expr>> pairs = equalities.stream().map(each -> keys(each, main, table)).toList();
        List<Expr> results = new ArrayList<>(List.of(terms.all(other.conditions())));
        pairs.forEach(pair -> results.add(pair.getLast()));
        ids.forEach(id -> results.add(terms.read(table, id)));
        Map<List<@Nullable Object>, List<@Nullable Object>> partners = new LinkedHashMap<>();
        boolean whole = results.stream().noneMatch(Expr::secret)
                && tables.read(table.table(), Formula.of(results, id -> id - table.firstId()), row -> {
                    List<@Nullable Object> key = row.subList(1, 1 + pairs.size());
                    return !Values.isTrue(row.getFirst())
                            || key.contains(null)
                            || ((partners.put(key, row.subList(1 + pairs.size(), row.size())) == null || !unique) && partners.size() <= MAX_PARTNERS);
                });
        return whole ? new ClearJoin(table.name(), pairs.stream().map(List::getFirst).toList(), Stream.concat(Stream.of(found), ids.stream()).toList(), partners) : null;
    }

    private void add(Region.Leaf main, ClearJoin join, List<Expr> values) {
        Node.Scan scan = (Node.Scan) main.node();
        Map<Integer, Expr> columns = new LinkedHashMap<>(scan.joined());
        columns.put(join.ids().getFirst(), terms.exprs.input(join.ids().getFirst(), new Expr.Traits(Range.BOOLEAN, false, false, false)));
        IntStream.range(0, values.size()).forEach(i -> columns.put(join.ids().get(i + 1), values.get(i)));
        Node.Scan wider = new Node.Scan(scan.table(), scan.catalog(), scan.firstId(), scan.name(), scan.at(), Stream.concat(scan.joins().stream(), Stream.of(join)).toList(), columns);
        region.leaves.set(region.leaves.indexOf(main), new Region.Leaf(wider, main.conditions()));
        List<Term> local = region.conditions.stream().filter(each -> terms.within(each.value(), wider)).toList();
        region.conditions.removeAll(local);
        main.conditions().addAll(local);
    }
}
