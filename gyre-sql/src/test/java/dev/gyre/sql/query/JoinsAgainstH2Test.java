package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.TestKeys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.csv.CsvFixture;
import dev.gyre.sql.table.TableSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Aggregates over joins that the server makes, in two files and small splits, against a clear engine. */
class JoinsAgainstH2Test {
    private static final QueryOptions NO_ROWS = QueryOptions.defaults().withAnswerOnly(true);
    private static final List<Integer> SCALES = List.of(0, 0, 0, 0);

    @TempDir
    Path folder;

    private String textType = "text(4) null";

    private TableSource load(String name, String rows, Oracle oracle) throws IOException, SQLException {
        Path csv = Files.writeString(folder.resolve(name + ".csv"), rows);
        oracle.execute("CREATE TABLE IF NOT EXISTS " + name + " (bill INT, shop INT, zone INT, n INT, s VARCHAR)");
        oracle.execute("INSERT INTO " + name + " SELECT * FROM CSVREAD('" + csv + "')");
        CsvOptions.Builder options =
                CsvOptions.builder().keepTotals().type("n", "int4 null").type("s", textType);
        RandomJoins.KEYS.forEach(key -> options.type(key, "uint4 null").clear(key));
        return CsvFixture.open(csv, options.build());
    }

    private Workbench tables(RandomJoins joins, Oracle oracle) throws IOException, SQLException {
        Workbench bench = new Workbench(folder, TestKeys.simulated()).inPieces(16, 32);
        bench.add(load("people", joins.table("people", 70), oracle))
                .add(load("people", joins.table("people", 10), oracle));
        for (var table :
                new TreeMap<>(Map.of("bills", 12, "shops", 3, "zones", 2, "notes", 18, "nothing", 0)).entrySet()) {
            bench.table(table.getKey(), load(table.getKey(), joins.table(table.getKey(), table.getValue()), oracle));
        }
        return bench;
    }

    @Test
    void byDefaultTheyScanAndSendNoRows() throws Exception {
        try (Oracle oracle = new Oracle();
                Workbench bench = tables(new RandomJoins(new Random(1)), oracle)) {
            for (String sql : List.of(
                    // Columns that a clear key determines, one of which the filter narrows.
                    "SELECT a.bill, b.n, c.s, SUM(a.n) FROM people a, bills b, shops c WHERE a.bill = b.bill"
                            + " AND b.shop = c.shop AND b.n < 1 AND c.s <> 'z' GROUP BY a.bill, b.n, c.s",
                    // A function of a partner's text, inside a sum, in a query in FROM.
                    "SELECT 1, 2, SUM(CASE WHEN s LIKE 'q%' THEN x ELSE 0 END), COUNT(*)"
                            + " FROM (SELECT b.s, a.n * 2 AS x FROM people a JOIN bills b ON a.bill = b.bill) q",
                    // A left join's text as a key, beside an encrypted key.
                    "SELECT c.s, a.n, COUNT(*), MAX(c.n) FROM people a LEFT JOIN shops c ON a.shop = c.shop GROUP BY c.s, a.n",
                    // Two tests that the key holder makes on groups, and between them one that the server makes.
                    "SELECT 1, 2, SUM(a.n), COUNT(*) FROM people a LEFT JOIN bills b ON a.bill = b.bill"
                            + " WHERE 'Q' = UPPER(b.s) AND a.n > 0 AND a.s LIKE '%q%'",
                    "SELECT a.s, 1, SUM(a.n), 2 FROM people a WHERE NOT EXISTS"
                            + " (SELECT 1 FROM notes x WHERE x.bill = a.bill AND x.n > a.n) GROUP BY a.s",
                    // Partial aggregates, which the key holder tests against a subquery's groups.
                    "SELECT b.bill, b.s, SUM(a.n), 1 FROM people a JOIN bills b ON a.bill = b.bill WHERE b.bill IN"
                            + " (SELECT bill FROM people GROUP BY bill HAVING SUM(n) > 3) GROUP BY b.bill, b.s")) {
                String ordered = sql + " ORDER BY 1 NULLS FIRST, 2 NULLS FIRST";
                assertThat(bench.with(QueryOptions.defaults()).ask(ordered))
                        .as(sql)
                        .isNotEmpty()
                        .isEqualTo(oracle.ask(ordered, SCALES));
                assertThat(bench.outcome().rowsSent()).as(sql).isZero();
                assertThat(bench.bootstraps()).as(sql).isZero();
                assertThat(bench.with(QueryOptions.defaults().withRevealRows(true))
                                .explain(sql)
                                .rowsSent())
                        .as(sql)
                        .isPositive();
            }
        }
    }

    @Test
    void few() throws Exception {
        assertThat(compare(0, 6, List.of(QueryMethod.SCAN))).isGreaterThan(3);
    }

    @Tag("full")
    @Test
    void many() throws Exception {
        for (int seed = 1; seed <= Integer.getInteger("gyre.sql.seeds", 2); seed++) {
            assertThat(compare(seed, 15, List.of(QueryMethod.values()))).isGreaterThan(7);
        }
    }

    /** The server tests a varchar by its hash, which is a column of its own. */
    @Tag("full")
    @Test
    void varchars() throws Exception {
        textType = "varchar(4) null";
        for (int seed = 1; seed <= Integer.getInteger("gyre.sql.seeds", 2); seed++) {
            compare(seed, 30, List.of(QueryMethod.SCAN, QueryMethod.AUTO));
        }
    }

    /** Gives how many of the queries a scan answered with no rows sent. */
    private int compare(int seed, int queries, List<QueryMethod> methods) throws IOException, SQLException {
        RandomJoins joins = new RandomJoins(new Random(seed * 0x9E3779B97F4A7C15L));
        int scanned = 0, prepared = 0;
        try (Oracle oracle = new Oracle();
                Workbench bench = tables(joins, oracle)) {
            for (int i = 0; i < queries; i++) {
                String sql = joins.query(), expected = oracle.ask(sql, SCALES);
                assertThat(bench.hiding(false).with(QueryOptions.defaults()).ask(sql))
                        .as("seed %d: %s", seed, sql)
                        .isEqualTo(expected);
                for (QueryMethod method : methods) {
                    boolean answered = answers(bench.with(NO_ROWS.withMethod(method)), sql, expected);
                    scanned += answered && method == QueryMethod.SCAN ? 1 : 0;
                }
                prepared +=
                        answers(bench.hiding(true).with(NO_ROWS.withMethod(QueryMethod.SCAN)), sql, expected) ? 1 : 0;
            }
        }
        assertThat(prepared).isPositive();
        return scanned;
    }

    /** False if it needs rows, or more than a scan can do, or too many bootstraps for a test. */
    private static boolean answers(Workbench bench, String sql, String expected) throws IOException {
        try {
            if (bench.explain(sql).cost().bootstraps() > 30_000) {
                return false;
            }
        } catch (GyreException refusal) {
            if (!refusal.reason().startsWith("a scan cannot run")) {
                assertThat(refusal.remedies())
                        .as("%s: %s", sql, refusal)
                        .extracting(Remedy::setting)
                        .contains(Remedy.Setting.REVEAL);
            }
            return false;
        }
        assertThat(bench.ask(sql)).as(sql).isEqualTo(expected);
        return true;
    }
}
