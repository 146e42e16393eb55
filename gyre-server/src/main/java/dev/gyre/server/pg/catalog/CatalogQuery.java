package dev.gyre.server.pg.catalog;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.server.pg.catalog.PgExpression.SortKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Parses a query that reads only system tables, or none, into the function that answers it. */
public final class CatalogQuery {
    private final PgTokenCursor in;
    private final Map<String, Function<PgRow, PgRelation>> withTables = new HashMap<>();
    private final Function<PgRow, PgRelation> query;

    public CatalogQuery(List<PgToken> tokens) {
        in = new PgTokenCursor(tokens);
        query = query();
        if (!in.atEnd()) {
            throw in.unexpected();
        }
    }

    /** Whether a query is for this interpreter: it has no {@code FROM}, or one that starts with a system table or function. */
    public static boolean accepts(List<PgToken> tokens) {
        PgTokenCursor in = new PgTokenCursor(tokens);
        boolean hasFrom = false;
        while (!in.atEnd()) {
            if (in.take().is("from")) {
                hasFrom = true;
                while (in.peek(0).is("(")) {
                    in.take();
                }
                if (in.peek(0).isName() && (SystemTables.isSystem(in.dottedName()) || isSeries(tokens))) {
                    return true;
                }
            }
        }
        return !hasFrom;
    }

    private static boolean isSeries(List<PgToken> tokens) {
        return tokens.stream().anyMatch(token -> token.is("generate_series"));
    }

    public PgRelation run(SystemTables catalog, List<@Nullable Object> parameters) {
        try {
            return query.apply(new PgRow(catalog, parameters, List.of(), List.of(), List.of(), null));
        } catch (ArithmeticException e) {
            throw new GyreException(ErrorCode.OUT_OF_RANGE, "an integer is out of range", e);
        } catch (IndexOutOfBoundsException | NoSuchElementException e) {
            throw new GyreException(
                    ErrorCode.SYNTAX_ERROR,
                    "the query names an argument, a column or a parameter that is not there",
                    e);
        }
    }

    private Function<PgRow, PgRelation> query() {
        if (in.accept("with")) {
            do {
                String name = in.name();
                List<String> columns = names();
                in.expect("as");
                withTables.put(name, in.inParentheses(this::query).andThen(table -> table.as(name, columns)));
            } while (in.accept(","));
        }
        PgSelect select = select();
        while (in.accept("union")) {
            boolean all = in.accept("all");
            PgSelect first = select;
            PgSelect second = select();
            select = allOf(!all, row -> {
                PgRelation table = first.run(row, List.of());
                return new PgRelation(
                        table.fields(),
                        PgJoin.concat(table.rows(), second.run(row, List.of()).rows()));
            });
        }
        PgSelect body = select;
        PgExpressionParser parser = parser();
        List<SortKey> order = parser.orderBy();
        PgExpression limit = in.accept("limit") ? parser.expression() : PgExpression.constant(null);
        PgExpression offset = in.accept("offset") ? parser.expression() : PgExpression.constant(null);
        return row -> {
            PgRelation table = body.run(row, order);
            return new PgRelation(
                    table.fields(),
                    table.rows().stream()
                            .skip(count(offset.at(row), 0))
                            .limit(count(limit.at(row), Long.MAX_VALUE))
                            .toList());
        };
    }

    private static long count(@Nullable Object value, long otherwise) {
        return value == null ? otherwise : Math.max(0, PgValues.integer(value));
    }

    private static PgSelect allOf(boolean distinct, Function<PgRow, PgRelation> table) {
        PgExpression always = PgExpression.constant(true);
        return new PgSelect(distinct, List.of(PgSelect.star(null)), table, always, false, List.of(), always);
    }

    private PgExpressionParser parser() {
        return new PgExpressionParser(in, this::query);
    }

