package dev.gyre.sql.query.scan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.ServerKey.Feature;
import dev.gyre.TestKeys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.Explanation;
import dev.gyre.sql.query.Workbench;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.result.ResultSummary;
import dev.gyre.tfhe.scan.Total;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the random queries are too small to reach: many rows, many groups, and the choice between the methods. */
class ScanMethodTest {
    private static final QueryOptions SCAN = QueryOptions.defaults().withMethod(QueryMethod.SCAN);

    @TempDir
    Path folder;

    private Workbench simulated(Feature... features) {
        return new Workbench(folder, TestKeys.simulated(), features).with(SCAN);
    }

    private static String csv(String header, int rows, IntFunction<String> row) {
        return IntStream.range(0, rows).mapToObj(row).collect(joining("\n", header + "\n", "\n"));
    }

    @Test
    void totalsCloseAsTheRowsGoOnAndTypesMayBeAsWideAsTheyAreInferred() throws IOException {
        int rows = 20_000;
        String csv =
                csv("price,discount,tax", rows, i -> (1000 * i - 7) + "," + (i % 11 == 0 ? "" : i % 11) + "," + i % 9);
        long sum = IntStream.range(0, rows)
                .filter(i -> i % 11 != 0 && i % 9 < 8)
                .mapToLong(i -> (1000L * i - 7) * (100 - i % 11) * (100 + i % 9))
                .sum();
        try (Workbench bench = simulated().add(csv, CsvOptions.builder().build())) {
            String sql = "SELECT SUM(price * (100 - discount) * (100 + tax)) FROM t WHERE tax < 8";
            assertThat(bench.ask(sql)).isEqualTo("" + sum);
            assertThat(bench.bootstraps()).isZero();
            assertThat(Files.size(bench.result()))
                    .isGreaterThan(10_000)
                    .isCloseTo(bench.explain(sql).cost().resultBytes(), within(2_000L));
        }
    }

    @Test
    void aKeyMayHave65536Values() throws IOException {
        try (Workbench bench = simulated().add("k,x\n-32768,1\n32767,2\n,3\n32767,3\n0,1\n")) {
            String sql = "SELECT k, SUM(x) FROM t GROUP BY k";
            assertThat(bench.ask(sql)).isEqualTo("NULL,3; -32768,1; 0,1; 32767,5");
            assertThat(bench.explain(sql).cost().products() / 5).isLessThan(65_536 / 100);
        }
    }

    @Test
    void clearKeysAndRowsShareTotals() throws IOException {
        CsvOptions options = CsvOptions.builder().narrow().clear("shop").build();
        try (Workbench bench = simulated().add(csv("shop,x", 3_000, i -> i % 1_000 + "," + i % 7), options)) {
            assertThat(bench.ask("SELECT shop, SUM(x * shop) FROM t WHERE shop > 1 GROUP BY shop"))
                    .isEqualTo(IntStream.range(2, 1_000)
                            .mapToObj(i -> i + "," + i * (i % 7 + (i + 1_000) % 7 + (i + 2_000) % 7))
                            .collect(joining("; ")));
            assertThat(Files.size(bench.result())).isLessThan(200_000);
            assertThat(bench.ask("SELECT x - 9 FROM t WHERE x > 4"))
                    .isEqualTo(IntStream.range(0, 3_000)
                            .filter(i -> i % 7 > 4)
                            .mapToObj(i -> "" + (i % 7 - 9))
                            .collect(joining("; ")));
            assertThat(Files.size(bench.result())).isLessThan(200_000);
        }
    }

    @Test
    void textIsTestedWithNoLookupHoweverManyLiterals() throws IOException {
        String names = IntStream.range(0, 300).mapToObj(i -> "'n" + 3 * i + "'").collect(joining(", "));
        try (Workbench bench = simulated().add(csv("name,x", 600, i -> "n" + i + "," + i % 2))) {
            assertThat(bench.ask("SELECT COUNT(*), SUM(x) FROM t WHERE name IN (" + names + ")"))
                    .isEqualTo("200,100");
            assertThat(bench.ask("SELECT name, SUM(x) FROM t WHERE name IN ('n7', 'n8', 'z') GROUP BY name"))
                    .isEqualTo("n7,1; n8,0");
            assertThat(bench.bootstraps()).isZero();
        }
    }

