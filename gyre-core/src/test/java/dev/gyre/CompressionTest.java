package dev.gyre;

import static dev.gyre.IntType.INT8;
import static dev.gyre.IntType.UINT32;
import static dev.gyre.IntType.UINT8;
import static dev.gyre.ServerKey.Feature.COMPRESSION;
import static dev.gyre.ServerKey.Feature.DECOMPRESSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.internal.data.PackedBlocks;
import dev.gyre.internal.forms.ColumnFormat;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.TestDevices;
import dev.gyre.spi.Keys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Packing takes only the large secret, so toy keys compress and decompress exactly as real ones do. */
class CompressionTest {
    private static final Program DOUBLE =
            Program.trace(p -> p.output("x", p.input("x", INT8).multiply(2)));
    private static final ClientKey SIMULATED = TestKeys.simulated();

    @TempDir
    Path folder;

    private static Engine open(ServerKey key, Device device) {
        return Engine.open(key, EngineOptions.defaults().withDevices(List.of(device)));
    }

    private Ciphertext throughAFile(Ciphertext values) throws IOException {
        values.save(folder.resolve("values"));
        return Ciphertext.load(folder.resolve("values"));
    }

    @Test
    void theManualsExampleWithKeysFromFiles() throws IOException {
        Path keyFile = folder.resolve("server.key");
        Path file = folder.resolve("balance.gyre");
        ClientKey client = TestKeys.real();
        Program interest = Program.trace(p -> p.output("x", p.input("x", UINT8).add(5)));

        client.serverKey(ServerKey.Feature.COMPRESSION, ServerKey.Feature.DECOMPRESSION)
                .save(keyFile);
        try (Engine engine = Engine.open(ServerKey.load(keyFile))) {
            engine.runCompressed(interest, Map.of("x", client.encrypt(UINT8, 100, 20)))
                    .get("x")
                    .save(file);
            Ciphertext again =
                    engine.run(interest, Map.of("x", Ciphertext.load(file))).get("x");
            Ciphertext small = engine.compress(again);
            long[] values = client.decryptLongs(small); // {110, 30}
            assertThat(values).containsExactly(110, 30);
        }

        assertThat(Files.size(keyFile)).isBetween(79_500_000L, 80_000_000L);
        client.save(folder.resolve("client.key"));
        assertThat(ClientKey.load(folder.resolve("client.key")).decryptLongs(Ciphertext.load(file)))
                .containsExactly(105, 25);
    }

    @OnEveryDevice
    void slicesAndJoinsAreStoredAndComputedOn(Device device) throws IOException {
        for (ClientKey client : List.of(SIMULATED, TestKeys.toy(), TestKeys.of(dev.gyre.tfhe.TestKeys.TOY_MULTI_BIT))) {
            try (Engine engine = open(client.serverKey(COMPRESSION, DECOMPRESSION), device)) {
                long[] values = LongStream.range(-70, 70).toArray();
                Ciphertext packed = throughAFile(engine.compress(client.encrypt(INT8, values)));
                assertThat(client.decryptLongs(packed)).isEqualTo(values);
                // Rows 63 and 64 lie in two packs.
                Ciphertext joined = throughAFile(Ciphertext.concat(List.of(
                        packed.slice(63, 65), client.encrypt(INT8, 9), packed.slice(139, 140), packed.slice(3, 3))));
                assertThat(client.decryptLongs(joined)).containsExactly(-7, -6, 9, 69);
                assertThat(client.decryptLongs(engine.runCompressed(DOUBLE, Map.of("x", joined))
                                .get("x")))
                        .containsExactly(-14, -12, 18, -118);
            }
        }
    }

