package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.Apply;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.client.WindowPass;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.plan.BoundSelect.Grouping;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.plan.Fragments.Purpose;
import dev.gyre.sql.query.syntax.Position;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Cuts a tree of {@link Node}s into the server's {@link Fragments}, and the key holder's operators above those. */
final class TreePlanner {
    private final Terms terms;
    private final Exprs exprs;
    private final Fragments fragments;
    private final ServerJoins.Reach reach;
    private final JoinOrder joins;
    private final Position at;

    /** Inside a subquery, the ids of the outer row's values. */
    private List<Integer> outer = List.of();

    /** The nodes whose rows become the answer's with no more than sorting, cutting and dropping repeats. */
    private final Set<Node> answering = Collections.newSetFromMap(new IdentityHashMap<>());

    /** @param at where a message about the whole statement points */
    TreePlanner(Terms terms, Fragments fragments, ServerJoins.Reach reach, Position at) {
        this.reach = reach;
        this.terms = terms;
        this.exprs = terms.exprs;
        this.fragments = fragments;
        this.joins = new JoinOrder(terms, this);
        this.at = at;
    }

    /** The operator whose rows are the answer's. */
    ClientOperator answer(BoundQuery query) {
        BoundQuery ended = query.node() instanceof Node.Output
                ? query
                : BoundQuery.output(
                        terms, query.node(), query.names(), query.columns(), query.mostRows(), Node.Ending.NONE);
        markAnswering(ended.node());
        List<Expr> values = ended.columns().stream()
                .map(column -> terms.decimals.whole(column.value()))
                .toList();
        Piece answer = compute(
                plan(ended.node(), terms.inputs(values)), List.of(), values, Collections.nCopies(values.size(), -1));
        if (answer.depth() >= ClientOperator.MAX_DEPTH) {
            throw Terms.tooLarge(at);
        }
        return answer.operator();
    }

    private void markAnswering(Node node) {
        answering.add(node);
        if (node instanceof Node.Output
                || node instanceof Node.Union
                || (node instanceof Node.Filter filter
                        && (filter.condition().value().isTrue() || filter.source() instanceof Node.Grouped))) {
            node.sources().forEach(this::markAnswering);
        }
    }

    /** A node's rows, with at least those of its columns that are needed. */
    private Piece plan(Node node, Set<Integer> needed) {
        return terms.nested(at, () -> switch (node) {
            case Node.Scan scan -> fragments.columns(scan, List.of(), needed);
            case Node.OneRow _ -> new Piece(new ClientOperator.Outer(0), List.of(), 1, 1);
            case Node.Join join when join.kind() != HashJoin.Kind.INNER -> outerJoin(join, needed);
            case Node.Filter _, Node.Subquery _, Node.Join _ -> region(apart(node, needed), needed, Map.of());
            case Node.Extend extend -> {
                List<Integer> ids =
                        extend.ids().stream().filter(needed::contains).toList();
                List<Expr> values = ids.stream()
                        .map(id -> Objects.requireNonNull(extend.values().get(id)))
                        .toList();
                yield extend(plan(extend.source(), Terms.union(needed, terms.inputs(values))), values, ids);
            }
            case Node.Grouped grouped ->
                byFingerprints(
                        reach.dear() && !exprs.seals() ? DerivedTables.merged(terms, grouped) : grouped,
                        answering.contains(grouped));
            case Node.Window window -> window(window, needed);
            case Node.Output output -> output(output);
            case Node.Union union -> {
                List<Piece> pieces = union.sources().stream()
                        .map(source -> plan(source, Set.of()))
                        .toList();
                yield new Piece(
                        new ClientOperator.Concat(
                                pieces.stream().map(Piece::operator).toList()),
                        union.ids(),
                        pieces.stream().mapToDouble(Piece::rows).sum(),
                        1 + pieces.stream().mapToInt(Piece::depth).max().orElseThrow());
            }
            case Node.Repeat repeat -> {
                Piece rows = extend(plan(repeat.source(), needed), List.of(repeat.times()), List.of(-1));
                yield rows.then(new ClientOperator.Repeat(rows.operator()), rows.ids());
            }
        });
    }

    /** A node's region, less the joins that the server makes. */
    private Region apart(Node node, Set<Integer> needed) {
        Region region = new Region(terms, node, needed);
        new ServerJoins(terms, reach, region, needed).make();
        return region;
    }

