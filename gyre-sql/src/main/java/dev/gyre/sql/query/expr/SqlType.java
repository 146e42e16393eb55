package dev.gyre.sql.query.expr;

/** SQL's types, less their widths and scales. */
public enum SqlType {
    INTEGER("an integer"),
    DECIMAL("a decimal"),
    BOOLEAN("a boolean"),
    DATE("a date"),
    TEXT("text"),
    /** The type of a bare NULL, which fits wherever any other does. */
    NULL("NULL");

    private final String phrase;

    SqlType(String phrase) {
        this.phrase = phrase;
    }

    public boolean isNumber() {
        return this == INTEGER || this == DECIMAL;
    }

    /** How a sentence names a value of this type. */
    public String phrase() {
        return phrase;
    }
}
