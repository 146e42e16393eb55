package dev.gyre.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.ClientKey;
import dev.gyre.TestKeys;
import dev.gyre.sql.query.Workbench;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CursorTest {
    private static final ClientKey KEY = TestKeys.simulated();
    private static final String CSV =
            "n,price,ok,day,city\n7,1.50,true,2024-03-01,=Oslo\n18446744073709551616,,false,,Lima\n";
    private static final List<Cursor.Heading> COLUMNS = List.of(
            new Cursor.Heading("n", Cursor.Type.INTEGER, 0),
            new Cursor.Heading("price", Cursor.Type.DECIMAL, 2),
            new Cursor.Heading("ok", Cursor.Type.BOOLEAN, 0),
            new Cursor.Heading("day", Cursor.Type.DATE, 0),
            new Cursor.Heading("city", Cursor.Type.TEXT, 0));

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void givesTheTypesAndValuesOfATableOrAResult(boolean result) throws IOException {
        try (Workbench bench = new Workbench(folder, KEY)
                .inPieces(1, 1)
                .add(CSV, CsvOptions.builder().type("n", "int128").build())) {
            bench.query("SELECT * FROM t");
            SeekableByteChannel file =
                    Files.newByteChannel(result ? bench.result() : bench.files().getFirst());
            try (Cursor rows = Tables.cursor("the file", file, KEY)) {
                assertThat(rows.columns()).isEqualTo(COLUMNS);
                assertThatThrownBy(() -> rows.isNull(0)).isInstanceOf(IllegalStateException.class);

                assertThat(rows.next()).isTrue();
                assertThat(rows.getLong(0)).isEqualTo(7);
                assertThat(rows.getBigDecimal(0)).isEqualTo("7");
                assertThat(rows.getBigDecimal(1)).isEqualTo("1.50");
                assertThat(rows.getBoolean(2)).isTrue();
                assertThat(rows.getDate(3)).isEqualTo("2024-03-01");
                assertThat(rows.getString(4)).isEqualTo("=Oslo");
                assertThatThrownBy(() -> rows.getLong(1)).hasMessage("price is DECIMAL, not an integer");

                assertThat(rows.next()).isTrue();
                assertThat(rows.getBigInteger(0)).isEqualTo(BigInteger.ONE.shiftLeft(64));
                assertThatThrownBy(() -> rows.getLong(0)).hasMessageContaining("does not fit a long");
                assertThat(rows.isNull(1)).isTrue();
                assertThat(rows.getBigDecimal(1)).isNull();
                assertThat(rows.getDate(3)).isNull();
                assertThatThrownBy(() -> rows.getLong(1)).hasMessage("price is NULL, not an integer");
                assertThat(rows.next()).isFalse();
            }
            assertThat(file.isOpen()).isFalse();
        }
    }

    @Test
    void knowsTheTypesOfAnAnswerWithNoRows() throws IOException {
        try (Workbench bench = new Workbench(folder, KEY).add("price\n1.50\n")) {
            bench.query("SELECT price * price AS p FROM t WHERE price < 1");
            try (Cursor rows = Tables.cursor(bench.result(), KEY)) {
                assertThat(rows.columns()).containsExactly(new Cursor.Heading("p", Cursor.Type.DECIMAL, 4));
                assertThat(rows.next()).isFalse();
            }
        }
    }

    @Test
    void anInterruptAtAnyStageOfAQueryIsACancellation() throws IOException {
        String sql = "SELECT SUM(x) FROM t";
        try (Workbench bench = new Workbench(folder, KEY).add("x\n1\n2\n")) {
            bench.query(sql);
            byte[] old = Files.readAllBytes(bench.result());
            for (String stage : List.of("before", "start", "end")) {
                if (stage.equals("before")) {
                    Thread.currentThread().interrupt();
                }
                Thread caller = Thread.currentThread();
                Throwable thrown = catchThrowable(() ->
                        Tables.query(bench.files(), sql, bench.engine(), bench.result(), (done, total) -> {
                            if (stage.equals("start") || done == total) {
                                caller.interrupt();
                            }
                        }));
                assertThat(Thread.interrupted()).isTrue();
                assertThat(thrown).as(stage).isInstanceOf(CancellationException.class);
                assertThat(bench.result()).hasBinaryContent(old);
            }
        }
    }
}
