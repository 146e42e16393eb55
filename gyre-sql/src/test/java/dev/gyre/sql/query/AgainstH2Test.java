package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.ServerKey.Feature;
import dev.gyre.TestKeys;
import dev.gyre.runtime.HostDevice;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded random queries on random tables, under every method, against a clear engine. */
class AgainstH2Test {
    /** How many queries ran by a scan alone, and the work of all in bootstraps. */
    private record Ran(int scans, long work) {}

    private static final List<QueryMethod> EVERY_METHOD = List.of(QueryMethod.values());

    @TempDir
    Path folder;

    static IntStream few() {
        return IntStream.range(0, 3);
    }

    static IntStream many() {
        return IntStream.range(100, 100 + Integer.getInteger("gyre.sql.seeds", 8));
    }

    @ParameterizedTest
    @MethodSource("few")
    void simulated(int seed) throws Exception {
        assertThat(compare(simulatedBench(seed), EVERY_METHOD, seed, 12, Long.MAX_VALUE)
                        .scans())
                .isGreaterThan(3);
    }

    @ParameterizedTest
    @MethodSource("few")
    void prepared(int seed) throws Exception {
        assertThat(compare(
                                simulatedBench(seed).hiding(true),
                                List.of(QueryMethod.SCAN, QueryMethod.BOOTSTRAP),
                                seed,
                                6,
                                Long.MAX_VALUE)
                        .scans())
                .isPositive();
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("many")
    void preparedAtLength(int seed) throws Exception {
        assertThat(compare(
                                simulatedBench(seed).hiding(true),
                                List.of(QueryMethod.SCAN, QueryMethod.BOOTSTRAP),
                                seed,
                                20,
                                Long.MAX_VALUE)
                        .scans())
                .isGreaterThan(5);
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("many")
    void simulatedAtLength(int seed) throws Exception {
        assertThat(compare(simulatedBench(seed), EVERY_METHOD, seed, 20, Long.MAX_VALUE)
                        .scans())
                .isGreaterThan(5);
    }

    @ParameterizedTest
    @ValueSource(ints = 1)
    void dividedWithTheKeyHolder(int seed) throws Exception {
        Workbench bench = simulatedBench(seed).hiding(seed % 3 == 2);
        assertThat(compare(bench, EVERY_METHOD, RandomSql::mixed, seed, 8, Long.MAX_VALUE)
                        .scans())
                .isPositive();
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("many")
    void dividedAtLength(int seed) throws Exception {
        dividedWithTheKeyHolder(seed);
    }

    /** The owner's file and a contributor's, as one table. A public key takes only text that is clear. */
    @Tag("full")
    @ParameterizedTest
    @MethodSource("few")
    void scansUnderAPublicKey(int seed) throws Exception {
        Random random = new Random(seed);
        Schema schema = new Schema(RandomTable.schema(random).columns().stream()
                .map(column -> column.hasDictionary()
                        ? new Column(column.name(), column.type(), column.nullable(), true)
                        : column)
                .toList());
        int scans = 0;
        try (Workbench bench = simulatedBench(seed).with(QueryOptions.defaults().withMethod(QueryMethod.SCAN));
                Oracle oracle = new Oracle(schema)) {
            RandomTable own = RandomTable.of(schema, 3, random), others = RandomTable.of(schema, 6, random);
            bench.add(own).underPublicKey().add(others);
            oracle.insert(own.data());
            oracle.insert(others.data());
            for (int i = 0; i < 8; i++) {
                RandomSql.Statement statement = new RandomSql(random).statement(random.nextInt(2));
                String sql = statement.sql().gyre();
                try {
                    bench.explain(sql);
                } catch (GyreException _) {
                    // A scan cannot serve, or only the key holder could finish the query.
                    continue;
                }
                assertThat(bench.ask(sql))
                        .as("seed %d: %s on %s", seed, sql, schema)
                        .isEqualTo(oracle.ask(statement.sql().h2(), statement.scales()));
                scans++;
            }
        }
        assertThat(scans).isGreaterThan(2);
    }

    @Test
    void bootstrapsWithToyParameters() throws Exception {
        assertThat(compare(bench(TestKeys.toy()), List.of(QueryMethod.BOOTSTRAP), 8, 12, 8_000)
                        .work())
                .isGreaterThan(1_500);
    }

    @Test
    @Tag("full")
    @Tag("gpu")
    void bootstrapsUnderRealKeys() throws Exception {
        Workbench bench = bench(TestKeys.real(), Feature.COMPRESSION);
        assertThat(compare(bench, List.of(QueryMethod.BOOTSTRAP), 9, 20, onHost(bench) ? 2_000 : 100_000)
                        .work())
                .isGreaterThan(1_500);
    }

    @Test
    @Tag("gpu")
    void scansUnderRealKeys() throws Exception {
        Workbench bench = bench(TestKeys.real());
        boolean host = onHost(bench);
        assertThat(compare(bench, List.of(QueryMethod.SCAN), 10, host ? 12 : 80, host ? 150 : 20_000)
                        .scans())
                .isGreaterThan(host ? 3 : 40);
    }

    private static boolean onHost(Workbench bench) {
        return bench.engine().devices().getFirst() instanceof HostDevice;
    }

    private Workbench bench(ClientKey key, Feature... features) throws IOException {
        return new Workbench(Files.createTempDirectory(folder, "bench"), key, features);
    }

    /** Every other one packs its results. */
    private Workbench simulatedBench(int seed) throws IOException {
        return seed % 2 == 0 ? bench(TestKeys.simulated()) : bench(TestKeys.simulated(), Feature.COMPRESSION);
    }

    private Ran compare(Workbench bench, List<QueryMethod> methods, int seed, int queries, long budget)
            throws Exception {
        return compare(bench, methods, RandomSql::new, seed, queries, budget);
    }

    /** Runs those of some queries that fit in a budget of work, and closes the bench. */
    private Ran compare(
            Workbench bench,
            List<QueryMethod> methods,
            Function<Random, RandomSql> writer,
            int seed,
            int queries,
            long budget)
            throws Exception {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        Schema schema = RandomTable.schema(random);
        long spent = 0;
        int scans = 0;
        try (bench;
                Oracle oracle = new Oracle(schema)) {
            bench.inPieces(3, 6);
            for (int parts = 1 + random.nextInt(3); parts > 0; parts--) {
                RandomTable part = RandomTable.of(schema, random.nextInt(6) == 0 ? 0 : 1 + random.nextInt(9), random);
                if (bench.files().isEmpty() || random.nextBoolean()) {
                    bench.add(part);
                } else {
                    bench.append(part);
                }
                oracle.insert(part.data());
            }
            for (int i = 0; i < queries; i++) {
                RandomSql.Statement statement = writer.apply(random).statement(random.nextInt(3));
                String sql = statement.sql().gyre(),
                        expected = oracle.ask(statement.sql().h2(), statement.scales());
                for (QueryMethod method : methods) {
                    bench.with(QueryOptions.defaults().withMethod(method));
                    Optional<QueryCost> cost = cost(bench, sql, method);
                    if (cost.isPresent() && cost.get().work() <= budget - spent) {
                        assertThat(bench.ask(sql))
                                .as("seed %d by %s: %s on %s", seed, method, sql, schema)
                                .isEqualTo(expected);
                        assertThat(bench.bootstraps())
                                .as("bootstraps of %s", sql)
                                .isEqualTo(cost.get().bootstraps());
                        spent += cost.get().work();
                        scans += method == QueryMethod.SCAN ? 1 : 0;
                    }
                }
            }
        }
        return new Ran(scans, spent);
    }

    /** Empty if a scan was asked for and cannot serve, or a prepared query divides by the constant zero. */
    private static Optional<QueryCost> cost(Workbench bench, String sql, QueryMethod method) throws IOException {
        try {
            return Optional.of(bench.explain(sql).cost());
        } catch (GyreException e) {
            if ((method == QueryMethod.SCAN && String.valueOf(e.getMessage()).startsWith("a scan cannot run"))
                    || e.reason().startsWith("division by zero: a prepared query")) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
