package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.client.ClientOperator.Fold;
import dev.gyre.sql.query.client.ClientOperator.Over;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.plan.BoundSelect.Aggregate;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.Select;
import dev.gyre.sql.query.syntax.Syntax;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where an expression is of one group, and is computed after decryption. Its inputs are the group's keys and then its
 * aggregates, which this scope collects as it meets them.
 */
final class GroupScope implements Binder.Scope {
    /** A call of an aggregate function, whose arguments are of a row. */
    record Request(Invocation call, boolean distinct, String text) {
        /** The same call on another value. */
        Request of(Typed value) {
            return new Request(call.with(value), distinct, text);
        }
    }

    private record Work(Fold fold, Expr value, boolean count) {}

    private final RowScope rows;
    private final long mostRows;

    /** The ids of the keys, and then of the aggregates. */
    private final List<Integer> ids = new ArrayList<>();

    private final Map<Integer, Integer> placesByShape = new HashMap<>();
    private final GroupingSets sets;
    private final Exprs exprs;
    private final List<Term> keys = new ArrayList<>();
    private final Map<Integer, Typed> keysByShape = new HashMap<>();
    private final List<Aggregate> aggregates = new ArrayList<>();
    private final Map<Work, Integer> places = new HashMap<>();

    /** @param mostRows how many rows there can be */
    GroupScope(RowScope rows, long mostRows, GroupingSets sets) {
        this.rows = rows;
        this.mostRows = mostRows;
        this.sets = sets;
        this.exprs = rows.query().terms().exprs;
    }

    /** Gives a key's place. Keys must be added before anything is resolved. */
    int addKey(Select.Item key) {
        Typed value = rows.in("GROUP BY").binder().bind(key.value());
        Expr whole = decimals().foldable(value);
        // A month is grouped by its number, which has far fewer possible values than the second at which it starts.
        Deque<Expr> later = new ArrayDeque<>();
        for (;
                (value.type() == SqlType.DATE || value.type().isTimestamp()) && keepsOrder(whole);
                whole = whole.operand(0)) {
            later.push(whole);
        }
        int shape = rows.names().shape(key.value());
        int place = placesByShape.computeIfAbsent(shape, _ -> keys.size());
        // To drop a repeated key would show that its hidden constants are those of the first.
        if (place == keys.size() || whole.sealed()) {
            keys.add(new Term(whole, key.text(), key.value().at()));
            Expr input = input(keys.size() - 1, whole.range(), whole.nullable() || sets.several(), whole.text());
            for (Expr step : later) {
                input = step.op() == Op.MONTH_START
                        ? exprs.call(step.op(), input)
                        : exprs.call(step.op(), input, step.operand(1));
            }
            keysByShape.putIfAbsent(shape, decimals().unfold(value, input));
        }
        return place;
    }

    /** Whether an encrypted value rises strictly with its first operand, and depends on nothing else. */
    private static boolean keepsOrder(Expr value) {
        return value.secret()
                && !value.sealed()
                && switch (value.op()) {
                    case MONTH_START -> true;
                    case ADD -> value.operand(1).isConstant();
                    case MULTIPLY ->
                        value.operand(1).isConstant()
                                && value.operand(1).range().min().signum() > 0;
                    default -> false;
                };
    }

    /** {@code GROUPING}: a bit for each argument, which is set in the groups that are not by that key. */
    Typed leftOut(Syntax.Call call) {
        List<Integer> places = new ArrayList<>();
        for (Syntax key : call.operands()) {
            Integer place = placesByShape.get(rows.names().shape(key));
            if (place == null) {
                throw key.at().error(ErrorCode.GROUPING_ERROR, "GROUPING takes only keys of GROUP BY");
            }
            places.add(place);
        }
        return new Typed(sets.leftOut(places), SqlType.INTEGER);
    }

    /** The ids of the keys, and then of the aggregates. */
    List<Integer> ids() {
        return List.copyOf(ids);
    }

    BoundSelect.Grouping grouping() {
        return new BoundSelect.Grouping(List.copyOf(keys), List.copyOf(aggregates));
    }

    Decimals decimals() {
        return new Decimals(exprs);
    }

    boolean isKey(Syntax syntax) {
        return keysByShape.containsKey(rows.names().shape(syntax));
    }

