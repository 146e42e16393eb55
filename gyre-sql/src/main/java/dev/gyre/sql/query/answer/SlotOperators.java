package dev.gyre.sql.query.answer;

import dev.gyre.sql.query.answer.Slots.SortKey;
import dev.gyre.sql.query.client.Apply;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.client.WindowPass;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the key holder's operators on slots. */
record SlotOperators(SlotColumns columns, SlotOrder order) {
    /** @param parts what each {@link ClientOperator.Receive} gets */
    Slots run(ClientOperator operator, IntFunction<Slots> parts) {
        return switch (operator) {
            case ClientOperator.Receive receive -> parts.apply(receive.part());
            case ClientOperator.Outer(int width)
            when width == 0 -> Slots.of(columns, 1, columns.exprs.truth(true), List.of(), List.of());
            case ClientOperator.Compute compute -> compute(run(compute.source(), parts), compute.formula());
            case ClientOperator.Group group ->
                new SlotGroups(columns, order).group(run(group.source(), parts), group.keys(), group.folds());
            case ClientOperator.Distinct distinct -> distinct(run(distinct.source(), parts));
            case ClientOperator.Sort sort -> sorted(run(sort.source(), parts), sort.orders());
            case ClientOperator.Slice slice -> slice(run(slice.source(), parts), slice.offset(), slice.limit());
            case ClientOperator.Concat concat ->
                concat.sources().stream()
                        .map(source -> run(source, parts))
                        .reduce(this::concat)
                        .orElseThrow();
            case Apply apply
            when apply.binding().isEmpty() && !apply.exists() ->
                beside(run(apply.source(), parts), run(apply.subquery(), parts));
            case Apply _, ClientOperator.Outer _ ->
                throw Unfinishable.because("run EXISTS, IN or a correlated subquery");
            case HashJoin _ -> throw Unfinishable.because("join a subquery's rows");
            case WindowPass _ ->
                throw Unfinishable.because("compute a window function, DISTINCT ON or GENERATE_SERIES");
            case ClientOperator.Repeat _ -> throw Unfinishable.because("compute INTERSECT or EXCEPT");
        };
    }

    private Slots compute(Slots rows, Formula formula) {
        SlotArithmetic arithmetic = new SlotArithmetic(columns, rows.count());
        List<Expr> results = arithmetic.evaluate(formula, rows.columns());
        List<Formula.Step> given =
                formula.outputs().stream().skip(1).map(formula.steps()::get).toList();
        List<Integer> keys = rows.groupKeys().stream()
                .map(key -> given.indexOf(new Formula.Step(Op.INPUT, List.of(key), null)))
                .filter(place -> place >= 0)
                .toList();
        Expr stays = results.getFirst();
        Slots all = new Slots(
                rows.count(), rows.live(), results.subList(1, results.size()), rows.order(), rows.position(), keys);
        return kept(all, stays);
    }

    private static Slots sorted(Slots rows, List<ClientOperator.Order> orders) {
        List<SortKey> keys = new ArrayList<>();
        orders.forEach(order ->
                keys.add(new SortKey(rows.columns().get(rows.columns().size() - orders.size() + keys.size()), order)));
        keys.addAll(rows.order());
        return new Slots(rows.count(), rows.live(), rows.columns(), keys, rows.position(), rows.groupKeys());
    }

    /** Takes the rows that the key holder would have, also among those that tie. */
    private Slots slice(Slots rows, long offset, long limit) {
        int from = (int) Math.min(offset, rows.count());
        int to = from + (int) Math.min(limit, rows.count() - from);
        return to - from == rows.count() ? rows : order.sort(rows, asTheyCame(rows), from, to);
    }

    private static List<SortKey> asTheyCame(Slots rows) {
        return Stream.concat(rows.order().stream(), Stream.of(SortKey.ascending(rows.position())))
                .toList();
    }

    /** Brings equal rows together, and empties every slot that repeats the one before it. */
    private Slots distinct(Slots rows) {
        int count = rows.count();
        if (count <= 1) {
            return rows;
        }
        List<SortKey> keys = Stream.concat(rows.columns().stream().map(SortKey::ascending), asTheyCame(rows).stream())
                .toList();
        Slots sorted = order.sort(rows, keys, 0, count);
        List<Expr> before = columns.take(
                sorted.columns(),
                count,
                IntStream.range(0, count)
                        .map(slot -> Math.max(0, slot - 1))
                        .boxed()
                        .toList());
        SlotArithmetic arithmetic = new SlotArithmetic(columns, count);
        Expr repeats = columns.clear(
                IntStream.range(0, count).mapToObj(slot -> Values.of(slot > 0)).toList());
        for (int i = 0; i < before.size(); i++) {
            Expr a = sorted.columns().get(i), b = before.get(i);
            Expr nulls = arithmetic.call(Op.AND, arithmetic.call(Op.IS_NULL, a), arithmetic.call(Op.IS_NULL, b));
            repeats = arithmetic.both(repeats, arithmetic.call(Op.OR, nulls, arithmetic.call(Op.EQUAL, a, b)));
        }
        return kept(sorted, arithmetic.call(Op.NOT, repeats));
    }

    /** The rows where a condition is true. If it is clear, the other slots are dropped. */
    private Slots kept(Slots rows, Expr condition) {
        if (condition.secret()) {
            Expr live = new SlotArithmetic(columns, rows.count()).both(rows.live(), condition);
            return live.secret() ? rows.with(live, rows.columns()) : kept(rows, live);
        }
        List<@Nullable Object> flags = columns.values(condition, rows.count());
        return order.take(
                rows,
                IntStream.range(0, rows.count())
                        .filter(slot -> Values.isTrue(flags.get(slot)))
                        .boxed()
                        .toList());
    }

    private Slots concat(Slots first, Slots second) {
        int count = first.count() + second.count();
        List<Expr> a = padded(first, 0, count), b = padded(second, first.count(), count);
        SlotArithmetic arithmetic = new SlotArithmetic(columns, count);
        List<Expr> both = IntStream.range(0, a.size())
                .mapToObj(i -> arithmetic.call(Op.COALESCE, a.get(i), b.get(i)))
                .toList();
        Expr live = arithmetic.both(both.getFirst(), columns.exprs.truth(true));
        return Slots.of(columns, count, live, both.subList(1, both.size()), List.of());
    }

    /** The flag and the columns, from a slot on, among slots of NULLs. */
    private List<Expr> padded(Slots rows, int start, int count) {
        return columns.take(
                Stream.concat(Stream.of(rows.live()), rows.columns().stream()).toList(),
                rows.count(),
                IntStream.range(-start, count - start)
                        .mapToObj(slot -> slot >= 0 && slot < rows.count() ? slot : SlotColumns.NONE)
                        .toList());
    }

    /** Adds a subquery's value to each row. An error for a second row would tell that there is one, so there must be no room for it. */
    private Slots beside(Slots rows, Slots subquery) {
        if (subquery.count() > 1) {
            throw Unfinishable.because("use a subquery as a value unless it is an aggregate or has LIMIT 1");
        }
        Expr value = new SlotArithmetic(columns, subquery.count())
                .onlyIf(subquery.live(), subquery.columns().getFirst());
        List<Integer> same = Collections.nCopies(rows.count(), subquery.count() == 0 ? SlotColumns.NONE : 0);
        List<Expr> all = new ArrayList<>(rows.columns());
        all.addAll(columns.take(List.of(value), subquery.count(), same));
        return rows.with(rows.live(), all);
    }
}
