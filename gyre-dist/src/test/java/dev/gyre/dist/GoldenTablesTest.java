package dev.gyre.dist;

import static dev.gyre.dist.GoldenFilesTest.FIRST;
import static dev.gyre.dist.GoldenFilesTest.csv;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.Program;
import dev.gyre.Progress;
import dev.gyre.PublicKey;
import dev.gyre.Remedy;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The tables and results that {@code scripts/write-golden-tables} had the first release write. Every key here is that
 * release's too.
 */
class GoldenTablesTest {
    private static final String NEW_ROW = "6,3,0.30,2023-01-01,true,Turku,west,3.00,2023-01-01,true\n";
    private static final CsvOptions CLEAR_COLUMNS = CsvOptions.builder()
            .clear("shop")
            .clear("price")
            .clear("since")
            .clear("open")
            .build();

    private static ClientKey client;
    private static Engine engine;

    @TempDir
    Path scratch;

    /** A line of {@code queries.txt}. */
    record GoldenQuery(String name, List<Path> tables, String sql) {
        static GoldenQuery parse(String line) {
            String[] parts = line.split(" \\| ");
            return new GoldenQuery(
                    parts[0],
                    Stream.of(parts[1].split(" ")).map(GoldenTablesTest::table).toList(),
                    parts[2]);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    @BeforeAll
    static void open() throws IOException {
        client = ClientKey.load(FIRST.resolve("client.key"));
        engine = Engine.open(FirstServerKey.usual(client));
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    static List<Path> files() throws IOException {
        return Checkout.files(FIRST.getParent(), ".*\\.csv").stream()
                .map(file -> Path.of(file.toString().replaceAll("csv$", "gyre")))
                .toList();
    }

    static List<GoldenQuery> queries() throws IOException {
        return Files.readAllLines(FIRST.resolveSibling("queries.txt")).stream()
                .filter(line -> !line.startsWith("#"))
                .map(GoldenQuery::parse)
                .toList();
    }

    @ParameterizedTest
    @MethodSource("files")
    void decryptsAsItDid(Path file) throws IOException {
        assertThat(csv(file, owner(file))).isEqualTo(expected(file));
    }

    @Test
    void itsColumnsAreAProgramsInputs() throws IOException {
        assertThat(largest("id", table("types"))).isEqualTo(7);
        assertThat(largest("id", table("empty"))).isEqualTo(-8);
        assertThat(largest("pay", table("public-north"), table("public-south"))).isEqualTo(1200);
    }

    private static long largest(String column, Path... files) throws IOException {
        Map<String, Ciphertext> inputs = Tables.inputs(List.of(files), column);
        Program program = Program.trace(p ->
                p.output("max", p.input(column, inputs.get(column).type()).max()));
        return client.decryptLongs(engine.run(program, inputs).get("max"))[0];
    }

    @Test
    void inspectShowsWhatItDid() throws IOException {
        assertThat(Tables.inspect(table("long")).rows()).isEqualTo(16_386);
        assertThat(Tables.inspect(table("types")).types())
                .containsEntry("id", "int4 not null")
                .containsEntry("rate", "decimal(int10,2) null")
                .containsEntry("city", "text(4) null")
                .containsEntry("shop", "text not null clear");
    }

    @ParameterizedTest
    @ValueSource(strings = {"clear-groups", "two-row-groups", "contributors", "no-totals"})
    void oldTablesGiveTheOldAnswer(String name) throws IOException {
        andSoToEveryQuery(queries().stream()
                .filter(query -> query.name().equals(name))
                .findFirst()
                .orElseThrow());
    }

    @ParameterizedTest
    @MethodSource("queries")
    @Tag("full")
    void andSoToEveryQuery(GoldenQuery query) throws IOException {
        assertThat(answer(query.sql(), query.tables()))
                .isEqualTo(expected(FIRST.resolve("results/" + query.name() + ".gyre")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"types", "empty"})
    void oldTablesAreAppendedTo(String name) throws IOException {
        Path table = Files.copy(table(name), scratch.resolve("t.gyre"));
        Tables.append(newRow(), client, table, CLEAR_COLUMNS, Progress.NONE);
        assertThat(csv(table, client)).isEqualTo(expected(table(name)) + NEW_ROW);
        assertThat(answer("SELECT id, city FROM t WHERE shop = 'west'", List.of(table)))
                .isEqualTo("id,city\n6,Turku\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"latency-inferred", "imported-inferred"})
    void alsoUnderTheOtherKeys(String name) throws IOException {
        Path table = Files.copy(table(name), scratch.resolve("t.gyre"));
        ClientKey owner = owner(table(name));
        Tables.append(file("more.csv", "n,city\n2,Oslo\n"), owner, table, CsvOptions.DEFAULTS, Progress.NONE);
        assertThat(csv(table, owner)).isEqualTo(expected(table(name)) + "2,Oslo\n");
    }

    @Test
    void anOldTableGivesItsSchemaToANewOneAndBothAreOneTable() throws IOException {
        Path table = scratch.resolve("new.gyre");
        CsvOptions options = CsvOptions.builder()
                .schema(table("types"))
                .clear("shop")
                .clear("price")
                .clear("since")
                .clear("open")
                .build();
        Tables.encrypt(newRow(), client, table, options, Progress.NONE);
        assertThat(answer("SELECT COUNT(*) AS n, SUM(id) AS ids FROM t", List.of(table("types"), table)))
                .isEqualTo("n,ids\n5,13\n");
    }

    @Test
    void oldKeysServeANewTable() throws IOException {
        Path table = scratch.resolve("new.gyre");
        Tables.encrypt(file("new.csv", "n,ok\n5,true\n9,false\n-1,true\n"), client, table);
        assertThat(answer("SELECT SUM(n) AS total FROM t WHERE ok", List.of(table)))
                .isEqualTo("total\n4\n");
    }

    @Test
    void anOldTableOrKeyTakesBootstrapsWithANoteAndANewKeyScans() throws IOException {
        List<Path> old = List.of(table("types")), fresh = List.of(scratch.resolve("new.gyre"));
        Tables.encrypt(file("new.csv", "id\n5\n9\n"), client, fresh.getFirst());
        String sql = "SELECT SUM(id) AS s FROM t";
        List<QueryOptions.Note> notes = new ArrayList<>();
        QueryOptions auto = QueryOptions.defaults().withNotes(notes::add), scan = auto.withMethod(QueryMethod.SCAN);
        Tables.explain(fresh, sql, engine, auto);
        assertThat(notes.removeLast().remedies())
                .extracting(Remedy::setting)
                .containsExactly(Remedy.Setting.SERVER_KEY);
        assertThatThrownBy(() -> Tables.explain(fresh, sql, engine, scan)).hasMessageContaining("key cannot scan");
        // The bootstrap key alone is larger than this limit, so a scan that loaded it would fail.
        try (Engine scanning = Engine.open(
                client.serverKey(), EngineOptions.defaults().withDevices("cpu").withMemoryLimit(56 << 20))) {
            Tables.query(fresh, sql, scanning, scratch.resolve("result.gyre"), auto, Progress.NONE);
            assertThat(csv(scratch.resolve("result.gyre"), client)).isEqualTo("s\n14\n");
        }
        assertThat(notes).isEmpty();
        Tables.explain(old, sql, engine, auto);
        assertThat(notes.removeLast().text()).contains("types.gyre", "encrypt its rows again");
        assertThatThrownBy(() -> Tables.explain(old, sql, engine, scan)).hasMessageContaining("cannot be scanned");
    }

    @Test
    void anOldPublicKeyAddsAContributor() throws IOException {
        Path table = scratch.resolve("new.gyre");
        Tables.encrypt(
                file("new.csv", "pay,shop\n0.5,west\n"),
                PublicKey.load(FIRST.resolve("public.key")),
                table,
                CsvOptions.builder()
                        .schema(file("schema", "pay = decimal(uint14,1) not null\nshop = text not null clear\n"))
                        .build(),
                Progress.NONE);
        assertThat(answer("SELECT SUM(pay) AS total FROM t", List.of(table("public-south"), table)))
                .isEqualTo("total\n100.0\n");
        assertThatThrownBy(() -> Tables.query(List.of(table), "SELECT SUM(pay) FROM t", engine, scratch.resolve("no")))
                .hasMessageContainingAll("cannot wash", "client.serverKey()", "reveal");
    }

    @Test
    @Tag("full")
    void aNewServerKeyServesOldTables() throws IOException {
        for (Path table : Stream.of("types", "latency-inferred", "imported-public")
                .map(GoldenTablesTest::table)
                .toList()) {
            Path result = scratch.resolve(table.getFileName());
            boolean types = table.endsWith("types.gyre");
            try (Engine fresh = Engine.open(owner(table).serverKey())) {
                Tables.query(List.of(table), "SELECT SUM(" + (types ? "id" : "n") + ") AS s FROM t", fresh, result);
            }
            assertThat(csv(result, owner(table))).isEqualTo(types ? "s\n7\n" : "s\n4\n");
        }
    }

    private String answer(String sql, List<Path> tables) throws IOException {
        Path result = scratch.resolve("result.gyre");
        // A server key of 0.1 cannot wash, so it serves tables under a public key only with rows revealed.
        Tables.query(tables, sql, engine, result, QueryOptions.defaults().withRevealRows(true), Progress.NONE);
        return csv(result, client);
    }

    private Path newRow() throws IOException {
        return file("more.csv", expected(table("empty")) + NEW_ROW);
    }

    private Path file(String name, String text) throws IOException {
        return Files.writeString(scratch.resolve(name), text);
    }

    private static Path table(String name) {
        return FIRST.resolve("tables/" + name + ".gyre");
    }

    private static String expected(Path file) throws IOException {
        return Files.readString(Path.of(file.toString().replaceAll("gyre$", "csv")));
    }

    private static ClientKey owner(Path file) throws IOException {
        String prefix = file.getFileName().toString().replaceAll("(latency-|imported-)?.*", "$1");
        return ClientKey.load(file.getParent().resolveSibling(prefix + "client.key"));
    }
}
