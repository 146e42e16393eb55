package dev.gyre.sql.query.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.sql.query.method.Delivery;
import dev.gyre.sql.query.method.HiddenConstants;
import dev.gyre.sql.query.method.Offer;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.model.Models;
import dev.gyre.sql.query.scan.ScanMethod;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Joins of large tables, planned from their catalogs and from made-up clear columns. */
class JoinLimitsTest {
    private static final Schema SCHEMA = new Schema(List.of(
            new Column("k", new ColumnType.Int(new Width(32, false)), false, true),
            new Column("note", new ColumnType.Text(8), false, true),
            new Column("x", new ColumnType.Int(new Width(1, false)), false, false)));

    private static final long ROWS = 2_000_000;

    /** The table {@code t} is joined to {@code u}, whose keys are a function of the row. */
    private static StatementPlan plan(String sql, RowTravel travel, int rows, IntFunction<Integer> key, String note) {
        List<Catalog> tables = List.of(catalog("u", rows), catalog("t", ROWS));
        ClearRows clear = (table, formula, taker) -> table == 0
                && IntStream.range(0, rows)
                        .allMatch(row -> taker.test(
                                formula.evaluate(id -> id == 0 ? BigInteger.valueOf(key.apply(row)) : note)));
        return QueryPlanner.plan(sql, tables, travel, clear, new Models());
    }

    private static Catalog catalog(String name, long rows) {
        return new Catalog(List.of(name), SCHEMA, rows, List.of(0, 0, 0), false);
    }

    @Test
    void aTableThatWouldFillTheHeapIsNotHeld() {
        String sql = "SELECT u.note, SUM(t.x) FROM t JOIN u ON t.k = u.k GROUP BY u.note", page = "a".repeat(1 << 20);
        assertThat(plan(sql, RowTravel.OWN, 100_000, row -> row, "a").fragments())
                .hasSize(1);
        assertThat(plan(sql, RowTravel.OWN, 100_000, row -> row, page).fragments())
                .hasSize(2);
        assertThatThrownBy(() -> plan(sql, RowTravel.NONE, 100_000, row -> row, page))
                .hasMessageContaining("cannot join u, which has too many rows for the server's limits or its heap");
    }

    @Test
    void allOfAStatementsJoinsShareTheHeap() {
        String page = "a".repeat(1 << 20);
        int sixthOfTheHeap = (int) (Runtime.getRuntime().maxMemory() / 6 / (2L * page.length()));
        String sql = "SELECT MAX(a.note), MAX(b.note), SUM(t.x) FROM t JOIN u a ON t.k = a.k";
        assertThat(plan(sql + " JOIN u b ON t.k = b.k", RowTravel.OWN, sixthOfTheHeap, row -> row, page)
                        .fragments())
                .hasSize(2);
        assertThat(plan(sql.replace("b.note", "a.k"), RowTravel.OWN, sixthOfTheHeap, row -> row, page)
                        .fragments())
                .hasSize(1);
    }

    @Test
    void aScanCountsItsPartnersAgainstTheHeap() {
        String sql = "SELECT COUNT(*) FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.k = t.k AND u.x > t.x)";
        QueryPlan plan = plan(sql, RowTravel.NONE, 16, _ -> 0, "")
                .fragments()
                .getFirst()
                .planner()
                .apply(QueryPlan.MAX_SECRET_GROUPS);
        Offer scan = ScanMethod.offer(
                plan, new QueryContext(SCHEMA, ROWS, 1, false, Delivery.COMPRESSED, HiddenConstants.NONE));
        assertThat(((Offer.Served) scan).method().rowBytes()).isGreaterThan(2 * 16 * Integer.BYTES);
    }
}
