package dev.gyre.cli;

import static dev.gyre.ServerKey.Feature.COMPRESSION;

import dev.gyre.ClientKey;
import dev.gyre.internal.Access;
import dev.gyre.internal.io.AtomicFile;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.csv.CsvTable;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "try",
        description = "Make throw-away keys, encrypt a CSV file, query it, and print the answer.",
        customSynopsis = "gyre try [OPTIONS] DATA.csv SQL")
@SuppressWarnings("NullAway.Init")
final class TryCommand extends Subcommand {
    @Mixin
    QueryArguments arguments;

    @Option(names = "--simulate", description = "Run the same plan on values that are not encrypted: a quick dry run.")
    boolean simulate;

    @Option(names = "--raw", description = DecryptCommand.RAW)
    boolean raw;

    @Mixin
    MethodFlag method;

    @Mixin
    DeviceFlags devices;

    @Mixin
    CsvFlags reading;

    @Override
    void run(Terminal terminal) throws IOException {
        Path csv = arguments.onlyFile();
        String sql = arguments.sql();
        CsvOptions options = reading.options(terminal);
        ClientKey key = simulate ? Access.simulatedKey() : ClientKey.generate();
        try (PendingEngine engine = simulate
                        ? devices.startDryRun(() -> key.serverKey(COMPRESSION))
                        : devices.start(() -> key.serverKey(COMPRESSION));
                Workspace workspace = new Workspace()) {
            CsvTable source = EncryptCommand.describe(CsvTable.openForQuery(csv, options, sql), terminal);
            Path table = workspace.tableFor(csv);
            Query.check(sql, source.schema(), source.rows(), List.of(Catalog.baseName(table.toString())));
            EncryptCommand.encrypt(source, Encrypter.of(key), table, terminal);
            try (Query query = Query.prepare(sql, List.of(table), method.options(terminal))) {
                String verb = simulate ? "Nothing was encrypted. Simulated" : "Ran";
                AtomicFile.replace(
                        workspace.result(),
                        out -> QueryCommand.run(query, engine.await(terminal), out, verb, terminal));
            }
            terminal.print(Tables.decrypt(workspace.result(), key), raw);
        }
    }
}