    @Test
    void whatCannotScanGoesToBootstrapsOrIsRefusedWithItsCause() throws IOException {
        String sql = "SELECT MAX(wide), SUM(wide * x) FROM t WHERE x > 2";
        try (Workbench bench = simulated().add(csv("wide,x", 200, i -> 100_000 * i + "," + i % 8))) {
            assertThatThrownBy(() -> bench.explain(sql))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContainingAll("a scan cannot", "MAX counts the rows of each value");
            bench.with(QueryOptions.defaults());
            Explanation both = bench.explain(sql);
            assertThat(both.method()).isEqualTo("both");
            long sum = IntStream.range(0, 200)
                    .filter(i -> i % 8 > 2)
                    .mapToLong(i -> 100_000L * i * (i % 8))
                    .sum();
            assertThat(bench.ask(sql)).isEqualTo("19900000," + sum);
            assertThat(bench.explain("SELECT SUM(x) FROM t").method()).isEqualTo("scan");
            assertThat(bench.explain("SELECT SUM(wide / (x + 1)) FROM t").method())
                    .isEqualTo("bootstrap");
        }
    }

    @Test
    void aSquashedResultIsMadeOfBlocks() throws IOException {
        try (Workbench bench =
                simulated(Feature.SQUASHING).with(SCAN.withSquash(true)).add("x\n-5\n3\n-7\n")) {
            assertThat(bench.ask("SELECT SUM(x), MAX(x) FROM t WHERE x < 0")).isEqualTo("-12,-5");
            assertThat(ResultSummary.of(bench.result()).finalForm()).isPresent();
        }
    }

    @Test
    @Tag("gpu")
    void threeWideFactorsGiveTotalsInPartsUnderRealKeys() throws IOException {
        String sql = "SELECT SUM(a * (1 - b) * c) FROM t";
        try (Workbench bench = new Workbench(folder, TestKeys.real()).with(SCAN)) {
            bench.add("a,b,c\n-1,-1,-1\n2000000000000,-2000000000000,-2000000000000\n");
            assertThat(bench.ask(sql)).isEqualTo("-8000000000003999999999999999999999998");
            assertThat(bench.explain(sql).steps()).anyMatch(step -> step.contains("set of"));
        }
    }

    @Test
    void aHundredRowsPayForAHundred() throws IOException {
        String sql = "SELECT SUM(x * y) FROM t WHERE x < 77";
        try (Workbench bench = simulated().add(csv("x,y", 100, i -> i + "," + i % 8))) {
            long work = bench.explain(sql).cost().transforms(),
                    bytes = Files.size(bench.files().getFirst());
            bench.files().clear();
            bench.add(csv("x,y", 2_048, i -> i % 100 + "," + i % 8));
            assertThat(work).isLessThan(bench.explain(sql).cost().transforms() / 15);
            assertThat(bytes).isLessThan(Files.size(bench.files().getFirst()) / 15);
        }
    }

    @Test
    @Tag("full")
    void memoryIsFlatAndWorkIsLinearInTheRows() throws IOException {
        String sql = "SELECT k, SUM(x) FROM t WHERE x < 77 GROUP BY k";
        try (Workbench bench = simulated().inPieces(2_048, 2_048).add(csv("x,k", 32_768, i -> i % 100 + "," + i % 8))) {
            QueryCost few = bench.explain(sql).cost();
            bench.files().clear();
            QueryCost many = bench.add(csv("x,k", 131_072, i -> i % 100 + "," + i % 8))
                    .explain(sql)
                    .cost();
            assertThat(many.transforms()).isBetween(3 * few.transforms(), 44 * few.transforms() / 10);
            assertThat(many.memoryBytes()).isEqualTo(few.memoryBytes());
        }
    }

    /** A scan counts the rows of each value on its way to MIN, and counts rows to tell an empty SUM from 0. */
    @Test
    void aResultOverAPublicKeyHoldsOnlyTheBlocksThatBootstrapsGive() throws IOException {
        String sql = "SELECT k, MIN(x), SUM(x) FROM t WHERE x > 2 GROUP BY k";
        try (Workbench bench = simulated().underPublicKey().add(csv("x,k", 40, i -> i % 13 + "," + i % 3))) {
            String answer = bench.ask(sql);
            ResultSummary summary = ResultSummary.of(bench.result());
            assertThat(Files.size(bench.result())).isLessThan(Total.STORED_BYTES);
            bench.with(QueryOptions.defaults().withMethod(QueryMethod.BOOTSTRAP));
            assertThat(bench.ask(sql)).isEqualTo(answer);
            assertThat(ResultSummary.of(bench.result())).isEqualTo(summary);
        }
    }

    @Test
    @Tag("gpu")
    void filesUnderARealClientKeyAndItsPublicKeyGiveBlocks() throws IOException {
        ClientKey key = TestKeys.real();
        try (Workbench bench = new Workbench(folder, key)
                .with(SCAN)
                .add("x,y\n-6,3\n")
                .underPublicKey()
                .add("x,y\n-5,1\n3,2\n-7,3\n1,0\n")) {
            assertThat(bench.ask("SELECT SUM(x * y) FROM t WHERE x < 2")).isEqualTo("-44");
            assertThat(bench.bootstraps()).isPositive();
        }
    }
}
