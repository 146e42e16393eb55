package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.GyreException;
import dev.gyre.PublicKey;
import dev.gyre.internal.io.ContainerReader;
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

    @Option(
            names = "--key",
            required = true,
            paramLabel = "client.key|public.key",
            description = "The owner's key, or their public key, which needs --schema.")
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
        EncryptionKey key = loadKey();
        Outputs.requireReplaceable(table, FileKind.TABLE, List.of(csv, keyFile));
        if (append) {
            if (!(key instanceof ClientKey owner)) {
                throw new GyreException(keyFile + " is a public key, and --append must decrypt part of the table."
                        + " Encrypt the new rows to a file of their own, and give query all the files");
            }
            long rows;
            try (Meter meter = new Meter(terminal, "Encrypting")) {
                rows = Tables.append(csv, owner, table, options, meter);
            }
            terminal.say(table + " now has " + Format.count(rows, "row") + ".");
        } else {
            Encrypter encrypter = Encrypter.of(key, options);
            encrypt(describe(CsvTable.open(csv, options), terminal), encrypter, table, terminal);
            terminal.say("Wrote " + table + " (" + Format.bytes(Files.size(table)) + ").");
        }
    }

    private EncryptionKey loadKey() throws IOException {
        FileKind kind;
        try (ContainerReader file = ContainerReader.open(keyFile, FileKind.CLIENT_KEY, FileKind.PUBLIC_KEY)) {
            kind = file.header().kind();
        }
        return kind == FileKind.PUBLIC_KEY ? PublicKey.load(keyFile) : ClientKey.load(keyFile);
    }

    /** Reads and checks a CSV file, and shows its types. */
    static CsvTable describe(CsvTable source, Terminal terminal) {
        terminal.say(source.name() + " has " + Format.count(source.rows(), "row") + " of:");
        Format.columns(source.schema()).forEach(terminal::say);
        return source;
    }

    static void encrypt(CsvTable source, Encrypter key, Path table, Terminal terminal) throws IOException {
        try (Meter meter = new Meter(terminal, "Encrypting")) {
            new Encryption(meter).encrypt(source, key, table);
        }
    }
}
