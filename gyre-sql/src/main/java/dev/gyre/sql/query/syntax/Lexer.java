package dev.gyre.sql.query.syntax;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts SQL text into tokens. */
final class Lexer {
    private static final int MAX_LENGTH = 65_536;

    private static final Pattern GAP = Pattern.compile("[\\s\\p{Z}\\uFEFF]+|--[^\\r\\n]*|(?s:/\\*.*?\\*/)");
    private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{M}\\p{N}_$#]*");
    private static final Pattern NUMBER = Pattern.compile("(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][+-]?[0-9]+)?");
    private static final Pattern NUMBER_TAIL = Pattern.compile("[\\p{L}\\p{N}_.]+");
    private static final Pattern PARAMETER = Pattern.compile("\\$[0-9]{1,5}+(?![\\p{L}\\p{N}_])");
    private static final Pattern SYMBOL = Pattern.compile("<=>|<>|!=|<=|>=|==|::|\\|\\||//|<<|>>|!?~~?\\*?|(?s:.)");

    private final String sql;
    private final List<Token> tokens = new ArrayList<>();
    private int offset;
    private Position at = new Position(1, 1);

    private Lexer(String sql) {
        this.sql = sql;
    }

    /** All the tokens, the last of which is the end. */
    static List<Token> tokens(String sql) {
        if (sql.length() > MAX_LENGTH) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "the SQL has " + sql.length() + " characters; the limit is " + MAX_LENGTH);
        }
        Lexer lexer = new Lexer(sql);
        if (sql.contains("\uFFFD")) {
            lexer.moveTo(sql.indexOf('\uFFFD'));
            throw lexer.at.syntaxError(
                    "U+FFFD marks a character that was garbled on its way here; pass the SQL as UTF-8");
        }
        do {
            lexer.next();
        } while (lexer.tokens.getLast().type() != Token.Type.END);
        return lexer.tokens;
    }

    private void next() {
        int start = offset;
        for (int end = end(GAP, offset); end > offset; end = end(GAP, offset)) {
            moveTo(end);
        }
        boolean spaced = offset > start;
        if (offset == sql.length()) {
            add(Token.Type.END, offset, spaced);
        } else if ("'\"`".indexOf(sql.charAt(offset)) >= 0) {
            add(sql.charAt(offset) == '\'' ? Token.Type.STRING : Token.Type.QUOTED_NAME, endOfQuotes(), spaced);
        } else if (end(WORD, offset) > offset) {
            add(Token.Type.WORD, end(WORD, offset), spaced);
        } else if (end(NUMBER, offset) > offset) {
            // Letters straight after the digits stay in the token, so that 2k is refused and does not become 2 AS k.
            add(Token.Type.NUMBER, end(NUMBER_TAIL, end(NUMBER, offset)), spaced);
        } else if (end(PARAMETER, offset) > offset) {
            add(Token.Type.PARAMETER, end(PARAMETER, offset), spaced);
        } else if (sql.startsWith("/*", offset)) {
            throw at.syntaxError("this comment is never closed");
        } else if ("\u2018\u2019\u201C\u201D".indexOf(sql.charAt(offset)) >= 0) {
            throw at.syntaxError("use straight quotes, not " + sql.charAt(offset));
        } else {
            add(Token.Type.SYMBOL, end(SYMBOL, offset), spaced);
        }
    }

    /** Where a match that starts here ends; here, if there is none. */
    private int end(Pattern pattern, int from) {
        Matcher matcher = pattern.matcher(sql).region(from, sql.length());
        return matcher.lookingAt() ? matcher.end() : from;
    }

    /** Inside quotes, the quote is written twice. There is no other escape. */
    private int endOfQuotes() {
        String quote = sql.substring(offset, offset + 1);
        int end = offset;
        do {
            end = sql.indexOf(quote, end + 1) + 1;
            if (end == 0) {
                throw at.syntaxError("this " + quote + " is never closed");
            }
        } while (sql.startsWith(quote, end));
        return end;
    }

    private void add(Token.Type type, int end, boolean spaced) {
        tokens.add(new Token(type, sql.substring(offset, end), at, spaced));
        moveTo(end);
    }

    private void moveTo(int end) {
        for (; offset < end; offset = sql.offsetByCodePoints(offset, 1)) {
            at = at.after(sql.charAt(offset));
        }
    }
}