    private Piece output(Node.Output output) {
        Node.Ending ending = output.ending();
        Set<Integer> needed = terms.inputs(output.values());
        Region region = apart(output.source(), needed);
        Node.Scan table = region.onlyTable(output.values());
        Piece rows;
        if (table != null && answering.contains(output)) {
            boolean firstRowsDo = !ending.distinct() && ending.orders().isEmpty() && ending.limit() < Long.MAX_VALUE;
            rows = fragments.add(
                    table,
                    region.leaves.getFirst().conditions(),
                    null,
                    output.results(),
                    firstRowsDo ? ending.offset() + ending.limit() : Long.MAX_VALUE,
                    Purpose.ANSWER,
                    output.ids());
        } else {
            rows = compute(region(region, needed, Map.of()), List.of(), output.values(), output.ids());
        }
        ClientOperator ended = ClientOperator.ending(
                rows.operator(), ending.distinct(), ending.orders(), ending.offset(), ending.limit());
        return new Piece(ended, rows.ids(), Math.min(rows.rows(), (double) ending.limit()), rows.depth() + 3);
    }

    /**
     * Groups by the fingerprints of the keys that are numbers of too many values for a group each. All the rows of a group then have one
     * value of such a key, which is therefore their sum over their count.
     */
    private Piece byFingerprints(Node.Grouped node, boolean answers) {
        List<Term> keys = new ArrayList<>(node.grouping().keys());
        List<BoundSelect.Aggregate> aggregates = new ArrayList<>(node.grouping().aggregates());
        List<Integer> ids = new ArrayList<>(node.ids());
        List<Expr> values = new ArrayList<>(ids.stream().map(this::copy).toList());
        for (int i = 0; i < keys.size(); i++) {
            Term key = keys.get(i);
            Expr fingerprint = terms.fingerprint(key.value());
            if (fingerprint != null
                    && terms.within(key.value(), node.source())
                    && !key.value().text()
                    && key.value().range().size().compareTo(BigInteger.valueOf(QueryPlan.MAX_SECRET_GROUPS)) > 0) {
                BoundSelect.Aggregate sum = BoundSelect.Aggregate.of(Reducer.SUM, key);
                aggregates.addAll(List.of(
                        sum, new BoundSelect.Aggregate(sum.fold(), key.with(exprs.isPresent(key.value())), true)));
                int first = terms.newIds(2);
                ids.addAll(List.of(first, first + 1));
                keys.set(i, key.with(fingerprint));
                values.set(i, exprs.call(Op.DIVIDE, copy(first), copy(first + 1)));
            }
        }
        if (ids.size() == node.ids().size()) {
            return grouped(node, answers);
        }
        Piece groups = grouped(new Node.Grouped(node.source(), new Grouping(keys, aggregates), ids), answers);
        values.addAll(List.copyOf(values.subList(0, keys.size())));
        Piece rows = compute(
                groups,
                List.of(),
                values,
                Stream.concat(node.ids().stream(), keys.stream().map(_ -> -1)).toList());
        return rows.then(
                new ClientOperator.Sort(
                        rows.operator(),
                        Collections.nCopies(keys.size(), ClientOperator.Order.ASCENDING),
                        Long.MAX_VALUE),
                rows.ids());
    }

    /** Reads a column at the key holder, where nothing depends on its range. */
    private Expr copy(int id) {
        return exprs.input(id, new Expr.Traits(Range.of(Long.MIN_VALUE, Long.MAX_VALUE), true, false, false));
    }

    private Piece grouped(Node.Grouped node, boolean answers) {
        Grouping grouping = node.grouping();
        Region region = apart(node.source(), terms.inputs(node.expressions()));
        Node.Scan table = region.onlyTable(node.expressions());
        if (table != null) {
            return fragments.add(
                    table,
                    region.leaves.getFirst().conditions(),
                    grouping,
                    List.of(),
                    Long.MAX_VALUE,
                    answers ? Purpose.ANSWER : Purpose.GROUPS,
                    node.ids());
        }
        Piece rows = folded(region, grouping, node.ids());
        return rows.then(
                        new ClientOperator.Group(
                                rows.operator(), grouping.keys().size(), grouping.folds()),
                        node.ids())
                .withRows(grouping.keys().isEmpty() ? 1 : rows.rows() / 2);
    }

