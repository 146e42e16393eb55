package dev.gyre.sql.query.syntax;

import java.util.Locale;

/**
 * A word, a literal or a symbol.
 *
 * @param text as it was written, with any quotes
 * @param spaced whether space or a comment stands before it
 */
record Token(Type type, String text, Position at, boolean spaced) {
    enum Type {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        /** {@code $1}, {@code $2} and so on. */
        PARAMETER,
        SYMBOL,
        END
    }

    /** The form in which keywords and symbols are compared. It is empty at the end. */
    String word() {
        return type == Type.WORD ? text.toUpperCase(Locale.ROOT) : text;
    }

    /** The text without its quotes. */
    String value() {
        if (type != Type.STRING && type != Type.QUOTED_NAME) {
            return text;
        }
        String quote = text.substring(0, 1);
        return text.substring(1, text.length() - 1).replace(quote + quote, quote);
    }
}
