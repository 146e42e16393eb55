package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.TestKeys;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.Width;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each thing that the manual says a scan computes, with no bootstrap to fall back on, against a clear engine. */
class WhatScansTest {
    private static final List<Column> NUMBERS = List.of(
            new Column("i", new ColumnType.Int(new Width(32, true)), true, false),
            new Column("j", new ColumnType.Int(new Width(64, true)), true, false),
            new Column("k", new ColumnType.Int(new Width(3, true)), true, false),
            new Column("x", new ColumnType.Decimal(new Width(32, true), 2), true, false),
            new Column("y", new ColumnType.Decimal(new Width(6, false), 2), true, false),
            new Column("p", new ColumnType.Bool(), true, false),
            new Column("d", new ColumnType.Date(new Width(16, true)), true, false));

    /** Each is the places of the answer's columns, and a query. */
    private static final String ON_NUMBERS = """
            0 SELECT COUNT(*) FROM t WHERE i > 2 AND NOT (j <= -7 OR d >= DATE '1994-01-01')
            0 SELECT COUNT(*) FROM t WHERE i < j OR x = y
            0 SELECT COUNT(*) FROM t WHERE i <> k AND x >= i
            0 SELECT COUNT(i) FROM t WHERE k IN (-4, 0, 3) OR j NOT IN (0, 1, 2, 1000000)
            0 SELECT COUNT(*) FROM t WHERE x BETWEEN -1.5 AND 90000 AND i NOT BETWEEN k AND j
            0 SELECT COUNT(*) FROM t WHERE i IS NULL OR (p AND d IS NOT NULL)
            06 SELECT SUM(i + j - 3), AVG(x - y) FROM t
            46 SELECT SUM(x * (1 - y)), AVG(i * k) FROM t WHERE p
            2 SELECT SUM(CASE WHEN p THEN x WHEN k < 0 THEN -y END) FROM t
            00 SELECT MIN(k), MAX(k + 1) FROM t WHERE i >= 0
            0002 SELECT k, p, COUNT(*), SUM(x) FROM t GROUP BY k, p ORDER BY k, p
            02 SELECT i, x + 1 FROM t WHERE k > 0 ORDER BY 1, 2
            """;

    /** Text, and products so noisy that their totals come in parts. */
    private static final String FOR_THE_OWNER = """
            004 SELECT k, SUM(j * (1 - i) * (3 + j)), SUM(y + x * x * i) FROM t WHERE p GROUP BY k ORDER BY k
            4 SELECT x * (1 - x) * j * 3 FROM t WHERE k > 0 ORDER BY 1
            00 SELECT COUNT(*), SUM(i) FROM t WHERE s = 'Oslo' OR (s <> 'Bern' AND p)
            0 SELECT SUM(CASE WHEN s IN ('oslo', 'Bern') THEN i ELSE k END) FROM t
            006 SELECT s, MAX(k), AVG(x) FROM t GROUP BY s ORDER BY s
            00 SELECT s, i FROM t WHERE s = 'Bern' OR k = 3 ORDER BY 1, 2
            """;

    @TempDir
    Path folder;

    @Test
    void underTheClientKey() throws Exception {
        List<Column> columns = new ArrayList<>(NUMBERS);
        columns.add(new Column("s", new ColumnType.Text(4), true, false));
        compare(new Schema(columns), ON_NUMBERS + FOR_THE_OWNER, false);
    }

    @Test
    void withAFileUnderThePublicKey() throws Exception {
        compare(new Schema(NUMBERS), ON_NUMBERS, true);
    }

    private void compare(Schema schema, String queries, boolean contributor) throws Exception {
        Random random = new Random(15);
        try (Workbench bench = new Workbench(folder, TestKeys.simulated());
                Oracle oracle = new Oracle(schema)) {
            for (int part = 0; part < 2; part++) {
                RandomTable rows = RandomTable.of(schema, 20, random);
                (contributor && part == 1 ? bench.underPublicKey() : bench).add(rows);
                oracle.insert(rows.data());
            }
            bench.with(QueryOptions.defaults().withMethod(QueryMethod.SCAN));
            for (String line : queries.lines().toList()) {
                String[] parts = line.split(" ", 2);
                List<Integer> places =
                        parts[0].chars().mapToObj(digit -> digit - '0').toList();
                assertThat(bench.ask(parts[1])).as(parts[1]).isEqualTo(oracle.ask(parts[1], places));
                assertThat(bench.bootstraps() > 0)
                        .as("bootstraps of " + parts[1])
                        .isEqualTo(contributor);
            }
        }
    }
}
