package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ClientKey;
import dev.gyre.TestKeys;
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
        compare(TestKeys.simulated(), seed, 12, Long.MAX_VALUE);
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("many")
    void simulatedAtLength(int seed) throws Exception {
        compare(TestKeys.simulated(), seed, 20, Long.MAX_VALUE);
    }

    @Test
    void encryptedWithToyParameters() throws Exception {
        assertThat(compare(TestKeys.toy(), 8, 12, 8_000)).isGreaterThan(3_000);
    }

    @Test
    @Tag("full")
    @Tag("gpu")
    void encrypted() throws Exception {
        assertThat(compare(TestKeys.real(), 9, 30, 3_000)).isGreaterThan(1_500);
    }

    /** Runs those of some queries that fit in a budget of bootstraps, and gives how many were spent. */
    private long compare(ClientKey key, int seed, int queries, long budget) throws Exception {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        Schema schema = RandomTable.schema(random);
        long spent = 0;
        try (Workbench bench = new Workbench(folder, key).inPieces(3, 6);
                Oracle oracle = new Oracle(schema)) {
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
                long cost = bench.explain(sql).bootstraps();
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
