package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.container.Resealing;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Joins for which the server gathers encrypted columns, or repeats rows. */
class ServerJoinsTest {
    private static final String SALES = "shop,card,n\n0,1,1\n1,2,2\n2,3,3\n3,1,4\n0,2,5\n1,3,6\n,1,7\n2,0,\n0,1,2\n";
    private static final String SHOPS = "shop,city,staff\n2,Lima,3\n0,Oslo,1\n1,Oslo,\n";
    private static final String RATES = "shop,card,rate\n0,1,1\n0,2,2\n2,1,3\n0,3,\n";
    private static final QueryOptions NO_ROWS = QueryOptions.defaults().withAnswerOnly(true);

    @TempDir
    Path folder;

    private static CsvOptions.Builder keys() {
        return CsvOptions.builder().narrow().clear("shop");
    }

    private Workbench tables(Workbench bench, CsvOptions shops) throws IOException {
        return bench.inPieces(2, 4)
                .add(SALES, keys().build())
                .table("shops", SHOPS, shops)
                .table("rates", RATES, keys().build());
    }

    private static void check(Workbench bench, String sql, String answer) throws IOException {
        assertThat(bench.ask(sql)).as(sql).isEqualTo(answer);
        assertThat(bench.outcome().rowsSent()).as(sql).isZero();
    }

    private static void joins(Workbench bench) throws IOException {
        check(bench, "SELECT SUM(n * staff), COUNT(*) FROM t JOIN shops USING (shop) WHERE city = 'Oslo'", "8,5");
        check(bench, "SELECT city, SUM(n) FROM t JOIN shops USING (shop) GROUP BY city", "Lima,3; Oslo,16");
        check(bench, "SELECT SUM(n * rate), COUNT(*) FROM t JOIN rates USING (shop)", "33,11");
        check(bench, "SELECT SUM(n), COUNT(rate), COUNT(*) FROM t LEFT JOIN rates USING (shop)", "46,8,15");
        check(bench, "SELECT SUM(n * rate) FROM t JOIN rates USING (card)", "70");
        check(
                bench,
                "SELECT SUM(staff * rate) FROM t JOIN shops USING (shop) JOIN rates USING (shop) WHERE n > 1",
                "15");
    }

    private static void tests(Workbench bench) throws IOException {
        check(
                bench,
                "SELECT SUM(n) FROM t WHERE EXISTS (SELECT 1 FROM rates r WHERE r.shop = t.shop AND rate < n)",
                "7");
        check(
                bench,
                "SELECT SUM(n) FROM t WHERE NOT EXISTS (SELECT 1 FROM rates r WHERE r.shop = t.shop AND rate < n)",
                "23");
        check(bench, "SELECT COUNT(*) FROM t WHERE card IN (SELECT card FROM rates WHERE rate > 2)", "4");
        check(
                bench,
                "SELECT COUNT(*), COUNT(city), SUM(staff) FROM t LEFT JOIN shops s ON s.shop = t.shop AND staff < n",
                "9,2,2");
    }

    @Test
    void sendNoRowsIfTheUserInsists() throws IOException {
        try (Workbench bench = tables(new Workbench(folder, TestKeys.simulated()), keys().build())
                .with(NO_ROWS)) {
            joins(bench);
            tests(bench);
            assertThatThrownBy(() -> bench.ask("SELECT COUNT(*) FROM t FULL JOIN shops USING (shop)"))
                    .hasMessageContaining("no rows may travel");
        }
    }

    @Test
    void compareALeftJoinsText() throws IOException {
        try (Workbench bench = tables(new Workbench(folder, TestKeys.simulated()), keys().build())
                .table("closed", "shop,city\n", keys().type("city", "text(4)").build())) {
            String sum = "SELECT SUM(n) FROM t LEFT JOIN shops s USING (shop) ";
            bench.with(NO_ROWS.withMethod(QueryMethod.BOOTSTRAP));
            check(bench, sum + "WHERE city <> 'Lima'", "16");
            check(bench, sum + "WHERE 'Lima' = city", "3");
            check(
                    bench.hiding(true),
                    "SELECT SUM(n) FROM t LEFT JOIN closed c USING (shop) JOIN shops s USING (shop) WHERE (c.city = s.city) IS NULL",
                    "19");
        }
    }

