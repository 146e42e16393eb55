package dev.gyre.cli;

import dev.gyre.sql.QueryOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag by which a server's operator lets other people's rows reach the key holder. */
final class RevealFlag {
    enum What {
        ROWS
    }

    @Option(
            names = "--reveal",
            paramLabel = "rows",
            description = "Allow SQL that the key holder must finish on the rows of a table under a public key.")
    @Nullable
    What what;

    QueryOptions addTo(QueryOptions options) {
        return options.withRevealRows(what != null);
    }
}
