package dev.gyre.cli;

import dev.gyre.GyreException;
import dev.gyre.container.FileKind;
import dev.gyre.server.client.RemoteStore;
import dev.gyre.server.client.RemoteStore.Placing;
import dev.gyre.server.client.ServerConnection;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.table.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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

@Command(name = "push", description = "Send a server key or encrypted tables to a server.")
@SuppressWarnings("NullAway.Init")
final class PushCommand extends Subcommand {
    @Spec
    CommandSpec command;

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "A server key, or a table, which gets its file's base name.")
    List<Path> files;

    @Mixin
    ServerFlags server;

    @Option(names = "--as", paramLabel = "TABLE", description = "Make the files one table of this name.")
    @Nullable
    String name;

    @Option(names = "--append", description = "Add the files to their tables.")
    boolean append;

    @Option(names = "--force", description = "Replace a table that is there.")
    boolean force;

    @Override
    void run(Terminal terminal) throws IOException {
        if (append && force) {
            throw new ParameterException(command.commandLine(), "Give either --append or --force");
        }
        List<Path> keys = new ArrayList<>();
        List<Path> tables = new ArrayList<>();
        for (Path file : files) {
            (RemoteStore.pushable(file) == FileKind.SERVER_KEY ? keys : tables).add(file);
        }
        if (force
                && tables.stream()
                                .map(file -> Names.fold(tableOf(file, null)))
                                .distinct()
                                .count()
                        < tables.size()) {
            throw new ParameterException(
                    command.commandLine(),
                    "--force replaces a table by one file; push its other files afterwards, with --append");
        }
        try (ServerConnection connection = server.connect(main)) {
            RemoteStore store = new RemoteStore(connection);
            String contributesTo = store.token().table();
            for (Path key : keys) {
                try (Meter meter = new Meter(terminal, "Sending")) {
                    store.pushKey(key, meter);
                }
                terminal.say("Pushed " + key + " (" + Format.bytes(Files.size(key)) + ").");
            }
            for (Path file : tables) {
                boolean further = name != null && !file.equals(tables.getFirst());
                Placing placing = force
                        ? Placing.REPLACE
                        : append || further || contributesTo != null ? Placing.ADD : Placing.CREATE;
                String table = tableOf(file, contributesTo);
                try (Meter meter = new Meter(terminal, "Sending")) {
                    store.pushTable(table, placing, file, meter);
                } catch (GyreException e) {
                    throw e.within(file + ": ");
                }
                terminal.say("Pushed " + file + " (" + Format.bytes(Files.size(file)) + ") "
                        + (placing == Placing.ADD ? "into" : "as") + " the table " + table + ".");
            }
        }
    }

    private String tableOf(Path file, @Nullable String contributesTo) {
        return name != null ? name : Objects.requireNonNullElse(contributesTo, Catalog.baseName(file.toString()));
    }
}
