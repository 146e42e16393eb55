package dev.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ClientKey;
import dev.gyre.sql.csv.CsvOutput;
import dev.gyre.sql.query.result.CellCursor;
import dev.gyre.sql.table.Outputs;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.file.Path;
import java.util.List;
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

    @Option(names = "--out", paramLabel = "FILE.csv", description = "Write this file instead, for you alone to read.")
    String out = Main.STANDARD_OUTPUT;

    @Option(names = "--force", description = "Let --out replace a text file that is there.")
    boolean force;

    @Option(names = "--raw", description = RAW)
    boolean raw;

    @Override
    void run(Terminal terminal) throws IOException {
        try (CellCursor rows = CellCursor.open(file, ClientKey.load(keyFile))) {
            if (rows.isUnauthenticatedTable()) {
                terminal.say(file + " is not authenticated: it is from release 0.1, or was made with the public key.");
            }
            if (out.equals(Main.STANDARD_OUTPUT)) {
                terminal.print(rows.remaining(), raw);
                return;
            }
            Path csv = Path.of(out);
            CsvOutput form = raw ? CsvOutput.RAW : CsvOutput.FILE;
            Outputs.writeClear(
                    csv,
                    List.of(file, keyFile),
                    force,
                    stream -> form.write(rows.remaining(), new OutputStreamWriter(stream, UTF_8)));
            terminal.say("Wrote " + csv + ", which is not encrypted.");
        }
    }
}
