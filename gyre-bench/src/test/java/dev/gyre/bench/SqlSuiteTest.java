package dev.gyre.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.sql.Cell;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.query.Query;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TPC-H as published, on the simulated kernels, with each answer checked against H2's. */
class SqlSuiteTest {
    @TempDir
    Path folder;

    private Query.Outcome run(TpchQuery tpch, int rows, QueryMethod method) throws IOException {
        ClientKey key = TestKeys.simulated();
        List<LineItems> parts = LineItems.inParts(rows, 1);
        QueryOptions options = QueryOptions.defaults().withMethod(method);
        Path result = folder.resolve("result.gyre");
        Query.Outcome outcome;
        try (Engine engine =
                        Engine.open(key.serverKey(), EngineOptions.defaults().withDevices("cpu"));
                Query query =
                        Query.prepare(tpch.sql, parts.getFirst(), "lineitem", Map.of(), key, options, Progress.NONE);
                OutputStream out = Files.newOutputStream(result)) {
            outcome = query.run(engine, out, Progress.NONE);
        }
        TpchQuery.check(Tables.decrypt(result, key).toList(), tpch.answer(parts));
        return outcome;
    }

    @Test
    void q6TakesAtMost100BootstrapsARow() throws IOException {
        assertThat(run(TpchQuery.Q6, 1_000, QueryMethod.BOOTSTRAP).bootstraps()).isBetween(1_000L, 100_000L);
    }

    @Test
    void q1TakesAtMost1100BootstrapsARow() throws IOException {
        assertThat(run(TpchQuery.Q1, 200, QueryMethod.BOOTSTRAP).bootstraps()).isBetween(200L, 220_000L);
    }

    @Test
    void bothAreScannedUnasked() throws IOException {
        for (TpchQuery query : TpchQuery.values()) {
            Query.Outcome outcome = run(query, 500, QueryMethod.AUTO);
            assertThat(outcome.bootstraps()).isZero();
            assertThat(outcome.products()).isBetween(500L, 500L * 32);
        }
    }

    @Test
    void q6WithHiddenConstantsTakesTwoProductsABit() throws IOException {
        ClientKey key = TestKeys.simulated();
        try (Engine engine =
                        Engine.open(key.serverKey(), EngineOptions.defaults().withDevices("cpu"));
                Query query = Query.prepare(
                                TpchQuery.Q6.sql,
                                LineItems.inParts(500, 1).getFirst(),
                                "lineitem",
                                Map.of(),
                                key,
                                QueryOptions.defaults(),
                                Progress.NONE)
                        .hiding(key)) {
            assertThat(query.explain(engine).cost().products()).isBetween(500L * 84, 500L * 92);
        }
    }

    @Test
    void aWrongAnswerFailsTheCheck() {
        List<List<String>> expected = TpchQuery.Q6.answer(LineItems.inParts(10, 1));
        assertThatThrownBy(() -> TpchQuery.check(List.of(List.of(new Cell.Int(0))), expected))
                .hasMessageContaining("H2's is");
    }
}
