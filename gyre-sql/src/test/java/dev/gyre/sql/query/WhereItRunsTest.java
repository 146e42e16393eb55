package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which joins the server makes, when rows travel, and whose rows may. */
class WhereItRunsTest {
    private static final String SALES = IntStream.range(0, 40)
            .mapToObj(i -> i % 4 + "," + (i % 4 * 100_000 + 7) + "," + i % 8)
            .collect(Collectors.joining("\n", "shop,card,n\n", "\n"));
    private static final String SHOPS =
            "shop,card,city,open,staff\n0,7,Oslo,true,1\n1,100007,Oslo,false,2\n2,200007,Lima,true,3\n";
    private static final String BY_CITY =
            "SELECT city, SUM(n * staff), COUNT(*) FROM t JOIN shops USING (shop) GROUP BY city";
    private static final String TOTALS = "Lima,120,10; Oslo,80,20";

    @TempDir
    Path folder;

    private static CsvOptions clear(String... columns) {
        CsvOptions.Builder options = CsvOptions.builder().narrow();
        List.of(columns).forEach(options::clear);
        return options.build();
    }

    private static void check(Workbench bench, String sql, String answer, long rowsSent) throws IOException {
        check(bench, QueryOptions.defaults(), sql, answer, rowsSent);
    }

    private static void check(Workbench bench, QueryOptions options, String sql, String answer, long rowsSent)
            throws IOException {
        for (QueryMethod method : List.of(QueryMethod.AUTO, QueryMethod.BOOTSTRAP)) {
            assertThat(bench.with(options.withMethod(method)).ask(sql)).as(sql).isEqualTo(answer);
            assertThat(bench.explain(sql).rowsSent()).as(sql).isEqualTo(rowsSent);
        }
    }