    @Test
    void everyChunkAndEveryKindOfOutputIsCompressed() throws IOException {
        Program program = Program.trace(p -> {
            EncInt x = p.input("x", UINT8);
            p.output("odd", x.and(1).eq(1));
            p.output("x", x);
            p.output("sum", x.sum(UINT32));
            p.output("seven", p.constant(UINT8, 7));
        });
        long[] values = new SplittableRandom(1).longs(3001, 0, 256).toArray();
        EngineOptions small = EngineOptions.defaults().withDevices("cpu").withMemoryLimit(400L << 20);
        try (Engine engine = Engine.open(SIMULATED.serverKey(COMPRESSION, DECOMPRESSION), small)) {
            Ciphertext packed = engine.compress(SIMULATED.encrypt(UINT8, values));
            assertThat(packed.column().pieces()).as("chunks").hasSizeGreaterThan(1);
            Map<String, Ciphertext> out = engine.runCompressed(program, Map.of("x", packed));
            assertThat(SIMULATED.decryptLongs(throughAFile(out.get("x")))).isEqualTo(values);
            assertThat(SIMULATED.decryptLongs(out.get("odd")))
                    .isEqualTo(Arrays.stream(values).map(v -> v % 2).toArray());
            assertThat(SIMULATED.decryptLongs(out.get("sum")))
                    .containsExactly(Arrays.stream(values).sum());
            assertThat(SIMULATED.decryptLongs(out.get("seven"))).containsExactly(7);
            assertThat(out.values())
                    .allSatisfy(
                            output -> assertThat(output.column().pieces()).hasOnlyElementsOfType(PackedBlocks.class));
            assertThat(engine.compress(SIMULATED.encrypt(UINT8)).rows()).isZero();
        }
    }

    @Test
    @Tag("full")
    void tenThousandRowsOnTheCpu() throws IOException {
        try (Device device = HostDevice.open()) {
            assertTenThousandRowsAreSmall(device);
        }
    }

    @Test
    @Tag("gpu")
    void tenThousandRowsOnTheGpu() throws IOException {
        try (Device device = TestDevices.gpu()) {
            assertTenThousandRowsAreSmall(device);
        }
    }

    private void assertTenThousandRowsAreSmall(Device device) throws IOException {
        ClientKey client = TestKeys.real();
        long[] values = new SplittableRandom(2).longs(10_000, 0, 1L << 32).toArray();
        try (Engine engine = open(client.serverKey(COMPRESSION), device)) {
            assertThat(client.decryptLongs(throughAFile(engine.compress(client.encrypt(UINT32, values)))))
                    .isEqualTo(values);
        }
        assertThat(Files.size(folder.resolve("values"))).isBetween(1_200_000L, 1_220_000L);
    }

    @OnEveryDevice
    void enginesOfOneOwnerLoadEachKeyOnce(Device device) {
        ClientKey client = TestKeys.toy();
        for (int i = 0; i < 2; i++) {
            try (Engine engine = open(client.serverKey(DECOMPRESSION, COMPRESSION), device)) {
                engine.run(DOUBLE, Map.of("x", engine.compress(client.encrypt(INT8, i))));
            }
            assertThat(device.cache().statistics().loads())
                    .as("keyswitch, bootstrap, packing, decompression")
                    .isEqualTo(4);
        }
    }

    @Test
    void aMissingKeySaysHowToMakeIt() {
        Ciphertext fresh = SIMULATED.encrypt(INT8, 1);
        try (Engine plain = Engine.open(SIMULATED.serverKey());
                Engine compressing = Engine.open(SIMULATED.serverKey(COMPRESSION))) {
            assertThatThrownBy(() -> plain.compress(fresh))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContaining("Feature.COMPRESSION");
            assertThatThrownBy(() -> plain.runCompressed(DOUBLE, Map.of("x", fresh)))
                    .hasMessageContaining("Feature.COMPRESSION");
            Ciphertext packed = compressing.compress(compressing.compress(fresh));
            assertThatThrownBy(() -> compressing.start(DOUBLE, Map.of("x", packed), Progress.NONE))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContainingAll("the input 'x'", "are compressed", "Feature.DECOMPRESSION");
            assertThatThrownBy(() -> compressing.compress(TestKeys.toy().encrypt(INT8, 1)))
                    .hasMessageContaining("same owner");
        }
        assertThat(SIMULATED.serverKey(COMPRESSION).has(COMPRESSION)).isTrue();
        assertThat(SIMULATED.serverKey(COMPRESSION).has(DECOMPRESSION)).isFalse();
    }

    @Test
    void aPackThatIsLargerThanItsColumnIsRefused() throws IOException {
        Path file = folder.resolve("liar");
        AtomicFile.replace(
                file,
                out -> ContainerWriter.write(out, FileKind.CIPHERTEXT, Keys.id(SIMULATED), section -> {
                    ColumnFormat.writeType(UINT8, section);
                    section.writeLong(1);
                    section.writeBoolean(true);
                    section.writeInt(4);
                    section.writeByte(3);
                    section.writeByte(255);
                }));
        assertThatThrownBy(() -> Ciphertext.load(file))
                .isInstanceOf(GyreException.class)
                .hasMessageContainingAll("liar", "a pack has 256 blocks");
    }
}
