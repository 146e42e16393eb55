package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.internal.io.FileKind;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.csv.CsvTable;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Encryption;
import dev.gyre.sql.table.Outputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "encrypt", description = "Encrypt a CSV file as a table, or add its rows to one.")
@SuppressWarnings("NullAway.Init")
final class EncryptCommand extends Subcommand {
    @Parameters(paramLabel = "DATA.csv", description = "The rows to encrypt.")
    Path csv;

    @Option(names = "--key", required = true, paramLabel = "client.key", description = "The owner's key.")
    Path keyFile;

    @Option(names = "--out", required = true, paramLabel = "DATA.gyre", description = "The table to write.")
    Path table;

    @Option(names = "--append", description = "Add the rows to the table that is there.")
    boolean append;

    @Mixin
    CsvFlags reading;

    @Override
    void run(Terminal terminal) throws IOException {
        CsvOptions options = reading.options(terminal);
        ClientKey key = ClientKey.load(keyFile);
        Outputs.requireReplaceable(table, FileKind.TABLE, List.of(csv, keyFile));
        if (append) {
            long rows;
            try (Meter meter = new Meter(terminal, "Encrypting")) {
                rows = Tables.append(csv, key, table, options, meter);
            }
            terminal.say(table + " now has " + Format.count(rows, "row") + ".");
        } else {
            encrypt(read(csv, options, terminal), Encrypter.of(key), table, terminal);
            terminal.say("Wrote " + table + " (" + Format.bytes(Files.size(table)) + ").");
        }
    }

    /** Reads and checks a CSV file, and shows its types. */
    static CsvTable read(Path csv, CsvOptions options, Terminal terminal) throws IOException {
        CsvTable source = CsvTable.open(csv, options);
        terminal.say(csv + " has " + Format.count(source.rows(), "row") + " of:");
        Format.columns(source.schema()).forEach(terminal::say);
        return source;
    }

    static void encrypt(CsvTable source, Encrypter key, Path table, Terminal terminal) throws IOException {
        try (Meter meter = new Meter(terminal, "Encrypting")) {
            new Encryption(meter).encrypt(source, key, table);
        }
    }
}
