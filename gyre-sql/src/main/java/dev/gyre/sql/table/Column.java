package dev.gyre.sql.table;

/**
 * One column of a schema.
 *
 * @param nullable whether each row also has a boolean that says a value is present; the value
 *     under a NULL is 0
 * @param clear whether the cells are stored unencrypted; clear text has no dictionary
 * @param fingerprint whether a {@linkplain Companion.Kind#FINGERPRINT keyed hash} of each value is stored in clear
 */
public record Column(String name, ColumnType type, boolean nullable, boolean clear, boolean fingerprint) {
    public Column(String name, ColumnType type, boolean nullable, boolean clear) {
        this(name, type, nullable, clear, false);
    }

    /** Whether the rows hold encrypted codes into a dictionary. */
    public boolean hasDictionary() {
        return !clear && type instanceof ColumnType.Text;
    }

    /** The encrypted blocks that one row takes. */
    public int blocks() {
        return clear ? 0 : type.width().blocks() + (nullable ? 1 : 0);
    }

    /** All but the name, as a schema file spells it. */
    public String declaration() {
        String kind = clear && type instanceof ColumnType.Text ? "text" : type.toString();
        return kind
                + (nullable ? " null" : " not null")
                + (clear ? " clear" : "")
                + (fingerprint ? " fingerprint" : "");
    }
}
