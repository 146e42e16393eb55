package dev.gyre.cli;

import static dev.gyre.ServerKey.Feature.COMPRESSION;
import static java.util.stream.Collectors.joining;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.internal.Access;
import dev.gyre.internal.io.ContainerReader;
import dev.gyre.runtime.Device;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.query.Explanation;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "explain",
        description = "Show a query's plan, and its bootstraps, memory and time on this machine.",
        customSynopsis = "gyre explain [OPTIONS] DATA.csv|DATA.gyre... SQL")
@SuppressWarnings("NullAway.Init")
final class ExplainCommand extends Subcommand {
    @Mixin
    QueryArguments arguments;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Mixin
    DeviceFlags devices;

    @Mixin
    CsvFlags reading;

    @Override
    void run(Terminal terminal) throws IOException {
        CsvOptions options = reading.options(terminal);
        List<Path> files = arguments.files();
        Path first = files.getFirst();
        if (files.size() > 1 || (Files.isRegularFile(first) && ContainerReader.isContainer(first))) {
            explain(files, terminal);
            return;
        }
        // A plan depends on row groups, dictionaries and clear values, all of which a simulated table has.
        try (Workspace workspace = new Workspace()) {
            Path table = workspace.tableFor(first);
            Encrypter key = Encrypter.of(Access.simulatedKey());
            EncryptCommand.encrypt(EncryptCommand.read(first, options, terminal), key, table, terminal);
            explain(List.of(table), terminal);
        }
    }

    private void explain(List<Path> tables, Terminal terminal) throws IOException {
        ClientKey key = ClientKey.generate();
        try (PendingEngine pending = devices.start(() -> key.serverKey(COMPRESSION));
                Query query = Query.prepare(arguments.sql(), tables)) {
            Engine engine = pending.await(terminal);
            Explanation plan = query.explain(engine);
            String device = engine.devices().stream().map(Device::name).collect(joining(","));
            double seconds =
                    plan.bootstraps() == 0 ? 0 : Speed.measure(engine, key).seconds(plan.bootstraps(), plan.layers());
            terminal.print(json ? json(plan, device, seconds) : text(plan, device, seconds));
        }
    }

    private static List<String> text(Explanation plan, String device, double seconds) {
        List<String> lines = new ArrayList<>(plan.steps());
        double each = plan.bootstraps() / (double) Math.max(1, plan.rows());
        lines.add("");
        lines.add("rows        " + Format.count(plan.rows()));
        lines.add("bootstraps  " + Format.count(plan.bootstraps()) + String.format(Locale.ROOT, " (%.1f a row)", each));
        lines.add("layers      " + Format.count(plan.layers()));
        lines.add("memory      " + Format.bytes(plan.memoryBytes()) + ", and the keys");
        lines.add("time        about " + Format.seconds(seconds) + " on " + device);
        return lines;
    }

    private static List<String> json(Explanation plan, String device, double seconds) {
        return List.of(
                "{",
                "  \"plan\": ["
                        + plan.steps().stream().map(ExplainCommand::quote).collect(joining(", ")) + "],",
                "  \"rows\": " + plan.rows() + ",",
                "  \"bootstraps\": " + plan.bootstraps() + ",",
                "  \"layers\": " + plan.layers() + ",",
                "  \"memory_bytes\": " + plan.memoryBytes() + ",",
                "  \"device\": " + quote(device) + ",",
                "  \"seconds\": " + String.format(Locale.ROOT, "%.3f", seconds),
                "}");
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        text.chars().forEach(c -> {
            if (Character.isISOControl(c)) {
                quoted.append("\\u%04x".formatted(c));
            } else {
                quoted.append(c == '"' || c == '\\' ? "\\" : "").append((char) c);
            }
        });
        return quoted.append('"').toString();
    }
}
