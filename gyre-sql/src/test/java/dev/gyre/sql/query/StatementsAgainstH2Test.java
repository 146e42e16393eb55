package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.TestKeys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.csv.CsvFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Seeded random statements on several tables, under every method, against a clear engine. */
class StatementsAgainstH2Test {
    @TempDir
    Path folder;

    @Test
    void few() throws Exception {
        compare(0, 20);
    }

    @Tag("full")
    @Test
    void many() throws Exception {
        for (int seed = 1; seed <= Integer.getInteger("gyre.sql.seeds", 3); seed++) {
            compare(seed, 30);
        }
    }

    private void compare(int seed, int queries) throws IOException, SQLException {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        RandomStatements statements = new RandomStatements(random);
        int answered = 0, joined = 0;
        try (Workbench bench = new Workbench(folder, TestKeys.simulated()).inPieces(8, 16);
                Oracle oracle = new Oracle()) {
            for (String name : RandomStatements.TABLES) {
                CsvOptions.Builder options = CsvOptions.builder()
                        .type("k", "uint2 null")
                        .type("a", "uint2 null")
                        .type("b", "int4")
                        .type("s", "text(4) null");
                List.of("k", "a", "b", "s")
                        .subList(0, name.equals("x") ? 1 : name.equals("z") ? 4 : random.nextInt(4))
                        .forEach(options::clear);
                Path csv = Files.writeString(
                        folder.resolve(name + ".csv"),
                        statements.table(name.equals("x") ? 20 : name.equals("z") ? 3 : 2 + random.nextInt(5)));
                bench.table(name, CsvFixture.open(csv, options.build()));
                oracle.execute("CREATE TABLE " + name + " (k INT, a INT, b INT, s VARCHAR) AS SELECT * FROM CSVREAD('"
                        + csv + "')");
            }
            for (int i = 0; i < queries; i++) {
                String sql = "SELECT * FROM (" + statements.query(i % 3) + ") q ORDER BY u NULLS FIRST, v NULLS FIRST";
                String expected = oracle.ask(sql, List.of(0, 0));
                answered += expected.isEmpty() ? 0 : 1;
                joined += withNoRowsSent(bench, sql, expected, "seed " + seed);
                for (QueryMethod method : QueryMethod.values()) {
                    try {
                        assertThat(bench.with(QueryOptions.defaults().withMethod(method))
                                        .ask(sql))
                                .as("seed %d by %s: %s", seed, method, sql)
                                .isEqualTo(expected);
                    } catch (GyreException refusal) {
                        assertThat(refusal).as(sql).hasMessageStartingWith("a scan cannot run");
                    }
                }
                if (i % 4 == 0) {
                    assertThat(bench.hiding(true).with(QueryOptions.defaults()).ask(sql))
                            .as("seed %d prepared: %s", seed, sql)
                            .isEqualTo(expected);
                    bench.hiding(false);
                }
            }
        }
        assertThat(answered).isGreaterThan(queries / 3);
        assertThat(joined).isPositive();
    }

    /** Asks with the server making the joins, as SQL and prepared. Gives how many of the two were not refused. */
    private static int withNoRowsSent(Workbench bench, String sql, String expected, String seed) throws IOException {
        int answered = 0;
        for (boolean hiding : List.of(true, false)) {
            try {
                assertThat(bench.with(QueryOptions.defaults().withAnswerOnly(true))
                                .hiding(hiding)
                                .ask(sql))
                        .as("%s, prepared %s: %s", seed, hiding, sql)
                        .isEqualTo(expected);
                answered++;
            } catch (GyreException refusal) {
                assertThat(refusal.remedies())
                        .as("%s: %s", sql, refusal)
                        .extracting(Remedy::setting)
                        .contains(Remedy.Setting.REVEAL);
            }
        }
        return answered;
    }
}
