package dev.gyre.sql.query.result;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.GyreException;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.internal.Access;
import dev.gyre.internal.squash.SquashedBlocks;
import dev.gyre.spi.Ciphertexts;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.Workbench;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SquashedQueryTest {
    private static final String TABLE = IntStream.range(0, 300)
            .mapToObj(i -> i + "," + (i % 7 == 0 ? "" : i * 37 % 1001 - 500) + "," + (i % 3 == 0 ? "Oslo" : "Lima"))
            .collect(joining("\n", "id,amount,city\n", "\n"));

    private static final QueryOptions SQUASH = QueryOptions.defaults().withSquash(true);

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT COUNT(*), SUM(amount), MIN(amount) FROM t WHERE amount > 0",
                "SELECT city, AVG(amount) FROM t GROUP BY city",
                "SELECT id, SUM(amount) FROM t GROUP BY id",
                "SELECT * FROM t",
                "SELECT id, city, amount + 1 FROM t",
                "SELECT city, amount FROM t WHERE amount < -400"
            })
    void theAnswerStaysAndAllOfItIsSquashedInSmallBatches(String sql) throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.simulated())) {
            bench.add(TABLE, CsvOptions.builder().narrow().clear("id").build());
            assertSquashedAlike(bench, TestKeys.simulated(), sql);
        }
    }

    @Test
    void theRealKernelsAgree() throws IOException {
        try (Workbench bench = new Workbench(folder, TestKeys.toy()).add("x\n3\n-8\n7\n")) {
            assertSquashedAlike(bench, TestKeys.toy(), "SELECT x, x + 1 FROM t");
        }
    }

    private static void assertSquashedAlike(Workbench bench, ClientKey key, String sql) throws IOException {
        String expected = bench.ask(sql);
        assertThat(ResultSummary.of(bench.result()).finalForm()).isEmpty();
        List<Long> reports = new ArrayList<>();
        try (Engine engine = Engine.open(key.serverKey(ServerKey.Feature.SQUASHING));
                Query query = Query.prepare(sql, bench.files(), SQUASH)) {
            Tables.query(bench.files(), sql, engine, bench.result(), SQUASH, (done, _) -> reports.add(done));
            assertThat(reports).isSorted().endsWith(query.explain(engine).cost().work());
        }
        assertThat(Workbench.text(DecryptedResult.open(bench.result(), key).toList()))
                .isEqualTo(expected);
        assertThat(ResultSummary.of(bench.result()).finalForm().map(Ciphertexts.FinalForm::name))
                .hasValue("squashed");
        try (ResultReader file = new ResultReader(bench.result())) {
            ResultReader.Reading reader = file.part(0);
            for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
                long blocks = 0;
                for (Batch.Vector column : batch.get().columns()) {
                    if (column instanceof Batch.Secret secret) {
                        assertThat(Access.column(secret.values()).pieces()).hasOnlyElementsOfType(SquashedBlocks.class);
                        blocks += Access.column(secret.values()).blocks();
                    }
                }
                assertThat(blocks).isBetween(1L, 1024L);
            }
        }
    }

    @Test
    void aKeyThatCannotSquashIsRefusedBeforeAnyBootstrap() throws IOException {
        List<Long> reports = new ArrayList<>();
        try (Workbench bench = new Workbench(folder, TestKeys.simulated()).add(TABLE)) {
            assertThatExceptionOfType(GyreException.class)
                    .isThrownBy(() -> Tables.query(
                            bench.files(),
                            "SELECT SUM(amount) FROM t",
                            bench.engine(),
                            bench.result(),
                            SQUASH,
                            (done, _) -> reports.add(done)))
                    .withMessageContaining("Feature.SQUASHING");
            assertThat(reports).isEmpty();
            assertThat(bench.result()).doesNotExist();
        }
    }
}
