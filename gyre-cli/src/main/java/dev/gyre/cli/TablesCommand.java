package dev.gyre.cli;

import dev.gyre.container.AtomicFile;
import dev.gyre.server.api.TableInfo;
import dev.gyre.server.client.RemoteStore;
import dev.gyre.server.client.ServerConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "tables", description = "List, download and drop your tables and keys on a server.")
@SuppressWarnings("NullAway.Init")
final class TablesCommand extends Subcommand {
    static final class Action {
        @Option(names = "--drop", paramLabel = "TABLE", description = "Delete a table.")
        @Nullable
        String dropped;

        @Option(
                names = "--download",
                paramLabel = "TABLE",
                description = "Copy a table's files into the folder that --out names.")
        @Nullable
        String downloaded;

        @Option(names = "--keys", description = "List the server keys.")
        boolean keys;

        @Option(names = "--drop-key", paramLabel = "ID", description = "Delete a server key.")
        @Nullable
        String droppedKey;
    }

    @Mixin
    ServerFlags server;

    @ArgGroup
    Action action = new Action();

    @Option(names = "--out", paramLabel = "DIR", description = "Where --download writes. The default is here.")
    Path folder = Path.of("");

    @Override
    void run(Terminal terminal) throws IOException {
        try (ServerConnection connection = server.connect(main)) {
            RemoteStore store = new RemoteStore(connection);
            if (action.dropped != null) {
                store.dropTable(action.dropped);
                terminal.say("Dropped the table " + action.dropped + ".");
            } else if (action.droppedKey != null) {
                store.dropKey(action.droppedKey);
            } else if (action.downloaded != null) {
                download(store, store.table(action.downloaded), terminal);
            } else if (action.keys) {
                AlignedTable.show(
                        AlignedTable.rows(
                                List.of("key", "bytes"),
                                store.keys().stream().map(key -> List.<Object>of(key.id(), key.bytes()))),
                        false,
                        terminal);
            } else {
                AlignedTable.show(
                        AlignedTable.rows(
                                List.of("name", "rows", "files", "bytes", "key"),
                                store.tables().stream()
                                        .map(table -> List.<Object>of(
                                                table.name(),
                                                table.rows(),
                                                table.files(),
                                                table.bytes(),
                                                table.key()))),
                        false,
                        terminal);
            }
        }
    }

    /** A table's name is any text, so only its letters and digits reach the files' names. */
    private void download(RemoteStore store, TableInfo table, Terminal terminal) throws IOException {
        Files.createDirectories(folder.toAbsolutePath());
        for (int number : IntStream.rangeClosed(1, table.files()).toArray()) {
            Path file = folder.resolve(table.name().replaceAll("[^\\p{L}\\p{N}]", "_")
                    + (table.files() > 1 ? "-" + number : "") + ".gyre");
            AtomicFile.create(file, false, out -> store.download(table, number, out));
            terminal.say("Wrote " + file + " (" + Format.bytes(Files.size(file)) + ").");
        }
    }
}
