package dev.gyre.sql.query.syntax;

import dev.gyre.GyreException;
import dev.gyre.sql.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** A cursor over the tokens of one statement, and the errors for a token that cannot stand where it does. */
final class Tokens {
    /** The only words that need quotes to name a column. */
    private static final Set<String> RESERVED =
            words("SELECT DISTINCT FROM WHERE CASE WHEN THEN ELSE NOT AND OR IN IS AS BETWEEN NULL TRUE FALSE");

    /** Words that open a clause, where one can stand, and so cannot be a table's alias. */
    private static final Set<String> CLAUSES =
            words("GROUP HAVING ORDER LIMIT OFFSET FETCH WINDOW UNION INTERSECT EXCEPT ON USING");

    private static final Set<String> JOINS = words(", JOIN INNER LEFT RIGHT FULL CROSS NATURAL");

    /** What other databases know. It is refused by name, and is never taken for an alias. */
    private static final Set<String> FOREIGN = words("MINUS LATERAL WITH INTO FOR TABLESAMPLE QUALIFY"
            + " IGNORE WITHIN LIKE ILIKE SIMILAR REGEXP RLIKE GLOB COLLATE AT ISNULL NOTNULL DIV MOD XOR"
            + " SYMMETRIC PERCENT || // <=> << >> & | ^ ~ !");

    private final List<Token> tokens;
    private int cursor;

    private final List<Cell> parameters;

    Tokens(String sql, List<Cell> parameters) {
        this.parameters = parameters;
        tokens = Lexer.tokens(sql);
    }

    private static Set<String> words(String spaced) {
        return Set.of(spaced.split(" "));
    }

    /** The token so far past the cursor, or the end. */
    Token peek(int ahead) {
        return tokens.get(Math.min(cursor + ahead, tokens.size() - 1));
    }

    String word(int ahead) {
        return peek(ahead).word();
    }

    Position at() {
        return peek(0).at();
    }

    int mark() {
        return cursor;
    }

    /** The text from a mark to the cursor, with one space for each gap between tokens. */
    String textSince(int mark) {
        StringBuilder text = new StringBuilder();
        for (Token token : tokens.subList(mark, cursor)) {
            text.append(token.spaced() && !text.isEmpty() ? " " : "").append(token.text());
        }
        return text.toString();
    }

    Token take() {
        Token token = peek(0);
        cursor = Math.min(cursor + 1, tokens.size() - 1);
        return token;
    }

    /** Moves past the next token if it is this word. */
    boolean accept(String word) {
        boolean found = word(0).equals(word);
        if (found) {
            take();
        }
        return found;
    }

    /** Moves past this word, or refuses what stands in its place. */
    void expect(String word) {
        if (!accept(word)) {
            throw unexpected(word);
        }
    }

    /** Moves past DISTINCT or ALL, if either is there, and says whether it was DISTINCT. */
    boolean acceptDistinct() {
        boolean columnNamedAll = Set.of(",", ")", "AS", "FROM", "").contains(word(1));
        return (columnNamedAll || !accept("ALL")) && accept("DISTINCT");
    }

    /** Moves past this word and BY, if the word is next. */
    boolean acceptBy(String word) {
        boolean found = accept(word);
        if (found) {
            expect("BY");
        }
        return found;
    }

    /** Moves past one of two words, and says whether it was the first. */
    boolean either(String first, String second) {
        boolean found = accept(first);
        if (!found && !accept(second)) {
            throw unexpected(first + " or " + second);
        }
        return found;
    }

    /** Whether the token so far ahead opens parentheses that hold a query, and not an expression or a join that begins with one. */
    boolean opensQuery(int ahead) {
        int first = ahead;
        while (word(first).equals("(")) {
            first++;
        }
        boolean query = switch (word(first)) {
            case "SELECT" -> true;
            case "VALUES" -> word(first + 1).equals("(");
            case "WITH" ->
                Set.of("AS", "(").contains(word(first + 2)) || word(first + 1).equals("RECURSIVE");
            default -> false;
        };
        // Only what may follow a query may follow each of the inner parentheses.
        int leading = first - ahead;
        for (int open = leading, next = first;
                query && leading > 1 && !word(next).isEmpty();
                next++) {
            open += word(next).equals("(") ? 1 : word(next).equals(")") ? -1 : 0;
            if (open < leading) {
                leading--;
                query = word(next + 1).matches("\\)|UNION|INTERSECT|EXCEPT|ORDER|LIMIT|OFFSET|FETCH");
            }
        }
        return query && first > ahead;
    }

    /** One or more, between commas, in parentheses. */
    <T> List<T> enclosed(Supplier<T> item) {
        expect("(");
        List<T> items = list(item);
        expect(")");
        return items;
    }

    /** One or more, between commas. */
    <T> List<T> list(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (accept(","));
        return items;
    }

    /** Whether the next token opens parentheses that hold a list with commas. */
    boolean opensList() {
        int open = word(0).equals("(") ? 1 : 0;
        for (int ahead = 1; open > 0 && !word(ahead).isEmpty(); ahead++) {
            if (open == 1 && word(ahead).equals(",")) {
                return true;
            }
            open += word(ahead).equals("(") ? 1 : word(ahead).equals(")") ? -1 : 0;
        }
        return false;
    }

    boolean isName() {
        return peek(0).type() == Token.Type.QUOTED_NAME
                || (peek(0).type() == Token.Type.WORD && !RESERVED.contains(word(0)));
    }

    /** Whether the next token could be an alias that has no AS. */
    boolean isAlias() {
        return isName() && !CLAUSES.contains(word(0)) && !isJoin() && !FOREIGN.contains(word(0));
    }

    boolean isJoin() {
        return JOINS.contains(word(0));
    }

    /** Moves past a name, and gives it without its quotes. */
    String takeName() {
        if (!isName()) {
            throw unexpected("a name");
        }
        return take().value();
    }

    /** Moves past a parameter, and gives its value. */
    Cell takeParameter() {
        int number = Integer.parseInt(peek(0).text().substring(1));
        if (number < 1 || number > parameters.size()) {
            throw at().syntaxError("the parameter $" + number + " has no value");
        }
        take();
        return parameters.get(number - 1);
    }

    /** Moves past a whole number that is written out, no larger than {@code max}. */
    long takeCount(String purpose, long max) {
        if (word(0).matches("[0-9]{1,18}") && Long.parseLong(word(0)) <= max) {
            return Long.parseLong(take().text());
        }
        throw at().syntaxError(purpose + " must be a whole number from 0 to " + max);
    }

    /** The refusal of the next token: by name if another database knows it, and otherwise as a syntax error. */
    GyreException unexpected(String expected) {
        String word = word(0);
        Position at = at();
        return switch (word) {
            case "" -> at.syntaxError("syntax error: the SQL ends too soon; expected " + expected);

            case "FOR", "WITHIN" -> at.unsupported(word + " " + Literals.shorten(word(1)));
            case "?", ":", "$" -> at.unsupported("a parameter (" + word + ")");
            case "==" -> at.syntaxError("syntax error; write =, not ==");
            case "[" -> at.syntaxError("syntax error; a name takes double quotes, not brackets");
            default -> {
                if (FOREIGN.contains(word)) {
                    yield at.unsupported(peek(0).type() == Token.Type.WORD ? word : "'" + word + "'");
                }
                yield at.syntaxError("syntax error at " + Literals.shorten(peek(0).text()) + "; expected " + expected);
            }
        };
    }
}
