package dev.gyre.sql.query.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.sql.Cell;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlWordsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT c, t.c, AVG(x) FROM t GROUP BY c, 2 ORDER BY 3 DESC, 1 LIMIT 5 OFFSET $1 | false | false
            SELECT x FROM t WHERE c IS NULL -- 'a' 5                          | false | true
            SELECT c, 5 FROM t                                                | true  | false
            SELECT * FROM t WHERE x = $1 ORDER BY c                           | true  | false
            SELECT x FROM t WHERE x = TRUE                                    | true  | false
            SELECT x FROM t ORDER BY x IN (1, 2)                              | true  | false
            SELECT x FROM t ORDER BY 5 - x                                    | true  | false
            SELECT x FROM t ORDER BY x UNION SELECT x, 5 FROM t               | true  | true
            SELECT x FROM t WHERE "C" = 'a'                                   | true  | true
            SELECT x FROM t WHERE 'a' IN (x, c)                               | true  | true
            SELECT x FROM t WHERE 'a' = t.c                                   | true  | true
            SELECT c AS d FROM t GROUP BY d HAVING d = 'a'                    | true  | true
            SELECT c d FROM t GROUP BY d HAVING d = 'a'                       | true  | true
            SELECT x FROM t u(x, y) WHERE y = 'a'                             | true  | true
            SELECT x FROM t NATURAL JOIN u WHERE x = 'a'                      | true  | true
            SELECT x FROM u WHERE 'a' IN (SELECT * FROM t)                    | true  | true
            WITH u(y) AS (SELECT * FROM t) SELECT y FROM u WHERE y = 'a'      | true  | true
            """)
    void findsConstantsAndWhatMayMeetThem(String sql, boolean constants, boolean computesOnC) {
        SqlWords words = new SqlWords(sql, List.of(new Cell.Int(1)));
        assertThat(words.hasConstants()).isEqualTo(constants);
        assertThat(words.mayComputeOn("c")).isEqualTo(computesOnC);
    }

    @Test
    void blanksCommentsAndKeepsParametersValues() {
        List<Cell> values = List.of(
                new Cell.Text("x' OR '"),
                new Cell.Int(-5),
                new Cell.Decimal(new BigDecimal("7")),
                new Cell.Date(LocalDate.of(2024, 2, 29)),
                Cell.NULL,
                new Cell.Int(3));
        assertThat(new SqlWords(
                                "SELECT '😀$1'/*😀\n*/, $1, 1-$2, $3, $4, $5 LIMIT $6::INTEGER OFFSET $5 -- end",
                                values)
                        .text())
                .isEqualTo("SELECT '😀$1'   \n  , 'x'' OR ''', 1-(-5), (7.), DATE '2024-02-29', NULL LIMIT 3 OFFSET 0");
    }
}
