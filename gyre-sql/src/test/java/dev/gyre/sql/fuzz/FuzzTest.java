package dev.gyre.sql.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.DealtKeys;
import dev.gyre.Engine;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.Jazzer;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.WideType;
import dev.gyre.spi.Shares;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Parts;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FuzzTest {
    /** Inputs that once broke a reader, each named by words of the refusal that it now gets. */
    private static final Path FINDINGS = Path.of("src/test/resources/fuzz-findings");

    private static final List<String> QUERIES = List.of(
            "SELECT n, city, day, CASE WHEN late THEN 'a' ELSE 'b' END FROM t WHERE n > 1 ORDER BY price DESC LIMIT 2",
            "SELECT city, region, AVG(price) * 2, MIN(day) FROM t GROUP BY city, region HAVING COUNT(*) > 0",
            "SELECT DISTINCT late, COUNT(n) / 2, MAX(city) FROM t GROUP BY late ORDER BY 2",
            "SELECT MAX(day) + INTERVAL '1' MONTH, CAST(SUM(price) AS INTEGER) % 3, COUNT(DISTINCT late) FROM t",
            "SELECT ABS(SUM(n)), COALESCE(MIN(price), 0), MAX(seen) FROM t HAVING MIN(city) IN ('Oslo', 'Lyon')");

    @TempDir
    static Path seeds;

    @TempDir
    Path folder;

    @BeforeAll
    static void writeSeeds(@TempDir Path scratch) throws IOException {
        Path csv = Files.writeString(scratch.resolve("t.csv"), """
                n,price,day,late,city,region,seen
                1,1.50,2024-01-31,true,Oslo,north,2001-01-01
                -3,,2023-02-01,,Lyon,,
                """);
        CsvOptions options =
                CsvOptions.builder().narrow().clear("region").clear("seen").build();
        ClientKey key = TestKeys.simulated();
        Path table = seeds.resolve("table");
        Tables.encrypt(csv, key, table, options, Progress.NONE);
        Path appended = seeds.resolve("appended");
        CsvOptions numbers =
                CsvOptions.builder().narrow().columns(List.of("n")).force().build();
        Tables.encrypt(csv, key, appended, numbers, Progress.NONE);
        Tables.append(csv, key, appended, numbers, Progress.NONE);
        try (Engine engine = Engine.open(key.serverKey(ServerKey.Feature.values()))) {
            engine.squash(key.encrypt(IntType.INT8, 5, -6)).save(seeds.resolve("squashed"));
            engine.compress(key.encrypt(IntType.INT8, 5, -6)).save(seeds.resolve("packed"));
            for (int i = 0; i < QUERIES.size(); i++) {
                Tables.query(List.of(table), QUERIES.get(i), engine, seeds.resolve("result" + i));
            }
        }
        List<Path> served = List.of(Files.write(scratch.resolve("served"), Readers.Served.TABLE));
        QueryOptions plain = QueryOptions.defaults();
        Tables.prepare(
                served,
                "SELECT region, kind, SUM(n * 2), MAX(n) FROM t WHERE n < 1 GROUP BY 1, 2",
                Readers.Served.KEY,
                seeds.resolve("prepared-groups"),
                plain);
        Tables.prepare(
                served,
                "SELECT n FROM t WHERE kind > 'a' AND region <> 'x'",
                Readers.Served.KEY,
                seeds.resolve("prepared-lookup"),
                plain.withMaxRows(1));
        Tables.query(
                served,
                seeds.resolve("prepared-lookup"),
                Readers.Served.ENGINE,
                seeds.resolve("lookup-result"),
                plain,
                Progress.NONE);
        Ciphertext clear = Ciphertext.clear(IntType.INT8, -1);
        Ciphertext.concat(List.of(key.encrypt(IntType.INT8, 5), clear)).save(seeds.resolve("ciphertext"));

        DealtKeys dealt = Shares.deal(2, 3, key);
        CsvOptions pooled = CsvOptions.builder()
                .schema(Files.writeString(scratch.resolve("schema"), "n = int4 not null\n"))
                .build();
        Path rows = Files.writeString(scratch.resolve("n.csv"), "n\n1\n-3\n");
        Tables.encrypt(rows, dealt.publicKey(), scratch.resolve("pooled"), pooled, Progress.NONE);
        try (Engine engine = Engine.open(dealt.serverKey())) {
            Tables.query(List.of(scratch.resolve("pooled")), "SELECT SUM(n) FROM t", engine, seeds.resolve("signed"));
        }
        dealt.shares().getFirst().save(seeds.resolve("share"));
        Parts.make(seeds.resolve("signed"), dealt.shares().getFirst(), seeds.resolve("part"), _ -> {});

        ClientKey real = TestKeys.real();
        real.save(seeds.resolve("client"));
        real.publicKey().save(seeds.resolve("public"));
        real.publicKey().encrypt(IntType.UINT8, 1).save(seeds.resolve("public-ciphertext"));
        real.encrypt(IntType.UINT8, 1, 2).save(seeds.resolve("real-ciphertext"));
        real.encrypt(new WideType(-5, 9, 20), new long[][] {{1, 2}, {3, 4}}).save(seeds.resolve("wide"));
        Tables.encrypt(csv, real, seeds.resolve("real-table"), options, Progress.NONE);
        real.serverKey().save(scratch.resolve("server"));
        Files.write(seeds.resolve("cut-server"), Arrays.copyOf(Files.readAllBytes(scratch.resolve("server")), 300));
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.sorted().toList();
        }
    }

    private void read(Path file) throws IOException {
        Readers.read(Files.readAllBytes(file), folder.resolve("input"));
    }

    @Test
    void theTargetAcceptsSoundFiles() throws IOException {
        for (Path seed : list(seeds)) {
            if (!seed.endsWith("cut-server")) {
                assertThatCode(() -> read(seed)).as("%s", seed).doesNotThrowAnyException();
            }
        }
    }

    @Test
    void refusesWhatTheFuzzerOnceFound() throws IOException {
        assertThat(list(FINDINGS))
                .isNotEmpty()
                .allSatisfy(finding -> assertThatThrownBy(() -> read(finding))
                        .isInstanceOf(GyreException.class)
                        .hasMessageContaining(finding.getFileName().toString().replace('-', ' ')));
    }

    /** A prepared file is mostly ciphertext, which would waste a fuzzer's changes. So each byte of its plan is changed in turn: in one of three ways, or with {@code -Dgyre.fuzz.all=true} in each. */
    @Test
    @Tag("full")
    void noChangedByteOfAPreparedPlanBreaksTheServer() throws IOException {
        int accepted = 0, refused = 0;
        List<Integer> changes = List.of(1, -1, 128);
        List<String> crashes = new ArrayList<>();
        for (String seed : List.of("prepared-groups", "prepared-lookup")) {
            byte[] sound = Files.readAllBytes(seeds.resolve(seed));
            for (int at = 100; at < 1_500; at++) {
                for (int change : Boolean.getBoolean("gyre.fuzz.all") ? changes : List.of(changes.get(at % 3))) {
                    byte[] changed = sound.clone();
                    changed[at] += (byte) change;
                    try {
                        Readers.read(changed, folder.resolve("input"));
                        accepted++;
                    } catch (GyreException _) {
                        refused++;
                    } catch (RuntimeException e) {
                        crashes.add("byte %d of %s, changed by %d: %s at %s"
                                .formatted(
                                        at,
                                        seed,
                                        change,
                                        e,
                                        Stream.of(e.getStackTrace()).limit(4).toList()));
                    }
                }
            }
        }
        assertThat(crashes).isEmpty();
        assertThat(List.of(accepted, refused)).allMatch(count -> count > 100);
    }

    @Test
    @Tag("full")
    void jazzerBreaksNoReaderInLittleMemory() throws Exception {
        Jazzer.fuzz(Readers.class, "dev.gyre.internal.**:dev.gyre.sql.**", seeds, folder, "-runs=3000");
    }
}
