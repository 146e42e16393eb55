package dev.gyre.sql.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.container.Resealing;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An append writes in place, and touches only the new rows. */
class AppendTest {
    private static final Path THREAD_IO = Path.of("/proc/thread-self/io");

    @TempDir
    Path folder;

    private final ClientKey key = TestKeys.simulated();

    private Path csv(int from, int to) throws IOException {
        return Files.writeString(
                Files.createTempFile(folder, "", ".csv"),
                IntStream.range(from, to)
                        .mapToObj(n -> n + "," + (n < 0 ? "Aarhus" : "Oslo") + "\n")
                        .collect(Collectors.joining("", "n,city\n", "")));
    }

    private Path table(int rows) throws IOException {
        Path table = folder.resolve(rows + ".gyre");
        CsvOptions options = CsvOptions.builder().type("n", "int64").build();
        Tables.encrypt(csv(0, rows), key, table, options, Progress.NONE);
        return table;
    }

    private void append(Path csv, Path table, Progress progress) throws IOException {
        Tables.append(csv, key, table, CsvOptions.DEFAULTS, progress);
    }

    /** The bytes that this thread has read and written, as the kernel counts them. */
    private static long traffic() throws IOException {
        return Files.readAllLines(THREAD_IO).stream()
                .filter(line -> line.matches("[rw]char: .*"))
                .mapToLong(line -> Long.parseLong(line.substring(7)))
                .sum();
    }

    private long trafficOfAnAppend(Path table) throws IOException {
        Path more = csv(-3, 0);
        long before = traffic();
        append(more, table, Progress.NONE);
        return traffic() - before;
    }

    @Test
    void readsAndWritesNoMoreForALargeTableThanForASmallOne() throws IOException {
        assumeTrue(Files.exists(THREAD_IO), "needs Linux's count of bytes");
        trafficOfAnAppend(table(2)); // Loads the classes.
        long small = trafficOfAnAppend(table(3));
        Path large = table(20_000);
        assertThat(Files.size(large)).isGreaterThan(5 * small);
        assertThat(trafficOfAnAppend(large)).isBetween(small / 2, small + 20_000);
    }

    @Test
    void aKillAtAnyByteLeavesTheOldTableAndTheNextAppendWorks() throws IOException {
        Path table = table(3);
        List<List<Cell>> before = Tables.decrypt(table, key).toList();
        int length = (int) Files.size(table);
        Path killed = folder.resolve("killed.gyre");
        append(csv(-3, 0), table, (done, _) -> {
            if (done == 0) {
                assertThat(catchThrowable(() -> Files.copy(table, killed))).isNull();
            }
        });
        byte[] begun = Files.readAllBytes(killed);
        byte[] after = Files.readAllBytes(table);
        for (int cut : new int[] {length, length + 1, (length + after.length) / 2, after.length - 1, after.length}) {
            byte[] state = Arrays.copyOf(after, cut);
            System.arraycopy(begun, 0, state, 0, length);
            assertThat(Tables.decrypt(Files.write(killed, state), key).toList()).isEqualTo(before);
            assertThat(Tables.inspect(killed).rows()).isEqualTo(3);
        }
        append(csv(-1, 0), killed, Progress.NONE);
        assertThat(Tables.inspect(killed).rows()).isEqualTo(4);
        assertThat(Files.size(killed)).isLessThan(after.length);

        // Once it is committed, losing the append is damage.
        Files.write(killed, Arrays.copyOf(after, length));
        assertThatThrownBy(() -> Tables.inspect(killed)).hasMessageContaining("cut short");
    }

    @Test
    void aReaderGoesOnWithTheRowsThatItOpened() throws IOException {
        Path table = table(3);
        try (TableFile open = TableFile.open(table)) {
            append(csv(-3, 0), table, Progress.NONE);
            open.verify();
            assertThat(new DecryptedTable(open, key).toList()).hasSize(3);
        }
    }

    @Test
    void aHardLinkKeepsTheOldRows() throws IOException {
        Path table = table(3);
        Path backup = Files.createLink(folder.resolve("backup.gyre"), table);
        append(csv(-3, 0), table, Progress.NONE);
        assertThat(Tables.inspect(backup).rows()).isEqualTo(3);
        assertThat(Tables.inspect(table).rows()).isEqualTo(6);
    }

    @Test
    void anAppendDoesNotVouchForOldRowsThatWereAltered() throws IOException {
        Path table = table(2_000);
        byte[] bytes = Files.readAllBytes(table);
        bytes[bytes.length / 2] ^= 1;
        append(csv(-3, 0), Files.write(table, Resealing.reseal(bytes)), Progress.NONE);
        assertThatThrownBy(() -> Tables.decrypt(table, key)).hasMessageContaining("fails authentication");
    }

    @Test
    void aQueryReadsEachAppendWithItsOwnCodes() throws IOException {
        Path table = table(3);
        append(csv(-2, 0), table, Progress.NONE);
        append(csv(3, 5), table, Progress.NONE);
        Path result = folder.resolve("result.gyre");
        try (Engine engine =
                Engine.open(key.serverKey(), EngineOptions.defaults().withDevices("cpu"))) {
            for (QueryMethod method : List.of(QueryMethod.SCAN, QueryMethod.BOOTSTRAP)) {
                String sql = "SELECT city, SUM(n) FROM t WHERE city = 'Oslo' OR n = -2 GROUP BY city ORDER BY city";
                Tables.query(
                        List.of(table),
                        sql,
                        engine,
                        result,
                        QueryOptions.defaults().withMethod(method),
                        Progress.NONE);
                assertThat(Tables.decrypt(result, key).toList()).hasToString("[[Aarhus, -2], [Oslo, 10]]");
            }
        }
    }
}