    private PgSelect select() {
        PgExpressionParser parser = parser();
        if (in.peek(0).is("(")) {
            return allOf(false, in.inParentheses(this::query));
        } else if (in.accept("values")) {
            List<List<PgExpression>> rows = in.list(() -> in.inParentheses(parser::arguments));
            List<String> names = IntStream.rangeClosed(1, rows.getFirst().size())
                    .mapToObj(i -> "column" + i)
                    .toList();
            return allOf(
                    false,
                    row -> PgRelation.of(
                            "",
                            names,
                            rows.stream()
                                    .map(values -> PgExpression.values(values, row))
                                    .toList()));
        }
        in.expect("select");
        boolean distinct = in.accept("distinct");
        List<PgSelect.Item> items = in.list(() -> item(parser));
        Function<PgRow, PgRelation> from =
                in.accept("from") ? tables() : _ -> new PgRelation(List.of(), List.of(new ArrayList<>()));
        PgExpression where = in.accept("where") ? parser.expression() : PgExpression.constant(true);
        List<PgExpression> groupBy = in.accept("group", "by") ? parser.arguments() : List.of();
        PgExpression having = in.accept("having") ? parser.expression() : PgExpression.constant(true);
        return new PgSelect(distinct, items, from, where, parser.aggregates || !groupBy.isEmpty(), groupBy, having);
    }

    private PgSelect.Item item(PgExpressionParser parser) {
        if (in.accept("*")) {
            return PgSelect.star(null);
        } else if (in.peek(1).is(".") && in.peek(2).is("*")) {
            String table = in.name();
            in.expect(".", "*");
            return PgSelect.star(table);
        }
        PgExpression value = parser.expression();
        List<PgExpression> column = List.of(PgExpression.of(in.alias().orElse(value.label()), value.body()));
        return _ -> column;
    }

    /** What follows {@code FROM}. A comma is a join with no condition. */
    private Function<PgRow, PgRelation> tables() {
        Function<PgRow, PgRelation> tables = table();
        while (true) {
            boolean outer = in.accept("left", "join") || in.accept("left", "outer", "join");
            if (!(outer
                    || in.accept(",")
                    || in.accept("join")
                    || in.accept("inner", "join")
                    || in.accept("cross", "join"))) {
                return tables;
            }
            boolean lateral = in.accept("lateral")
                    || in.peek(1).is("(")
                    || (in.peek(1).is(".") && in.peek(3).is("("));
            Function<PgRow, PgRelation> right = table();
            PgExpression on = in.accept("on") ? parser().expression() : PgExpression.constant(true);
            tables = new PgJoin(tables, right, lateral, outer, on, in.accept("using") ? names() : List.of());
        }
    }

    private Function<PgRow, PgRelation> table() {
        if (in.peek(0).is("(")) {
            boolean subquery = in.startsSelect(1) || (in.peek(1).is("(") && in.startsSelect(2));
            return subquery ? aliased(in.inParentheses(this::query), "") : in.inParentheses(this::tables);
        }
        List<String> parts = in.dottedName();
        String name = parts.getLast();
        if (in.peek(0).is("(")) {
            List<PgExpression> arguments = in.inParentheses(parser()::arguments);
            boolean _ = in.accept("with", "ordinality");
            String alias = in.alias().orElse(name);
            List<String> columns = names();
            return row -> PgRelation.of(
                            alias,
                            List.of(alias),
                            PgFunctions.rows(name, PgExpression.values(arguments, row)).stream()
                                    .map(value -> Arrays.<@Nullable Object>asList(value))
                                    .toList())
                    .as(alias, columns);
        } else if (parts.size() == 1 && withTables.containsKey(name)) {
            return aliased(withTables.get(name), name);
        } else if (!SystemTables.isSystem(parts)) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED, "one query cannot read both the catalog and the table " + name);
        }
        return aliased(row -> row.catalog().table(name), name);
    }

    private Function<PgRow, PgRelation> aliased(Function<PgRow, PgRelation> table, String name) {
        String alias = in.alias().orElse(name);
        List<String> columns = names();
        return table.andThen(rows -> rows.as(alias, columns));
    }

    /** Names in parentheses, if they come next. */
    private List<String> names() {
        return in.peek(0).is("(") ? in.inParentheses(() -> in.list(in::name)) : List.of();
    }
}
