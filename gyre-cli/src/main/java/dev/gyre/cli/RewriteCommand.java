package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.sql.RewriteOptions;
import dev.gyre.sql.RewriteSummary;
import dev.gyre.sql.Tables;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rewrite",
        description = "Encrypt a table afresh: without some rows, under a new key, or with new types.")
@SuppressWarnings("NullAway.Init")
final class RewriteCommand extends Subcommand {
    @Parameters(paramLabel = "DATA.gyre", description = "The table.")
    Path table;

    @Option(names = "--key", required = true, paramLabel = "client.key", description = "The owner's key.")
    Path keyFile;

    @Option(names = "--out", required = true, paramLabel = "NEW.gyre", description = "The table to write.")
    Path out;

    @Option(names = "--delete", paramLabel = "CONDITION", description = "Leave out the rows for which this is true.")
    @Nullable
    String condition;

    @Option(names = "--new-key", paramLabel = "client.key", description = "Encrypt under this key.")
    @Nullable
    Path newKeyFile;

    @Option(names = "--schema", paramLabel = "FILE", description = "Lines of COL=TYPE for the columns to change.")
    @Nullable
    Path schema;

    @Option(names = "--force", description = "Replace the table that --out names, which may be the old one.")
    boolean force;

    @Override
    void run(Terminal terminal) throws IOException {
        ClientKey key = terminal.clientKey(keyFile);
        RewriteOptions options = force ? RewriteOptions.defaults().withForce() : RewriteOptions.defaults();
        if (condition != null) {
            options = options.withDelete(condition);
        }
        if (schema != null) {
            options = options.withSchema(schema);
        }
        if (newKeyFile != null) {
            options = options.withNewKey(
                    ClientKey.load(newKeyFile, terminal.passphrases().ofNewKey(newKeyFile)));
        }
        RewriteSummary done;
        try (Meter meter = new Meter(terminal, "Rewriting")) {
            done = Tables.rewrite(table, key, out, options, meter);
        }
        if (done.adopted()) {
            terminal.say("Note: " + table + " was not authenticated; the new table vouches for its rows.");
        }
        if (condition != null) {
            terminal.say("Deleted " + Format.count(done.deleted(), "row") + ".");
        }
        terminal.say("Wrote " + out + " (" + Format.bytes(Files.size(out)) + "), with "
                + Format.count(done.rows(), "row") + " of:");
        try (TableFile written = TableFile.open(out)) {
            Format.columns(written.schema()).forEach(terminal::say);
        }
    }
}
