package dev.gyre.cli;

import static dev.gyre.ServerKey.Feature.COMPRESSION;
import static java.util.stream.Collectors.joining;

import com.google.gson.FormattingStyle;
import com.google.gson.stream.JsonWriter;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.runtime.Device;
import dev.gyre.spi.Keys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.query.Explanation;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "explain",
        description = "Show a query's plan, its method, and its cost and time on this machine.",
        customSynopsis = "gyre explain [OPTIONS] DATA.csv|DATA.gyre... SQL")
@SuppressWarnings("NullAway.Init")
final class ExplainCommand extends Subcommand {
    @Mixin
    QueryArguments arguments;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Mixin
    PreparedFlag prepared;

    @Mixin
    MethodFlag method;

    @Mixin
    ModelFlag models;

    @Mixin
    RevealFlag reveal;

    @Mixin
    DeviceFlags devices;

    @Mixin
    CsvFlags reading;

    @Override
    void run(Terminal terminal) throws IOException {
        if (prepared.file != null) {
            arguments.withoutSql();
        }
        ClientKey key = ClientKey.generate();
        try (PendingEngine pending = devices.start(() -> key.serverKey(COMPRESSION));
                Query query = prepare(terminal)) {
            Engine engine = pending.await(terminal);
            Explanation plan = query.explain(engine);
            String device = engine.devices().stream().map(Device::name).collect(joining(","));
            double seconds = new Speed(engine, key).seconds(plan.cost());
            terminal.print(json ? json(plan, device, seconds) : text(plan, device, seconds));
        }
    }

    private Query prepare(Terminal terminal) throws IOException {
        CsvOptions options = reading.options(terminal);
        List<Path> files = arguments.files();
        Path first = files.getFirst();
        if (prepared.file != null || files.size() > 1 || (Files.isRegularFile(first) && TableFile.isGyreFile(first))) {
            return prepared.open(arguments, reveal.addTo(arguments.withTables(models.addTo(method.options(terminal)))));
        }
        // A plan depends on row groups, dictionaries and clear values, all of which a simulated table has.

        return TryCommand.encrypt(
                arguments.csvFiles(options),
                arguments.sql(),
                Keys.simulated(),
                reveal.addTo(models.addTo(method.options(terminal))),
                terminal);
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
        lines.add("rows sent   " + (plan.rowsSent() == 0 ? "none" : Format.count(plan.rowsSent())));
        lines.add("time        about " + Format.seconds(seconds) + " on " + device);
        return lines;
    }

    private static String perRow(long count, Explanation plan) {
        return Format.count(count)
                + String.format(Locale.ROOT, " (%.1f a row)", count / (double) Math.max(1, plan.rows()));
    }

    private static List<String> json(Explanation plan, String device, double seconds) throws IOException {
        QueryCost cost = plan.cost();
        StringWriter text = new StringWriter();
        try (JsonWriter json = new JsonWriter(text)) {
            json.setFormattingStyle(FormattingStyle.PRETTY);
            json.beginObject().name("plan").beginArray();
            for (String step : plan.steps()) {
                json.value(step);
            }
            json.endArray();
            json.name("method").value(plan.method());
            json.name("rows").value(plan.rows());
            json.name("products").value(cost.products());
            json.name("bootstraps").value(cost.bootstraps());
            json.name("layers").value(cost.layers());
            json.name("memory_bytes").value(cost.memoryBytes());
            json.name("result_bytes").value(cost.resultBytes());
            json.name("rows_sent").value(plan.rowsSent());
            json.name("device").value(device);
            json.name("seconds").value(Math.round(seconds * 1000) / 1000.0);
            json.endObject();
        }
        // JSON allows these control characters raw, and a terminal must not get them.
        return Pattern.compile("[\\x7f-\\x9f]")
                .matcher(text.toString())
                .replaceAll(
                        control -> "\\\\u%04x".formatted((int) control.group().charAt(0)))
                .lines()
                .toList();
    }
}
