package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.GyreException;
import dev.gyre.sql.csv.CsvEncryption;
import dev.gyre.sql.csv.TableInput;
import dev.gyre.sql.table.TableSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "encrypt", description = "Encrypt a CSV or Parquet file as a table, or add its rows to one.")
@SuppressWarnings("NullAway.Init")
final class EncryptCommand extends Subcommand {
    @Parameters(
            paramLabel = "DATA.csv",
            description = "The rows: CSV, gzipped CSV or Parquet, or - for standard input.")
    String rows;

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

    @Option(names = "--force", description = "Replace the table that is there, or append rows that it already has.")
    boolean force;

    @Mixin
    CsvFlags reading;

    @Override
    void run(Terminal terminal) throws IOException {
        EncryptionKey key = EncryptionKey.load(keyFile, terminal.passphrases().of(keyFile));
        String outcome;
        try (Meter meter = new Meter(terminal, "Encrypting")) {
            CsvEncryption encryption = new CsvEncryption(
                    TableInput.of(QueryArguments.input(rows)), table, reading.options(terminal), force, meter);
            if (!append) {
                encryption.encrypt(key, source -> describe(source, terminal));
                outcome = "Wrote " + table + " (" + Format.bytes(Files.size(table)) + ").";
            } else if (key instanceof ClientKey owner) {
                outcome = table + " now has " + Format.count(encryption.append(owner), "row") + ".";
            } else {
                throw new GyreException(keyFile + " is a public key, and only the client key can --append."
                        + " Encrypt the new rows to a file of their own, and give query all the files");
            }
        }
        terminal.say(outcome);
    }

    /** Shows a file's types. */
    static void describe(TableSource source, Terminal terminal) {
        terminal.say(source.name() + " has " + Format.count(source.rows(), "row") + " of:");
        Format.columns(source.schema()).forEach(terminal::say);
    }
}