    /** Rows from which a grouping's folds get the results that they would from a region's: its keys, and a value for each fold. */
    private Piece folded(Region region, Grouping grouping, List<Integer> ids) {
        Region.Leaf largest = region.leaves.stream()
                .filter(leaf -> leaf.node() instanceof Node.Scan)
                .max(Comparator.comparingDouble(leaf -> tableRows(leaf.node())))
                .orElse(null);
        Map<Integer, Piece> early = new HashMap<>();
        if (largest != null
                && largest.node() instanceof Node.Scan table
                && grouping.aggregates().stream().allMatch(EarlyAggregation::serves)
                && new EarlyAggregation(terms, table)
                        .hides(Stream.concat(region.conditions.stream(), grouping.terms().stream()))) {
            EarlyAggregation moved = new EarlyAggregation(terms, table);
            region.subqueries.stream()
                    .flatMap(subquery -> terms.free(subquery.query()).stream())
                    .filter(terms.made(table)::contains)
                    .forEach(id -> moved.key(terms.read(table, id)));
            List<Term> conditions = region.conditions.stream()
                    .map(each -> each.with(moved.above(each.value())))
                    .toList();
            Grouping above = moved.above(grouping);
            // With no key, a table of no rows would still give one group.
            if (!moved.grouping().keys().isEmpty()) {
                early.put(
                        table.firstId(),
                        fragments.add(
                                table,
                                largest.conditions(),
                                moved.grouping(),
                                List.of(),
                                Long.MAX_VALUE,
                                Purpose.PARTIAL,
                                moved.ids()));
                region.conditions.clear();
                region.conditions.addAll(conditions);
                grouping = above;
            }
        }
        List<Expr> values = grouping.terms().stream().map(Term::value).toList();
        return compute(region(region, terms.inputs(values), early), List.of(), values, ids);
    }

    /** @param ready the pieces for any tables that have them already, by their first ids */
    private Piece region(Region region, Set<Integer> above, Map<Integer, Piece> ready) {
        Set<Integer> needed = Terms.union(above, region.reads());
        List<JoinOrder.Side> sides = new ArrayList<>();
        for (Region.Leaf leaf : region.leaves) {
            Piece piece = leaf.node() instanceof Node.Scan scan ? ready.get(scan.firstId()) : null;
            sides.add(new JoinOrder.Side(
                    piece != null ? piece : leaf(leaf.node(), leaf.conditions(), needed), tableRows(leaf.node())));
        }
        List<Term> conditions = new ArrayList<>(region.conditions);
        Piece rows = joins.join(sides, Collections.disjoint(outer, region.reads()) ? null : outerRow(), conditions);
        for (Node.Subquery subquery : region.subqueries) {
            rows = apply(rows, subquery);
            rows = filter(rows, joins.take(conditions, rows.ids()));
        }
        return filter(rows, conditions);
    }

    private static double tableRows(Node node) {
        return node instanceof Node.Scan scan
                ? (double) scan.catalog().rows()
                : node.sources().stream()
                        .mapToDouble(TreePlanner::tableRows)
                        .max()
                        .orElse(1);
    }

    /** A node's rows that pass conditions on it alone, which go as far down as they can. */
    private Piece leaf(Node node, List<Term> conditions, Set<Integer> needed) {
        if (node instanceof Node.Scan scan) {
            return fragments.columns(scan, conditions, needed);
        }
        List<Term> rest = new ArrayList<>(conditions);
        if (node instanceof Node.Join join && join.kind() == HashJoin.Kind.LEFT) {
            node = new Node.Join(
                    join.kind(),
                    terms.filter(join.left(), joins.take(rest, terms.made(join.left()))),
                    join.right(),
                    join.condition());
        } else if (node instanceof Node.Extend extend) {
            node = new Node.Extend(
                    terms.filter(extend.source(), joins.take(rest, terms.made(extend.source()))), extend.values());
        }
        return filter(plan(node, Terms.union(needed, terms.inputs(terms.all(rest)))), rest);
    }

