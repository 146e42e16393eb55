package dev.gyre.sql.query.plan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.client.Evaluation;
import dev.gyre.sql.query.client.RowStream;
import dev.gyre.sql.query.client.Workspace;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the server is asked to compute. */
class QueryPlannerTest {
    private static final Schema SCHEMA = new Schema(List.of(
            new Column("id", new ColumnType.Int(new Width(32, true)), true, false),
            new Column("a", new ColumnType.Int(new Width(8, true)), true, false),
            new Column("b", new ColumnType.Int(new Width(8, true)), true, false),
            new Column("city", new ColumnType.Text(8), true, false)));

    private static QueryPlan plan(String sql, boolean underPublicKey) {
        Catalog table = new Catalog(List.of("t"), SCHEMA, 1_000, List.of(0, 0, 0, 256), underPublicKey);
        return QueryPlanner.plan(sql, List.of(table), false)
                .fragments()
                .getFirst()
                .planner()
                .apply(QueryPlan.MAX_SECRET_GROUPS);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            WHERE id IN (5, 1101, 3900) GROUP BY id                         => 3
            WHERE id IN (5, 1101, 3900) AND id > 5 GROUP BY id + 1          => 2
            WHERE id BETWEEN 1 AND 3 OR id = 90000 OR id = 0.5 GROUP BY id  => 4
            WHERE NOT (id <> 5 AND id <> 7000) GROUP BY id                  => 2
            WHERE city = 'Oslo' GROUP BY city                               => 1
            WHERE city IN ('Oslo', 'Lima') GROUP BY city                    => 2
            WHERE city = 'Oslo' OR a = 1 GROUP BY city                      => 257
            WHERE a >= 0 GROUP BY a / 10 * 10                               => 13
            HAVING COUNT(DISTINCT a) = COUNT(DISTINCT b)                    => 1
            """)
    void makesOnlyTheGroupsThatTheFilterAllows(String clauses, int groups) {
        assertThat(plan("SELECT COUNT(*) FROM t " + clauses, true).secretGroups())
                .isEqualTo(groups);
    }

    @Test
    void sendsRowsOnlyToTheKeyHolderWhoMadeThem() {
        String sql = "SELECT SUM(id) FROM t GROUP BY a, b";
        assertThat(plan(sql, false).aggregates()).isFalse();
        assertThat(plan(sql, false).finishing().getFirst()).contains("66049 groups (257 for a × 257 for b)");
        assertThatThrownBy(() -> plan(sql, true)).hasMessageContaining("66049 groups (257 for a × 257 for b)");
    }

    @Test
    void dividesOtherPeoplesRowsAtTheServer() {
        QueryPlan plan = plan("SELECT a * 0.001 / id FROM t", true);
        assertThat(plan.columns()).extracting(column -> column.value().op()).containsExactly(Op.DIVIDE, Op.NOT);
        List<@Nullable Object> sent = Formula.of(
                        plan.columns().stream().map(QueryPlan.Column::value).toList())
                .evaluate(column -> BigInteger.valueOf(column == 0 ? -2_100_000_000 : 1));
        Evaluation received =
                new Evaluation(_ -> RowStream.of(List.of(sent)), new Workspace(1 << 20, _ -> fail("it spilled")));
        List<@Nullable Object> row =
                Objects.requireNonNull(plan.client().root().rows(received).next());
        assertThat(new AnswerColumn("", SqlType.DECIMAL, 6).cell(row.getFirst()))
                .hasToString("-0.00000000000047619");
    }

    @Test
    void refusesAtTheFirstAggregateThatPassesTheLimit() {
        String sums = IntStream.range(0, 2_500)
                .mapToObj(i -> "SUM(a * id + " + i + ")")
                .collect(joining(",\n"));
        assertThatThrownBy(() -> plan("SELECT " + sums + " FROM t WHERE id BETWEEN 0 AND 1023 GROUP BY id", false))
                .hasMessageStartingWith("SQL line 9, column 1:")
                .hasMessageContaining("131072 blocks");
    }

    @Test
    void rebuildsATreeOverOtherSources() {
        Relation root = plan("SELECT a + 1 FROM t WHERE b > 0", false).server();
        List<Relation> nodes = new ArrayList<>(List.of(root));
        while (!nodes.getLast().sources().isEmpty()) {
            nodes.addAll(nodes.getLast().sources());
        }
        assertThat(nodes)
                .allSatisfy(node -> assertThat(node.withSources(node.sources())).isEqualTo(node));
        Relation unfiltered = root.withSources(List.of(nodes.getLast()));
        assertThat(unfiltered.sources().getFirst().columnIds()).containsExactly(0, 1, 2, 3);
        assertThat(unfiltered.columnIds()).containsExactly(4, 5, 6);
    }

    @Test
    void knowsOnlyTheRangeOfAParameter() {
        Exprs exprs = new Exprs();
        Expr column = exprs.input(0, new Expr.Traits(Range.of(0, 255), true, false, true));
        Expr hidden = exprs.parameter(0, Range.of(0, 15), false);
        assertThat(exprs.call(Op.MULTIPLY, hidden, exprs.number(2)).range()).isEqualTo(Range.of(0, 30));
        assertThat(Bounds.of(exprs.call(Op.EQUAL, column, hidden)).values())
                .extracting(Bounds.Bound::range)
                .containsExactly(Range.of(0, 15));
        assertThat(Bounds.of(exprs.call(Op.EQUAL, hidden, exprs.number(3)))).isEmpty();

        Expr city = exprs.input(1, new Expr.Traits(Range.of(0, 3), true, true, true));
        Expr word = exprs.parameter(1, Range.BOOLEAN, true);
        Expr match = new TextComparison(exprs, Op.EQUAL, new Position(1, 1)).of(word, city);
        assertThat(match.operands()).containsExactly(city, word);
        assertThat(Bounds.of(match).values()).allMatch(bound -> bound.values().isEmpty());
    }

    @Test
    void saysWhichTablesAQueryReads() {
        assertThat(QueryPlanner.tablesRead(
                        "SELECT 1 FROM A JOIN public.b USING (x) WHERE x IN (SELECT y FROM c)", List.of()))
                .containsExactlyInAnyOrder("a", "b", "c");
    }
}
