package dev.gyre.tfhers;

import static dev.gyre.tfhers.Exchanges.draw;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.PublicKey;
import dev.gyre.ServerKey;
import dev.gyre.tfhers.NodeOwner.Item;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What is imported from node-tfhe behaves as Gyre's own does, and what is exported as the client's own. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ImportTest {
    private static final List<BigInteger> SEVEN = List.of(BigInteger.valueOf(7));

    private final Random random = new Random(3);

    @TempDir
    Path folder;

    @Test
    void eachSideDecryptsWhatTheOtherEncrypts() throws IOException {
        NodeOwner owner = NodeOwner.standard();
        ClientKey client = owner.clientKey();
        List<IntType> types = new ArrayList<>(List.of(IntType.BOOLEAN));
        for (int bits : new int[] {2, 6, 8, 32, 64, 160, 256}) {
            types.addAll(List.of(IntType.unsigned(bits), IntType.signed(bits)));
        }
        for (IntType type : types) {
            List<BigInteger> values = List.of(type.min(), draw(random, type, 1).getFirst(), type.max());
            assertThat(client.decryptBigIntegers(owner.column(type, values))).isEqualTo(values);
            assertThat(owner.decrypt(client.encrypt(type, values))).isEqualTo(values);
        }
        assertThat(owner.decrypt(Ciphertext.clear(IntType.INT8, SEVEN))).isEqualTo(SEVEN);
    }

    /** The client upgrades Gyre's file as it loads it. Then only the ciphertext's words differ from a fresh value's. */
    @Test
    void aResultHasExactlyTheMetadataOfAFreshValue() throws IOException {
        NodeOwner owner = NodeOwner.standard();
        Map<IntType, String> classes =
                Map.of(IntType.BOOLEAN, "FheBool", IntType.unsigned(2), "FheUint2", IntType.signed(2), "FheInt2");
        for (IntType type : classes.keySet()) {
            Path ours = folder.resolve("ours");
            TfheRs.write(Ciphertext.clear(type, 0), ours);
            byte[] upgraded = Files.readAllBytes(owner.rewrite(classes.get(type), ours));
            byte[] fresh = Files.readAllBytes(owner.encrypt(type, 0, false));
            int wordsEnd = fresh.length - 116;
            Arrays.fill(fresh, wordsEnd - 2049 * Long.BYTES, wordsEnd, (byte) 0);
            assertThat(upgraded).isEqualTo(fresh);
        }
    }

    @Test
    void publicKeysEncryptForTheirOwner() throws IOException {
        for (NodeOwner owner : List.of(NodeOwner.standard(), NodeOwner.dedicated())) {
            PublicKey plain = TfheRs.readPublicKey(owner.key("TfheCompactPublicKey"), owner.serverKey());
            PublicKey compressed;
            try (InputStream in = Files.newInputStream(owner.key("TfheCompressedCompactPublicKey"))) {
                compressed = TfheRs.readPublicKey(in, owner.serverKey());
            }
            compressed.save(folder.resolve("public"));
            List<Ciphertext> rows = new ArrayList<>();
            List<BigInteger> clear = draw(random, IntType.UINT8, 3);
            for (PublicKey key : List.of(
                    plain,
                    PublicKey.load(folder.resolve("public")),
                    owner.clientKey().publicKey())) {
                rows.add(key.encrypt(IntType.UINT8, clear.get(rows.size())));
            }
            assertThat(owner.decrypt(rows.getLast())).containsExactly(clear.getLast());
            try (Engine engine = Engine.open(owner.serverKey())) {
                Exchanges.assertComputesOn(owner, engine, List.of(Ciphertext.concat(rows)), List.of(clear));
            }
        }
    }

    @Test
    void allSurvivesGyresOwnFiles() throws IOException {
        NodeOwner owner = NodeOwner.dedicated();
        List<Item> items = List.of(new Item(IntType.BOOLEAN, BigInteger.ONE), new Item(IntType.UINT8, BigInteger.TEN));
        Ciphertext listed =
                TfheRs.readList(owner.list(true, items), owner.serverKey()).getLast();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        owner.serverKey().save(out);
        owner.clientKey().save(out);
        Ciphertext.concat(List.of(listed, owner.column(IntType.UINT8, SEVEN))).save(out);

        InputStream in = new ByteArrayInputStream(out.toByteArray());
        ServerKey server = ServerKey.load(in);
        ClientKey client = ClientKey.load(in);
        Ciphertext column = Ciphertext.load(in);
        assertThat(client.decryptLongs(column)).containsExactly(10, 7);
        assertThatThrownBy(() -> NodeOwner.standard().clientKey().decryptLongs(column))
                .hasMessageContaining("same owner");
        List<BigInteger> clear = List.of(BigInteger.TEN, SEVEN.getFirst());
        // The second server key is one that Gyre makes from the client's secrets, casting key and all.
        for (ServerKey key : List.of(server, client.serverKey())) {
            try (Engine engine = Engine.open(key)) {
                Exchanges.assertComputesOn(owner, engine, List.of(column), List.of(clear));
            }
        }
    }

    @Test
    void requestsJoinIntoABatchAndSplitAgain() throws IOException {
        NodeOwner owner = NodeOwner.standard();
        List<Path> requests = List.of(owner.encrypt(IntType.UINT8, 5, false), owner.encrypt(IntType.UINT8, 255, true));
        List<Path> replies = List.of(folder.resolve("first"), folder.resolve("second"));
        Path keyFile = owner.serverKeyFile();
        Program increment =
                Program.trace(p -> p.output("next", p.input("x", IntType.UINT8).add(1)));

        ServerKey key = TfheRs.readServerKey(keyFile);
        List<Ciphertext> values = new ArrayList<>();
        for (Path request : requests) {
            values.add(TfheRs.readCiphertext(request, IntType.UINT8, key));
        }
        try (Engine engine = Engine.open(key)) {
            Ciphertext next = engine.run(increment, Map.of("x", Ciphertext.concat(values)))
                    .get("next");
            for (int row = 0; row < next.rows(); row++) {
                TfheRs.write(next.slice(row, row + 1), replies.get(row));
            }
        }

        // Under the same key read a second time.
        Ciphertext first = TfheRs.readCiphertext(replies.getFirst(), IntType.UINT8, owner.serverKey());
        Ciphertext second = TfheRs.readCiphertext(replies.getLast(), IntType.UINT8, key);
        assertThat(owner.decrypt(Ciphertext.concat(List.of(first, second))))
                .containsExactly(BigInteger.valueOf(6), BigInteger.ZERO);
    }

    @Test
    void castingFitsTheLeastMemoryThatARunIsAllowed() throws IOException {
        NodeOwner owner = NodeOwner.dedicated();
        Path list = owner.list(true, List.of(new Item(IntType.UINT8, SEVEN.getFirst())));
        Map<String, Ciphertext> inputs =
                Map.of("x", TfheRs.readList(list, owner.serverKey()).getFirst());
        Program increment =
                Program.trace(p -> p.output("x", p.input("x", IntType.UINT8).add(1)));
        Ciphertext result = null;
        for (long limit = 64 << 20; result == null; limit += 4 << 20) {
            try (Engine engine =
                    Engine.open(owner.serverKey(), EngineOptions.defaults().withMemoryLimit(limit))) {
                result = engine.run(increment, inputs).get("x");
            } catch (GyreException tooSmall) {
                assertThat(tooSmall).hasMessageContaining("limit");
            }
        }
        assertThat(owner.decrypt(result)).containsExactly(BigInteger.valueOf(8));
    }

    @Test
    void twoOwnersDoNotMix() throws IOException {
        NodeOwner ann = NodeOwner.standard();
        NodeOwner bob = NodeOwner.dedicated();
        Ciphertext annsFile = ann.column(IntType.UINT8, SEVEN);
        Ciphertext bobsFile = bob.column(IntType.UINT8, SEVEN);
        Ciphertext annsOwn = ann.clientKey().encrypt(IntType.UINT8, 1);
        Ciphertext bobsOwn = bob.clientKey().encrypt(IntType.UINT8, 1);
        Program both = Program.trace(p -> {
            p.output("a", p.input("a", IntType.UINT8));
            p.output("b", p.input("b", IntType.UINT8));
        });
        try (Engine anns = Engine.open(ann.serverKey())) {
            assertMix(() -> Ciphertext.concat(List.of(annsFile, bobsFile)));
            assertMix(() -> Ciphertext.concat(List.of(annsFile, annsOwn, bobsOwn)));
            assertMix(() -> bob.clientKey().decryptLongs(annsFile));
            assertMix(() -> bob.clientKey().decryptLongs(annsOwn));
            assertMix(() -> ClientKey.generate().decryptLongs(annsFile));
            assertMix(() -> anns.run(both, Map.of("a", annsFile, "b", bobsFile)));
            assertMix(() -> anns.run(both, Map.of("a", annsOwn, "b", bobsOwn)));
            assertMix(() -> anns.run(
                    both, Map.of("a", annsOwn, "b", ClientKey.generate().encrypt(IntType.UINT8, 1))));

            // With no secret, the engine cannot tell that this is not its owner's. Either owner can.
            Ciphertext mixed =
                    anns.run(both, Map.of("a", annsFile, "b", bobsOwn)).get("b");
            assertMix(() -> ann.clientKey().decryptLongs(mixed));
            assertMix(() -> bob.clientKey().decryptLongs(mixed));
            Ciphertext sound =
                    anns.run(both, Map.of("a", annsFile, "b", annsOwn)).get("b");
            assertThat(ann.clientKey().decryptLongs(sound)).containsExactly(1);
        }
        assertThatThrownBy(() -> TfheRs.readList(bob.list(false, List.of()), ann.serverKey()))
                .hasMessageContaining("the server key has no casting key");
    }

    private static void assertMix(ThrowingCallable mix) {
        assertThatThrownBy(mix).isInstanceOf(GyreException.class).hasMessageContaining("same owner");
    }

    @Test
    void namesWhatElseTheClientMakes() throws IOException {
        NodeOwner other = new NodeOwner(NodeOwner.LATEST);
        other.generate("V1_1_PARAM_MESSAGE_2_CARRY_2_KS_PBS_GAUSSIAN_2M128");
        assertThatThrownBy(other::clientKey).hasMessageContaining("unknown parameters: the small secret has");
        other.generate(NodeOwner.PARAMETERS, "V1_1_PARAM_PKE_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128_ZKV1");
        assertThatThrownBy(other::clientKey).hasMessageContaining("unknown parameters: the length of the dedicated");
        NodeOwner owner = NodeOwner.standard();
        Path value = owner.encrypt(IntType.UINT8, 1, true);
        // The client's complaint gives its name for a proven list, by which RefusalTest's forgery is refused.
        assertThatThrownBy(() -> other.rewrite("ProvenCompactCiphertextList", value))
                .hasMessageContaining("high_level_api::ProvenCompactCiphertextList");
        other.dismiss();
    }

    /** So the tests that use forgeries without the client rest on the real layout. */
    @Test
    void theClientReadsForgeriesAndWritesThemBackUnchanged() throws IOException {
        assertKept("FheBool", Forgery.of().value("FheBool", 1));
        assertKept("FheInt8", Forgery.of().with("tag", 3).value("FheInt", 4));
        assertKept("CompressedFheUint8", Forgery.of().with("xof", 24).compressedUint(4));
        assertKept("CompactCiphertextList", Forgery.of().list(true));
        assertKept("TfheCompactPublicKey", Forgery.of().publicKey(false));
        assertKept(
                "TfheCompressedCompactPublicKey", Forgery.of().with("casts", 1).publicKey(true));
        assertKept(
                "TfheClientKey",
                Forgery.of()
                        .withAll("dedicated", "compression", "squashing", "oprf")
                        .clientKey());
        assertKept(
                "TfheCompressedServerKey",
                Forgery.of()
                        .withAll("dedicated", "compression", "decompression", "squashing", "oprf")
                        .serverKey());
    }

    private void assertKept(String className, byte[] forged) throws IOException {
        Path again = NodeOwner.standard().rewrite(className, Files.write(folder.resolve("forged"), forged));
        assertThat(Arrays.mismatch(Files.readAllBytes(again), forged))
                .as(className)
                .isEqualTo(-1);
    }

    @Test
    void expandsEveryFormOfSeedAsTheClientDoes() throws IOException {
        NodeOwner owner = NodeOwner.standard();
        IntType type = IntType.unsigned(2);
        for (Forgery forgery : List.of(
                Forgery.of().with("first byte", 13).with("first block", -2),
                Forgery.of().with("xof", 24).with("first byte", 5).with("first block", 9))) {
            Path seeded = Files.write(folder.resolve("seeded"), forgery.compressedUint(1));
            Path ours = folder.resolve("ours");
            TfheRs.write(TfheRs.readCiphertext(seeded, type, owner.serverKey()), ours);
            assertThat(owner.rewrite("FheUint2", ours))
                    .hasSameBinaryContentAs(owner.decompress("CompressedFheUint2", seeded));
        }
    }
}
