package dev.gyre.cli;

import static dev.gyre.ServerKey.Feature.COMPRESSION;
import static java.util.stream.Collectors.joining;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.internal.Access;
import dev.gyre.internal.io.ContainerReader;
import dev.gyre.runtime.Device;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.csv.CsvTable;
import dev.gyre.sql.query.Explanation;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.method.QueryCost;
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
    MethodFlag method;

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
            EncryptCommand.encrypt(
                    EncryptCommand.describe(CsvTable.openForQuery(first, options, arguments.sql()), terminal),
                    key,
                    table,
                    terminal);
            explain(List.of(table), terminal);
        }
    }

    private void explain(List<Path> tables, Terminal terminal) throws IOException {
        ClientKey key = ClientKey.generate();
        try (PendingEngine pending = devices.start(() -> key.serverKey(COMPRESSION));
                Query query = Query.prepare(arguments.sql(), tables, method.options(terminal))) {
            Engine engine = pending.await(terminal);
            Explanation plan = query.explain(engine);
            String device = engine.devices().stream().map(Device::name).collect(joining(","));
            double seconds = plan.cost().work() == 0
                    ? 0
                    : Speed.measure(engine, key)
                            .seconds(plan.cost().work(), plan.cost().layers());
            terminal.print(json ? json(plan, device, seconds) : text(plan, device, seconds));
        }
    }

    private static List<String> text(Explanation plan, String device, double seconds) {
        List<String> lines = new ArrayList<>(plan.steps());
        QueryCost cost = plan.cost();
        lines.add("");
        lines.add("method      " + plan.method());
        lines.add("rows        " + Format.count(plan.rows()));
        lines.add("products    " + perRow(cost.products(), plan));
        lines.add("bootstraps  " + perRow(cost.bootstraps(), plan));
        lines.add("layers      " + Format.count(cost.layers()));
        lines.add("memory      " + Format.bytes(cost.memoryBytes()) + ", and the keys");
        lines.add("result      about " + Format.bytes(cost.resultBytes()));
        lines.add("time        about " + Format.seconds(seconds) + " on " + device);
        return lines;
    }

    private static String perRow(long count, Explanation plan) {
        return Format.count(count)
                + String.format(Locale.ROOT, " (%.1f a row)", count / (double) Math.max(1, plan.rows()));
    }

    private static List<String> json(Explanation plan, String device, double seconds) {
        return List.of(
                "{",
                "  \"plan\": ["
                        + plan.steps().stream().map(ExplainCommand::quote).collect(joining(", ")) + "],",
                "  \"rows\": " + plan.rows() + ",",
                "  \"method\": " + quote(plan.method()) + ",",
                "  \"products\": " + plan.cost().products() + ",",
                "  \"bootstraps\": " + plan.cost().bootstraps() + ",",
                "  \"layers\": " + plan.cost().layers() + ",",
                "  \"memory_bytes\": " + plan.cost().memoryBytes() + ",",
                "  \"result_bytes\": " + plan.cost().resultBytes() + ",",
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
