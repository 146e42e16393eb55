package dev.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.sql.Parts;
import dev.gyre.sql.Rows;
import dev.gyre.sql.csv.CsvOutput;
import dev.gyre.sql.query.result.CellCursor;
import dev.gyre.sql.table.Outputs;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "decrypt", description = "Print a result or a table as CSV.")
@SuppressWarnings("NullAway.Init")
final class DecryptCommand extends Subcommand {
    static final String RAW = "Print text exactly, even what a spreadsheet would run as a formula.";

    @Parameters(paramLabel = "FILE.gyre", description = "A result or a table.")
    Path file;

    @Option(names = "--key", paramLabel = "client.key", description = "The owner's key.")
    @Nullable
    Path keyFile;

    @Option(
            names = "--parts",
            split = ",",
            paramLabel = "PART.gyre",
            description = "For a key in shares, in place of --key: enough parties' parts, from 'gyre share'.")
    List<Path> parts = new ArrayList<>();

    @Spec
    CommandSpec spec;

    @Option(names = "--out", paramLabel = "FILE.csv", description = "Write this file instead, for you alone to read.")
    String out = Main.STANDARD_OUTPUT;

    @Option(names = "--force", description = "Let --out replace a text file that is there.")
    boolean force;

    @Option(names = "--raw", description = RAW)
    boolean raw;

    @Override
    void run(Terminal terminal) throws IOException {
        if ((keyFile == null) == parts.isEmpty()) {
            throw new ParameterException(
                    spec.commandLine(), "give either --key with the client key, or --parts for a key in shares");
        }
        if (keyFile == null) {
            write(Parts.decrypt(file, parts), parts, terminal);
            return;
        }
        try (CellCursor rows = CellCursor.open(file, terminal.clientKey(keyFile))) {
            if (rows.isUnauthenticatedTable()) {
                terminal.say(file + " is not authenticated: it is from release 0.1, or was made with the public key.");
            }
            write(rows.remaining(), List.of(keyFile), terminal);
        }
    }

    private void write(Rows rows, List<Path> keys, Terminal terminal) throws IOException {
        if (out.equals(Main.STANDARD_OUTPUT)) {
            terminal.print(rows, raw);
            return;
        }
        Path csv = Path.of(out);
        CsvOutput form = raw ? CsvOutput.RAW : CsvOutput.FILE;
        List<Path> inputs = Stream.concat(Stream.of(file), keys.stream()).toList();
        Outputs.writeClear(csv, inputs, force, stream -> form.write(rows, new OutputStreamWriter(stream, UTF_8)));
        terminal.say("Wrote " + csv + ", which is not encrypted.");
    }
}