    @Test
    void sendsPartialAggregatesInThePlaceOfTheLargerTable() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            QueryOptions rows = QueryOptions.defaults().withRevealRows(true);
            check(bench.add(SALES, clear()).table("shops", SHOPS, clear()), rows, BY_CITY, TOTALS, 3);
            check(bench, "SELECT COUNT(*) FROM t WHERE n > (SELECT AVG(n) FROM t)", "20", 0);
            check(bench, rows, "SELECT MAX(n) FROM t JOIN shops USING (card)", "6", 43);
        }
    }

    private static String rows(String heading, int count, IntFunction<String> row) {
        return IntStream.range(0, count).mapToObj(row).collect(Collectors.joining("\n", heading + "\n", "\n"));
    }

    @Test
    void sendsRowsIfTheServersJoinWouldTakeMuchWorkOrManyBytes() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())
                .add(rows("shop,card,n", 2_000, i -> i / 4 + "," + i % 256 + "," + i), clear("shop", "card"))
                .table("cards", rows("card,name", 256, i -> i + ",w" + i), clear("card"))) {
            String dear =
                    "SELECT COUNT(*) FROM t a WHERE EXISTS (SELECT 1 FROM t b WHERE b.card = a.card AND b.n * 3 < a.n * 5)";
            String large = "SELECT shop, SUM(n) FROM t JOIN cards USING (card) WHERE name = 'w1' GROUP BY shop";
            Explanation byRows = bench.explain(dear), fewerBytes = bench.explain(large);
            assertThat(List.of(byRows.rowsSent(), fewerBytes.rowsSent())).allMatch(sent -> sent > 0);
            bench.with(QueryOptions.defaults().withAnswerOnly(true).withMethod(QueryMethod.SCAN));
            assertThat(bench.explain(dear).cost().work()).isGreaterThan(2 * byRows.rows());
            assertThat(bench.explain(large).cost().resultBytes()).isGreaterThan(3 << 20);
        }
    }

    @Test
    void sendsRowsThatAreFarSmallerThanAScansTotals() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated()).add("k,n\n65535,1\n7,2\n7,3\n")) {
            String sql = "SELECT k, SUM(n) FROM t GROUP BY k";
            assertThat(bench.ask(sql)).isEqualTo("7,5; 65535,1");
            assertThat(bench.explain(sql).cost().resultBytes()).isLessThan(1 << 16);
        }
    }

    @Test
    void countsGroupsOfOneRowAsRows() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            check(bench.add(SHOPS, clear("shop")), "SELECT SUM(staff) FROM t GROUP BY shop", "1; 2; 3", 3);
        }
    }

    @Test
    @Tag("full")
    void leavesTooManyClearGroupsToTheKeyHolder() throws IOException {
        String ids = IntStream.range(0, 270_000)
                .mapToObj(id -> id + "," + id % 2)
                .collect(Collectors.joining("\n", "id,n\n", "\n"));
        try (Workbench bench = new Workbench(folder, TestKeys.simulated()).add(ids, clear("id"))) {
            assertThat(bench.ask("SELECT id, SUM(n) FROM t GROUP BY id ORDER BY 2 DESC, 1 DESC LIMIT 1"))
                    .isEqualTo("269999,1");
        }
    }

    @Test
    void joinsAndGroupsOnFingerprints() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            bench.add(SALES, CsvOptions.builder().narrow().fingerprint("card").build());
            bench.table(
                    "shops",
                    SHOPS,
                    CsvOptions.builder()
                            .narrow()
                            .fingerprint("card")
                            .clear("city")
                            .clear("staff")
                            .build());
            check(bench, BY_CITY.replace("(shop)", "(card)"), TOTALS, 0);
            check(bench, "SELECT SUM(n) FROM t WHERE card NOT IN (SELECT card FROM shops WHERE staff > 1)", "70", 0);
            check(bench, "SELECT (SELECT SUM(n) FROM t WHERE t.card = shops.card) FROM shops", "20; 30; 40", 3);
            check(bench, "SELECT card, SUM(n) FROM t GROUP BY card", "7,20; 100007,30; 200007,40; 300007,50", 0);
        }
    }

    @Test
    void keepsOtherPeoplesRowsFromTheKeyHolder() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            bench.table("shops", SHOPS, clear("shop", "city", "open", "staff"))
                    .underPublicKey()
                    .add(SALES, clear("shop"));
            check(bench, BY_CITY, TOTALS, 0);
            check(bench, "SELECT SUM(CASE WHEN open THEN n END) FROM t, shops WHERE t.shop = shops.shop", "60", 0);
            check(bench, "SELECT SUM(n) FROM t WHERE shop IN (SELECT shop FROM shops WHERE city = 'Oslo')", "50", 0);
            check(
                    bench,
                    "SELECT city, SUM(n), COUNT(staff) FROM t LEFT JOIN shops ON t.shop = shops.shop AND open GROUP BY city",
                    "NULL,80,0; Lima,40,10; Oslo,20,10",
                    0);
            check(bench, "SELECT MAX(s) FROM (SELECT SUM(n) s FROM t GROUP BY shop) x", "50", 0);
            check(bench, "SELECT MAX(n) FROM t JOIN shops USING (card)", "6", 0);
            String onCards = "SELECT MAX(n) FROM t RIGHT JOIN shops USING (card)";
            assertThatThrownBy(() -> bench.ask(onCards))
                    .isInstanceOfSatisfying(
                            GyreException.class,
                            refusal -> assertThat(refusal.remedies())
                                    .extracting(Remedy::setting)
                                    .contains(Remedy.Setting.REVEAL));
            assertThat(bench.with(QueryOptions.defaults().withRevealRows(true)).ask(onCards))
                    .isEqualTo("6");
        }
    }

    @Test
    void dearGroupsGiveWayToRowsOnlyIfThoseAreAskedFor() throws IOException {
        String csv = IntStream.range(0, 40)
                .mapToObj(i -> i + "," + (1L << 39 | i))
                .collect(Collectors.joining("\n", "k,v\n", "\n"));
        String sql = "SELECT k, MAX(v) FROM t GROUP BY k";
        List<QueryOptions.Note> notes = new ArrayList<>();
        QueryOptions options = QueryOptions.defaults().withNotes(notes::add);
        try (Workbench bench =
                new Workbench(folder, TestKeys.simulated(), ServerKey.Feature.COMPRESSION).add(csv, clear())) {
            assertThat(bench.with(options).explain(sql).rowsSent()).isZero();
            assertThat(notes).singleElement().asString().contains("bootstraps a row");
            assertThat(bench.with(options.withRevealRows(true)).explain(sql).rowsSent())
                    .isEqualTo(40);
            assertThat(bench.explain("SELECT MAX(v) FROM t").rowsSent()).isZero();
        }
    }
}
