package dev.gyre.cli;

import dev.gyre.ClientKey;
import dev.gyre.Progress;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.FileKind;
import dev.gyre.container.IoFunction;
import dev.gyre.server.client.FetchedResult;
import dev.gyre.server.client.KeyHolder;
import dev.gyre.server.client.RemoteQueries;
import dev.gyre.server.client.ServerConnection;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.result.CellCursor;
import dev.gyre.sql.table.Outputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "sql",
        description = "Run SQL on a server, which does not see its constants, and print the answer.",
        customSynopsis = {
            "gyre sql [OPTIONS] SQL --server=URL --key=client.key",
            "       gyre sql [OPTIONS] SQL --server=URL --plain --out=RESULT.gyre"
        })
@SuppressWarnings("NullAway.Init")
final class SqlCommand extends Subcommand {
    @Spec
    CommandSpec command;

    @Parameters(paramLabel = "SQL", description = "A SELECT in quotes.")
    String sql;

    @Mixin
    ServerFlags server;

    @Option(names = "--key", paramLabel = "client.key", description = "The owner's key.")
    @Nullable
    Path keyFile;

    @Option(names = "--plain", description = "Send the SQL as text, which the server then reads, constants and all.")
    boolean plain;

    @Option(names = "--out", paramLabel = "RESULT.gyre", description = "Write the encrypted result, and print nothing.")
    @Nullable
    Path out;

    @Option(names = "--raw", description = DecryptCommand.RAW)
    boolean raw;

    @Option(names = "--max-rows", paramLabel = "K", description = "Make the result small, with room for any K rows.")
    @Nullable
    Integer maxRows;

    @Mixin
    MethodFlag method;

    @Override
    void run(Terminal terminal) throws IOException {
        if (keyFile == null && !(plain && out != null)) {
            throw new ParameterException(command.commandLine(), "Missing --key. Without one, give --plain and --out");
        }
        if (plain && maxRows != null) {
            throw new ParameterException(command.commandLine(), "--max-rows does not go with --plain");
        }
        if (out != null) {
            Outputs.requireReplaceable(out, FileKind.RESULT, keyFile == null ? List.of() : List.of(keyFile));
        }
        ClientKey key = keyFile == null ? null : terminal.clientKey(keyFile);
        try (ServerConnection connection = server.connect(main)) {
            RemoteQueries queries = new RemoteQueries(connection);
            if (plain) {
                deliver(
                        queries,
                        progress -> queries.runPlain(sql, method.method, progress),
                        result -> CellCursor.open(FetchedResult.NAME, result.file(), Objects.requireNonNull(key)),
                        terminal);
            } else {
                QueryOptions options = method.options(terminal);
                KeyHolder holder = new KeyHolder(
                        connection,
                        queries,
                        Objects.requireNonNull(key),
                        maxRows == null ? options : options.withMaxRows(maxRows));
                KeyHolder.Request request = holder.prepare(sql, List.of());
                deliver(
                        queries,
                        progress -> holder.send(request, progress),
                        result -> holder.decrypt(request, result),
                        terminal);
            }
        }
    }

    private void deliver(
            RemoteQueries queries,
            IoFunction<Progress, FetchedResult> send,
            IoFunction<FetchedResult, CellCursor> decrypt,
            Terminal terminal)
            throws IOException {
        FetchedResult result;
        try (UntilStopped _ = new UntilStopped(queries::cancelAll);
                Meter meter = new Meter(terminal, "Computing")) {
            result = send.apply(meter);
        }
        try (result) {
            result.notes().forEach(note -> terminal.say("Note: " + note + "."));
            if (out != null) {
                AtomicFile.replace(out, result::copyTo);
                terminal.say("Wrote " + out + " (" + Format.bytes(Files.size(out)) + "), for `gyre decrypt`.");
                return;
            }
            try (CellCursor rows = decrypt.apply(result)) {
                AlignedTable.show(rows.remaining(), raw, terminal);
            }
        }
    }
}
