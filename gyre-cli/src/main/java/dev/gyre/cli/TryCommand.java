package dev.gyre.cli;

import static dev.gyre.ServerKey.Feature.COMPRESSION;

import dev.gyre.ClientKey;
import dev.gyre.spi.Keys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.csv.QueryInputs;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.result.CellCursor;
import dev.gyre.sql.query.result.NamelessFile;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "try",
        description = "Make throw-away keys, encrypt a CSV file, prepare and run a query, and print the answer.",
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
    ModelFlag models;

    @Mixin
    RevealFlag reveal;

    @Mixin
    DeviceFlags devices;

    @Mixin
    CsvFlags reading;

    @Override
    void run(Terminal terminal) throws IOException {
        arguments.onlyFile();
        String sql = arguments.sql();
        CsvOptions options = reading.options(terminal);
        ClientKey key = simulate ? Keys.simulated() : ClientKey.generate();
        String verb = simulate ? "Nothing was encrypted. Simulated" : "Ran";
        try (PendingEngine engine = devices.start(() -> key.serverKey(COMPRESSION));
                Query query = open(options, sql, key, terminal);
                CellCursor answer = CellCursor.open(
                        "the result",
                        NamelessFile.of(out -> QueryCommand.run(query, engine.await(terminal), out, verb, terminal)),
                        key)) {
            terminal.print(answer.remaining(), raw);
        }
    }

    /** The query is prepared, unless it has a model, which the key holder would lack. */
    private Query open(CsvOptions reading, String sql, ClientKey key, Terminal terminal) throws IOException {
        QueryOptions options = reveal.addTo(models.addTo(method.options(terminal)));
        Query query = encrypt(arguments.csvFiles(reading), sql, key, options, terminal);
        return options.models().isEmpty() ? query.hiding(key) : query;
    }

    /** Shows CSV files' types, and encrypts them for one query. */
    static Query encrypt(QueryInputs inputs, String sql, ClientKey key, QueryOptions options, Terminal terminal)
            throws IOException {
        EncryptCommand.describe(inputs.main(), terminal);
        inputs.further().values().forEach(table -> EncryptCommand.describe(table, terminal));
        try (Meter meter = new Meter(terminal, "Encrypting")) {
            return Query.prepare(sql, inputs.main(), inputs.main().name(), inputs.further(), key, options, meter);
        }
    }
}
