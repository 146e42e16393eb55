package dev.gyre.bench;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Suite;
import dev.gyre.cli.Benchmarks.SqlOptions;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.query.Query;
import io.trino.tpch.TpchTable;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/**
 * All 22 queries of TPC-H, on tables whose key columns are clear and whose other columns are encrypted with the narrowest
 * inferred types. The time is the server's, from opening the tables to a written result, on an engine that stays open.
 * Every answer is checked against H2's. A query that is wrong or fails does not stop the others: the suite fails at its end. The
 * unit is a query.
 */
record TpchSuite(SqlOptions options) implements Suite {
    static final List<String> PARTS = IntStream.rangeClosed(1, TpchData.QUERIES)
            .mapToObj(query -> "q" + query)
            .toList();

    private static final double ROWS_AT_SCALE_1 = 6e6;

    @Override
    public void run(Device device, Consumer<Measurement> report) throws IOException {
        double usual = device instanceof HostDevice ? 0.01 : 0.1;
        run(options.rows() > 0 ? options.rows() / ROWS_AT_SCALE_1 : usual, ClientKey.generate(), device.name(), report);
    }

    void run(double scale, ClientKey key, String device, Consumer<Measurement> report) throws IOException {
        Path folder = Files.createTempDirectory("gyre-tpch");
        try (Engine engine = Engine.open(
                key.serverKey(ServerKey.Feature.COMPRESSION),
                EngineOptions.defaults().withDevices(device))) {
            List<Integer> queries = options.parts().stream()
                    .map(part -> PARTS.indexOf(part) + 1)
                    .toList();
            List<List<List<@Nullable Object>>> expected;
            try (TpchData data = new TpchData(scale, folder)) {
                TpchTable.getTables().parallelStream().forEach(table -> encrypt(data.csv(table), table, key));
                expected = queries.parallelStream().map(data::answer).toList();
            }
            Map<String, Exception> failures = new LinkedHashMap<>();
            for (int i = 0; i < queries.size(); i++) {
                try {
                    report.accept(measure(queries.get(i), expected.get(i), folder, key, engine, device));
                } catch (CancellationException e) {
                    throw e;
                } catch (IOException | RuntimeException e) {
                    failures.put(options.parts().get(i), e);
                }
            }
            if (!failures.isEmpty()) {
                IllegalStateException failed = new IllegalStateException("some queries failed: " + failures);
                failures.values().forEach(failed::addSuppressed);
                throw failed;
            }
        } catch (SQLException e) {
            throw new IllegalStateException("H2 could not load the tables: " + e.getMessage(), e);
        } finally {
            PathUtils.deleteDirectory(folder);
        }
    }

    private static void encrypt(Path csv, TpchTable<?> table, ClientKey key) {
        CsvOptions.Builder reading = CsvOptions.builder().narrow().keepTotals().notes(_ -> {});
        TpchData.columns(table).stream().filter(TpchData::isKey).forEach(reading::clear);
        try {
            Tables.encrypt(
                    csv, key, csv.resolveSibling(table.getTableName() + ".gyre"), reading.build(), Progress.NONE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Measurement measure(
            int number, List<List<@Nullable Object>> expected, Path folder, ClientKey key, Engine engine, String device)
            throws IOException {
        String sql = TpchData.sql(number);
        QueryOptions tables = QueryOptions.defaults().withMethod(options.method());
        for (String name : Query.tablesRead(sql, List.of())) {
            Path file = folder.resolve(name + ".gyre");
            tables = Files.exists(file) ? tables.withTable(name, List.of(file)) : tables;
        }
        Path result = folder.resolve("result.gyre");
        long start = System.nanoTime();
        Query.Outcome outcome;
        try (Query query = Query.prepare(sql, List.of(), tables);
                OutputStream out = new BufferedOutputStream(Files.newOutputStream(result))) {
            outcome = query.run(engine, out, Progress.NONE);
        }
        long computed = System.nanoTime();
        List<List<Cell>> answer = Tables.decrypt(result, key).toList();
        long decrypted = System.nanoTime();
        check(number, answer, expected);
        return Measurement.of("q" + number, device, answer.size(), 1, (computed - start) / 1e9)
                .with("decrypt_milliseconds", (decrypted - computed) / 1e6)
                .with("result_bytes", Files.size(result))
                .with("rows_sent", outcome.rowsSent())
                .with("products", outcome.products())
                .with("bootstraps", outcome.bootstraps());
    }

    /** Throws unless the rows are the same, in the same order. H2's quotients are rounded to the places that Gyre shows. */
    static void check(int query, List<List<Cell>> answer, List<List<@Nullable Object>> expected) {
        for (int row = 0; row < Math.max(answer.size(), expected.size()); row++) {
            List<Cell> found = row < answer.size() ? answer.get(row) : List.of();
            List<@Nullable Object> wanted = row < expected.size() ? expected.get(row) : new ArrayList<>();
            if (found.size() != wanted.size()
                    || !IntStream.range(0, found.size()).allMatch(i -> same(found.get(i), wanted.get(i)))) {
                throw new IllegalStateException(
                        "row " + (row + 1) + " of Q" + query + " is " + found + ", but H2's is " + wanted);
            }
        }
    }

    private static boolean same(Cell found, @Nullable Object wanted) {
        return switch (found) {
            case Cell.Null _ -> wanted == null;
            case Cell.Decimal(BigDecimal value) ->
                wanted instanceof BigDecimal number
                        && number.setScale(value.scale(), RoundingMode.HALF_UP).compareTo(value) == 0;
            case Cell.Int(BigInteger value) ->
                wanted instanceof BigDecimal number && number.compareTo(new BigDecimal(value)) == 0;
            default -> found.toString().equals(wanted);
        };
    }
}
