package dev.gyre.dist;

import static dev.gyre.IntType.INT8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.PublicKey;
import dev.gyre.WideMatrix;
import dev.gyre.sql.Tables;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What any release has stored opens, whole, and can still be computed on. */
class GoldenFilesTest {
    private static final Path GOLDEN = Checkout.ROOT.resolve("gyre-dist/src/test/resources/golden");
    static final Path FIRST = GOLDEN.resolve("0.1");

    @TempDir
    Path scratch;

    static List<Path> releases() throws IOException {
        try (Stream<Path> folders = Files.list(GOLDEN)) {
            return folders.filter(Files::isDirectory).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void everyFileOpens(Path folder) throws IOException {
        ClientKey client = assertKeysAndValues(folder, "", "seeded", "public", "clear", "compressed");
        for (String name : List.of("computed.gyre", "squashed.gyre")) {
            assertThat(client.decryptBooleans(Ciphertext.load(folder.resolve(name))))
                    .containsExactly(true);
        }
        assertThat(client.decryptLongs(WideMatrix.load(folder.resolve("wide.gyre"))))
                .isDeepEqualTo(new long[][] {{4, -10}});
        assertThat(csv(folder.resolve("table.gyre"), client)).isEqualTo(GoldenFiles.CSV);
        assertThat(csv(folder.resolve("rows.gyre"), client))
                .isEqualTo("next,city,region\n2,Málaga,north\n-2,Málaga,north\n");
        assertThat(csv(folder.resolve("groups.gyre"), client)).isEqualTo("region,n\nnorth,2\n");
        assertPublicKey(folder.resolve("public.key"), client);

        assertKeysAndValues(folder, "latency-", "seeded");
        assertPublicKey(folder.resolve("imported-public.key"), assertKeysAndValues(folder, "imported-", "cast"));
    }

    @Test
    @Tag("full")
    void todaysFilesAreOfTheSameKinds() throws IOException {
        GoldenFiles.write(scratch);
        everyFileOpens(scratch);
    }

    @Test
    void theFirstServerKeyComputesOnTheFirstFiles() throws IOException {
        ClientKey client = ClientKey.load(FIRST.resolve("client.key"));
        try (Engine engine = Engine.open(FirstServerKey.usual(client))) {
            for (String name : List.of("seeded.gyre", "public.gyre")) {
                assertComputes(engine, client, name);
            }
            assertThat(client.decryptLongs(engine.run(GoldenFiles.MODEL, WideMatrix.load(FIRST.resolve("wide.gyre")))))
                    .isDeepEqualTo(new long[][] {{39}});
            Path result = scratch.resolve("result.gyre");
            Tables.query(
                    List.of(FIRST.resolve("table.gyre")), "SELECT id, rate FROM t WHERE city = 'Oslo'", engine, result);
            assertThat(csv(result, client)).isEqualTo("id,rate\n7,\n");
        }
    }

    @Test
    @Tag("full")
    void soDoTheLargerOnes() throws IOException {
        ClientKey client = ClientKey.load(FIRST.resolve("client.key"));
        try (Engine engine = Engine.open(
                FirstServerKey.load("12f2c7673ab82e34ca0a190180bb1f53", client, "decompression", "squashing"))) {
            assertComputes(engine, client, "compressed.gyre");
            assertThat(client.decryptBooleans(engine.squash(Ciphertext.load(FIRST.resolve("computed.gyre")))))
                    .containsExactly(true);
        }
        ClientKey latency = ClientKey.load(FIRST.resolve("latency-client.key"));
        try (Engine engine = Engine.open(FirstServerKey.load("6d94d3efb1f8ad9553980ffc8a97706c", latency))) {
            assertComputes(engine, latency, "latency-seeded.gyre");
        }
        ClientKey imported = ClientKey.load(FIRST.resolve("imported-client.key"));
        try (Engine engine =
                Engine.open(FirstServerKey.load("4208e163d8de6755f6804964c0581faf", imported, "casting"))) {
            assertComputes(engine, imported, "imported-cast.gyre");
        }
    }

    private static void assertComputes(Engine engine, ClientKey client, String name) throws IOException {
        Map<String, Ciphertext> inputs = Map.of("x", Ciphertext.load(FIRST.resolve(name)));
        assertThat(client.decryptBooleans(
                        engine.run(GoldenFiles.NEGATIVE, inputs).get("x")))
                .containsExactly(true, false);
    }

    private static ClientKey assertKeysAndValues(Path folder, String prefix, String... forms) throws IOException {
        ClientKey client = ClientKey.load(folder.resolve(prefix + "client.key"));
        for (String form : forms) {
            assertThat(client.decryptLongs(Ciphertext.load(folder.resolve(prefix + form + ".gyre"))))
                    .as(prefix + form)
                    .containsExactly(-128, 127);
        }
        return client;
    }

    private static void assertPublicKey(Path file, ClientKey client) throws IOException {
        assertThat(client.decryptLongs(PublicKey.load(file).encrypt(INT8, -5))).containsExactly(-5);
    }

    static String csv(Path file, ClientKey client) throws IOException {
        StringWriter text = new StringWriter();
        Tables.writeCsv(Tables.decrypt(file, client), text);
        return text.toString();
    }
}
