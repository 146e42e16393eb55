package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ServerKey.Feature;
import dev.gyre.TestKeys;
import dev.gyre.runtime.HostDevice;
import dev.gyre.sql.table.Schema;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded random tables, in several files, appends, groups and splits, and random queries on them. */
class AgainstH2Test {
    @TempDir
    Path folder;

    static IntStream few() {
        return IntStream.range(0, 8);
    }

    static IntStream many() {
        return IntStream.range(100, 100 + Integer.getInteger("gyre.sql.seeds", 40));
    }

    @ParameterizedTest
    @MethodSource("few")
    void simulated(int seed) throws Exception {
        compare(simulatedBench(seed), seed, 12, Long.MAX_VALUE);
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("many")
    void simulatedAtLength(int seed) throws Exception {
        compare(simulatedBench(seed), seed, 20, Long.MAX_VALUE);
    }

    @Test
    void encryptedWithToyParameters() throws Exception {
        assertThat(compare(new Workbench(folder, TestKeys.toy()), 8, 12, 8_000)).isGreaterThan(1_500);
    }

    @Test
    @Tag("full")
    @Tag("gpu")
    void encrypted() throws Exception {
        Workbench bench = new Workbench(folder, TestKeys.real(), Feature.COMPRESSION);
        long budget = bench.engine().devices().getFirst() instanceof HostDevice ? 2_000 : 100_000;
        assertThat(compare(bench, 9, 20, budget)).isGreaterThan(1_500);
    }

    /** Every other one packs its results. */
    private Workbench simulatedBench(int seed) {
        return seed % 2 == 0
                ? new Workbench(folder, TestKeys.simulated())
                : new Workbench(folder, TestKeys.simulated(), Feature.COMPRESSION);
    }

    /** Runs those of some queries that fit in a budget of bootstraps, closes the bench, and gives how many were spent. */
    private long compare(Workbench bench, int seed, int queries, long budget) throws Exception {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        Schema schema = RandomTable.schema(random);
        long spent = 0;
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
                RandomSql.Statement statement = new RandomSql(random).statement(random.nextInt(3));
                String sql = statement.sql().gyre();
                long cost = bench.explain(sql).cost().bootstraps();
                if (cost <= budget - spent) {
                    assertThat(bench.ask(sql))
                            .as("seed %d: %s on %s", seed, sql, schema)
                            .isEqualTo(oracle.ask(statement.sql().h2(), statement.scales()));
                    assertThat(bench.bootstraps()).as("bootstraps of %s", sql).isEqualTo(cost);
                    spent += cost;
                }
            }
        }
        return spent;
    }
}
