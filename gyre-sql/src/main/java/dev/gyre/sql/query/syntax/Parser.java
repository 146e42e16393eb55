package dev.gyre.sql.query.syntax;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads one query, clause by clause, and refuses any other SQL by name and position. */
public final class Parser {
    private static final long MAX_ROWS = 999_999_999_999_999_999L;

    /** The most queries and joins that may stand inside one another. */
    private static final int MAX_NESTING = 100;

    private static final Set<String> AFTER_ITEM =
            Set.of(",", "FROM", "", ")", ";", "WHERE", "UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT");

    private final Tokens tokens;
    private final ExpressionParser expressions;
    private final Predicate<String> functions;
    private final Predicate<String> aggregates;
    private final List<String> tables = new ArrayList<>();
    private int nesting;

    /** A query, and every name that its {@code FROM} clauses read. */
    public record Parsed(Statement query, List<String> tables) {}

    private Parser(String sql, List<Cell> parameters, Predicate<String> functions, Predicate<String> aggregates) {
        this.tokens = new Tokens(sql, parameters);
        this.expressions = new ExpressionParser(tokens, this);
        this.functions = functions;
        this.aggregates = aggregates;
    }

    /**
     * Reads a whole statement.
     *
     * @param parameters the values of {@code $1}, {@code $2} and so on
     * @param functions says whether a function of this name, in upper case, exists
     * @param aggregates says whether it is an aggregate
     */
    public static Parsed statement(
            String sql, List<Cell> parameters, Predicate<String> functions, Predicate<String> aggregates) {
        Parser parser = new Parser(sql, parameters, functions, aggregates);
        if (parser.tokens.word(0).isEmpty()) {
            throw parser.tokens.at().syntaxError("the SQL is empty; write a query such as SELECT COUNT(*) FROM t");
        }
        Statement query = parser.script();
        parser.end();
        return new Parsed(query, List.copyOf(parser.tables));
    }

    /** Reads an expression on its own, whatever functions it calls. */
    public static Syntax expression(String sql) {
        Parser parser = new Parser(sql, List.of(), _ -> true, _ -> false);
        Syntax expression = parser.expressions.expression();
        parser.end();
        return expression;
    }

    boolean knows(String function) {
        return functions.test(function) || Over.FUNCTIONS.contains(function) || function.equals("GROUPING");
    }

    boolean aggregates(String function) {
        return aggregates.test(function);
    }

    /** A query, after any views, which are to it as the names of {@code WITH} are. The script may end by dropping them. */
    private Statement script() {
        List<From.Derived> views = new ArrayList<>();
        while (tokens.word(0).equals("CREATE")
                && tokens.word(tokens.word(1).equals("OR") ? 3 : 1).equals("VIEW")) {
            tokens.take();
            if (tokens.accept("OR")) {
                tokens.expect("REPLACE");
            }
            tokens.expect("VIEW");
            Position at = tokens.at();
            From.Alias alias = new From.Alias(tokens.takeName(), columnNames());
            tokens.expect("AS");
            views.add(new From.Derived(query(), alias, at));
            if (!tokens.accept(";") || tokens.word(0).isEmpty()) {
                throw tokens.at().syntaxError("a view lasts for one query; write a semicolon and that query after it");
            }
        }
        Statement query = query();
        if (views.isEmpty()) {
            return query;
        }
        while (tokens.word(0).equals(";") && tokens.word(1).equals("DROP")) {
            List.of(";", "DROP", "VIEW").forEach(tokens::expect);
            Position at = tokens.at();
            for (String name : tokens.list(tokens::takeName)) {
                if (views.stream()
                        .noneMatch(view -> name.equalsIgnoreCase(view.alias().name()))) {
                    throw at.syntaxError("this script creates no view " + Syntax.Name.spell(name));
                }
            }
        }
        return new Statement.With(views, query);
    }

    private void end() {
        boolean ended = false;
        while (tokens.accept(";")) {
            ended = true;
        }
        if (!tokens.accept("")) {
            throw ended ? tokens.at().unsupported("a second statement") : tokens.unexpected("the end of the query");
        }
    }

    /** Goes one level deeper, and returns the level to go back to. */
    private int nest() {
        if (nesting == MAX_NESTING) {
            throw tokens.at()
                    .error(
                            ErrorCode.LIMIT_EXCEEDED,
                            "queries and joins are more than " + MAX_NESTING + " deep here, the limit");
        }
        return nesting++;
    }

    Statement enclosedQuery() {
        tokens.expect("(");
        Statement query = query();
        tokens.expect(")");
        return query;
    }

    private Statement query() {
        int level = nest();
        List<From.Derived> named = List.of();
        if (tokens.accept("WITH")) {
            if (tokens.word(0).equals("RECURSIVE") && !tokens.word(1).equals("AS")) {
                throw tokens.at().unsupported("WITH RECURSIVE");
            }
            named = tokens.list(this::named);
        }
        Position at = tokens.at();
        Statement body = combined(true);
        Select.Tail tail = tail();
        if (body instanceof Select select && select.tail().equals(Select.Tail.NONE)) {
            body = select.with(tail);
        } else if (!tail.equals(Select.Tail.NONE)) {
            body = new Select(
                    false,
                    List.of(),
                    List.of(new Select.Item(new Syntax.Star(null, at), "*", null)),
                    new From.Derived(body, new From.Alias(null, List.of()), at),
                    null,
                    List.of(),
                    List.of(),
                    null,
                    Map.of(),
                    tail,
                    at);
        }
        nesting = level;
        return named.isEmpty() ? body : new Statement.With(named, body);
    }