    @Test
    void groupByTheYearOfAnEmptyTablesDate() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())
                .add(SALES, keys().build())
                .table("closed", "shop,day\n", keys().type("day", "date").build())) {
            check(
                    bench,
                    "SELECT EXTRACT(YEAR FROM day), SUM(n) FROM t LEFT JOIN closed USING (shop) GROUP BY 1",
                    "NULL,30");
        }
    }

    @Test
    void priceTheMemoryOfEachOfAJoinedTablesRowGroups() throws IOException {
        String sql = "SELECT SUM(n * staff) FROM t JOIN shops USING (shop)";
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())
                .with(NO_ROWS.withMethod(QueryMethod.SCAN))
                .add(SALES, keys().build())) {
            long whole = bench.table("shops", SHOPS, keys().build())
                    .explain(sql)
                    .cost()
                    .memoryBytes();
            assertThat(bench.inPieces(1, Long.MAX_VALUE)
                            .table("shops", SHOPS, keys().build())
                            .explain(sql)
                            .cost()
                            .memoryBytes())
                    .isGreaterThan(whole);
        }
    }

    @Test
    void compareALeftJoinsVarchar() throws IOException {
        CsvOptions shops = keys().type("city", "varchar(8)").build();
        try (Workbench bench = tables(new Workbench(folder, TestKeys.simulated()), shops)) {
            String sum = "SELECT SUM(n) FROM t LEFT JOIN shops s USING (shop) ";
            assertThat(bench.ask(sum + "WHERE city = 'Lima'")).isEqualTo("3");
            check(bench.with(NO_ROWS), sum + "WHERE city <> 'Lima'", "16");
        }
    }

    @Test
    void servePreparedQueries() throws IOException {
        try (Workbench bench = tables(new Workbench(folder, TestKeys.simulated()), keys().build())
                .with(NO_ROWS)
                .hiding(true)) {
            joins(bench);
            check(bench, "SELECT SUM(n) FROM t WHERE shop IN (SELECT shop FROM rates)", "11");
        }
    }

    @Test
    @Tag("full")
    void areAlwaysMadeOfOtherPeoplesRows() throws IOException {
        try (Workbench bench = tables(
                new Workbench(folder, TestKeys.simulated(), ServerKey.Feature.values()).underPublicKey(),
                keys().type("city", "enum('Oslo', 'Lima')").build())) {
            joins(bench);
            tests(bench);
        }
    }

    @Test
    void scanOnesOwnTablesBesideOneThatIsOtherPeoples() throws IOException {
        try (Workbench bench = tables(new Workbench(folder, TestKeys.simulated()), keys().build())
                .underPublicKey()
                .table("unread", RATES, keys().build())) {
            String sql = "SELECT SUM(n) FROM t JOIN shops USING (shop) WHERE city = 'Lima'";
            check(bench, sql, "3");
            check(bench.with(NO_ROWS.withMethod(QueryMethod.SCAN)), sql, "3");
        }
    }

    @Test
    void keepToTheAnswerIfOnlyTheJoinedTableIsOtherPeoples() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated(), ServerKey.Feature.values())
                .add(SALES, keys().build())
                .underPublicKey()
                .table("rates", RATES, keys().build())) {
            String sql = "SELECT SUM(n * rate) FROM t JOIN rates USING (shop)";
            check(bench, sql, "33");
            assertThatThrownBy(() -> bench.hiding(true).ask(sql)).hasMessageContaining("prepared");
        }
    }

    @Test
    @Tag("full")
    void noChangedByteOfAPreparedJoinBreaksTheServer() throws IOException {
        try (Workbench bench = tables(new Workbench(folder, TestKeys.simulated()), keys().build())
                .with(NO_ROWS)) {
            byte[] sound =
                    bench.hide("SELECT MAX(city), SUM(rate) FROM t JOIN shops USING (shop) JOIN rates USING (shop)");
            int accepted = 0, refused = 0;
            // The last 32 KiB are the sealed plan, which the server does not read.
            for (int at = 0; at < sound.length - (1 << 15); at++) {
                for (int change : new int[] {1, -1}) {
                    byte[] changed = sound.clone();
                    changed[at] += (byte) change;
                    try (Query query = bench.open(Resealing.reseal(changed))) {
                        query.run(bench.engine(), OutputStream.nullOutputStream(), Progress.NONE);
                        accepted++;
                    } catch (GyreException _) {
                        refused++;
                    } catch (RuntimeException e) {
                        throw new AssertionError("byte " + at + ", changed by " + change, e);
                    }
                }
            }
            assertThat(List.of(accepted, refused)).allMatch(count -> count > 20);
        }
    }

    @Test
    void areChosenForBootstrapsIfClearFiltersLeaveFewPairs() throws IOException {
        String many = IntStream.range(0, 600)
                .mapToObj(i -> i + "," + i % 4)
                .collect(Collectors.joining("\n", "shop,n\n", "\n"));
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())
                .add(many, keys().build())
                .table("other", many, keys().build())
                .with(QueryOptions.defaults().withMethod(QueryMethod.BOOTSTRAP))) {
            String sql = "SELECT SUM(t.n * other.n) FROM t JOIN other USING (shop)";
            check(bench, sql + " WHERE t.shop < 4", "14");
            assertThat(bench.explain(sql).rowsSent()).isEqualTo(1_200);
        }
    }

    @Test
    @Tag("full")
    @Tag("gpu")
    void gatherRealCiphertexts() throws IOException {
        try (Workbench bench = new Workbench(folder, ClientKey.generate())
                .with(NO_ROWS)
                .add("shop,n\n1,1\n2,1\n0,1\n", keys().build())
                .table("other", "shop,m\n0,2\n1,3\n", keys().build())) {
            check(bench, "SELECT SUM(COALESCE(m, n)) FROM t LEFT JOIN other USING (shop)", "6");
            bench.with(NO_ROWS.withMethod(QueryMethod.SCAN))
                    .add("shop,n\n1,1\n1,1\n0,1\n1,0\n0,0\n1,1\n", keys().build());
            check(bench, "SELECT m, SUM(n) FROM t JOIN other USING (shop) WHERE n > 0 GROUP BY m", "2,2; 3,4");
        }
    }
}
