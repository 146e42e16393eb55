package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Companion;
import dev.gyre.sql.table.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the joins and the EXISTS tests of a region that the server can make. The other table leaves the region, and its columns
 * become those of the table that it is joined to. Equal clear keys pick the pairs, and all other conditions are computed on each pair.
 */
final class ServerJoins {
    /** The most partners of one row that an EXISTS tests one by one. */
    private static final int MAX_TESTED = 64;

    /**
     * Which joins the server is to make.
     *
     * @param dear whether also those that take encrypted work: with encrypted columns of the other table, or with several partners
     * @param tooLarge collects the names of the tables whose last reading passed a limit, for a refusal to give
     */
    record Reach(PartnerReader tables, boolean dear, Set<String> tooLarge) {}

    /** How a table may be paired, from the cheapest way to the dearest. */
    private enum Pairing {
        ONE_PARTNER,
        SEVERAL_PARTNERS,
        EVERY_ROW
    }

    /** A join's conditions: the clear equalities, the clear ones on the other table alone, and the rest. */
    private record Conditions(List<List<Expr>> keys, List<Term> search, List<Term> rest) {}

    private final Terms terms;
    private final Exprs exprs;
    private final Reach reach;
    private final Region region;
    private final Set<Integer> needed;

    /** @param needed the ids that are read above the region */
    ServerJoins(Terms terms, Reach reach, Region region, Set<Integer> needed) {
        this.terms = terms;
        this.exprs = terms.exprs;
        this.reach = reach;
        this.region = region;
        this.needed = needed;
    }

    /** Larger tables take in smaller ones first. A prepared query cannot know what a join would cost, so it makes none by choice. */
    void make() {
        if (exprs.seals() && !reach.dear()) {
            return;
        }
        region.leaves.replaceAll(this::leftJoin);
        List<Integer> bySize = region.leaves.stream()
                .flatMap(leaf -> leaf.node() instanceof Node.Scan scan ? Stream.of(scan) : Stream.of())
                .sorted(Comparator.comparingLong(scan -> -scan.catalog().rows()))
                .map(Node.Scan::firstId)
                .toList();
        for (int firstId : bySize) {
            Set<Object> tried = new HashSet<>();
            for (boolean more = true; more; ) {
                more = region.leaves.stream()
                        .filter(leaf -> leaf.node() instanceof Node.Scan scan && scan.firstId() == firstId)
                        .findFirst()
                        .map(main -> takeOne(main, tried))
                        .orElse(false);
            }
        }
    }

