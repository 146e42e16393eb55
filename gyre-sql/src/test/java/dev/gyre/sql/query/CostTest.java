package dev.gyre.sql.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.GyreException;
import dev.gyre.TestKeys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What queries cost, and what they do not. */
class CostTest {
    private static final CsvOptions CLEAR_SHOP =
            CsvOptions.builder().narrow().clear("shop").build();

    @TempDir
    Path folder;

    private static String csv(String header, int rows, IntFunction<String> row) {
        return IntStream.range(0, rows).mapToObj(row).collect(joining("\n", header + "\n", "\n"));
    }

    private Workbench bench() {
        return new Workbench(folder, TestKeys.simulated())
                .with(QueryOptions.defaults().withMethod(QueryMethod.BOOTSTRAP));
    }

    private Workbench shops() throws IOException {
        return bench().add(csv("shop,x,city", 60, i -> i % 3 + "," + (200 + i / 3) + ",c" + i % 5), CLEAR_SHOP);
    }

    @Test
    void aClearFilterCostsNothingAndSavesTheRowsItDrops() throws IOException {
        long alone;
        try (Workbench third = bench().add(csv("x", 20, i -> "" + (200 + i)))) {
            alone = third.explain("SELECT MAX(x) FROM t").cost().bootstraps();
        }
        try (Workbench bench = shops()) {
            assertThat(bench.ask("SELECT MAX(x) FROM t WHERE shop = 1")).isEqualTo("219");
            assertThat(bench.bootstraps()).isPositive().isEqualTo(alone);
        }
    }

    @Test
    void clearWorkAndPlainColumnsCostNothing() throws IOException {
        try (Workbench bench = shops()) {
            assertThat(bench.ask("SELECT shop, COUNT(*), SUM(shop * 2) FROM t WHERE shop > 0 GROUP BY shop"))
                    .isEqualTo("1,20,40; 2,20,80");
            assertThat(bench.bootstraps()).isZero();
            assertThat(bench.ask("SELECT * FROM t WHERE shop = 2 LIMIT 2")).isEqualTo("2,200,c2; 2,201,c0");
            assertThat(bench.bootstraps()).isZero();
        }
    }

    @Test
    void aLimitStopsTheServerWhereItCanSeeEnough() throws IOException {
        try (Workbench bench = shops()) {
            assertThat(bench.explain("SELECT x * x FROM t LIMIT 2").steps().getFirst())
                    .startsWith("Keep 2 of 60 rows");
            assertThat(bench.explain("SELECT x * x FROM t WHERE x > 201 LIMIT 2")
                            .steps()
                            .getFirst())
                    .startsWith("Compute 60 rows");
        }
    }

    @Test
    void aLiteralIsLookedUpOnceAndExplainCountsIt() throws IOException {
        try (Workbench bench =
                shops().inPieces(10, 10).add(csv("shop,x,city", 30, i -> "1,200,c" + i % 6), CLEAR_SHOP)) {
            String sql = "SELECT COUNT(*) FROM t WHERE city = 'c1' OR (city = 'c1' AND x > 1)";
            Explanation plan = bench.explain(sql);
            assertThat(plan.steps().getFirst())
                    .startsWith("Look up 'c1' in the encrypted dictionary of city, 16 entries");
            assertThat(plan.steps()).anyMatch(step -> step.startsWith("Merge partial aggregates, 3 times"));
            assertThat(bench.ask(sql)).isEqualTo("17");
            assertThat(bench.bootstraps()).isEqualTo(plan.cost().bootstraps());
        }
    }

    @Test
    void manyGroupsTakeShortRunsThatExplainCounts() throws IOException {
        try (Workbench bench =
                bench().add(csv("shop,k,x", 201, i -> i % 2 + "," + (i < 150 ? 7 : 70) + "," + i), CLEAR_SHOP)) {
            String sql = "SELECT shop, k, COUNT(*), SUM(x) FROM t WHERE k < 100 GROUP BY shop, k";
            Explanation plan = bench.explain(sql);
            assertThat(plan.steps()).anyMatch(step -> step.startsWith("Merge partial aggregates, 1 time"));
            assertThat(bench.ask(sql)).isEqualTo("0,7,75,5550; 0,70,26,4550; 1,7,75,5625; 1,70,25,4375");
            assertThat(bench.bootstraps()).isEqualTo(plan.cost().bootstraps());
        }
    }

    @Test
    void tooManyClearGroupsAreRefusedBeforeAnyWork() throws IOException {
        try (Workbench bench = bench().add(csv("shop,x", 200, i -> i + "," + i), CLEAR_SHOP)) {
            assertThatThrownBy(() -> bench.explain("SELECT SUM(x) FROM t GROUP BY shop, x"))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContaining("51200 groups")
                    .hasMessageContaining("the limit is 131072 blocks");
        }
    }
}
