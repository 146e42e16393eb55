package dev.gyre.sql.query.plan;

import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.syntax.Parser;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Syntax;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Every function and operator of Gyre's SQL, one row each. A new function is one more row, and every method can then run it.
 * Most can be {@linkplain #defined defined} in SQL itself, as in {@code defined("SQUARE", "x", "x * x")}.
 */
final class Functions {
    private static final int ANY = Integer.MAX_VALUE;

    private static final Map<String, Row> TABLE = Stream.of(
                    scalar("ABS", 1, 1, Operators::abs),
                    scalar("COALESCE", 1, ANY, call -> call.decimals().coalesce(call.unify(call.arguments()))),
                    scalar("GREATEST", 1, ANY, call -> Operators.extreme(Op.GREATEST, call)),
                    scalar("LEAST", 1, ANY, call -> Operators.extreme(Op.LEAST, call)),
                    scalar("NULLIF", 2, 2, Operators::nullIf),
                    // Aggregates.
                    aggregate("AVG", (group, call) -> group.decimals().divide(group.sum(call), group.count(call))),
                    aggregate("COUNT", GroupScope::count),
                    aggregate("MAX", (group, call) -> group.extreme(Reducer.MAX, call)),
                    aggregate("MIN", (group, call) -> group.extreme(Reducer.MIN, call)),
                    aggregate("SUM", GroupScope::sum),
                    // Operators, under the names that the parser gives them.
                    scalar("+", 2, 2, call -> Operators.add(Op.ADD, call)),
                    scalar("-", 2, 2, call -> Operators.add(Op.SUBTRACT, call)),
                    scalar("*", 2, 2, call -> call.decimals().multiply(call.number(0), call.number(1))),
                    scalar("/", 2, 2, Operators::divide),
                    scalar("%", 2, 2, call -> Operators.onNumbers(Op.REMAINDER, call)),
                    defined("unary +", "x", "x * 1"),
                    scalar("unary -", 1, 1, Operators::negate),
                    scalar("=", 2, 2, call -> Typed.bool(call.compare(Op.EQUAL, call.argument(0), call.argument(1)))),
                    scalar("<", 2, 2, call -> Typed.bool(call.compare(Op.LESS, call.argument(0), call.argument(1)))),
                    defined("<>", "a b", "NOT a = b"),
                    defined(">", "a b", "b < a"),
                    defined("<=", "a b", "NOT b < a"),
                    defined(">=", "a b", "NOT a < b"),
                    defined("BETWEEN", "x low high", "x >= low AND x <= high"),
                    scalar("IN", 2, ANY, Operators::in),
                    scalar("IS NULL", 1, 1, Operators::isNull),
                    defined("IS TRUE", "x", "COALESCE(x AND TRUE, FALSE)"),
                    defined("IS FALSE", "x", "COALESCE(NOT x, FALSE)"),
                    scalar("NOT", 1, 1, call -> Typed.bool(call.exprs().not(call.condition(0)))),
                    scalar("AND", 2, ANY, call -> Operators.connect(Op.AND, call)),
                    scalar("OR", 2, ANY, call -> Operators.connect(Op.OR, call)),
                    scalar("CASE", 3, ANY, Operators::choose))
            .collect(toUnmodifiableMap(Row::name, row -> row));

    /** A function that takes from {@code fewest} to {@code most} arguments. */
    record Row(String name, int fewest, int most, Meaning meaning) {}

    sealed interface Meaning {}

    /** A function of one row's values. */
    record Scalar(Function<Invocation, Typed> body) implements Meaning {}

    /** A function across the rows of a group. */
    record Aggregate(BiFunction<GroupScope, GroupScope.Request, Typed> body) implements Meaning {}

    private Functions() {}

    /** A function of one row, written in Java. */
    private static Row scalar(String name, int fewest, int most, Function<Invocation, Typed> body) {
        return new Row(name, fewest, most, new Scalar(body));
    }

    /** A function of one row, written as SQL on its parameters, whose names stand between spaces. */
    private static Row defined(String name, String parameters, String sql) {
        List<String> names = List.of(parameters.split(" "));
        Syntax body = Parser.expression(sql);
        return scalar(name, names.size(), names.size(), call -> Binder.expand(body, names, call));
    }

    private static Row aggregate(String name, BiFunction<GroupScope, GroupScope.Request, Typed> body) {
        return new Row(name, 1, 1, new Aggregate(body));
    }

    static boolean exists(String name) {
        return TABLE.containsKey(name);
    }

    static boolean isAggregate(Syntax syntax) {
        return syntax instanceof Syntax.Call call && find(call).meaning() instanceof Aggregate;
    }

    /** The row for a call, which must have the arguments that the row takes. */
    static Row find(Syntax.Call call) {
        Row row = TABLE.get(call.name());
        Position at = call.at();
        if (row == null) {
            throw new IllegalStateException("no row for " + call.name());
        }
        int given = call.operands().size();
        if (given < row.fewest() || given > row.most()) {
            int wanted = Math.clamp(given, row.fewest(), row.most());
            String bound = row.fewest() == row.most() ? "" : given < wanted ? "at least " : "at most ";
            throw at.error(
                    ErrorCode.UNDEFINED_FUNCTION,
                    row.name() + " takes " + bound + wanted + (wanted == 1 ? " argument" : " arguments") + ", not "
                            + given);
        }
        if (call.distinct() && row.meaning() instanceof Scalar) {
            throw at.error(ErrorCode.SYNTAX_ERROR, row.name() + " is not an aggregate, so it takes no DISTINCT");
        }
        return row;
    }
}
