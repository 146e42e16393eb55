package dev.gyre.bench;

import static dev.gyre.ServerKey.Feature.COMPRESSION;
import static java.util.stream.Collectors.joining;

import dev.gyre.ClientKey;
import dev.gyre.Progress;
import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Suite;
import dev.gyre.cli.Benchmarks.SqlOptions;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.sql.Cell;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Encryption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * TPC-H's Q6, with visible and with hidden constants, and Q1; a small lookup; and the encryption of Q6's columns. Each is timed as a whole process of the command, from its files
 * to its output, and each answer is checked against H2's. The unit is a row.
 */
record SqlSuite(SqlOptions options) implements Suite {
    /** {@code hidden} is Q6, prepared, and {@code lookup} is a small lookup of ten rows. */
    static final List<String> PARTS = List.of("q6", "hidden", "lookup", "q1", "encrypt");

    private static final int ENCRYPTED_ROWS = 500_000, LOOKUP_ROWS = 1_000_000;
    private static final String CLIENT_KEY = "client.key", SERVER_KEY = "server.key", LOG = "command.log";

    @Override
    public void run(Device device, Consumer<Measurement> report) throws IOException {
        Path kept = options.folder();
        Path folder = kept == null ? Files.createTempDirectory("gyre-bench") : Files.createDirectories(kept);
        try {
            if (!Files.exists(folder.resolve(CLIENT_KEY))) {
                ClientKey made = ClientKey.generate();
                made.serverKey(COMPRESSION).save(folder.resolve(SERVER_KEY));
                made.save(folder.resolve(CLIENT_KEY));
            }
            ClientKey key = ClientKey.load(folder.resolve(CLIENT_KEY));
            for (String part : options.parts()) {
                report.accept(
                        switch (part) {
                            case "q6" -> query(TpchQuery.Q6, false, device, key, folder);
                            case "hidden" -> query(TpchQuery.Q6, true, device, key, folder);
                            case "lookup" -> lookup(device, key, folder);
                            case "q1" -> query(TpchQuery.Q1, false, device, key, folder);
                            case "encrypt" -> encrypt(key, folder);
                            default -> throw new IllegalArgumentException("no part " + part);
                        });
            }
        } finally {
            if (kept == null) {
                PathUtils.deleteDirectory(folder);
            }
        }
    }

    /** By default, enough for some tens of seconds. */
    private long rows(TpchQuery query, Device device) {
        if (options.rows() > 0) {
            return options.rows();
        }
        if (options.method() != QueryMethod.BOOTSTRAP) {
            return device instanceof HostDevice host ? 16_384L * host.threads() : 6_000_000;
        }
        long q1 = device instanceof HostDevice host ? 2L * host.threads() : 1_000;
        return query == TpchQuery.Q1 ? q1 : 10 * q1;
    }

    private Measurement query(TpchQuery query, boolean hidden, Device device, ClientKey key, Path folder)
            throws IOException {
        long rows = rows(query, device);
        List<LineItems> parts = LineItems.inParts(rows, Runtime.getRuntime().availableProcessors());
        Trial trial = new Trial(
                query.name().toLowerCase(Locale.ROOT) + (hidden ? "_hidden" : ""),
                query.sql,
                hidden ? QueryOptions.defaults() : null,
                query.answer(parts));
        return run(trial, parts, device, key, folder);
    }

    /** The rows with the first row's price, with room for ten or for as many as there are. */
    private Measurement lookup(Device device, ClientKey key, Path folder) throws IOException {
        long rows = options.rows() > 0 ? options.rows() : Math.min(LOOKUP_ROWS, rows(TpchQuery.Q6, device) / 4);
        List<LineItems> parts = LineItems.inParts(rows, 1);
        Supplier<Stream<List<String>>> all = () -> parts.getFirst()
                .items()
                .map(item -> LineItems.cells(item).stream().map(Cell::toString).toList());
        String price = all.get().findFirst().orElseThrow().get(1);
        List<List<String>> found =
                all.get().filter(row -> row.get(1).equals(price)).toList();
        QueryOptions room = QueryOptions.defaults().withMaxRows(Math.max(10, found.size()));
        return run(
                new Trial("lookup", "SELECT * FROM lineitem WHERE l_extendedprice = " + price, room, found),
                parts,
                device,
                key,
                folder);
    }