    @Override
    public @Nullable Typed resolve(Syntax syntax) {
        if (syntax instanceof Syntax.Call call
                && Functions.exists(call.name())
                && Functions.find(call).meaning() instanceof Functions.Aggregate row) {
            Invocation invocation =
                    rows.in("another aggregate").binder().invoke(call.name(), call.operands(), call.at());
            String argument = call.operands().getFirst() instanceof Syntax.Name name ? name.name() : "...";
            String text = call.name() + (call.distinct() ? "(DISTINCT " : "(") + argument + ")";
            return row.body().apply(this, new Request(invocation, call.distinct(), text));
        }
        if (syntax instanceof Syntax.Name name && !isKey(name)) {
            rows.names().column(name); // An unknown name gets its own message.
            throw name.at()
                    .error(
                            ErrorCode.GROUPING_ERROR,
                            Syntax.Name.spell(name.name())
                                    + " must be in GROUP BY, or inside an aggregate such as MIN");
        }
        return keysByShape.get(rows.names().shape(syntax));
    }

    /** How many values are not NULL. */
    Typed count(Request request) {
        Typed value = request.call().argument(0);
        Work work = request.distinct()
                ? new Work(
                        new Fold(Reducer.SUM, Over.ONE_FOR_EACH_DISTINCT_VALUE),
                        decimals().foldable(value),
                        false)
                : new Work(new Fold(Reducer.SUM, Over.ALL_VALUES), exprs.isPresent(value.expr()), true);
        Expr total = fold(work, request, Range.of(0, mostRows), false);
        return new Typed(exprs.call(Op.COALESCE, total, exprs.number(0)), SqlType.INTEGER).asTotal(true);
    }

    /** The sum of numbers, or of booleans as 0 and 1. */
    Typed sum(Request request) {
        Typed argument = request.call().argument(0);
        Typed amount = argument.type() == SqlType.BOOLEAN
                ? argument.as(SqlType.INTEGER)
                : request.call().amount(0);
        Typed value = (argument.type() == SqlType.INTEGER && argument.total() ? amount.as(SqlType.DECIMAL) : amount)
                .asTotal(true);
        Polynomial parts = value.expr().sealed() && value.variable() == null && !request.distinct()
                ? Polynomial.of(exprs, value.expr())
                : null;
        if (parts != null && !parts.terms().isEmpty()) {
            return value.with(sum(parts, Polynomial.presence(exprs, value.expr()), request));
        }
        Expr term = decimals().foldable(value);
        Fold fold = new Fold(Reducer.SUM, request.distinct() ? Over.DISTINCT_VALUES : Over.ALL_VALUES);
        Range range = term.range().sumOf(mostRows);
        return decimals().unfold(value, fold(new Work(fold, term, false), request, range, false));
    }

    /** The server sums each product of columns, and the key holder multiplies those sums by the hidden constants. */
    private Expr sum(Polynomial parts, Expr present, Request request) {
        List<Expr> multiples = new ArrayList<>();
        parts.terms().forEach((product, by) -> {
            Expr term = exprs.call(Op.IF, present, product, exprs.constant(null));
            Work work = new Work(new Fold(Reducer.SUM, Over.ALL_VALUES), term, false);
            Expr sum = fold(work, request, term.range().sumOf(mostRows), false);
            multiples.add(exprs.call(Op.MULTIPLY, sum, exprs.constant(Polynomial.evaluate(by))));
        });
        return exprs.tree(Op.ADD, multiples);
    }

    Typed extreme(Reducer reducer, Request request) {
        Typed value = request.call().argument(0), key = EnumOrder.key(exprs, value);
        Expr term = decimals().foldable(key);
        Work work = new Work(new Fold(reducer, Over.ALL_VALUES), term, false);
        return EnumOrder.value(exprs, value, decimals().unfold(key, fold(work, request, term.range(), term.text())));
    }

    /** The {@link Distribution} of the values, each as {@link Decimals#foldable} has it. */
    Expr collect(Request request) {
        Expr term = decimals().foldable(request.call().argument(0));
        Fold fold = new Fold(Reducer.COLLECT, request.distinct() ? Over.DISTINCT_VALUES : Over.ALL_VALUES);
        return fold(new Work(fold, term, false), request, term.range(), term.text());
    }

    private Expr fold(Work work, Request request, Range range, boolean text) {
        int place = places.computeIfAbsent(work, _ -> {
            Term term = new Term(work.value(), request.text(), request.call().at());
            aggregates.add(new Aggregate(work.fold(), term, work.count()));
            return aggregates.size() - 1;
        });
        return input(keys.size() + place, range, true, text);
    }

    private Expr input(int index, Range range, boolean nullable, boolean text) {
        if (index == ids.size()) {
            ids.add(rows.query().terms().newId());
        }
        return exprs.input(ids.get(index), new Expr.Traits(range, nullable, text, false));
    }
}