    private Piece outerJoin(Node.Join join, Set<Integer> above) {
        List<Term> conditions = new ArrayList<>(terms.conjuncts(join.condition(), true));
        List<Term> onRight =
                join.kind() == HashJoin.Kind.LEFT ? joins.take(conditions, terms.made(join.right())) : List.of();
        Set<Integer> read = terms.inputs(terms.all(conditions)), needed = Terms.union(above, read);
        Piece joined = joins.pair(
                join.kind(),
                withOuter(plan(join.left(), needed), read),
                plan(terms.filter(join.right(), onRight), needed),
                conditions);
        // The outer row's values are NULL beside a row with no partner, so they must be fetched again.
        return new Piece(
                joined.operator(),
                joined.ids().stream().map(id -> outer.contains(id) ? -1 : id).toList(),
                joined.rows(),
                joined.depth());
    }

    private Piece apply(Piece rows, Node.Subquery subquery) {
        List<Integer> binding = List.copyOf(terms.free(subquery.query())), enclosing = outer;
        Piece source = withOuter(rows, binding);
        outer = binding;
        Piece query = subquery.exists()
                ? terms.nested(
                        at,
                        () -> folded(apart(subquery.query(), Set.of()), new Grouping(List.of(), List.of()), List.of()))
                : plan(subquery.query(), Set.of());
        outer = enclosing;
        Apply apply = new Apply(
                source.operator(),
                query.operator(),
                binding.stream().map(source.ids()::indexOf).toList(),
                subquery.exists());
        return new Piece(
                apply,
                source.idsAnd(List.of(subquery.id())),
                source.rows(),
                1 + Math.max(source.depth(), query.depth()));
    }

    private Piece window(Node.Window window, Set<Integer> needed) {
        Node.Window.Layout layout = window.layout();
        List<Expr> values = window.expressions();
        Piece rows = extend(
                plan(window.source(), Terms.union(needed, terms.inputs(values))),
                values,
                Collections.nCopies(values.size(), -1));
        int first = rows.ids().size() - values.size(),
                partitionKeys = layout.keys().size() - layout.orders().size();
        List<ClientOperator.Order> orders =
                new ArrayList<>(Collections.nCopies(partitionKeys, ClientOperator.Order.ASCENDING));
        orders.addAll(layout.orders());
        List<WindowPass.Call> calls = new ArrayList<>();
        window.uses()
                .forEach(use -> calls.add(new WindowPass.Call(use.measure(), first + 2 * calls.size(), use.fold())));
        Piece sorted = rows.then(new ClientOperator.Sort(rows.operator(), orders, Long.MAX_VALUE), rows.ids());
        return sorted.then(
                new WindowPass(sorted.operator(), partitionKeys, layout.orders(), layout.frame(), calls),
                rows.idsAnd(window.ids()));
    }

    private Piece outerRow() {
        return new Piece(new ClientOperator.Outer(outer.size()), outer, 1, 1);
    }

    /** The same rows, beside the outer row if any of these ids is missing and is one of its. */
    private Piece withOuter(Piece rows, Collection<Integer> read) {
        boolean lacks =
                read.stream().anyMatch(id -> outer.contains(id) && !rows.ids().contains(id));
        return lacks ? joins.pair(HashJoin.Kind.INNER, outerRow(), rows, List.of()) : rows;
    }

    Piece filter(Piece rows, List<Term> conditions) {
        return conditions.isEmpty()
                ? rows
                : carry(rows, conditions, List.of(), List.of()).withRows(rows.rows() * 0.4);
    }

    /** The same rows with more values at their ends. */
    Piece extend(Piece rows, List<Expr> values, List<Integer> ids) {
        return values.isEmpty() ? rows : carry(rows, List.of(), values, ids);
    }

    private Piece carry(Piece rows, List<Term> conditions, List<Expr> values, List<Integer> ids) {
        List<Integer> kept =
                rows.ids().stream().filter(id -> id >= 0).distinct().toList();
        Stream<Expr> copies = kept.stream().map(this::copy);
        return compute(
                rows,
                conditions,
                Stream.concat(copies, values.stream()).toList(),
                Stream.concat(kept.stream(), ids.stream()).toList());
    }

    /** These values alone, of the rows that pass the conditions. */
    private Piece compute(Piece rows, List<Term> conditions, List<Expr> values, List<Integer> ids) {
        List<Expr> results =
                Stream.concat(Stream.of(terms.all(conditions)), values.stream()).toList();
        Piece source = withOuter(rows, terms.inputs(results));
        return source.then(new ClientOperator.Compute(source.operator(), Piece.formula(results, source.ids())), ids);
    }
}
