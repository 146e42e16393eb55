package dev.gyre.sql.query.syntax;

import dev.gyre.GyreException;
import dev.gyre.sql.table.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;

/**
 * The tokens of one statement, and a cursor over them.
 *
 * <p>JSqlParser reads many dialects, and hangs what they add on its tree in scores of optional
 * fields. So the readers walk its tree and this cursor together, and must account for every token.
 * Whatever they do not know is then refused by name and position, and never silently dropped.
 */
final class Tokens {
    static final int MAX_LENGTH = 65_536;
    static final int MAX_NESTING = 32;

    /** Words that keep their meaning even if a column has their name. */
    private static final Set<String> RESERVED =
            words("SELECT DISTINCT FROM WHERE CASE WHEN THEN ELSE NOT AND OR IN IS AS BETWEEN NULL TRUE FALSE");

    private static final Set<String> BEFORE_A_NAME = words(
            "SELECT DISTINCT FROM WHERE BY HAVING AND OR NOT CASE WHEN THEN ELSE BETWEEN , ( . + - * / % = <> != < <= > >=");

    private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{M}\\p{N}_]*");

    /** The end of a line that is blank, "/" or "go", which the lexer would take to end the statement. */
    private static final Pattern FALSE_END = Pattern.compile("(?i)(?<=\\n(?:/|go|))\\n");

    private final String sql;
    private final CCJSqlParser parser;
    private final List<Token> tokens = new ArrayList<>();
    private final List<Position> positions = new ArrayList<>();
    private int cursor;

    /** @param names the table's and its columns', which need no quotes even if some dialect reserves them */
    Tokens(String sql, Collection<String> names) {
        this.sql = sql;
        if (sql.length() > MAX_LENGTH) {
            throw new GyreException("the SQL has " + sql.length() + " characters; the limit is " + MAX_LENGTH);
        }
        if (sql.isBlank()) {
            throw new GyreException("the SQL is empty; write a query such as SELECT COUNT(*) FROM t");
        }
        int garbled = sql.indexOf('\uFFFD');
        if (garbled >= 0) {
            throw positionOf(garbled)
                    .error("U+FFFD marks a character that was garbled on its way here; pass the SQL as UTF-8");
        }
        // The lexer gets a copy of the same length with no backslash, which it would half take for
        // an escape. Every token's text is cut from the original.
        parser = CCJSqlParserUtil.newParser(
                FALSE_END.matcher(sql.replace('\\', '_')).replaceAll(" "));
        lex();
        checkNesting();
        freeNames(names);
    }

    private static Set<String> words(String spaced) {
        return Set.of(spaced.split(" "));
    }

    private void lex() {
        Position position = new Position(1, 1);
        int begin = 0;
        int end = 0;
        Token token = parser.token;
        do {
            try {
                token.next = token.next == null ? parser.token_source.getNextToken() : token.next;
            } catch (TokenMgrException e) {
                throw unreadable(
                        sql.length() - sql.substring(end).stripLeading().length());
            }
            token = token.next;
            int next = token.kind == CCJSqlParserConstants.EOF ? sql.length() : token.absoluteBegin - 1;
            for (Token comment = token.specialToken; comment != null; comment = comment.specialToken) {
                if (comment.image.startsWith("//")) {
                    throw positionOf(sql.indexOf("//", end)).unsupported("the operator //");
                }
            }
            position = advance(position, begin, next);
            begin = next;
            end = Math.min(sql.length(), begin + token.image.length());
            token.image = sql.substring(begin, end);
            tokens.add(token);
            positions.add(position);
        } while (token.kind != CCJSqlParserConstants.EOF);
    }

    private GyreException unreadable(int offset) {
        String found = offset < sql.length() ? Character.toString(sql.codePointAt(offset)) : "";
        return positionOf(offset)
                .error(
                        switch (found) {
                            case "'", "\"", "`" -> "this " + found + " is never closed";
                            case "\u2018", "\u2019", "\u201C", "\u201D" -> "use straight quotes, not " + found;
                            default -> "syntax error at " + found;
                        });
    }

    private Position positionOf(int offset) {
        return advance(new Position(1, 1), 0, offset);
    }

    private Position advance(Position from, int begin, int end) {
        int line = from.line();
        int column = from.column();
        for (int i = begin; i < end; i = sql.offsetByCodePoints(i, 1)) {
            boolean newline = sql.charAt(i) == '\n';
            line += newline ? 1 : 0;
            column = newline ? 1 : column + 1;
        }
        return new Position(line, column);
    }

    private void checkNesting() {
        int brackets = 0;
        int cases = 0;
        for (int i = 0; i < tokens.size(); i++) {
            switch (word(i)) {
                case "(", "[" -> brackets++;
                case ")", "]" -> brackets = Math.max(0, brackets - 1);
                case "CASE" -> cases++;
                case "END" -> cases = Math.max(0, cases - 1);
                default -> {}
            }
            if (brackets + cases > MAX_NESTING) {
                throw positions.get(i).error("parentheses and CASE nest more than " + MAX_NESTING + " deep, the limit");
            }
        }
    }

    /** Makes a plain identifier of each known name, such as key or year, that stands where a name can. */
    private void freeNames(Collection<String> names) {
        Set<String> known = new HashSet<>();
        names.forEach(name -> known.add(Names.fold(name)));
        for (int i = 1; i < tokens.size() - 1; i++) {
            Token token = tokens.get(i);
            if (!WORD.matcher(token.image).matches() || RESERVED.contains(word(i))) {
                continue;
            }
            if (word(i - 1).equals("AS")) {
                known.add(Names.fold(token.image));
            }
            boolean opensSomething = word(i + 1).equals("(") || word(i + 1).startsWith("'");
            if (known.contains(Names.fold(token.image)) && BEFORE_A_NAME.contains(word(i - 1)) && !opensSomething) {
                token.kind = CCJSqlParserConstants.S_IDENTIFIER;
            }
        }
    }

    /** JSqlParser's tree of the whole text. The cursor does not move. */
    net.sf.jsqlparser.statement.select.Select parse() {
        net.sf.jsqlparser.statement.select.Select select;
        try {
            select = parser.Select();
        } catch (ParseException e) {
            throw syntaxError(e.currentToken == null ? parser.getToken(1) : e.currentToken.next);
        } catch (RuntimeException e) {
            // The tree's constructors reject some malformed literals, each in its own way.
            throw syntaxError(parser.token);
        } catch (StackOverflowError e) {
            throw at().error("the SQL nests too deeply");
        }
        int rest = tokens.indexOf(parser.getToken(1));
        while (word(rest).equals(";")) {
            rest++;
        }
        if (rest < tokens.size() - 1) {
            throw word(rest - 1).equals(";")
                    ? positions.get(rest).unsupported("a second statement")
                    : syntaxError(tokens.get(rest));
        }
        return select;
    }

    private GyreException syntaxError(Token token) {
        int index = Math.max(0, tokens.indexOf(token));
        if (index == tokens.size() - 1) {
            return positions.get(index).error("syntax error: the SQL ends too soon");
        }
        return positions.get(index).error("syntax error at or after " + shorten(tokens.get(index).image) + hint(index));
    }

    /** The remedy for what other databases accept at this token, if it is known. */
    private String hint(int index) {
        if (IntStream.rangeClosed(Math.max(0, index - 2), index).anyMatch(this::opensAnAwkwardTable)) {
            return "; put the table's name in double quotes, or call it t";
        }
        return switch (word(index)) {
            case "=" ->
                word(index + 1).equals("=") || word(Math.max(0, index - 1)).equals("=") ? "; write =, not ==" : "";
            case "IS" -> "; a condition before IS takes parentheses, as in (x > 1) IS NULL";
            case "[" -> "; a name takes double quotes, not brackets";
            default -> "";
        };
    }

    /** Whether this is FROM, before a file's name such as 2024, sales-data or sales.csv. */
    private boolean opensAnAwkwardTable(int index) {
        return word(index).equals("FROM")
                && (word(index + 1).matches("[0-9].*") || Set.of("-", ".").contains(word(index + 2)));
    }

    static String shorten(String text) {
        return text.length() <= 40 ? text : text.substring(0, 40) + "...";
    }

    private String word(int index) {
        return tokens.get(Math.min(index, tokens.size() - 1)).image.toUpperCase(Locale.ROOT);
    }

    /** The token so far past the cursor, in upper case; empty at the end. */
    String peek(int ahead) {
        return word(cursor + ahead);
    }

    Position at() {
        return positions.get(cursor);
    }

    int mark() {
        return cursor;
    }

    /** The text from a mark to the cursor, with one space for each gap between tokens. */
    String textSince(int mark) {
        StringBuilder text = new StringBuilder(tokens.get(mark).image);
        for (int i = mark + 1; i < cursor; i++) {
            Token previous = tokens.get(i - 1);
            boolean gap = tokens.get(i).absoluteBegin > previous.absoluteBegin + previous.image.length();
            text.append(gap ? " " : "").append(tokens.get(i).image);
        }
        return text.toString();
    }

    /** Moves past the next token, and gives it as written. */
    String take() {
        String text = tokens.get(cursor).image;
        cursor = Math.min(cursor + 1, tokens.size() - 1);
        return text;
    }

    /** Moves past a name, and gives it without its quotes. */
    String takeName() {
        String text = take();
        return text.length() >= 2 && "\"`'".contains(text.substring(0, 1)) ? unquote(text) : text;
    }

    /** Moves past a text literal, and gives its value. */
    String takeText() {
        if (!peek(0).startsWith("'")) {
            throw at().unsupported("the literal " + shorten(take()));
        }
        return unquote(take());
    }

    /** Moves past a whole number that is written out, no larger than {@code max}. */
    long takeCount(String purpose, long max) {
        if (peek(0).matches("[0-9]{1,18}") && Long.parseLong(peek(0)) <= max) {
            return Long.parseLong(take());
        }
        throw at().error(purpose + " must be a whole number from 0 to " + max);
    }

    private static String unquote(String text) {
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace(quote + quote, quote);
    }

    /** Moves past the next token if it is this word. */
    boolean accept(String word) {
        boolean found = peek(0).equals(word);
        if (found) {
            take();
        }
        return found;
    }

    /** Moves past this word, or refuses what stands in its place. The end is the empty word. */
    void expect(String word) {
        if (!accept(word)) {
            throw refusal();
        }
    }

    /** The refusal of the next token, by name. */
    GyreException refusal() {
        String word = shorten(peek(0));
        if (word.isEmpty()) {
            return syntaxError(tokens.getLast());
        }
        return at().unsupported(
                        switch (word) {
                            case "NOT", "IS", "FOR", "ORDER", "GROUPING", "WITHIN" -> word + " " + shorten(peek(1));
                            case "OVER", "WINDOW" -> "a window function (" + word + ")";
                            case "?", ":" -> "a parameter (" + word + ")";
                            default -> Character.isLetter(word.charAt(0)) ? word : "'" + word + "'";
                        });
    }
}