    private From.Derived named() {
        Position at = tokens.at();
        From.Alias alias = new From.Alias(tokens.takeName(), columnNames());
        tokens.expect("AS");
        if (tokens.accept("NOT") || tokens.word(0).equals("MATERIALIZED")) {
            tokens.expect("MATERIALIZED");
        }
        return new From.Derived(enclosedQuery(), alias, at);
    }

    /** Queries between UNION and EXCEPT if it is loose, and otherwise between INTERSECT, which binds more tightly. */
    private Statement combined(boolean loose) {
        int level = nesting;
        Statement left = loose ? combined(false) : simple();
        while (tokens.word(0).matches(loose ? "UNION|EXCEPT" : "INTERSECT")) {
            Token operator = tokens.take();
            boolean all = !tokens.accept("DISTINCT") && tokens.accept("ALL");
            // A run of one UNION is bound as a list, so its length is no depth.
            if (!(left instanceof Statement.Combined before
                    && before.all() == all
                    && before.operator() == Statement.Operator.UNION
                    && operator.word().equals("UNION"))) {
                nest();
            }
            left = new Statement.Combined(
                    Statement.Operator.valueOf(operator.word()),
                    all,
                    left,
                    loose ? combined(false) : simple(),
                    operator.at());
        }
        nesting = level;
        return left;
    }

    private Statement simple() {
        Position at = tokens.at();
        if (tokens.word(0).equals("(")) {
            return enclosedQuery();
        }
        if (tokens.accept("VALUES")) {
            return new Statement.Listed(tokens.list(() -> tokens.enclosed(expressions::expression)), at);
        }
        if (!tokens.accept("SELECT")) {
            throw tokens.word(0).isEmpty()
                    ? tokens.unexpected("SELECT")
                    : at.unsupported(Literals.shorten(tokens.word(0)), "a query begins with SELECT");
        }
        boolean distinct = tokens.acceptDistinct();
        if (tokens.word(0).equals("TOP") && tokens.word(1).matches("[0-9(].*")) {
            throw tokens.at().unsupported("TOP", "use LIMIT");
        }
        List<Syntax> distinctOn = distinct && tokens.word(1).equals("(") && tokens.accept("ON")
                ? tokens.enclosed(expressions::expression)
                : List.of();
        List<Select.Item> items = tokens.list(this::item);
        From from = tokens.accept("FROM") ? from() : null;
        Syntax where = tokens.accept("WHERE") ? expressions.expression() : null;
        GroupingParser groupBy = new GroupingParser(tokens, expressions);
        List<List<Integer>> sets = tokens.acceptBy("GROUP") ? groupBy.sets() : List.of();
        Position havingAt = tokens.at();
        Syntax having = tokens.accept("HAVING") ? expressions.expression() : null;
        if (having != null && tokens.word(0).equals("GROUP")) {
            throw havingAt.syntaxError("HAVING must come after GROUP BY");
        }
        Map<String, Over> windows = new LinkedHashMap<>();
        for (String before = "WINDOW"; tokens.accept(before); before = ",") {
            String name = tokens.takeName();
            tokens.expect("AS");
            windows.put(name, Over.read(tokens, expressions));
        }
        return new Select(
                distinct && distinctOn.isEmpty(),
                distinctOn,
                items,
                from,
                where,
                groupBy.keys(),
                sets,
                having,
                windows,
                Select.Tail.NONE,
                at);
    }

    private Select.Item item() {
        int start = tokens.mark();
        Syntax value = expressions.expressionOrStar();
        String text = tokens.textSince(start);
        if (value instanceof Syntax.Star
                && tokens.word(0).equals("EXCEPT")
                && tokens.word(1).equals("(")) {
            throw tokens.at().unsupported("* EXCEPT");
        }
        return new Select.Item(value, text, value instanceof Syntax.Star ? null : alias(text));
    }

    private @Nullable String alias(String text) {
        boolean as = tokens.accept("AS");
        if (tokens.peek(0).type() == Token.Type.STRING && !as) {
            throw tokens.at().unsupported("a text literal straight after " + Literals.shorten(text));
        }
        // Before what may follow an item, a name can be nothing but an alias, or one of PostgreSQL's two postfix tests.
        boolean bare = tokens.isName()
                && AFTER_ITEM.contains(tokens.word(1))
                && !Set.of("ISNULL", "NOTNULL").contains(tokens.word(0));
        if (as && tokens.peek(0).type() == Token.Type.STRING) {
            return tokens.take().value();
        }
        return as || bare ? tokens.takeName() : null;
    }

