package dev.gyre.sql.query.plan;

import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.gyre.ErrorCode;
import dev.gyre.sql.query.expr.Builtins;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Reals;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Intervals;
import dev.gyre.sql.query.syntax.Parser;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Syntax;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Every function and operator of Gyre's SQL, one row each. A new function is one more row: here, if the server is to compute it on encrypted values, and else in {@link Builtins}.
 * Most can be {@linkplain #defined defined} in SQL itself, as in {@code defined("SQUARE", "x", "x * x")}.
 */
final class Functions {
    private static final int ANY = Integer.MAX_VALUE;

    private static final Map<String, Row> TABLE = Stream.concat(
                    builtins(),
                    Stream.of(
                            scalar("ABS", 1, 1, Operators::abs),
                            scalar("COALESCE", 1, ANY, call -> call.decimals().coalesce(call.unify(call.arguments()))),
                            scalar("GREATEST", 1, ANY, call -> Operators.extreme(Op.GREATEST, call)),
                            scalar("LEAST", 1, ANY, call -> Operators.extreme(Op.LEAST, call)),
                            scalar("NULLIF", 2, 2, Operators::nullIf),
                            defined("IFNULL", "a b", "COALESCE(a, b)"),
                            // Numbers.
                            scalar("ROUND", 1, 2, call -> Maths.round(call, RoundingMode.HALF_UP)),
                            scalar("TRUNC", 1, 2, call -> Maths.round(call, RoundingMode.DOWN)),
                            scalar("FLOOR", 1, 1, call -> Maths.round(call, RoundingMode.FLOOR)),
                            scalar("CEIL", 1, 1, call -> Maths.round(call, RoundingMode.CEILING)),
                            defined("CEILING", "x", "CEIL(x)"),
                            defined("SIGN", "x", "CASE WHEN x * 1 > 0 THEN 1 WHEN x < 0 THEN -1 WHEN x = 0 THEN 0 END"),
                            defined("MOD", "a b", "a % b"),
                            defined("DIV", "a b", "TRUNC(a * 1.0 / b)"),
                            scalar("PI", 0, 0, call -> Maths.real(call.exprs().constant(Reals.PI))),
                            scalar("SQRT", 1, 1, Maths::squareRoot),
                            scalar("POWER", 2, 2, Maths::power),
                            defined("POW", "x y", "POWER(x, y)"),
                            scalar("LOG", 1, 2, Maths::logarithm),
                            defined("LOG10", "x", "LOG(x)"),
                            defined(
                                    "WIDTH_BUCKET",
                                    "x low high n",
                                    "CASE WHEN (x - low) * SIGN(high - low) < 0 THEN 0 ELSE LEAST(n + 1, CAST(FLOOR((x - low) * n * 1.0 / (high - low)) AS INTEGER) + 1) END"),
                            // Dates and times.
                            scalar("EXTRACT", 2, 2, call -> new Calendar(call).extract()),
                            defined("DATE_PART", "field x", "EXTRACT(field, x)"),
                            scalar("DATE_TRUNC", 2, 2, call -> new Calendar(call).truncate()),
                            defined("YEAR", "x", "EXTRACT(YEAR FROM x)::INTEGER"),
                            defined("MONTH", "x", "EXTRACT(MONTH FROM x)::INTEGER"),
                            defined("DAY", "x", "EXTRACT(DAY FROM x)::INTEGER"),
                            defined("DATE", "x", "x::DATE"),
                            scalar("TO_DATE", 2, 2, call -> new Calendar(call).readDate()),
                            scalar("AGE", 1, 2, call -> {
                                throw call.at()
                                        .unsupported(
                                                "AGE alone", "write EXTRACT(YEAR FROM AGE(a, b)), or subtract the two");
                            }),
                            scalar("EXTRACT from AGE", 3, 3, call -> new Calendar(call).age()),
                            scalar("MAKE_DATE", 3, 3, call -> new Calendar(call).makeDate()),
                            scalar("TO_TIMESTAMP", 1, 1, call -> call.number(0).as(SqlType.TIMESTAMPTZ)),
                            defined("TIMEZONE", "zone x", "x AT TIME ZONE zone"),
                            scalar("DATE_BIN", 3, 3, call -> new Calendar(call).bin()),
                            scalar("TO_CHAR", 2, 2, call -> new Calendar(call).format()),
                            // Text.
                            scalar("CONCAT", 1, ANY, TextFunctions::concat),
                            scalar("CONCAT_WS", 2, ANY, TextFunctions::concatBetween),
                            defined("CHAR_LENGTH", "x", "LENGTH(x)"),
                            defined("CHARACTER_LENGTH", "x", "LENGTH(x)"),
                            defined("POSITION", "part x", "STRPOS(x, part)"),
                            scalar("SUBSTR", 2, 3, call -> call.builtin(Builtins.named("SUBSTRING"))),
                            scalar("TRIM", 1, 2, call -> call.builtin(Builtins.named("BTRIM"))),
                            scalar("REGEXP_LIKE", 2, 3, TextFunctions::matches),
                            scalar("REGEXP_REPLACE", 3, 4, TextFunctions::replaceMatches),
                            scalar("REGEXP_SUBSTR", 2, 2, call -> TextFunctions.firstMatch(call, false)),
                            scalar("SUBSTRING of a pattern", 2, 2, call -> TextFunctions.firstMatch(call, true)),
                            scalar("TRY_CAST", 3, 3, Casts::attempt),
                            // Aggregates.
                            aggregate("AVG", Statistics::average),
                            aggregate("COUNT", GroupScope::count),
                            aggregate("MAX", (group, call) -> group.extreme(Reducer.MAX, call)),
                            aggregate("MIN", (group, call) -> group.extreme(Reducer.MIN, call)),
                            aggregate("SUM", GroupScope::sum),
                            aggregate("BOOL_AND", (group, call) -> Statistics.truths(Reducer.MIN, group, call)),
                            aggregate("EVERY", (group, call) -> Statistics.truths(Reducer.MIN, group, call)),
                            aggregate("BOOL_OR", (group, call) -> Statistics.truths(Reducer.MAX, group, call)),
                            ofSums("VAR_POP", 1, "cxx / (n * n)"),
                            ofSums("VAR_SAMP", 1, "cxx / (n * (n - 1))"),
                            ofSums("VARIANCE", 1, "cxx / (n * (n - 1))"),
                            ofSums("STDDEV_POP", 1, "SQRT(cxx / (n * n))"),
                            ofSums("STDDEV_SAMP", 1, "SQRT(cxx / (n * (n - 1)))"),
                            ofSums("STDDEV", 1, "SQRT(cxx / (n * (n - 1)))"),
                            ofSums("COVAR_POP", 2, "cxy / (n * n)"),
                            ofSums("COVAR_SAMP", 2, "cxy / (n * (n - 1))"),
                            ofSums("CORR", 2, "SIGN(cxy) * SQRT(cxy * cxy / (cxx * cyy))"),
                            ofSums("REGR_COUNT", 2, "CAST(n AS INTEGER)"),
                            ofSums("REGR_AVGX", 2, "sx / n"),
                            ofSums("REGR_AVGY", 2, "sy / n"),
                            ofSums("REGR_SXX", 2, "cxx / n"),
                            ofSums("REGR_SXY", 2, "cxy / n"),
                            ofSums("REGR_SYY", 2, "cyy / n"),
                            ofSums("REGR_SLOPE", 2, "cxy / cxx"),
                            ofSums("REGR_INTERCEPT", 2, "(sy * sxx - sx * sxy) * 1::DECIMAL / cxx"),
                            ofSums(
                                    "REGR_R2",
                                    2,
                                    "CASE WHEN cxx > 0 AND cyy = 0 THEN 1 ELSE cxy * cxy / (cxx * cyy) END"),
                            aggregate("MEDIAN", Statistics::median),
                            aggregate("MODE", Statistics::mode),
                            new Row("PERCENTILE_CONT", 3, 3, new Aggregate(Statistics::continuous)),
                            new Row("PERCENTILE_DISC", 3, 3, new Aggregate(Statistics::discrete)),
                            new Row("STRING_AGG", 2, ANY, new Aggregate(Statistics::list)),
                            // Operators, under the names that the parser gives them.
                            scalar("a row", 2, ANY, Statistics::row),
                            scalar("||", 2, 2, TextFunctions::join),
                            scalar("LIKE", 3, 3, TextFunctions::like),
                            defined("ILIKE", "x pattern e", "LOWER(x) LIKE LOWER(pattern) ESCAPE LOWER(e)"),
                            defined("~", "x pattern", "REGEXP_LIKE(x, pattern)"),
                            defined("~*", "x pattern", "REGEXP_LIKE(x, pattern, 'i')"),
                            defined("!~", "x pattern", "NOT REGEXP_LIKE(x, pattern)"),
                            defined("!~*", "x pattern", "NOT REGEXP_LIKE(x, pattern, 'i')"),
                            defined("^", "x y", "POWER(x, y)"),
                            defined("IS DISTINCT FROM", "a b", "COALESCE(a <> b, (a IS NULL) <> (b IS NULL))"),
                            scalar("AT TIME ZONE", 2, 2, call -> new Calendar(call).inZone()),
                            scalar(Intervals.PARTS, 1, ANY, Operators::interval),
                            scalar("+", 2, 2, call -> Operators.add(Op.ADD, call)),
                            scalar("-", 2, 2, call -> Operators.add(Op.SUBTRACT, call)),
                            scalar("*", 2, 2, Operators::multiply),
                            scalar("/", 2, 2, Operators::divide),
                            scalar("%", 2, 2, call -> Operators.onNumbers(Op.REMAINDER, call)),
                            defined("unary +", "x", "x * 1"),
                            scalar("unary -", 1, 1, Operators::negate),
                            scalar(
                                    "=",
                                    2,
                                    2,
                                    call -> Typed.bool(call.compare(Op.EQUAL, call.argument(0), call.argument(1)))),
                            scalar(
                                    "<",
                                    2,
                                    2,
                                    call -> Typed.bool(call.compare(Op.LESS, call.argument(0), call.argument(1)))),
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
                            scalar("CASE", 3, ANY, Operators::choose)))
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

    /** An aggregate, written as SQL on {@linkplain Statistics#ofSums sums}. */
    private static Row ofSums(String name, int arguments, String sql) {
        Syntax formula = Parser.expression(sql);
        return new Row(
                name, arguments, arguments, new Aggregate((group, call) -> Statistics.ofSums(formula, group, call)));
    }

    /** SQL folds a name to upper case, so it cannot call those whose names are in lower case. */
    private static Stream<Row> builtins() {
        return Builtins.all().stream()
                .map(function -> scalar(
                        function.name(),
                        function.parameters().size() - function.defaults().size(),
                        function.parameters().size(),
                        call -> call.builtin(function)));
    }

    static boolean exists(String name) {
        return TABLE.containsKey(name);
    }

    static boolean aggregates(String name) {
        Row row = TABLE.get(name);
        return row != null && row.meaning() instanceof Aggregate;
    }

    static boolean isAggregate(Syntax syntax) {
        return syntax instanceof Syntax.Call call
                && exists(call.name())
                && find(call).meaning() instanceof Aggregate;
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
