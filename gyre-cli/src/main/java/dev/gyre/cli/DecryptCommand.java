package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.sql.Tables;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "decrypt", description = "Print a result or a table as CSV.")
@SuppressWarnings("NullAway.Init")
final class DecryptCommand extends Subcommand {
    static final String RAW = "Print text exactly, even what a spreadsheet would run as a formula.";

    @Parameters(paramLabel = "FILE.gyre", description = "A result or a table.")
    Path file;

    @Option(names = "--key", required = true, paramLabel = "client.key", description = "The owner's key.")
    Path keyFile;

    @Option(names = "--raw", description = RAW)
    boolean raw;

    @Override
    void run(Terminal terminal) throws IOException {
        terminal.print(Tables.decrypt(file, ClientKey.load(keyFile)), raw);
    }
}
