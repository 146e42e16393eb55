package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.ClientOperator.Fold;
import dev.gyre.sql.query.client.WindowPass;
import dev.gyre.sql.query.client.WindowPass.Measure;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Over;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Times;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The window functions of one {@code SELECT}. Each is made of the {@link Measure}s of its window, which become columns. */
final class WindowBinder {
    private static final Fold UNUSED = new Fold(Reducer.MAX, ClientOperator.Over.ALL_VALUES);

    private final RowScope scope;
    private final Terms terms;
    private final Exprs exprs;
    private final long mostRows;
    private final Map<String, Over> named = new HashMap<>();
    private final Map<Node.Window.Layout, List<Node.Window.Use>> windows = new LinkedHashMap<>();

    /** @param scope of the rows or groups that the windows hold */
    WindowBinder(RowScope scope, Map<String, Over> definitions, long mostRows) {
        this.scope = scope.in("another window function");
        this.terms = scope.query().terms();
        this.exprs = terms.exprs;
        this.mostRows = Math.max(2, mostRows);
        definitions.forEach((name, over) -> named.put(Names.fold(name), complete(over)));
    }

    /** A node's rows with the columns of all the windows so far. */
    Node over(Node source) {
        for (var window : windows.entrySet()) {
            source = new Node.Window(source, window.getKey(), window.getValue());
        }
        return source;
    }

    /** The first row of each partition, which is what {@code DISTINCT ON} keeps. The keys are those of a window's layout. */
    Node firsts(Node source, List<Expr> keys, List<ClientOperator.Order> orders, Position at) {
        int id = terms.newId();
        Expr first = exprs.call(
                Op.EQUAL,
                exprs.input(id, new Expr.Traits(Range.of(1, mostRows), false, false, false)),
                exprs.number(1));
        return new Node.Filter(
                numbered(exprs, source, keys, orders, id), new BoundSelect.Term(first, "DISTINCT ON", at));
    }

    /** A node's rows, with their {@code ROW_NUMBER} under this id. */
    static Node numbered(Exprs exprs, Node source, List<Expr> keys, List<ClientOperator.Order> orders, int id) {
        return new Node.Window(
                source,
                new Node.Window.Layout(keys, orders, new WindowPass.Frame(WindowPass.Unit.ROWS, null, null)),
                List.of(new Node.Window.Use(id, Measure.ROW_NUMBER, exprs.number(0), exprs.number(0), UNUSED)));
    }

    private Over complete(Over over) {
        if (over.base() == null) {
            return over;
        }
        Over base = named.get(Names.fold(over.base()));
        if (base == null) {
            throw over.at().error(ErrorCode.SYNTAX_ERROR, "WINDOW names no window " + Syntax.Name.spell(over.base()));
        }
        if (!over.partitionBy().isEmpty()
                || (!over.orderBy().isEmpty() && !base.orderBy().isEmpty())) {
            throw over.at().error(ErrorCode.SYNTAX_ERROR, "a window cannot change the keys of the one that it names");
        }
        return new Over(
                null,
                base.partitionBy(),
                over.orderBy().isEmpty() ? base.orderBy() : over.orderBy(),
                over.frame() == null ? base.frame() : over.frame(),
                over.at());
    }

    Typed bind(Syntax.Windowed windowed) {
        Syntax.Call call = windowed.call();
        Node.Window.Layout layout = layout(complete(windowed.over()));
        if (!Over.FUNCTIONS.contains(call.name())) {
            GroupScope frame = new GroupScope(scope, mostRows, new GroupingSets(terms, 1));
            Typed value = Objects.requireNonNull(frame.resolve(call));
            boolean whole = layout.frame().start() == null
                    && (layout.frame().end() == null
                            || (layout.orders().isEmpty() && layout.frame().unit() == WindowPass.Unit.GROUPS));
            if (!whole && frame.grouping().folds().stream().anyMatch(fold -> fold.reducer() == Reducer.COLLECT)) {
                throw call.at()
                        .unsupported(call.name() + " over a moving frame", "its window may have PARTITION BY alone");
            }
            Iterator<Integer> ids = frame.ids().iterator();
            frame.grouping()
                    .aggregates()
                    .forEach(each -> uses(layout)
                            .add(new Node.Window.Use(
                                    ids.next(), Measure.FOLD, each.term().value(), exprs.number(0), each.fold())));
            return value;
        }
        Invocation given = scope.binder().invoke(call.name(), call.operands(), call.at());
        int count = given.arguments().size();
        int fewest = switch (call.name()) {
            case "NTH_VALUE" -> 2;
            case "NTILE", "LAG", "LEAD", "FIRST_VALUE", "LAST_VALUE" -> 1;
            default -> 0;
        };
        int most = call.name().matches("LAG|LEAD") ? 3 : fewest;
        if (count < fewest || count > most || call.distinct()) {
            throw call.at()
                    .error(
                            ErrorCode.UNDEFINED_FUNCTION,
                            call.name() + " takes " + (most > fewest ? fewest + " to " : "") + most
                                    + " arguments, and no DISTINCT");
        }
        Function<Measure, Typed> place = measure -> {
            Expr like = exprs.input(0, new Expr.Traits(Range.of(1, mostRows), false, false, false));
            return new Typed(
                            terms.column(use(layout, measure, exprs.number(0), exprs.number(0)), like, false),
                            SqlType.INTEGER)
                    .asTotal(true);
        };
        return switch (call.name()) {
            case "PERCENT_RANK" ->
                given.sql(
                        "COALESCE((a - 1) * 1.0 / (b - 1), 0)",
                        place.apply(Measure.RANK),
                        place.apply(Measure.PARTITION_ROWS));
            case "CUME_DIST" ->
                given.sql("a * 1.0 / b", place.apply(Measure.LAST_PEER), place.apply(Measure.PARTITION_ROWS));
            // The first b % c buckets have one row more than the others.
            case "NTILE" ->
                given.sql(
                                "CASE WHEN a <= b % c * (b / c + 1) THEN (a - 1) / (b / c + 1) + 1 ELSE (a - 1 - b % c) / (b / c) + 1 END",
                                place.apply(Measure.ROW_NUMBER),
                                place.apply(Measure.PARTITION_ROWS),
                                positive(given, 0))
                        .asTotal(false);
            case "FIRST_VALUE" -> elsewhere(layout, Measure.NTH, given, exprs.number(1));
            case "LAST_VALUE" -> elsewhere(layout, Measure.NTH, given, exprs.number(-1));
            case "NTH_VALUE" ->
                elsewhere(layout, Measure.NTH, given, positive(given, 1).expr());
            case "LAG", "LEAD" -> {
                Expr rows = count > 1 ? given.integer(1) : exprs.number(1);
                Expr ahead = call.name().equals("LEAD") ? rows : exprs.call(Op.SUBTRACT, exprs.number(0), rows);
                Typed value = elsewhere(layout, Measure.SHIFTED, given, ahead);
                yield count < 3
                        ? value
                        : given.sql(
                                "CASE WHEN a + b NOT BETWEEN 1 AND c THEN d ELSE e END",
                                place.apply(Measure.ROW_NUMBER),
                                new Typed(ahead, SqlType.INTEGER),
                                place.apply(Measure.PARTITION_ROWS),
                                given.argument(2),
                                value);
            }
            default -> place.apply(Measure.valueOf(call.name()));
        };
    }

