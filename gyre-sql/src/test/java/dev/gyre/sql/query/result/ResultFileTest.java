package dev.gyre.sql.query.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.GyreException;
import dev.gyre.ServerKey.Feature;
import dev.gyre.TestKeys;
import dev.gyre.spi.Keys;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import dev.gyre.sql.query.Workbench;
import dev.gyre.sql.query.client.AnswerColumn;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultFileTest {
    private static final QueryOptions BOOTSTRAPS = QueryOptions.defaults().withMethod(QueryMethod.BOOTSTRAP);

    private final ClientKey key = TestKeys.simulated();

    @TempDir
    Path folder;

    private Workbench bench;

    @BeforeEach
    void open() throws IOException {
        bench = new Workbench(folder, key)
                .with(BOOTSTRAPS)
                .inPieces(2, 2)
                .add("a,b,city\n5,1,Oslo\n9,,Rome\n7,2,Rome\n3,3,Oslo\n");
    }

    @AfterEach
    void close() {
        bench.close();
    }

    @Test
    void holdsNothingOfRowsThatFailOrOfValuesUnderANull() throws IOException {
        assertThat(bench.ask("SELECT a + b, city FROM t WHERE a = 5 OR a = 9")).isEqualTo("6,Oslo; NULL,Rome");
        try (ResultReader file = new ResultReader(bench.result())) {
            ResultReader.Reading reader = file.part(0);
            Batch passed = reader.next().orElseThrow();
            assertThat(key.decryptLongs(passed.secret(1))).containsExactly(6, 0);
            Batch failed = reader.next().orElseThrow();
            for (int column = 0; column < failed.columns().size(); column++) {
                assertThat(key.decryptBigIntegers(failed.secret(column))).containsOnly(BigInteger.ZERO);
            }
        }
    }

    @Test
    void cutsRowsIntoShortBatchesOnlyIfTheyCannotBePacked() throws IOException {
        assertThat(batchRows()).containsExactly(500, 500);
        assertThat(batchRows(Feature.COMPRESSION)).containsExactly(1_000);
    }

    private List<Integer> batchRows(Feature... features) throws IOException {
        List<Integer> rows = new ArrayList<>();
        try (Workbench wide =
                new Workbench(folder, key, features).with(BOOTSTRAPS).add("x\n" + "4000000000\n".repeat(999) + "7\n")) {
            assertThat(wide.ask("SELECT x FROM t WHERE x + 1 < 9")).isEqualTo("7");
            try (ResultReader file = new ResultReader(wide.result())) {
                ResultReader.Reading reader = file.part(0);
                for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
                    rows.add(batch.get().rows());
                }
            }
        }
        return rows;
    }

    @Test
    void givesNoRowOfAFileThatIsCutOrAltered() throws IOException {
        bench.query("SELECT a * 2, city FROM t");
        byte[] whole = Files.readAllBytes(bench.result());
        for (int place = 0; place < whole.length; place += 37) {
            byte[] altered = whole.clone();
            altered[place] ^= 4;
            for (byte[] damaged : List.of(altered, Arrays.copyOf(whole, place))) {
                Files.write(bench.result(), damaged);
                assertThatThrownBy(() -> DecryptedResult.open(bench.result(), key))
                        .isInstanceOf(GyreException.class);
            }
        }
    }

    @Test
    void refusesAnotherOwnersKeysAndKeepsTheOldResult() throws IOException {
        ClientKey other = Keys.simulated();
        bench.query("SELECT SUM(a) FROM t");
        assertThatThrownBy(() -> DecryptedResult.open(bench.result(), other)).hasMessageContaining("same owner");
        try (Engine engine = Engine.open(other.serverKey())) {
            assertThatThrownBy(() -> Tables.query(bench.files(), "SELECT COUNT(*) FROM t", engine, bench.result()))
                    .hasMessageContaining("same owner");
        }
        assertThat(Workbench.text(DecryptedResult.open(bench.result(), key).toList()))
                .isEqualTo("24");
    }

    @Test
    void neverReplacesItsTable() {
        assertThatThrownBy(() -> Tables.query(
                        bench.files(),
                        "SELECT a FROM t",
                        bench.engine(),
                        bench.files().getFirst()))
                .hasMessageContaining("is an input");
    }

    @Test
    void aDamagedRowGroupLeavesNoResult() throws IOException {
        byte[] table = Files.readAllBytes(bench.files().getFirst());
        table[table.length * 3 / 4] ^= 1;
        Files.write(bench.files().getFirst(), table);
        assertThatThrownBy(() -> bench.query("SELECT * FROM t WHERE city = 'Oslo'"))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining("damaged");
        assertThat(bench.result()).doesNotExist();
    }

    @Test
    void summarisesWhatTheServerKnows() throws IOException {
        String sql = "SELECT city, SUM(a) AS total FROM t GROUP BY city";
        bench.query(sql);
        ResultSummary summary = ResultSummary.of(bench.result());
        assertThat(summary.fields()).extracting(AnswerColumn::name).containsExactly("city", "total");
        assertThat(summary).isEqualTo(new ResultSummary(sql, summary.fields(), 2, true, 2, 1, 1, Optional.empty()));
    }
}
