package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.TextPosition;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.plan.QueryPlanner;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.Width;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is refused from the SQL and the schema alone. The table is under a public key, so the server must do all. */
class RefusalTest {
    private static final Schema SCHEMA = new Schema(List.of(
            new Column("age", new ColumnType.Int(new Width(8, false)), false, false),
            new Column("amount", new ColumnType.Decimal(new Width(20, true), 2), true, false),
            new Column("huge", new ColumnType.Int(new Width(128, false)), false, false),
            new Column("sepal.length", new ColumnType.Int(new Width(8, false)), false, false),
            new Column("ok", new ColumnType.Bool(), false, false),
            new Column("born", new ColumnType.Date(new Width(16, false)), false, false),
            new Column("city", new ColumnType.Text(4), false, false),
            new Column("home town", new ColumnType.Text(4), false, false),
            new Column("region", new ColumnType.Text(4), false, true)));

    private static void check(String sql) {
        check(sql, List.of("loans"));
    }

    /** In each case, § marks the place that the message must point to. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            WITH §RECURSIVE a AS (SELECT 1) SELECT 1             => WITH RECURSIVE is not supported
            SELECT 1 FROM t, §LATERAL (SELECT age) u             => LATERAL in FROM is not
            SELECT 1 FROM t JOIN §u ON 1 = 1                     => there is no table u
            SELECT 1 FROM t, §t                                  => two tables named t
            SELECT §age FROM t a, t b                            => several columns are named age
            SELECT 1 FROM t a JOIN t b §WHERE a.ok               => expected ON or USING
            SELECT age FROM t §UNION SELECT age, ok FROM t       => not 1 and 2
            SELECT age FROM t §EXCEPT SELECT born FROM t         => EXCEPT cannot mix
            SELECT §(SELECT 1, 2)                                => must give one column
            SELECT §*                                            => needs FROM
            SELECT (SELECT §MAX(age)) FROM t                     => an outer query's columns alone
            SELECT age FROM t WHERE §RANK() OVER () = 1          => not allowed in WHERE
            SELECT RANK() §FROM t                                => expected OVER
            SELECT ABS(age) §FILTER (WHERE ok) FROM t            => FILTER needs an aggregate
            SELECT SUM(age) OVER §w FROM t                       => names no window w
            SELECT SUM(age) OVER (ROWS §age PRECEDING) FROM t    => a frame's distance is a constant
            SELECT GROUPING(§age) FROM t GROUP BY ROLLUP (ok)    => only keys of GROUP BY
            SELECT SUM(age) OVER () FROM §t                      => finish this query on the rows of t
            SELECT COUNT(*) FROM §t a JOIN t b USING (age)       => finish this query on the rows of t
            SELECT age FROM §t WHERE age > (SELECT 1)            => finish this query on the rows of t
            §DELETE FROM t                                       => DELETE is not supported
            SELECT age FROM t WHERE city §LIKE 'O%'              => cannot compute LIKE under encryption
            SELECT age §// 2 FROM t                              => '//' is not
            SELECT age FROM t WHERE §(age, 1) < (2, 3)           => this use of a row of values is not supported
            SELECT age FROM t ORDER BY city §COLLATE nocase      => COLLATE is not
            SELECT COUNT(t.§*) FROM t                            => only SELECT * and COUNT(*)
            SELECT age FROM t LIMIT 2§, 3                        => write LIMIT n OFFSET skip
            SELECT ok FROM t §HAVING COUNT(*) > 1 GROUP BY ok    => HAVING must come after GROUP BY
            SELECT age FROM t WHERE age §== 1                    => write =, not ==
            SELECT age FROM t WHERE age > 1 §= TRUE              => in parentheses
            SELECT age FROM t WHERE §[home town] = 'x'           => double quotes, not brackets
            SELECT §sepal.length FROM t                          => double quotes, as in "sepal.length"
            SELECT age FROM t WHERE born §> 2020-01-31           => write a date as DATE '2024-12-31'
            SELECT age FROM t WHERE age §= TRUE                  => write 1 for TRUE
            SELECT §UPPER(city) FROM t                           => cannot compute UPPER
            SELECT SUM(age §ORDER BY age) FROM t                 => ORDER BY is not
            SELECT §TOP 3 age FROM t                             => use LIMIT
            SELECT DISTINCT ON (age) age FROM §t                 => finish this query on the rows of t
            SELECT * §EXCEPT (age) FROM t                        => EXCEPT is not
            SELECT age §INTO u FROM t                            => INTO is not
            SELECT age FROM t §FOR UPDATE                        => FOR UPDATE is not
            SELECT age FROM t §TABLESAMPLE SYSTEM (10)           => TABLESAMPLE is not
            SELECT ok FROM t GROUP BY ok §WITH ROLLUP            => WITH is not
            SELECT age FROM t WHERE age = §?                     => a parameter
            SELECT age FROM t; §SELECT 1                         => a second statement
            SELECT age FROM t LIMIT §-1                          => LIMIT must be a whole number
            SELECT §CAST(age AS VARCHAR) FROM t                  => cannot cast between text and other types
            SELECT born + §INTERVAL '1.5' DAY FROM t             => INTERVAL 1.5 DAY is not
            SELECT §INTERVAL '1' MONTH FROM t                    => can only be added to a date
            SELECT §DATE '2023-02-29' FROM t                     => is not a date
            SELECT §1e999 FROM t                                 => is not a number
            SELECT age + §FROM t                                 => syntax error
            SELECT age FROM t WHERE city = §'Oslo                => never closed
            SELECT age FROM t WHERE city = §‘Oslo’               => straight quotes
            SELECT age FROM t WHERE city = 'M§\uFFFDlaga'        => UTF-8
            SELECT age FROM §people                              => no table people; call it loans or t
            SELECT §u.age FROM t                                 => no table u
            SELECT §amuont FROM t                                => no column amuont; did you mean amount?
            SELECT §hometown FROM t                              => did you mean "home town"?
            SELECT ok FROM t GROUP BY ok HAVING §agee > 1        => did you mean age?
            SELECT age FROM t WHERE city = §"Oslo"               => Text takes single quotes, as in 'Oslo'
            SELECT §age, COUNT(*) FROM t                         => age must be in GROUP BY
            SELECT ok FROM t GROUP BY ok ORDER BY §age           => age must be in GROUP BY
            SELECT age FROM t WHERE §SUM(age) > 1                => not allowed in WHERE; use HAVING
            SELECT SUM(§MAX(age)) FROM t                         => not allowed in another aggregate
            SELECT §SUM(age, 1) FROM t                           => SUM takes 1 argument, not 2
            SELECT SUM(§*) FROM t                                => '*' is not
            SELECT §SUM(city) FROM t                             => SUM needs a number, not text
            SELECT age FROM t ORDER BY §2                        => names no column
            SELECT DISTINCT age FROM t ORDER BY §ok              => with DISTINCT
            SELECT age FROM t WHERE §age                         => WHERE needs a boolean
            SELECT ok §+ 1 FROM t                                => needs a number, not a boolean
            SELECT born §+ born FROM t                           => has no meaning
            SELECT age FROM t WHERE born §> 2020                 => cannot mix a date and an integer
            SELECT age FROM t WHERE city §= 1                    => cannot mix an integer and text
            SELECT age FROM t WHERE city §< 'M'                  => order of encrypted text
            SELECT §LEAST(city, 'M') FROM t                      => order of encrypted text
            SELECT age FROM t WHERE city §= "home town"          => with another column
            SELECT age FROM t WHERE city §= region               => with another column
            SELECT §CASE WHEN ok THEN region END FROM t          => clear text by an encrypted value
            SELECT COUNT(*) FROM t GROUP BY §born                => 65536 groups (65536 for born), and the limit is 1024
            SELECT COUNT(*) FROM t GROUP BY §age, city, age % 3 => 1536 groups (256 for age × 2 for city × 3 for age % 3)
            SELECT §COUNT(DISTINCT amount) FROM t                => the limit is 1024
            SELECT §SUM(amount / age) FROM t                     => round each first
            SELECT §ABS(DISTINCT age) FROM t                     => takes no DISTINCT
            SELECT §COALESCE() FROM t                            => takes at least 1 argument, not 0
            SELECT age §IS TRUE FROM t                           => IS TRUE needs a boolean
            SELECT age §BETWEEN 1 AND born FROM t                => BETWEEN cannot mix
            SELECT age §/* FROM t                                => never closed
            SELECT huge * huge §* 2 FROM t                       => 257 bits
            SELECT §SOUNDEX(city) FROM t                         => the function SOUNDEX is not
            SELECT §MEDIAN(age) FROM t                           => how often each value occurs
            SELECT §STDDEV(DISTINCT age) FROM t                  => DISTINCT in STDDEV is not
            SELECT §ROUND(amount, age) FROM t                    => needs a constant from -76 to 76
            SELECT §EXTRACT(EON FROM born) FROM t                => EXTRACT with EON is not
            SELECT §EXTRACT(YEAR FROM age) FROM t                => needs a date or a timestamp
            SELECT §TO_CHAR(born, 'yyyy at') FROM t              => double quotes
            SELECT §LOWER(age) FROM t                            => LOWER needs text
            SELECT region §LIKE 'a!' ESCAPE '!' FROM t           => must not end with its escape
            SELECT born §AT TIME ZONE '+2' FROM t                => is not a time zone
            SELECT §PERCENTILE_CONT(2) WITHIN GROUP (ORDER BY age) FROM t => from 0 to 1
            SELECT STRING_AGG(DISTINCT city, ',' ORDER BY §age) FROM t => the order of what it lists
            SELECT §SUM(huge * huge) FROM t                      => the limit is 256
            """)
    void namesTheCauseAndItsPlace(String marked, String cause) {
        assertThatThrownBy(() -> check(marked.replace("§", "")))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining(cause)
                .hasMessageStartingWith("SQL line 1, column " + (marked.indexOf('§') + 1) + ": ");
    }

    @Test
    void saysHowToNameAnAwkwardTable() {
        List<String> names = List.of("2024", "sales-data");
        for (String name : names) {
            assertThatThrownBy(() -> check("SELECT age FROM " + name + " WHERE ok", names))
                    .hasMessageContaining("in double quotes, or call it t");
            check("SELECT age FROM \"" + name + "\"", names);
        }
        assertThatThrownBy(() -> check("SELECT age FROM loans.csv")).hasMessageEndingWith("call it loans or t");
        assertThatThrownBy(() -> check("SELECT age FROM sales", names))
                .hasMessageEndingWith("call it \"2024\" or \"sales-data\" or t");
    }

    @Test
    void carriesACodeAPositionAndARemedy() {
        assertThatThrownBy(() -> check("SELECT age\nFROM t WHERE city < 'M'"))
                .isInstanceOfSatisfying(GyreException.class, refusal -> {
                    assertThat(refusal.code()).isEqualTo(ErrorCode.NOT_SUPPORTED);
                    assertThat(refusal.position()).contains(new TextPosition(2, 19));
                    assertThat(refusal.remedies())
                            .extracting(Remedy::setting)
                            .containsExactly(Remedy.Setting.CLEAR, Remedy.Setting.REVEAL);
                });
    }

    @Test
    void countsLinesAndCodePoints() {
        assertThatThrownBy(() -> check("SELECT age -- why\r\n\r\n\n\nFROM t WHERE city = '😀' AND nope"))
                .hasMessageStartingWith("SQL line 5, column 29: there is no column nope");
    }

    @Test
    void statesItsLimits() {
        assertThatThrownBy(() -> check(" ")).hasMessageContaining("empty");
        assertThatThrownBy(() -> check("SELECT 1 FROM t" + " ".repeat(65_536))).hasMessageContaining("limit is 65536");
        assertThatCode(() -> check("SELECT " + "(".repeat(590) + "age" + "+1)".repeat(590) + " FROM t"))
                .doesNotThrowAnyException();
        for (String deep : List.of(
                "(".repeat(20_000) + "1" + ")".repeat(20_000),
                "age" + "+1".repeat(20_000),
                "NOT ".repeat(15_000) + "ok",
                "- ".repeat(30_000) + "age",
                "ABS(".repeat(10_000) + "age" + ")".repeat(10_000),
                "ok" + " IS NULL".repeat(8_000))) {
            assertThatThrownBy(() -> check("SELECT " + deep + " FROM t")).hasMessageContaining("600 steps deep");
        }
        assertThatCode(() -> check("SELECT age FROM t WHERE ok" + " OR age = 7".repeat(2_000)))
                .doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"(|)", "ABS(|)", "CASE WHEN | THEN 1 END", "NULLIF(|, 1)", "CAST(| AS INT)", "age IN (|)"})
    void refusesAFaultAtTheDeepestNesting(String open, String close) {
        assertThatThrownBy(() ->
                        check("SELECT " + (open + " ").repeat(31) + "age + + *" + (" " + close).repeat(31) + " FROM t"))
                .isInstanceOf(GyreException.class);
    }

    /** Whatever a slip of the hand makes of a query, it is planned or refused, and nothing else is thrown. */
    @Test
    void survivesTypingErrors() {
        List<String> words = List.of(
                ("SELECT DISTINCT t . city AS c , COUNT ( * ) , SUM ( CASE WHEN ok THEN - amount / 2.5 ELSE NULL END ) ,"
                                + " MIN ( CAST ( age AS DECIMAL ( 9 , 2 ) ) ) FROM loans t WHERE born + INTERVAL '3' MONTH > DATE '2020-01-01'"
                                + " AND NOT age BETWEEN 1 AND 9 OR region IN ( 'a' , 'b' ) AND amount IS NOT NULL GROUP BY city"
                                + " HAVING AVG ( age ) >= 1 ORDER BY 2 DESC NULLS LAST LIMIT 5 OFFSET 1 ;")
                        .split(" "));
        check(String.join(" ", words));
        Random random = new Random(1);
        for (int i = 0; i < 600; i++) {
            List<String> typed = new ArrayList<>(words);
            int place = random.nextInt(words.size());
            String other = words.get(random.nextInt(words.size()));
            switch (i % 3) {
                case 0 -> typed.remove(place);
                case 1 -> typed.add(place, other);
                default -> typed.set(place, other);
            }
            String sql = String.join(" ", typed);
            assertThatCode(() -> refuseOrPlan(sql)).as(sql).doesNotThrowAnyException();
        }
    }

    private static void refuseOrPlan(String sql) {
        try {
            check(sql);
        } catch (GyreException e) {
            if (!e.getMessage().startsWith("SQL line 1, column ")) {
                throw e;
            }
        }
    }

    private static void check(String sql, List<String> names) {
        List<String> all = Stream.concat(names.stream(), Stream.of("t")).toList();
        QueryPlanner.plan(
                        sql,
                        List.of(new Catalog(all, SCHEMA, 1000, Collections.nCopies(SCHEMA.storedSize(), 2), true)),
                        false)
                .check(QueryPlan.MAX_SECRET_GROUPS);
    }
}