    private static Typed positive(Invocation call, int index) {
        if (!(call.integer(index).payload() instanceof BigInteger count) || count.signum() <= 0) {
            throw call.mismatch(call.name() + " needs a constant count of at least 1");
        }
        return call.argument(index);
    }

    private Typed elsewhere(Node.Window.Layout layout, Measure measure, Invocation call, Expr where) {
        Expr value = terms.decimals.foldable(call.argument(0));
        return terms.decimals.unfold(call.argument(0), terms.column(use(layout, measure, value, where), value, true));
    }

    private int use(Node.Window.Layout layout, Measure measure, Expr first, Expr second) {
        uses(layout).add(new Node.Window.Use(terms.newId(), measure, first, second, UNUSED));
        return uses(layout).getLast().id();
    }

    private List<Node.Window.Use> uses(Node.Window.Layout layout) {
        return windows.computeIfAbsent(layout, _ -> new ArrayList<>());
    }

    private Node.Window.Layout layout(Over over) {
        List<Typed> keys = over.keys().stream().map(scope.binder()::bind).toList();
        Over.Frame frame = Objects.requireNonNullElse(
                over.frame(), new Over.Frame("RANGE", new Over.Edge(-1, null), new Over.Edge(0, null)));
        WindowPass.Unit unit = WindowPass.Unit.valueOf(frame.unit());
        if (unit == WindowPass.Unit.RANGE
                && frame.start().distance() == null
                && frame.end().distance() == null) {
            unit = WindowPass.Unit.GROUPS;
        }
        Typed key = unit == WindowPass.Unit.RANGE && over.orderBy().size() == 1 ? keys.getLast() : null;
        if (unit == WindowPass.Unit.RANGE && (key == null || key.variable() != null)) {
            throw over.at().unsupported("RANGE with a distance", "it needs one ORDER BY key, which is no quotient");
        }
        return new Node.Window.Layout(
                keys.stream()
                        .map(value -> terms.decimals.foldable(EnumOrder.key(exprs, value)))
                        .toList(),
                SelectBinder.orders(over.orderBy()),
                new WindowPass.Frame(
                        unit,
                        distance(frame.start(), key, RoundingMode.CEILING),
                        distance(frame.end(), key, RoundingMode.FLOOR)));
    }

    /** In rows or groups, or in the units that the key is held in. */
    private @Nullable BigInteger distance(Over.Edge edge, @Nullable Typed key, RoundingMode inwards) {
        Syntax written = edge.distance();
        if (written == null) {
            return edge.side() == 0 ? BigInteger.ZERO : null;
        }
        SqlType measured = key == null ? SqlType.INTEGER : key.type();
        boolean timed = measured == SqlType.DATE || measured == SqlType.INTERVAL || measured.isTimestamp();
        Invocation given = scope.binder().invoke("a frame", List.of(written), written.at());
        Typed value = given.read(given.argument(0), timed ? SqlType.INTERVAL : SqlType.DECIMAL);
        boolean fits = timed
                ? value.type() == SqlType.INTERVAL
                : key == null
                        ? value.type() == SqlType.INTEGER
                        : value.type().isNumber() && (measured.isNumber() || measured == SqlType.NULL);
        if (!fits
                || !(value.expr().payload() instanceof BigInteger amount)
                || amount.signum() < 0
                || value.variable() != null) {
            throw written.at()
                    .error(
                            ErrorCode.TYPE_MISMATCH,
                            "a frame's distance is a constant that is not negative: a number, or an INTERVAL for a key that is a time");
        }
        BigInteger units = amount.multiply(key == null ? BigInteger.ONE : key.constant())
                .multiply(BigInteger.valueOf(edge.side()));
        BigInteger each =
                value.constant().multiply(BigInteger.valueOf(measured == SqlType.DATE ? Times.DAY_SECONDS : 1));
        return new BigDecimal(units).divide(new BigDecimal(each), 0, inwards).toBigInteger();
    }
}
