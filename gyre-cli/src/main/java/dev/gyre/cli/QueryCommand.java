package dev.gyre.cli;

import dev.gyre.Engine;
import dev.gyre.GyreException;
import dev.gyre.ServerKey;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.FileKind;
import dev.gyre.container.IoConsumer;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.Cluster;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.result.NamelessFile;
import dev.gyre.sql.table.Outputs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
        name = "query",
        description = "Run SQL on an encrypted table, with no secret key.",
        customSynopsis = "gyre query [OPTIONS] DATA.gyre... SQL|--prepared=Q.gyre --key=server.key --out=RESULT.gyre")
@SuppressWarnings("NullAway.Init")
final class QueryCommand extends Subcommand {
    @Mixin
    QueryArguments arguments;

    @Option(names = "--key", required = true, paramLabel = "server.key", description = "The owner's server key.")
    Path keyFile;

    @Option(
            names = "--out",
            required = true,
            paramLabel = "RESULT.gyre",
            description = "The result to write, or - for standard output.")
    String out;

    @Option(
            names = "--squash",
            description =
                    "Give 128-bit ciphertexts, as threshold decryption needs. Takes a key from 'keygen --squash'.")
    boolean squash;

    @Option(
            names = "--spark",
            paramLabel = "MASTER",
            description = "Run on Spark, as in 'local[2]'. Paths are then Hadoop's, and DATA may be a folder of parts.")
    @Nullable
    String master;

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

    @Override
    void run(Terminal terminal) throws IOException {
        if (prepared.file != null) {
            arguments.withoutSql();
        }
        QueryOptions options = reveal.addTo(arguments.withTables(models.addTo(method.options(terminal))))
                .withSquash(squash);
        if (out.equals(Main.STANDARD_OUTPUT)) {
            if (master != null || terminal.outIsTerminal().getAsBoolean()) {
                throw new ParameterException(
                        arguments.command.commandLine(),
                        master != null
                                ? "--out - does not go with --spark, which needs a folder that executors can write in"
                                : "--out - would write a binary file to the terminal; redirect it, or name a file");
            }
            compute(options, terminal, result -> result.write(terminal.bytes()));
            return;
        }
        long bytes = master == null ? runHere(options, terminal) : runOnSpark(master, options, terminal);
        terminal.say("Wrote " + out + " (" + Format.bytes(bytes) + "), for `gyre decrypt`.");
    }

    /** Returns the result's size. */
    private long runHere(QueryOptions options, Terminal terminal) throws IOException {
        Path result = Path.of(out);
        List<Path> files = arguments.files();
        Outputs.requireReplaceable(
                result,
                FileKind.RESULT,
                Stream.concat(Stream.of(files, List.of(keyFile)), options.tables().values().stream())
                        .flatMap(List::stream)
                        .toList());
        compute(options, terminal, content -> AtomicFile.replace(result, content::write));
        return Files.size(result);
    }

    private void compute(QueryOptions options, Terminal terminal, IoConsumer<NamelessFile.Content> output)
            throws IOException {
        try (PendingEngine engine = devices.start(() -> ServerKey.load(keyFile));
                Query query = prepared.open(arguments, options)) {
            output.accept(stream -> run(query, engine.await(terminal), stream, "Ran", terminal));
        }
    }

    /** Returns the result's size. */
    private long runOnSpark(String master, QueryOptions options, Terminal terminal) throws IOException {
        if (!devices.names.equals("auto")) {
            throw new ParameterException(
                    arguments.command.commandLine(),
                    "--device does not go with --spark, which assigns the GPUs itself");
        }
        Cluster.Request request =
                new Cluster.Request(arguments.names(), prepared.opener(arguments, options), out, options);
        Cluster cluster = ServiceLoader.load(Cluster.class)
                .findFirst()
                .orElseThrow(() -> new GyreException(
                        "--spark needs Spark 4: set SPARK_HOME to the folder that has its jars/ and conf/"));
        ServerKey key = ServerKey.load(keyFile);
        Meter meter = new Meter(terminal, "Tasks");
        Cluster.Written written;
        try (meter) {
            written = cluster.query(master, devices.memory, key, request, meter);
        }
        terminal.say("Ran " + describe(written.outcome()) + " in "
                + Format.count(meter.done(), "task") + " on " + master + ", in " + Format.seconds(meter.seconds())
                + ".");
        return written.resultBytes();
    }

    /** Runs a query under a progress bar, and says what it took. */
    static void run(Query query, Engine engine, OutputStream result, String verb, Terminal terminal)
            throws IOException {
        Meter meter = new Meter(terminal, "Computing");
        Query.Outcome outcome;
        try (meter) {
            outcome = query.run(engine, result, meter);
        }
        terminal.say(verb + " " + describe(outcome) + " in " + Format.seconds(meter.seconds()) + ".");
    }

    private static String describe(Query.Outcome outcome) {
        String bootstraps = Format.count(outcome.bootstraps(), "bootstrap");
        return outcome.products() == 0
                ? bootstraps
                : "a scan of " + Format.count(outcome.products(), "product") + " and " + bootstraps;
    }
}
