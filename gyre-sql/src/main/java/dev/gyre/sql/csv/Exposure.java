package dev.gyre.sql.csv;

import dev.gyre.Remedy;
import dev.gyre.sql.CsvOptions;
import java.util.List;

/** What a column may show the server, though only on its owner's word. */
enum Exposure {
    CLEAR("the list of clear columns", "is not encrypted", "show the new values to the server"),
    FINGERPRINT("the list of fingerprints", "has fingerprints", "show the server which values are equal");

    /** What messages call the option. */
    final String option;
    /** Completes "the column". */
    final String state;
    /** What asking for it does. */
    final String effect;

    Exposure(String option, String state, String effect) {
        this.option = option;
        this.state = state;
        this.effect = effect;
    }

    /** The columns that the option names. */
    List<String> columns(CsvOptions options) {
        return this == CLEAR ? options.clear() : options.fingerprints();
    }

    boolean of(Declaration column) {
        return this == CLEAR ? column.clear() : column.fingerprint();
    }

    Remedy remedy(String column) {
        return Remedy.of(effect, this == CLEAR ? Remedy.Setting.CLEAR : Remedy.Setting.FINGERPRINT, column);
    }
}
