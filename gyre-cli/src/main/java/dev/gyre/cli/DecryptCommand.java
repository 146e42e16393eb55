package dev.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ClientKey;
import dev.gyre.internal.io.AtomicFile;
import dev.gyre.sql.Rows;
import dev.gyre.sql.Tables;
import dev.gyre.sql.csv.CsvOutput;
import dev.gyre.sql.table.Outputs;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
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

    @Option(names = "--out", paramLabel = "FILE.csv", description = "Write this file, whole or not at all, instead.")
    @Nullable
    Path csv;

    @Option(names = "--raw", description = RAW)
    boolean raw;

    @Override
    void run(Terminal terminal) throws IOException {
        Rows rows = Tables.decrypt(file, ClientKey.load(keyFile));
        if (csv == null) {
            terminal.print(rows, raw);
            return;
        }
        Outputs.requireReplaceable(csv, null, List.of(file, keyFile));
        CsvOutput form = raw ? CsvOutput.RAW : CsvOutput.FILE;
        AtomicFile.replace(csv, out -> form.write(rows, new OutputStreamWriter(out, UTF_8)));
        terminal.say("Wrote " + csv + ", which is not encrypted.");
    }
}
