package dev.gyre.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.Jvm;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.spi.Keys;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TablesTest {
    @TempDir
    Path folder;

    @Test
    void encryptsQueriesAndDecrypts() throws IOException {
        Path csv = Files.writeString(folder.resolve("t.csv"), "rate,defaulted\n4.25,yes\n9.5,no\n7,yes\n");
        Path table = folder.resolve("t.gyre");
        Path result = folder.resolve("result.gyre");
        ClientKey client = TestKeys.toy();

        Tables.encrypt(csv, client, table);
        try (Engine engine = Engine.open(client.serverKey())) {
            Tables.query(List.of(table), "SELECT COUNT(*), MAX(rate) FROM t WHERE defaulted", engine, result);
        }
        List<Cell> answer = Tables.decrypt(result, client).toList().getFirst();

        assertThat(answer).containsExactly(new Cell.Int(2), new Cell.Decimal(new BigDecimal("7.00")));
        StringWriter out = new StringWriter();
        Tables.writeCsv(Tables.decrypt(table, client), out);
        assertThat(out).hasToString("rate,defaulted\n4.25,true\n9.50,false\n7.00,true\n");
    }

    @Test
    void countsTheCostOfARun() throws IOException {
        Path table = folder.resolve("t.gyre");
        ClientKey client = TestKeys.simulated();
        Tables.encrypt(Files.writeString(folder.resolve("t.csv"), "n\n1\n200000\n"), client, table);
        try (Engine engine = Engine.open(client.serverKey())) {
            String sql = "SELECT SUM(n / (n - 7)) FROM t WHERE n * n > 7";
            AtomicLong counted = new AtomicLong();
            Tables.query(List.of(table), sql, engine, folder.resolve("result"), (done, _) -> counted.set(done));
            assertThat(Tables.cost(List.of(table), sql, engine).bootstraps())
                    .isPositive()
                    .isEqualTo(counted.get());
        }
    }

    @Test
    void simulatesExplainsAppendsAndInspects() throws IOException {
        Path csv = Files.writeString(folder.resolve("t.csv"), "zip,region\n150,north\n7,south\n9,south\n");
        CsvOptions options =
                CsvOptions.builder().type("zip", "text").clear("region").build();
        Rows dry = Tables.simulate(csv, "SELECT zip FROM t WHERE region = 'north'", options);
        assertThat(dry.toList()).containsExactly(List.of(new Cell.Text("150")));

        Path table = folder.resolve("t.gyre");
        ClientKey client = TestKeys.simulated();
        Tables.encrypt(csv, client, table, options, Progress.NONE);
        Files.writeString(csv, "zip,region\n150,south\n7,south\n9,south\n");
        assertThat(Tables.append(csv, client, table, options, Progress.NONE)).isEqualTo(6);
        TableSummary summary = Tables.inspect(table);
        assertThat(summary.rows()).isEqualTo(6);
        assertThat(summary.types()).containsExactly(entry("zip", "text(16) null"), entry("region", "text null clear"));
        assertThat(summary.dictionarySizes()).containsExactly(entry("zip", 16));
        try (Engine engine = Engine.open(client.serverKey())) {
            assertThat(Tables.explain(List.of(table), "SELECT COUNT(*) FROM t WHERE zip = '7'", engine))
                    .anyMatch(step -> step.contains("tests of zip"));
        }
    }

    /** The rows alone would take several times the heap that the other JVM gets. */
    @Test
    @Tag("full")
    void streamsAMillionRowsThroughASmallHeap() throws Exception {
        long sum = 0;
        try (Writer out = Files.newBufferedWriter(folder.resolve("t.csv"))) {
            out.write("id,city,late\n");
            for (int id = 0; id < 1_000_000; id++) {
                out.write(id + ",town " + id % 3 + "," + (id % 7 == 0) + "\n");
                sum += id % 7 == 0 ? id : 0;
            }
        }
        assertThat(Jvm.run(folder, "-Xmx64m", MillionRows.class.getName())).contains("[[" + sum + "]]", "[[town 2]]");
        assertThat(Files.mismatch(folder.resolve("t.csv"), folder.resolve("back.csv")))
                .isEqualTo(-1);
    }

    static final class MillionRows {
        private MillionRows() {}

        static void main() throws IOException {
            ClientKey key = Keys.simulated();
            Path table = Path.of("t.gyre");
            Tables.encrypt(Path.of("t.csv"), key, table);
            try (Engine engine = Engine.open(key.serverKey())) {
                Tables.query(List.of(table), "SELECT SUM(id) FROM t WHERE late", engine, Path.of("result"));
            }
            System.out.println(Tables.decrypt(Path.of("result"), key).toList());

            QueryOptions lookup = QueryOptions.defaults().withMaxRows(2);
            Tables.prepare(List.of(table), "SELECT city FROM t WHERE id = 777779", key, Path.of("query"), lookup);
            try (Engine engine = Engine.open(key.serverKey())) {
                Tables.query(
                        List.of(table),
                        Path.of("query"),
                        engine,
                        Path.of("found"),
                        QueryOptions.defaults(),
                        Progress.NONE);
            }
            System.out.println(Tables.decrypt(Path.of("found"), key).toList());
            try (Writer out = Files.newBufferedWriter(Path.of("back.csv"))) {
                Tables.writeCsv(Tables.decrypt(table, key), out);
            }
        }
    }
}
