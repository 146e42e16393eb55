package dev.gyre.sql.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.TestKeys;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An enum sorts in the order of its list, wherever the query runs. */
class EnumOrderTest {
    private static final String TYPE = "enum('small', 'medium', 'large') null";
    private static final String ROWS = "id,size\n1,large\n2,small\n3,\n4,medium\n5,large\n";

    @TempDir
    Path folder;

    private Workbench fill(Workbench bench, String type) throws IOException {
        bench.files().clear();
        return bench.add(ROWS, CsvOptions.builder().narrow().type("size", type).build());
    }

    /** @param alone whether the server can finish it to the answer alone */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            true  | SELECT id FROM t ORDER BY size, id                                      | 3; 2; 4; 1; 5
            true  | SELECT DISTINCT size FROM t ORDER BY size DESC LIMIT 2                  | large; medium
            true  | SELECT size, COUNT(*) FROM t GROUP BY size ORDER BY 1                   | NULL,1; small,1; medium,1; large,2
            true  | SELECT size FROM t GROUP BY size HAVING size > 'small' ORDER BY 1       | medium; large
            true  | SELECT MIN(size), MAX(size), MAX(size) FILTER (WHERE id IN (2, 4)) FROM t | small,large,medium
            true  | SELECT MAX(size) FROM t WHERE id = 3                                    | NULL
            true  | SELECT SUM(id) FROM t WHERE size < 'large'                              | 6
            true  | SELECT SUM(id) FROM t WHERE size BETWEEN 'medium' AND 'large'           | 10
            true  | SELECT MIN(size::TEXT), MAX(UPPER(size)) FROM t                         | large,SMALL
            false | SELECT id FROM t ORDER BY COALESCE(size, 'medium'), id                  | 2; 3; 4; 1; 5
            false | SELECT id FROM t ORDER BY COALESCE(size, 'none'), id                    | 1; 5; 4; 3; 2
            false | SELECT size FROM t GROUP BY size                                        | NULL; large; medium; small
            false | SELECT LEAST(size, 'medium') FROM t                                     | medium; small; NULL; medium; medium
            false | SELECT id FROM t WHERE size >= (SELECT MAX(size) FROM t)                | 1; 5
            false | SELECT id FROM t WHERE size < ANY (SELECT size FROM t) ORDER BY id      | 2; 4
            false | SELECT MAX(s) FROM (SELECT size s FROM t ORDER BY id LIMIT 2) a         | large
            false | SELECT size FROM t WHERE id < 3 UNION SELECT 'medium' ORDER BY 1        | small; medium; large
            false | SELECT b.size FROM t a LEFT JOIN t b ON a.id = b.id + 1 ORDER BY 1      | NULL; NULL; small; medium; large
            false | SELECT RANK() OVER (ORDER BY size), MIN(size) OVER () FROM t ORDER BY id LIMIT 2 | 4,small; 2,small
            false | SELECT PERCENTILE_DISC(0.25) WITHIN GROUP (ORDER BY size) FROM t        | small
            false | SELECT MODE() WITHIN GROUP (ORDER BY size) FROM t WHERE id < 5          | small
            """)
    void onEveryPath(boolean alone, String sql, String expected) throws IOException {
        try (Workbench bench = fill(new Workbench(folder, TestKeys.simulated()), TYPE)) {
            for (QueryMethod method : List.of(QueryMethod.AUTO, QueryMethod.BOOTSTRAP)) {
                bench.with(QueryOptions.defaults().withMethod(method));
                assertThat(bench.hiding(false).ask(sql)).as("by %s", method).isEqualTo(expected);
                assertThat(bench.hiding(true).ask(sql))
                        .as("prepared, by %s", method)
                        .isEqualTo(expected);
            }
            bench.hiding(false).with(QueryOptions.defaults());
            assertThat(fill(bench, TYPE + " clear").ask(sql)).as("clear").isEqualTo(expected);
            if (alone) {
                assertThat(fill(bench.underPublicKey(), TYPE).ask(sql))
                        .as("alone")
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void aScanComparesPlaces() throws IOException {
        try (Workbench bench = fill(new Workbench(folder, TestKeys.simulated()), TYPE)) {
            bench.with(QueryOptions.defaults().withMethod(QueryMethod.SCAN));
            for (boolean hiding : List.of(false, true)) {
                assertThat(bench.hiding(hiding).ask("SELECT SUM(id), MIN(size) FROM t WHERE size > 'small'"))
                        .isEqualTo("10,medium");
            }
        }
    }

    @Test
    void aTextThatIsNotListedHasNoPlace() throws IOException {
        try (Workbench bench = fill(new Workbench(folder, TestKeys.simulated()), TYPE)) {
            assertThatThrownBy(() -> bench.ask("SELECT id FROM t WHERE size >= 'huge'"))
                    .hasMessageContaining("'huge' is not in it");
            assertThat(bench.ask("SELECT id FROM t WHERE size = 'huge' OR size::TEXT > 'n'"))
                    .isEqualTo("2");
        }
    }
}
