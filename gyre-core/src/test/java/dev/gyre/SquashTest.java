package dev.gyre;

import static dev.gyre.ServerKey.Feature.SQUASHING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.internal.forms.ColumnFormat;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.squash.SquashingKey;
import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.tfhe.squash.SquashSecret;
import dev.gyre.tfhe.squash.Squashing;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SquashTest {
    private static final ClientKey SIMULATED = TestKeys.simulated();
    private static final ClientKey TOY = TestKeys.toy();
    private static final ServerKey TOY_SERVER = TOY.serverKey(SQUASHING);
    private static final EngineOptions CPU = EngineOptions.defaults().withDevices("cpu");

    private static final Program NEGATE =
            Program.trace(p -> p.output("y", p.input("x", IntType.INT8).negate()));

    private static Engine simulated() {
        return Engine.open(SIMULATED.serverKey(SQUASHING), CPU);
    }

    private static Engine on(ServerKey key, Device... devices) {
        return Engine.open(key, EngineOptions.defaults().withDevices(List.of(devices)));
    }

    private static void assertRefused(ThrowingCallable call, String... words) {
        assertThatExceptionOfType(GyreException.class).isThrownBy(call).withMessageContainingAll(words);
    }

    private static byte[] bytes(Ciphertext values) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        values.save(out);
        return out.toByteArray();
    }

    private static Ciphertext load(byte[] bytes) throws IOException {
        return Ciphertext.load(new ByteArrayInputStream(bytes));
    }

    @Test
    void everyWidthKeepsItsValuesAndTakesOneBootstrapForFourBits() {
        Random random = new Random(7);
        try (Engine engine = simulated()) {
            for (int bits : IntStream.concat(IntStream.rangeClosed(1, 12), IntStream.of(63, 64, 254, 256))
                    .toArray()) {
                for (IntType type : List.of(IntType.unsigned(bits), IntType.signed(bits))) {
                    List<BigInteger> values = new ArrayList<>(List.of(type.min(), type.max()));
                    IntStream.range(0, 19).forEach(_ -> values.add(type.wrap(new BigInteger(bits, random))));
                    List<Long> reports = new ArrayList<>();
                    long bootstraps = 21L * Math.ceilDiv(bits, 4);
                    Ciphertext squashed = engine.squash(SIMULATED.encrypt(type, values), (done, total) -> {
                        assertThat(total).isEqualTo(bootstraps);
                        reports.add(done);
                    });
                    assertThat(SIMULATED.decryptBigIntegers(squashed))
                            .as("%s", type)
                            .isEqualTo(values);
                    assertThat(reports).isSorted().startsWith(0L).endsWith(bootstraps);
                }
            }
        }
    }

    @Test
    void emptyClearAndBooleanColumnsSquashToo() {
        try (Engine engine = simulated()) {
            assertThat(engine.squash(SIMULATED.encrypt(IntType.UINT8)).rows()).isZero();
            assertThat(SIMULATED.decryptLongs(engine.squash(Ciphertext.clear(IntType.INT8, -3, 99))))
                    .containsExactly(-3, 99);
            assertThat(SIMULATED.decryptBooleans(engine.squash(SIMULATED.encryptBooleans(true, false, true))))
                    .containsExactly(true, false, true);
        }
    }

    @OnEveryDevice
    void aComputedResultIsSquashedSlicedJoinedAndStored(Device device) throws IOException {
        int rows = device instanceof CudaDevice ? 1000 : 9;
        long[] values = LongStream.range(0, rows).map(i -> (i * 37) % 255 - 127).toArray();
        try (Engine engine = on(TOY_SERVER, device)) {
            Ciphertext result = engine.run(NEGATE, Map.of("x", TOY.encrypt(IntType.INT8, values)))
                    .get("y");
            Ciphertext squashed = engine.squash(result);
            assertThat(TOY.decryptLongs(squashed))
                    .isEqualTo(LongStream.of(values).map(x -> -x).toArray());

            Ciphertext mixed =
                    Ciphertext.concat(List.of(squashed.slice(3, 5), result.slice(0, 1), squashed.slice(8, 9)));
            assertThat(TOY.decryptLongs(load(bytes(mixed))))
                    .containsExactly(-values[3], -values[4], -values[0], -values[8]);
            assertThat(bytes(squashed.slice(1, 2)).length).isBetween(2 * 65_552, 2 * 65_552 + 200);
        }
    }

    @Test
    void severalDevicesKeepTheOrderOfRows() {
        long[] values = LongStream.range(0, 41).map(i -> i % 16).toArray();
        try (Device first = HostDevice.open();
                Device second = HostDevice.open();
                Engine engine = on(TOY_SERVER, first, second)) {
            assertThat(TOY.decryptLongs(engine.squash(TOY.encrypt(IntType.unsigned(4), values))))
                    .isEqualTo(values);
        }
    }

    @OnEveryDevice
    void latencyKeysSquash(Device device) {
        ClientKey client = TestKeys.of(dev.gyre.tfhe.TestKeys.TOY_MULTI_BIT);
        try (Engine engine = on(client.serverKey(SQUASHING), device)) {
            Ciphertext result = engine.run(NEGATE, Map.of("x", client.encrypt(IntType.INT8, 77, -1)))
                    .get("y");
            assertThat(client.decryptLongs(engine.squash(result))).containsExactly(-77, 1);
        }
    }

    @Test
    @Tag("full")
    void aRealServerKeyIsStoredSeededAndSquashesAfterLoading(@TempDir Path folder) throws IOException {
        ClientKey client = ClientKey.generate();
        client.save(folder.resolve("client.key"));
        client.serverKey(SQUASHING).save(folder.resolve("server.key"));
        assertThat(Files.size(folder.resolve("server.key"))).isBetween(300_000_000L, 330_000_000L);
        try (Engine engine = Engine.open(ServerKey.load(folder.resolve("server.key")))) {
            Ciphertext squashed = engine.squash(client.encrypt(IntType.UINT8, 201));
            assertThat(ClientKey.load(folder.resolve("client.key")).decryptLongs(squashed))
                    .containsExactly(201);
        }
    }

    @Test
    void theManualsExampleRuns() {
        ClientKey client = TOY;
        try (Engine engine = Engine.open(client.serverKey(ServerKey.Feature.SQUASHING))) {
            Ciphertext squashed = engine.squash(client.encrypt(IntType.UINT8, 201, 7));
            long[] values = client.decryptLongs(squashed); // {201, 7}
            assertThat(values).containsExactly(201, 7);
        }
    }

    @Test
    void aKeyWithoutTheFeatureSaysHowToMakeOne() {
        try (Engine engine = Engine.open(TOY.serverKey(), CPU)) {
            assertRefused(() -> engine.squash(TOY.encryptBooleans(true)), "Feature.SQUASHING");
        }
    }

    @Test
    void anotherOwnersValuesAreRefused() {
        ClientKey other = TestKeys.anotherToy();
        try (Engine engine = Engine.open(TOY_SERVER, CPU)) {
            assertRefused(() -> engine.squash(other.encryptBooleans(true)), "the ciphertext", "this engine");
            assertRefused(() -> other.decryptBooleans(engine.squash(TOY.encryptBooleans(true))), "this client key");
        }
    }

    @Test
    void aSquashedValueCannotBeComputedOn() {
        try (Engine engine = simulated()) {
            Ciphertext squashed = engine.squash(SIMULATED.encrypt(IntType.INT8, 1));
            assertRefused(
                    () -> engine.start(NEGATE, Map.of("x", squashed), Progress.NONE)
                            .join(),
                    "the input 'x' is squashed");
            assertRefused(() -> engine.squash(squashed), "is squashed");
        }
    }

    @Test
    void compressedValuesSquashIfTheKeyCanDecompress() {
        try (Engine able = Engine.open(SIMULATED.serverKey(ServerKey.Feature.values()), CPU);
                Engine unable = simulated()) {
            Ciphertext compressed = able.compress(SIMULATED.encrypt(IntType.INT8, -100, 5));
            assertThat(SIMULATED.decryptLongs(able.squash(compressed))).containsExactly(-100, 5);
            assertRefused(() -> unable.squash(compressed), "are compressed", "DECOMPRESSION");
        }
    }

    @Test
    @Tag("gpu")
    void theLeastMemoryThatItAsksForIsEnough() {
        long[] values = LongStream.range(0, 6).map(i -> 40 * i).toArray();
        Ciphertext column = TOY.encrypt(IntType.UINT8, values);
        long mebibytes;
        try (Engine engine = Engine.open(TOY_SERVER, EngineOptions.defaults().withMemoryLimit(8 << 20))) {
            String refusal = catchThrowable(() -> engine.squash(column)).getMessage();
            mebibytes = Long.parseLong(refusal.replaceAll(".*it takes (\\d+) MiB.*", "$1"));
        }
        try (Engine engine = Engine.open(TOY_SERVER, EngineOptions.defaults().withMemoryLimit(mebibytes << 20))) {
            assertThat(TOY.decryptLongs(engine.squash(column))).isEqualTo(values);
        }
    }

    @Test
    void aMemoryLimitThatIsTooSmallIsRefusedBeforeAnyWork() {
        try (Engine engine = Engine.open(TOY_SERVER, CPU.withMemoryLimit(8 << 20))) {
            assertRefused(() -> engine.squash(TOY.encryptBooleans(true)), "it takes", "limit of 8 MiB");
        }
    }

    @Test
    void aResultLargerThanTheHeapIsRefusedBeforeAnyWork() {
        Ciphertext many =
                Ciphertext.concat(Collections.nCopies(1 << 12, TOY.encrypt(IntType.UINT64, new long[1 << 12])));
        try (Engine engine = Engine.open(TOY_SERVER, CPU)) {
            assertRefused(() -> engine.squash(many), "16,777,216 squashed values", "1,048,832 bytes each", "a slice");
        }
    }

    /** Stored results are under this secret, which no file holds. */
    @Test
    void theSecretThatAClientKeyYieldsNeverChanges() {
        OwnerSecrets owner = new OwnerSecrets(
                TOY.secrets().id(), dev.gyre.tfhe.TestKeys.toy().secret());
        long[] block = new Random(1).longs(Squashing.BLOCK_LONGS + 2 * 11).toArray();
        SquashSecret secret = SquashingKey.secret(owner);
        assertThat(IntStream.range(0, 12).map(i -> secret.decrypt(block, 2 * i)))
                .containsExactly(17, 31, 16, 2, 21, 1, 8, 23, 21, 18, 26, 12);
    }

    @Test
    void anInterruptStopsItAndGivesAllMemoryBack() {
        Thread caller = Thread.currentThread();
        Ciphertext values = TOY.encrypt(IntType.UINT64, new long[1000]);
        try (Device device = HostDevice.open()) {
            try (Engine engine = on(TOY_SERVER, device)) {
                assertThatExceptionOfType(CancellationException.class)
                        .isThrownBy(() -> engine.squash(values, (done, _) -> {
                            if (done > 0 && done <= 4L * Runtime.getRuntime().availableProcessors()) {
                                caller.interrupt();
                            }
                        }));
                assertThat(Thread.interrupted()).isTrue();
            }
            device.cache().clear();
            assertThat(device.memory().statistics().inUse()).isZero();
        }
    }

    @Test
    void aFileThatCutsASquashedValueInTwoIsRefused() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        ContainerWriter.write(file, FileKind.CIPHERTEXT, SIMULATED.secrets().id(), out -> {
            ColumnFormat.writeType(IntType.UINT8, out);
            out.writeLong(1);
            out.writeBoolean(true);
            out.writeInt(3);
            out.writeByte(5);
            out.writeLong(0);
        });
        assertRefused(() -> load(file.toByteArray()), "does not hold whole values");
    }
}