    private boolean takeOne(Region.Leaf main, Set<Object> tried) {
        for (Pairing pairing : reach.dear() ? List.of(Pairing.values()) : List.of(Pairing.ONE_PARTNER)) {
            for (Region.Leaf other : region.leaves) {
                if (!other.equals(main)
                        && other.node() instanceof Node.Scan table
                        && table.joins().isEmpty()) {
                    List<Term> equalities = region.conditions.stream()
                            .filter(each ->
                                    !keys(each, (Node.Scan) main.node(), table).isEmpty())
                            .toList();
                    if (equalities.isEmpty() == (pairing == Pairing.EVERY_ROW)
                            && tried.add(List.of(table.firstId(), pairing, equalities.size()))
                            && join(main, other, table, equalities, pairing)) {
                        return true;
                    }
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

    private List<Expr> keys(Term condition, Node.Scan main, Node.Scan other) {
        Expr value = terms.substitution(main.defined()).apply(condition.value());
        return value.secret() ? List.of() : terms.equated(value, terms.made(main), terms.made(other));
    }

    private Conditions sort(List<Term> across, List<Term> own, Node.Scan main, Node.Scan other) {
        Conditions sorted = new Conditions(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (Term each : Stream.concat(own.stream(), across.stream()).toList()) {
            List<Expr> keys = keys(each, main, other);
            if (!keys.isEmpty()) {
                sorted.keys().add(keys);
            } else if (!each.value().secret() && terms.within(each.value(), other)) {
                sorted.search().add(each);
            } else {
                sorted.rest().add(each);
            }
        }
        return sorted;
    }

    private boolean join(Region.Leaf main, Region.Leaf other, Node.Scan table, List<Term> equalities, Pairing pairing) {
        Node.Scan scan = (Node.Scan) main.node();
        Conditions on = sort(equalities, other.conditions(), scan, table);
        List<Term> later = new ArrayList<>(region.conditions);
        later.removeAll(equalities);
        later.addAll(on.rest());
        Set<Integer> read = Terms.union(needed, terms.inputs(terms.all(later)));
        region.subqueries.forEach(subquery -> read.addAll(terms.free(subquery.query())));
        ClearJoin.Source source = source(table, on, read, false);
        ClearJoin.Partners partners = read(source, on, pairing == Pairing.ONE_PARTNER ? 1 : room(scan));
        if (partners == null) {
            return false;
        }
        List<Integer> ids = ownIds(table, source);
        region.leaves.remove(other);
        region.conditions.removeAll(equalities);
        main.conditions().add(new Term(found(ids.getFirst()), "ON", table.at()));
        main.conditions().addAll(on.rest());
        replace(main, wider(scan, table, new ClearJoin(source, ownKeys(on), ids, partners), Map.of()));
        return true;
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
        new ServerJoins(terms, reach, left, read).make();
        Node.Scan scan = left.onlyTable(List.of());
        if (scan == null || !left.subqueries.isEmpty() || !terms.free(join).isEmpty()) {
            return leaf;
        }
        Conditions on = sort(
                terms.conjuncts(join.condition(), false),
                optional.leaves.getFirst().conditions(),
                scan,
                table);
        Map<Integer, Expr> values = new LinkedHashMap<>(right.values());
        values.keySet().retainAll(read);
        // If the server cannot tell which partners count, it cannot tell whether a repeated row has none.
        boolean tested = !on.rest().isEmpty();
        ClearJoin.Source source = source(
                table, on, Terms.union(terms.inputs(values.values()), terms.inputs(terms.all(on.rest()))), false);
        ClearJoin.Partners partners =
                tested && exprs.seals() ? null : read(source, on, tested || !reach.dear() ? 1 : room(scan));
        if (partners == null) {
            return leaf;
        }
        List<Integer> ids = ownIds(table, source);
        Expr paired = exprs.call(Op.AND, found(ids.getFirst()), terms.all(on.rest()));
        values.replaceAll((_, value) -> exprs.call(Op.IF, paired, value, exprs.constant(null)));
        return new Region.Leaf(
                wider(scan, table, new ClearJoin(source, ownKeys(on), ids, partners), values),
                new ArrayList<>(Stream.concat(left.leaves.getFirst().conditions().stream(), leaf.conditions().stream())
                        .toList()));
    }

    /** Where the server cannot tell which partners count, it puts them all beside the row, and tests each. */
    private boolean semiJoin(Region.Leaf main, Node.Subquery test) {
        Node.Scan scan = (Node.Scan) main.node();
        Region inner = new Region(terms, test.query(), Set.of());
        if (inner.leaves.size() > 1
                || !inner.subqueries.isEmpty()
                || !(inner.leaves.getFirst().node() instanceof Node.Scan table)) {
            return false;
        }
        Conditions on = sort(inner.conditions, inner.leaves.getFirst().conditions(), scan, table);
        Expr rest = terms.all(on.rest());
        ClearJoin.Source source =
                source(table, on, terms.inputs(rest), on.rest().isEmpty());
        ClearJoin.Partners partners = !source.firstOnly() && exprs.seals() ? null : read(source, on, MAX_TESTED);
        if (partners == null) {
            return false;
        }
        List<Integer> ids = new ArrayList<>();
        List<Expr> hits = new ArrayList<>();
        while (hits.size() < partners.most()) {
            Expr found = found(terms.newId());
            ids.addAll(terms.inputs(found));
            Map<Integer, Integer> renamed = new HashMap<>();
            for (int column : source.columns()) {
                ids.add(terms.newId());
                renamed.put(table.firstId() + column, ids.getLast());
            }
            UnaryOperator<Expr> copy = Terms.rewriter(
                    exprs,
                    node -> node.op() == Op.INPUT
                            ? exprs.input(renamed.getOrDefault(node.input(), node.input()), node.traits())
                            : null);
            Expr.inOrder(List.of(rest)).forEach(node -> Objects.requireNonNull(copy.apply(node)));
            hits.add(exprs.call(Op.AND, found, exprs.call(Op.COALESCE, copy.apply(rest), exprs.truth(false))));
        }
        region.subqueries.removeIf(subquery -> subquery.id() == test.id());
        replace(
                main,
                wider(
                        scan,
                        table,
                        new ClearJoin(source, ownKeys(on), ids, partners),
                        Map.of(test.id(), exprs.tree(Op.OR, hits))));
        return true;
    }

    private ClearJoin.Source source(Node.Scan table, Conditions on, Set<Integer> read, boolean firstOnly) {
        List<Expr> search = new ArrayList<>(List.of(terms.all(on.search())));
        on.keys().forEach(pair -> search.add(pair.getLast()));
        return new ClearJoin.Source(
                table.name(),
                table.table(),
                table.catalog(),
                Formula.of(search, id -> id - table.firstId()),
                table.ids().stream()
                        .filter(read::contains)
                        .flatMap(id -> withHash(table.catalog().schema(), id - table.firstId()))
                        .distinct()
                        .sorted()
                        .toList(),
                firstOnly);
    }

    /** A test of a varchar comes to read its hash once it is moved into a choice, as a left join's values are. */
    private static Stream<Integer> withHash(Schema schema, int column) {
        return schema.column(column).type() instanceof ColumnType.Varchar
                        && !schema.column(column).clear()
                ? Stream.of(column, schema.companion(Companion.Kind.HASH, column))
                : Stream.of(column);
    }

    /** Null if the join is beyond the server's reach, or its limits. */
    private ClearJoin.@Nullable Partners read(ClearJoin.Source source, Conditions on, int most) {
        if (!reach.dear() && (source.encrypted() || !on.rest().isEmpty())) {
            return null;
        }
        ClearJoin.Partners partners =
                exprs.seals() ? ClearJoin.Partners.UNREAD : reach.tables().read(source, most);
        if (partners == null) {
            reach.tooLarge().add(source.name());
        } else {
            reach.tooLarge().remove(source.name());
        }
        return partners;
    }

    /** How many more times a table's rows may be repeated. */
    private static int room(Node.Scan scan) {
        return ClearJoin.MAX_REPEATS / ClearJoin.repeats(scan.joins());
    }

    private static List<Expr> ownKeys(Conditions on) {
        return on.keys().stream().map(List::getFirst).toList();
    }

    /** An id for the partner's number, and those that the other table's columns already have. */
    private List<Integer> ownIds(Node.Scan table, ClearJoin.Source source) {
        return Stream.concat(
                        Stream.of(terms.newId()), source.columns().stream().map(column -> table.firstId() + column))
                .toList();
    }

    private Expr found(int partner) {
        return exprs.isPresent(JoinedColumn.partner(exprs, partner));
    }

    private Node.Scan wider(Node.Scan scan, Node.Scan other, ClearJoin join, Map<Integer, Expr> values) {
        Map<Integer, Expr> columns = new LinkedHashMap<>(scan.joined()), defined = new LinkedHashMap<>(scan.defined());
        for (int i = 0; i < join.ids().size(); i++) {
            int id = join.ids().get(i), place = i % join.source().width();
            columns.put(
                    id,
                    place == 0
                            ? JoinedColumn.partner(exprs, id)
                            : exprs.input(
                                    id,
                                    ColumnValues.traits(other.catalog()
                                            .column(join.source().columns().get(place - 1)))));
        }
        values.forEach((id, value) ->
                defined.put(id, terms.substitution(scan.defined()).apply(value)));
        return new Node.Scan(
                scan.table(),
                scan.catalog(),
                scan.firstId(),
                scan.name(),
                scan.at(),
                Stream.concat(scan.joins().stream(), Stream.of(join)).toList(),
                columns,
                defined);
    }

    /** Gives the wider table the conditions that now read it alone. */
    private void replace(Region.Leaf main, Node.Scan wider) {
        region.leaves.set(region.leaves.indexOf(main), new Region.Leaf(wider, main.conditions()));
        List<Term> local = region.conditions.stream()
                .filter(each -> terms.within(each.value(), wider))
                .toList();
        region.conditions.removeAll(local);
        main.conditions().addAll(local);
    }
}