    /** @param preparing null to give the server the SQL */
    private record Trial(String name, String sql, @Nullable QueryOptions preparing, List<List<String>> answer) {}

    private Measurement run(Trial trial, List<LineItems> parts, Device device, ClientKey key, Path folder)
            throws IOException {
        long rows = parts.stream().mapToLong(LineItems::rows).sum();
        List<Path> files = parts.parallelStream()
                .map(part -> table(part, key, folder.resolve(rows + "-rows-" + part.part() + "-of-" + parts.size())))
                .toList();
        Path result = folder.resolve("result.gyre"), prepared = folder.resolve("prepared.gyre");
        QueryOptions preparing = trial.preparing();
        if (preparing != null) {
            Tables.prepare(files, trial.sql(), key, prepared, preparing);
        }
        List<String> arguments = new ArrayList<>(List.of("query"));
        long tableBytes = 0;
        for (Path file : files) {
            arguments.add(file.toString());
            tableBytes += Files.size(file);
        }
        arguments.addAll(List.of(
                preparing == null ? trial.sql() : "--prepared=" + prepared,
                "--key=" + folder.resolve(SERVER_KEY),
                "--out=" + result,
                "--device=" + device.name(),
                "--method=" + (preparing != null && preparing.maxRows() > 0 ? QueryMethod.SCAN : options.method())));
        int cores = device instanceof HostDevice host
                ? host.threads()
                : Runtime.getRuntime().availableProcessors();
        CommandRun run = CommandRun.of(cores, arguments, folder.resolve(LOG));

        long start = System.nanoTime();
        List<List<Cell>> answer = Tables.decrypt(result, key).toList();
        double decrypting = (System.nanoTime() - start) / 1e6;
        TpchQuery.check(answer, trial.answer());
        Measurement measured = run.measurement(trial.name(), device.name(), rows)
                .with("result_bytes", Files.size(result))
                .with("decrypt_milliseconds", decrypting);
        return preparing == null
                ? measured
                : measured.with("prepared_bytes", Files.size(prepared)).with("table_bytes", tableBytes);
    }

    /** Encrypts a part, unless an earlier run has. Each has a folder, so that all can have the table's name. */
    private static Path table(LineItems part, ClientKey key, Path folder) {
        Path table = folder.resolve("lineitem.gyre");
        try {
            if (!Files.exists(table)) {
                Files.createDirectories(folder);
                new Encryption(Progress.NONE).encrypt(part, Encrypter.of(key), table);
            }
            return table;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Encrypts a CSV file of Q6's columns, on one core. */
    private Measurement encrypt(ClientKey key, Path folder) throws IOException {
        long rows = options.rows() > 0 ? Math.min(options.rows(), ENCRYPTED_ROWS) : ENCRYPTED_ROWS;
        List<Column> columns = LineItems.SCHEMA.columns().subList(0, LineItems.Q6_COLUMNS);
        Path csv = folder.resolve("q6.csv"), table = folder.resolve("q6.gyre");
        List<String> lines = Stream.concat(
                        Stream.of(LineItems.SCHEMA.names()),
                        LineItems.inParts(rows, 1).getFirst().items().map(LineItems::cells))
                .map(row ->
                        row.stream().limit(columns.size()).map(Object::toString).collect(joining(",")))
                .toList();
        Files.write(csv, lines);
        List<String> arguments = new ArrayList<>(
                List.of("encrypt", csv.toString(), "--key=" + folder.resolve(CLIENT_KEY), "--out=" + table, "--force"));
        columns.forEach(column -> arguments.add("--type=" + column.name() + "=" + column.declaration()));
        CommandRun run = CommandRun.of(1, arguments, folder.resolve(LOG));
        try (var cursor = Tables.cursor(table, key)) {
            for (String line : lines.subList(1, Math.min(lines.size(), 1_000))) {
                if (!cursor.next() || !line.startsWith(cursor.getString(0) + "," + cursor.getString(1) + ",")) {
                    throw new IllegalStateException("the table does not decrypt to the row " + line);
                }
            }
        }
        return run.measurement("encrypt", "cpu", rows).with("bytes_per_row", (double) Files.size(table) / rows);
    }
}
