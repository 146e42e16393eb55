package dev.gyre.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.DealtKeys;
import dev.gyre.Engine;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.KeyShare;
import dev.gyre.Progress;
import dev.gyre.TestKeys;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.Resealing;
import dev.gyre.internal.share.SignedFile;
import dev.gyre.spi.Shares;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.Workbench;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartsTest {
    private static final String SUM = "SELECT SUM(x) AS total FROM t WHERE x > 1";

    @TempDir
    Path folder;

    private int files;

    /** Keys, and a table of two contributors' files. */
    private final class Pooled {
        final DealtKeys keys;
        final List<Path> table = new ArrayList<>();

        Pooled(int threshold, int parties, ClientKey whole) throws IOException {
            keys = Shares.deal(threshold, parties, whole);
            for (String rows : List.of("x,ward\n1,a\n7,b\n", "x,ward\n5,a\n")) {
                table.add(file("table"));
                encrypt(Files.writeString(file("csv"), rows), "x = uint3 not null\nward = text clear\n");
            }
        }

        /** Writes the table's last file. */
        void encrypt(Path csv, String schema) throws IOException {
            CsvOptions options = CsvOptions.builder()
                    .schema(Files.writeString(file("schema"), schema))
                    .build();
            Tables.encrypt(csv, keys.publicKey(), table.getLast(), options, Progress.NONE);
        }

        Path query(String sql, QueryMethod method) throws IOException {
            return query(sql, QueryOptions.defaults().withMethod(method));
        }

        Path query(String sql, QueryOptions options) throws IOException {
            Path result = file("result");
            try (Engine engine = Engine.open(keys.serverKey())) {
                Tables.query(table, sql, engine, result, options, Progress.NONE);
            }
            return result;
        }

        Path query() throws IOException {
            return query(SUM, QueryMethod.AUTO);
        }

        KeyShare share(int party) {
            return keys.shares().get(party - 1);
        }

        /** From the share as its file holds it. */
        Path part(Path result, int party) throws IOException {
            Path share = file("share"), part = file("part");
            share(party).save(share);
            Parts.make(result, KeyShare.load(share), part, _ -> {});
            return part;
        }
    }

    private Pooled simulated(int threshold, int parties) throws IOException {
        return new Pooled(threshold, parties, TestKeys.simulated());
    }

    private Path file(String kind) {
        return folder.resolve(kind + files++ + ".gyre");
    }

    private static String answer(Path result, Path... parts) throws IOException {
        StringWriter csv = new StringWriter();
        Tables.writeCsv(Parts.decrypt(result, List.of(parts)), csv);
        return csv.toString();
    }

    private static void assertRefused(ThrowingCallable call, Object... words) {
        assertThatThrownBy(call).isInstanceOf(GyreException.class).satisfies(e -> {
            for (Object word : words) assertThat(e).hasMessageContaining(word.toString());
        });
    }

    @Test
    @Tag("full")
    void twoOfThreeDecryptWhatTheRealKernelsComputed() throws IOException {
        Pooled pool = new Pooled(2, 3, TestKeys.toy());
        Path result = pool.query("SELECT SUM(x) AS total FROM t", QueryMethod.AUTO);
        Path one = pool.part(result, 1), two = pool.part(result, 2), three = pool.part(result, 3);
        assertThat(List.of(answer(result, one, two), answer(result, three, one), answer(result, one, two, three)))
                .containsOnly("total\n13\n");
        assertThat(content(pool.part(result, 1), FileKind.DECRYPTION_PART))
                .isEqualTo(content(one, FileKind.DECRYPTION_PART));

        // Another ciphertext of the same key stays shut.
        var combined = Shares.verify(result, OutputStream.nullOutputStream()).combine(List.of(one, two));
        Ciphertext other = pool.keys.publicKey().encrypt(IntType.UINT8, 9);
        assertRefused(() -> combined.apply(other), "not squashed");
        try (Engine engine = Engine.open(pool.keys.serverKey())) {
            assertRefused(() -> combined.apply(engine.squash(other)), "lack a value");
        }
    }

    @Test
    @Tag("full")
    void everyThresholdOfTwoToSevenPartiesDecrypts() throws IOException {
        Random random = new Random(1);
        for (int parties = 2; parties <= 7; parties++) {
            for (int threshold = 1; threshold <= parties; threshold++) {
                Pooled pool = new Pooled(threshold, parties, TestKeys.toy());
                Path result = pool.query("SELECT x FROM t WHERE ward = 'b'", QueryMethod.AUTO);
                List<Path> parts = new ArrayList<>();
                for (int party = 1; party <= parties; party++) parts.add(pool.part(result, party));
                Collections.shuffle(parts, random);
                assertThat(answer(result, parts.toArray(Path[]::new))).isEqualTo("x\n7\n");
                assertThat(answer(result, parts.subList(0, threshold).toArray(Path[]::new)))
                        .isEqualTo("x\n7\n");
                List<Path> few = parts.subList(0, threshold - 1);
                assertRefused(() -> Parts.decrypt(result, few), "too few parts");
            }
        }
    }

    @Test
    void eitherMethodGivesGroupsAndClearColumns() throws IOException {
        Pooled pool = simulated(4, 7);
        for (QueryMethod method : QueryMethod.values()) {
            Path result = pool.query("SELECT ward, COUNT(*) AS n, SUM(x) AS s FROM t GROUP BY ward ORDER BY 1", method);
            List<Path> parts = new ArrayList<>();
            for (int party : new int[] {7, 2, 4, 5}) parts.add(pool.part(result, party));
            assertThat(answer(result, parts.toArray(Path[]::new))).isEqualTo("ward,n,s\na,2,6\nb,1,7\n");
        }
    }

    @Test
    void textIsAnEnumOrAVarcharAndNeedsNoClientKey() throws IOException {
        Pooled pool = simulated(2, 2);
        Path csv = Files.writeString(file("csv"), "k,v\nb,Oslo\na,Lima\nb,Oslo\n");
        pool.table.clear();
        pool.table.add(file("table"));
        assertRefused(() -> pool.encrypt(csv, "k = text\nv = varchar(4)\n"), "public key");
        pool.encrypt(csv, "k = enum('a', 'b')\nv = varchar(4)\n");
        Path result = pool.query("SELECT k, COUNT(*) AS n FROM t WHERE v = 'Oslo' GROUP BY k", QueryMethod.AUTO);
        assertThat(answer(result, pool.part(result, 1), pool.part(result, 2))).isEqualTo("k,n\nb,2\n");
    }

    @Test
    void aHolderSeesTheStatementFirstAndMayRefuse() throws IOException {
        Pooled pool = simulated(2, 3);
        Path result = pool.query(), part = file("part");
        KeyShare share = pool.share(1);
        Parts.make(result, share, part, statement -> {
            if (!statement.sql().equals(SUM)) throw new IllegalStateException("we did not agree to this");
        });
        Files.delete(part);
        assertThatThrownBy(() -> Parts.make(result, share, part, statement -> {
                    throw new IllegalStateException(statement.inputs().toString());
                }))
                .hasMessageContaining(pool.table.getFirst().getFileName() + ", of 2 rows")
                .hasMessageContaining(pool.table.getLast().getFileName() + ", of 1 row");
        assertThat(part).doesNotExist();
    }

    @Test
    void aHolderIsToldOfModelsAndOfRevealedRows() throws Exception {
        Pooled pool = simulated(2, 3);
        Path model = Path.of(System.getProperty("gyre.root"), "gyre-sql/src/test/resources/models/two/tree.onnx");
        Path result = pool.query(
                "SELECT risk(x, x, x) FROM t WHERE ward = 'b'",
                QueryOptions.defaults().withModel("risk", model).withRevealRows(true));
        List<String> inputs = new ArrayList<>();
        Parts.make(result, pool.share(1), file("part"), statement -> inputs.addAll(statement.inputs()));
        byte[] hash = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(model));
        assertThat(inputs)
                .endsWith(
                        "the model risk, whose SHA-256 is " + HexFormat.of().formatHex(hash),
                        "permission to reveal rows: the result may hold more than the answer");
    }

    @Test
    void theServerSignsNoQueryThatHoldersCannotRead() throws IOException {
        try (Workbench own = new Workbench(folder, TestKeys.simulated()).add("x\n3\n");
                Query prepared = own.hiding(true).prepare(SUM);
                Engine engine = Engine.open(simulated(2, 3).keys.serverKey())) {
            ByteArrayOutputStream result = new ByteArrayOutputStream();
            assertRefused(() -> prepared.run(engine, result, Progress.NONE), "whose text its holders can read");
            assertThat(result.size()).isZero();
        }
    }

    @Test
    void aShareOpensOnlyWhatItsServerSigned() throws IOException {
        Pooled pool = simulated(2, 3);
        Path result = pool.query();
        assertRefused(() -> pool.part(pool.table.getFirst(), 1), pool.table.getFirst(), "is an encrypted table");
        assertRefused(() -> simulated(2, 3).part(result, 1), result, "this share has key");

        Path bare = Files.write(file("bare"), content(result, FileKind.SIGNED_RESULT));
        assertRefused(() -> pool.part(bare, 1), bare, "not a signed result");

        // The checksums are mended, so only the signature stands in the way.
        for (String text : List.of("x > 1", "of 2 rows")) {
            byte[] bytes = Files.readAllBytes(result);
            bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf(text) + 3] ^= 1;
            Path altered = Files.write(file("altered"), Resealing.reseal(bytes));
            assertRefused(() -> pool.part(altered, 1), altered, "signature of its key's server");
        }

        // The same result, signed by another server that claims this key's id.
        Path forged = file("forged");
        try (Engine stranger = Engine.open(simulated(2, 3).keys.serverKey())) {
            AtomicFile.replace(forged, out -> Shares.sign(stranger, List.of(), out, to -> Files.copy(bare, to)));
        }
        byte[] bytes = Files.readAllBytes(forged);
        int id = 20 + 8;
        System.arraycopy(Files.readAllBytes(result), id, bytes, id, 16);
        Files.write(forged, Resealing.reseal(bytes));
        assertRefused(() -> pool.part(forged, 1), forged, "signers");
    }

    @Test
    void partsThatDoNotBelongAreRefusedByName() throws IOException {
        Pooled pool = simulated(2, 3), stranger = simulated(2, 3);
        Path result = pool.query(), one = pool.part(result, 1), two = pool.part(result, 2);
        assertRefused(() -> answer(result, one), "too few parts", "2 of its 3", one);
        assertRefused(() -> answer(result, one, one), one, "both the part of party 1");
        Path again = pool.part(result, 1);
        assertRefused(() -> answer(result, one, two, again), one, again, "both the part of party 1");
        Path stale = pool.part(pool.query(), 2);
        assertRefused(() -> answer(result, one, stale), stale + " is a part of another result");
        Path foreign = stranger.part(stranger.query(), 2);
        assertRefused(() -> answer(result, one, foreign), foreign + " is under key");
        assertRefused(() -> answer(result, one, result), result, "not a party's part");

        byte[] bytes = Files.readAllBytes(two);
        bytes[bytes.length - 100] ^= 1;
        Path damaged = Files.write(file("damaged"), bytes);
        assertRefused(() -> answer(result, one, damaged), damaged + " is damaged");
        Path altered = Files.write(file("altered"), Resealing.reseal(bytes));
        assertRefused(() -> answer(result, one, altered), altered, "signature of party 2");
    }

    @Test
    void oneMorePartCatchesAPartyThatLies() throws IOException {
        Pooled pool = simulated(2, 3);
        Path result = pool.query(), share = file("share");
        pool.share(3).save(share);
        // The last byte of its last piece's key: the party signs a part that is not its share's.
        byte[] bytes = Files.readAllBytes(share);
        bytes[bytes.length - 21] ^= 1;
        Path lie = file("lie");
        Parts.make(result, KeyShare.load(Files.write(file("share"), Resealing.reseal(bytes))), lie, _ -> {});
        assertRefused(
                () -> answer(result, pool.part(result, 1), pool.part(result, 2), lie), lie, "disagree", "party 3");
    }

    @Test
    void anOutputReplacesOnlyItsOwnKind() throws IOException {
        Pooled pool = simulated(2, 3);
        Path result = pool.query(), share = file("share");
        pool.share(1).save(share);
        assertRefused(
                () -> Parts.make(result, pool.share(1), share, _ -> {}), "is a share of a key, and would be lost");
        assertRefused(() -> Parts.make(result, pool.share(1), result, _ -> {}), "is an input");
        try (Engine engine = Engine.open(pool.keys.serverKey())) {
            Tables.query(pool.table, "SELECT MAX(x) AS m FROM t", engine, result);
        }
        assertThat(answer(result, pool.part(result, 3), pool.part(result, 2))).isEqualTo("m\n7\n");
        assertRefused(() -> DealtKeys.generate(2, 8), "2 to 7 parties");
        assertRefused(() -> DealtKeys.generate(4, 3), "4 of 3");
    }

    private static byte[] content(Path file, FileKind kind) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        SignedFile.read(ContainerReader.open(file, kind), content);
        return content.toByteArray();
    }
}
