package dev.gyre.server.pg.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A token of PostgreSQL's SQL.
 *
 * @param text a word in lower case, or what is inside the quotes
 * @param start where it starts in the SQL, and {@code end} where it ends
 */
public record PgToken(Kind kind, String text, int start, int end) {
    /** A {@code PARAMETER} is {@code $1}, and its text is the number. */
    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        PARAMETER,
        SYMBOL
    }

    /** Its groups are the kinds, in order. The last one takes any character, so Gyre's own parser finds what is wrong. */
    private static final Pattern NEXT = Pattern.compile(
            "\\s++|--[^\\r\\n]*+|/\\*.*?\\*/"
                    + "|((?![eE]')[\\p{L}_][\\p{L}\\p{M}\\p{N}_$]*+)"
                    + "|((?:\"[^\"]*+\")++|(?:`[^`]*+`)++)"
                    + "|([eE]'(?:[^'\\\\]++|\\\\.|'')*+'|(?:'[^']*+')++)"
                    + "|((?:[0-9]++\\.?[0-9]*+|\\.[0-9]++)(?:[eE][+-]?[0-9]{1,3})?)"
                    + "|(\\$[0-9]{1,5})"
                    + "|(::|<>|!=|<=|>=|\\|\\||!?~~?\\*?|->>?|&&|@>|<@|<<|>>|.)",
            Pattern.DOTALL);

    public static List<PgToken> all(String sql) {
        List<PgToken> tokens = new ArrayList<>();
        for (Matcher next = NEXT.matcher(sql); next.find(); ) {
            for (Kind kind : Kind.values()) {
                String text = next.group(kind.ordinal() + 1);
                if (text != null) {
                    tokens.add(new PgToken(kind, value(kind, text), next.start(), next.end()));
                }
            }
        }
        return tokens;
    }

    private static String value(Kind kind, String text) {
        return switch (kind) {
            case WORD -> text.toLowerCase(Locale.ROOT);
            case PARAMETER -> text.substring(1);
            case NUMBER, SYMBOL -> text;
            case QUOTED_NAME, STRING ->
                Character.isLetter(text.charAt(0)) ? unescape(unquote(text.substring(1))) : unquote(text);
        };
    }

    private static String unquote(String text) {
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace(quote + quote, quote);
    }

    private static String unescape(String text) {
        return Pattern.compile("(?s)\\\\(.)")
                .matcher(text)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        "bfnrt".contains(escape.group(1)) ? escape.group().translateEscapes() : escape.group(1)));
    }

    /** Whether it is this keyword or symbol, with no quotes. */
    public boolean is(String word) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(word);
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }
}
