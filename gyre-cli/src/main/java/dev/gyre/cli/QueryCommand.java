package dev.gyre.cli;

import dev.gyre.Engine;
import dev.gyre.ServerKey;
import dev.gyre.internal.io.FileKind;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.run.SquashedDelivery;
import dev.gyre.sql.table.Outputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "query",
        description = "Run SQL on an encrypted table, with no secret key.",
        customSynopsis = "gyre query [OPTIONS] DATA.gyre... SQL --key=server.key --out=RESULT.gyre")
@SuppressWarnings("NullAway.Init")
final class QueryCommand extends Subcommand {
    @Mixin
    QueryArguments arguments;

    @Option(names = "--key", required = true, paramLabel = "server.key", description = "The owner's server key.")
    Path keyFile;

    @Option(names = "--out", required = true, paramLabel = "RESULT.gyre", description = "The result to write.")
    Path result;

    @Option(
            names = "--squash",
            description =
                    "Give 128-bit ciphertexts, as threshold decryption needs. Takes a key from 'keygen --squash'.")
    boolean squash;

    @Mixin
    DeviceFlags devices;

    @Override
    void run(Terminal terminal) throws IOException {
        List<Path> files = arguments.files();
        Outputs.requireReplaceable(
                result,
                FileKind.RESULT,
                Stream.concat(files.stream(), Stream.of(keyFile)).toList());
        try (PendingEngine engine = devices.start(() -> ServerKey.load(keyFile));
                Query query = squash
                        ? Query.prepare(arguments.sql(), files, new SquashedDelivery())
                        : Query.prepare(arguments.sql(), files)) {
            run(query, engine.await(terminal), result, "Ran", terminal);
        }
        terminal.say("Wrote " + result + " (" + Format.bytes(Files.size(result)) + "), for `gyre decrypt`.");
    }

    /** Runs a query under a progress bar, and says what it took. */
    static void run(Query query, Engine engine, Path result, String verb, Terminal terminal) throws IOException {
        Meter meter = new Meter(terminal, "Bootstraps");
        try (meter) {
            query.run(engine, result, meter);
        }
        terminal.say(
                verb + " " + Format.count(meter.done(), "bootstrap") + " in " + Format.seconds(meter.seconds()) + ".");
    }
}