    private From from() {
        int level = nesting;
        From all = joined();
        while (tokens.word(0).equals(",")) {
            nest();
            Position at = tokens.take().at();
            all = new From.Joined(From.Kind.INNER, all, joined(), null, List.of(), false, at);
        }
        nesting = level;
        return all;
    }

    private From joined() {
        int level = nesting;
        From left = table();
        while (tokens.isJoin() && !tokens.word(0).equals(",")) {
            nest();
            Position at = tokens.at();
            boolean natural = tokens.accept("NATURAL"), cross = !natural && tokens.accept("CROSS");
            From.Kind kind = !cross && tokens.word(0).matches("INNER|LEFT|RIGHT|FULL")
                    ? From.Kind.valueOf(tokens.take().word())
                    : From.Kind.INNER;
            if (kind != From.Kind.INNER) {
                tokens.accept("OUTER");
            }
            tokens.expect("JOIN");
            From right = cross || natural ? table() : joined();
            boolean on = !cross && !natural && tokens.either("ON", "USING");
            Syntax condition = on ? expressions.expression() : null;
            List<String> using = cross || natural || on ? List.of() : tokens.enclosed(tokens::takeName);
            left = new From.Joined(kind, left, right, condition, using, natural, at);
        }
        nesting = level;
        return left;
    }

    private From table() {
        Position at = tokens.at();
        if (tokens.opensQuery(0)) {
            return new From.Derived(enclosedQuery(), tableAlias(), at);
        }
        if (tokens.accept("(")) {
            int level = nest();
            From inner = from();
            tokens.expect(")");
            nesting = level;
            return inner;
        }
        if (tokens.peek(0).type() == Token.Type.NUMBER
                || tokens.peek(0).type() == Token.Type.STRING
                || Set.of("-", "/").contains(tokens.word(1))) {
            throw at.syntaxError("syntax error; put the table's name in double quotes, or call it t");
        }
        if (tokens.word(1).equals("(") && tokens.accept("GENERATE_SERIES")) {
            return new From.Series(tokens.enclosed(expressions::expression), tableAlias(), at);
        }
        if (tokens.word(1).equals("(") && tokens.isName()) {
            throw at.unsupported(Literals.shorten(tokens.word(0)) + " in FROM");
        }
        StringBuilder table = new StringBuilder(tokens.takeName());
        while (tokens.accept(".")) {
            table.append('.').append(tokens.takeName());
        }
        tables.add(table.toString());
        return new From.Named(table.toString(), tableAlias(), at);
    }

    private From.Alias tableAlias() {
        return tokens.accept("AS") || tokens.isAlias()
                ? new From.Alias(tokens.takeName(), columnNames())
                : new From.Alias(null, List.of());
    }

    private List<String> columnNames() {
        return tokens.word(0).equals("(") ? tokens.enclosed(tokens::takeName) : List.of();
    }

    /** Reads {@code ORDER BY}, and then {@code OFFSET} and {@code LIMIT} or {@code FETCH} in either order. */
    private Select.Tail tail() {
        List<Select.Sort> orderBy = expressions.orderBy();
        long offset = -1, limit = Long.MAX_VALUE;
        while (Set.of("LIMIT", "OFFSET", "FETCH").contains(tokens.word(0))) {
            Token clause = tokens.take();
            boolean skips = clause.word().equals("OFFSET");
            if (skips ? offset >= 0 : limit < Long.MAX_VALUE) {
                throw clause.at().syntaxError("a query takes one " + (skips ? "OFFSET" : "LIMIT or FETCH"));
            }
            if (skips) {
                offset = rows("OFFSET", 0);
                if (!tokens.accept("ROWS")) {
                    tokens.accept("ROW");
                }
            } else if (clause.word().equals("FETCH")) {
                tokens.either("FIRST", "NEXT");
                limit = tokens.word(0).startsWith("ROW") ? 1 : rows("FETCH", Long.MAX_VALUE);
                tokens.either("ROWS", "ROW");
                tokens.expect("ONLY");
            } else {
                limit = tokens.accept("ALL") ? Long.MAX_VALUE : rows("LIMIT", Long.MAX_VALUE);
                if (tokens.word(0).equals(",")) {
                    throw tokens.at().unsupported("LIMIT skip, n", "write LIMIT n OFFSET skip");
                }
            }
        }
        return new Select.Tail(orderBy, Math.max(0, offset), limit);
    }

    /** A count that is written out, or a parameter, which drivers may cast. */
    private long rows(String clause, long ifNull) {
        if (tokens.peek(0).type() != Token.Type.PARAMETER) {
            return tokens.takeCount(clause, MAX_ROWS);
        }
        Position at = tokens.at();
        Cell count = tokens.takeParameter();
        if (tokens.accept("::")) {
            tokens.either("INTEGER", "BIGINT");
        }
        if (count instanceof Cell.Null) {
            return ifNull;
        } else if (count.toString().matches("[0-9]{1,18}") && Long.parseLong(count.toString()) <= MAX_ROWS) {
            return Long.parseLong(count.toString());
        }
        throw at.syntaxError(clause + " must be a whole number from 0 to " + MAX_ROWS);
    }
}
