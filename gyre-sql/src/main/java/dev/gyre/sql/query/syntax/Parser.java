package dev.gyre.sql.query.syntax;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads one {@code SELECT} on one table, clause by clause, and refuses any other SQL by name and position. */
public final class Parser {
    private static final long MAX_ROWS = 999_999_999_999_999_999L;

    private final Tokens tokens;
    private final ExpressionParser expressions;
    private long offset = -1;
    private long limit = Long.MAX_VALUE;

    private Parser(String sql, Predicate<String> functions) {
        this.tokens = new Tokens(sql);
        this.expressions = new ExpressionParser(tokens, functions);
    }

    /**
     * Reads a whole statement.
     *
     * @param functions says whether a function of this name, in upper case, exists
     */
    public static Select statement(String sql, Predicate<String> functions) {
        Parser parser = new Parser(sql, functions);
        Select select = parser.select();
        parser.end();
        return select;
    }

    /** Reads an expression on its own, whatever functions it calls. */
    public static Syntax expression(String sql) {
        Parser parser = new Parser(sql, _ -> true);
        Syntax expression = parser.expressions.expression();
        parser.end();
        return expression;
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

    private Select select() {
        if (tokens.word(0).isEmpty()) {
            throw tokens.at().syntaxError("the SQL is empty; write a query such as SELECT COUNT(*) FROM t");
        }
        if (!tokens.accept("SELECT")) {
            throw tokens.at().unsupported(Literals.shorten(tokens.word(0)), "a query begins with SELECT");
        }
        boolean distinct = tokens.acceptDistinct();
        if (tokens.word(0).equals("TOP") && tokens.word(1).matches("[0-9(].*")) {
            throw tokens.at().unsupported("TOP", "use LIMIT");
        }
        if (distinct && tokens.word(0).equals("ON") && tokens.word(1).equals("(")) {
            throw tokens.at().unsupported("DISTINCT ON");
        }
        List<Select.Item> items = tokens.list(this::item);
        Select.From from = from();
        Syntax where = tokens.accept("WHERE") ? expressions.expression() : null;
        List<Select.Item> groupBy = clause("GROUP") ? keys() : List.of();
        Position havingAt = tokens.at();
        Syntax having = tokens.accept("HAVING") ? expressions.expression() : null;
        if (having != null && tokens.word(0).equals("GROUP")) {
            throw havingAt.syntaxError("HAVING must come after GROUP BY");
        }
        List<Select.Sort> orderBy = clause("ORDER") ? tokens.list(this::sort) : List.of();
        limits();
        return new Select(
                distinct,
                items,
                from,
                where,
                groupBy,
                having,
                orderBy,
                Math.max(0, offset),
                limit,
                expressions.references());
    }

    private boolean clause(String word) {
        boolean found = tokens.accept(word);
        if (found) {
            tokens.expect("BY");
        }
        return found;
    }

    private Select.Item item() {
        int start = tokens.mark();
        Syntax value = expressions.expressionOrStar();
        String text = tokens.textSince(start);
        return new Select.Item(value, text, value instanceof Syntax.Star ? null : alias(text));
    }

    private @Nullable String alias(String text) {
        boolean as = tokens.accept("AS");
        if (tokens.peek(0).type() == Token.Type.STRING && !as) {
            throw tokens.at().unsupported("a text literal straight after " + Literals.shorten(text));
        }
        // Before a comma or FROM, a name can be nothing but an alias, or one of PostgreSQL's two postfix tests.
        boolean bare = tokens.isName()
                && Set.of(",", "FROM", "").contains(tokens.word(1))
                && !Set.of("ISNULL", "NOTNULL").contains(tokens.word(0));
        if (as && tokens.peek(0).type() == Token.Type.STRING) {
            return tokens.take().value();
        }
        return as || bare ? tokens.takeName() : null;
    }

    private Select.From from() {
        if (tokens.word(0).isEmpty() || tokens.word(0).equals(";")) {
            throw tokens.at().syntaxError("the query needs FROM t");
        }
        tokens.expect("FROM");
        Position at = tokens.at();
        if (tokens.word(0).equals("(")) {
            throw at.unsupported("a subquery");
        }
        if (tokens.peek(0).type() == Token.Type.NUMBER
                || tokens.peek(0).type() == Token.Type.STRING
                || Set.of("-", "/").contains(tokens.word(1))) {
            throw at.syntaxError("syntax error; put the table's name in double quotes, or call it t");
        }
        StringBuilder table = new StringBuilder(tokens.takeName());
        while (tokens.accept(".")) {
            table.append('.').append(tokens.takeName());
        }
        String alias = tokens.accept("AS") || tokens.isAlias() ? tokens.takeName() : null;
        if (tokens.isJoin()) {
            throw tokens.at().unsupported("JOIN", "a query reads one table");
        }
        return new Select.From(table.toString(), alias, at);
    }

    private List<Select.Item> keys() {
        if (tokens.word(0).equals("GROUPING") && tokens.word(1).equals("SETS")) {
            throw tokens.at().unsupported("GROUPING SETS");
        }
        boolean enclosed = tokens.opensList();
        if (enclosed) {
            tokens.take();
        }
        List<Select.Item> keys = tokens.list(() -> {
            int start = tokens.mark();
            return new Select.Item(expressions.expression(), tokens.textSince(start), null);
        });
        if (enclosed) {
            tokens.expect(")");
        }
        return keys;
    }

    private Select.Sort sort() {
        Syntax value = expressions.expression();
        boolean descending = !tokens.accept("ASC") && tokens.accept("DESC");
        boolean nullsFirst = tokens.accept("NULLS") ? either("FIRST", "LAST") : !descending;
        return new Select.Sort(value, descending, nullsFirst);
    }

    /** Moves past one of two words, and says whether it was the first. */
    private boolean either(String first, String second) {
        boolean found = tokens.accept(first);
        if (!found && !tokens.accept(second)) {
            throw tokens.unexpected(first + " or " + second);
        }
        return found;
    }

    /** Reads {@code OFFSET}, and {@code LIMIT} or {@code FETCH}, in either order. */
    private void limits() {
        while (Set.of("LIMIT", "OFFSET", "FETCH").contains(tokens.word(0))) {
            Token clause = tokens.take();
            boolean skips = clause.word().equals("OFFSET");
            if (skips ? offset >= 0 : limit < Long.MAX_VALUE) {
                throw clause.at().syntaxError("a query takes one " + (skips ? "OFFSET" : "LIMIT or FETCH"));
            }
            if (skips) {
                offset = tokens.takeCount("OFFSET", MAX_ROWS);
                if (!tokens.accept("ROWS")) {
                    tokens.accept("ROW");
                }
            } else if (clause.word().equals("FETCH")) {
                either("FIRST", "NEXT");
                limit = tokens.word(0).startsWith("ROW") ? 1 : tokens.takeCount("FETCH", MAX_ROWS);
                either("ROWS", "ROW");
                tokens.expect("ONLY");
            } else {
                limit = tokens.takeCount("LIMIT", MAX_ROWS);
                if (tokens.word(0).equals(",")) {
                    throw tokens.at().unsupported("LIMIT skip, n", "write LIMIT n OFFSET skip");
                }
            }
        }
    }
}
