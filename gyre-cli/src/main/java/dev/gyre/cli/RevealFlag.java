package dev.gyre.cli;

import dev.gyre.sql.QueryOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that says whose rows may reach the key holder. Without it, only their own may. */
final class RevealFlag {
    enum What {
        ROWS,
        ANSWER
    }

    @Option(
            names = "--reveal",
            paramLabel = "rows|answer",
            description =
                    "rows: let the key holder finish on rows where that is quicker, even those of a table under a public key."
                            + " answer: let them finish on no table's rows, whatever joins then cost.")
    @Nullable
    What what;

    QueryOptions addTo(QueryOptions options) {
        return options.withRevealRows(what == What.ROWS).withAnswerOnly(what == What.ANSWER);
    }
}
