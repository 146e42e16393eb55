package dev.gyre.sql.table;

/** The stated limits of a table. Input and files that pass one are refused. */
public final class Limits {
    /** Columns in a table. */
    public static final int COLUMNS = 1_024;

    /** Characters in a column's name. */
    public static final int NAME_LENGTH = 256;

    /** Characters in a cell. A spreadsheet holds 32,767. */
    public static final int CELL_LENGTH = 32_768;

    /** Bits of a stored number, which is 38 decimal digits. Results may be twice as wide. */
    public static final int COLUMN_BITS = 128;

    /** Decimal places of a stored number. */
    public static final int SCALE = 38;

    /** Bits of a text code. */
    public static final int CODE_BITS = 16;

    /** Distinct values in one encrypted text column of one file. */
    public static final int DICTIONARY_WORDS = 1 << CODE_BITS;

    /** Bytes that those values may take together, as UTF-8 with four more for each length. */
    public static final int DICTIONARY_BYTES = 1 << 25;

    /** Texts in the list of an enum. */
    public static final int ENUM_LABELS = 1_024;

    /** Bytes of UTF-8 in encrypted text that has no dictionary. */
    public static final int VARCHAR_BYTES = 4_096;

    /** Rows in a row group. */
    public static final int GROUP_ROWS = 16_384;

    /** Appends to one file, between rewrites. */
    public static final int APPENDS = 65_536;

    private Limits() {}
}
