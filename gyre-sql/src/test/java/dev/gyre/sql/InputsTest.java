package dev.gyre.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that come from elsewhere than a plain CSV file. */
class InputsTest {
    private static final Path PARQUET = Path.of(System.getProperty("gyre.root"), "gyre-sql/src/test/resources/parquet");

    @TempDir
    Path folder;

    private final ClientKey key = TestKeys.simulated();
    private final CsvOptions.Builder options = CsvOptions.builder().force();

    private Path table() {
        return folder.resolve("t.gyre");
    }

    private List<List<Cell>> decrypted() throws IOException {
        return Tables.decrypt(table(), key).toList();
    }

    private List<List<Cell>> encrypt(Path file) throws IOException {
        Tables.encrypt(file, key, table(), options.build(), Progress.NONE);
        return decrypted();
    }

    private void encrypt(List<List<?>> rows) throws IOException {
        Tables.encrypt(List.of("a", "b"), rows.iterator(), key, table(), options.build(), Progress.NONE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"snappy", "gzip", "zstd"})
    void readsWhatDuckDbWroteExactly(String compression) throws IOException {
        List<List<Cell>> rows = encrypt(PARQUET.resolve(compression + ".parquet"));
        assertThat(rows.getFirst())
                .hasToString(
                        "[-9223372036854775808, 255, 4294967295, 18446744073709551615, -0.05, 1.5000,"
                                + " -9999999999999999999999999999.9999999999, 1969-12-31, 1969-12-31 23:59:59.999999,"
                                + " 2024-02-29 01:02:03.000000001, 2024-06-01 10:00:00+00, true, Málaga, 0.1, 0.30000000000000004]");
        assertThat(rows.get(1)).containsOnly(Cell.NULL);
        assertThat(rows.get(2))
                .doesNotContain(Cell.NULL)
                .hasToString("[7, 0, 0, 0, 12.00, 0.0000, 0.0000000000, 2024-02-29, 2024-01-01 00:00:00,"
                        + " 1969-12-31 23:59:59.5, 1970-01-01 00:00:00+00, false, , 2.5, 1000.00000000000000000]");
    }

    @Test
    void namesACompressionThatItLacks() {
        assertThatThrownBy(() -> encrypt(PARQUET.resolve("lz4.parquet"))).hasMessageContaining("compressed with LZ4");
    }

    @Test
    void theEmptyTextIsNotNull() throws IOException {
        String sql = "SELECT COUNT(city), COUNT(*) FILTER (WHERE city = ''), MIN(city) IS NULL FROM snappy";
        assertThat(Tables.simulate(PARQUET.resolve("snappy.parquet"), sql, CsvOptions.DEFAULTS)
                        .toList())
                .hasToString("[[2, 1, false]]");
    }

    @Test
    void roundsFloatsAloneAndOnlyToADeclaredType() throws IOException {
        Path file = PARQUET.resolve("snappy.parquet");
        options.columns(List.of("ratio", "price")).type("ratio", "decimal(9,2)");
        assertThat(encrypt(file).getFirst()).hasToString("[0.30, -0.05]");
        CsvOptions undeclared =
                CsvOptions.builder().columns(List.of("ratio", "price")).force().build();
        assertThatThrownBy(() -> Tables.append(file, key, table(), undeclared, Progress.NONE))
                .hasMessageContaining("row 1, column ratio: the value has more decimal places");
        options.type("price", "decimal(9,1)");
        assertThatThrownBy(() -> encrypt(file)).hasMessageContaining("row 1, column price");
    }

    @Test
    void refusesNestedColumnsByNameUnlessTheyAreLeftOut() throws IOException {
        Path file = PARQUET.resolve("nested.parquet");
        assertThatThrownBy(() -> encrypt(file)).hasMessageContaining("column tags is nested");
        options.columns(List.of("id", "a.b"));
        assertThat(encrypt(file)).hasToString("[[1, 5]]");
        options.columns(List.of("odd"));
        assertThatThrownBy(() -> encrypt(file)).hasMessageContaining("column odd: the value is NaN");
    }

    @Test
    void readsGzipAndRefusesFilesThatAreCutShort() throws IOException {
        Path packed = folder.resolve("rows.csv.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            out.write("n,city\n1,Oslo\n2,Lyon\n".getBytes(UTF_8));
        }
        assertThat(encrypt(packed)).hasToString("[[1, Oslo], [2, Lyon]]");
        for (Path file : List.of(packed, PARQUET.resolve("zstd.parquet"))) {
            byte[] whole = Files.readAllBytes(file);
            Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(whole, whole.length - 5));
            assertThatThrownBy(() -> encrypt(cut))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContaining("damaged");
        }
    }

    @Test
    void encryptsAndAppendsFromAnIterator() throws IOException {
        encrypt(List.of(List.of(1, "NA"), Arrays.asList(new BigDecimal("2.5"), null)));
        Tables.append(
                List.of("b", "a"),
                List.of(List.of("x", 3L)).iterator(),
                key,
                table(),
                CsvOptions.DEFAULTS,
                Progress.NONE);
        assertThat(decrypted()).hasToString("[[1.0, NA], [2.5, ], [3.0, x]]");

        assertThatThrownBy(() -> encrypt(List.of(List.of(1, 2), List.of("one", 2))))
                .hasMessageContaining("row 2, column a");
        assertThatThrownBy(() -> encrypt(List.of(List.of(1)))).hasMessageContaining("1 values for 2 columns");
        assertThatThrownBy(() -> encrypt(List.of(List.of(1e300, 1)))).hasMessageContaining("does not fit");
        assertThat(decrypted()).hasSize(3);
    }

    @Test
    void encryptsAResultSet() throws Exception {
        try (Connection h2 = DriverManager.getConnection("jdbc:h2:mem:");
                Statement statement = h2.createStatement();
                ResultSet rows = statement.executeQuery("""
                        SELECT X AS id, CAST(X AS DECIMAL(9, 2)) AS pay, NULLIF(X, 2) = 1 AS odd, DATE '1500-01-01' AS d,
                            TIMESTAMP '2024-03-31 02:30:00' AS clock,
                            TIMESTAMP WITH TIME ZONE '2024-01-01 00:00:00+01' AS moment, 'é' AS word,
                            CAST(NULL AS DATE) AS never
                        FROM SYSTEM_RANGE(1, 2)""")) {
            Tables.encrypt(rows, key, table(), options.build(), Progress.NONE);
        }
        String rest = "1500-01-01, 2024-03-31 02:30:00, 2023-12-31 23:00:00+00, é, ]";
        assertThat(decrypted()).hasToString("[[1, 1.00, true, " + rest + ", [2, 2.00, , " + rest + "]");
        assertThat(Tables.inspect(table()).toString()).contains("NEVER=date");
    }
}
