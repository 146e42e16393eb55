package dev.gyre.sql.table;

/** How a file stores a column. The file holds the label, so a later release can add encodings within one format. */
public enum ColumnEncoding {
    /** Not encrypted. */
    CLEAR("clear"),

    /** Blocks, which only bootstraps can compute on: from format 1, or under a public key with a secret of its own. */
    BLOCKS("blocks"),

    /** Bit planes under the client key. */
    PLANES("planes"),

    /** Bit planes under the public key, each bit at two scales. */
    PUBLIC_PLANES("public planes");

    private final String label;

    ColumnEncoding(String label) {
        this.label = label;
    }

    /** The scales at which each bit is stored as a plane, or 0. */
    int scales() {
        return this == PLANES ? 1 : this == PUBLIC_PLANES ? 2 : 0;
    }

    @Override
    public String toString() {
        return label;
    }
}
