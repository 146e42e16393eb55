package dev.gyre.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.TestKeys;
import dev.gyre.bench.measure.Measurement;
import dev.gyre.cli.Benchmarks.SqlOptions;
import dev.gyre.sql.Cell;
import dev.gyre.sql.QueryMethod;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** All of TPC-H on the simulated kernels, with each answer checked against H2's. */
class TpchSuiteTest {
    @Test
    @Tag("full")
    void everyQueryHasH2sAnswer() throws IOException {
        List<Measurement> queries = new ArrayList<>();
        new TpchSuite(new SqlOptions(TpchSuite.PARTS, 0, QueryMethod.AUTO, null))
                .run(0.01, TestKeys.simulated(), "cpu", queries::add);
        assertThat(queries).hasSize(22).allMatch(query -> query.batch() > 0, "has rows");
        assertThat(queries)
                .filteredOn(query -> Objects.equals(query.details().get("rows_sent"), 0L))
                .extracting(Measurement::name)
                .contains("q1", "q3", "q4", "q5", "q6", "q7", "q8", "q10", "q12", "q14", "q18", "q21");
        assertThat(queries)
                .allMatch(query -> Objects.equals(query.details().get("bootstraps"), 0L), "takes no bootstraps");
    }

    @Test
    void aWrongAnswerFailsTheCheck() {
        List<@Nullable Object> row = new ArrayList<>(List.of(new BigDecimal("1.006")));
        assertThatThrownBy(() ->
                        TpchSuite.check(1, List.of(List.of(new Cell.Decimal(new BigDecimal("1.00")))), List.of(row)))
                .hasMessageContaining("H2's is");
        assertThatThrownBy(() -> TpchSuite.check(1, List.of(), List.of(row))).hasMessageContaining("H2's is");
    }
}
