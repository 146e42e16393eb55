package dev.gyre.sql.query.plan;

import dev.gyre.sql.QueryOptions;

/** Whose rows may go to the key holder, for a query to be finished on them. */
public enum RowTravel {
    ANY,
    /** Not those of a table under a public key. */
    OWN,
    NONE;

    public static RowTravel of(QueryOptions options) {
        return options.answerOnly() ? NONE : options.revealRows() ? ANY : OWN;
    }

    public boolean allows(Catalog table) {
        return this == ANY || (this == OWN && !table.underPublicKey());
    }
}
