package dev.gyre;

import static dev.gyre.IntType.INT8;
import static dev.gyre.IntType.UINT32;
import static dev.gyre.IntType.UINT64;
import static dev.gyre.IntType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.internal.forms.ColumnFormat;
import dev.gyre.spi.Keys;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values into ciphertexts, ciphertexts and keys into files, and back. */
class StorageTest {
    private final ClientKey client = TestKeys.real();

    @TempDir
    Path folder;

    private static byte[] bytes(Ciphertext values) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        values.save(out);
        return out.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 8, 63, 64, 65, 255, 256})
    void theEndsOfEveryTypeComeBackAndNothingBeyondGoesIn(int bits) throws IOException {
        for (IntType type : List.of(IntType.unsigned(bits), IntType.signed(bits))) {
            List<BigInteger> ends = List.of(type.min(), BigInteger.ZERO, type.max());
            Ciphertext loaded = Ciphertext.load(new ByteArrayInputStream(bytes(client.encrypt(type, ends))));
            assertThat(loaded.type()).isEqualTo(type);
            assertThat(client.decryptBigIntegers(loaded)).isEqualTo(ends);
            for (BigInteger beyond :
                    List.of(type.min().subtract(BigInteger.ONE), type.max().add(BigInteger.ONE))) {
                assertThatThrownBy(() -> client.encrypt(type, beyond))
                        .isInstanceOf(GyreException.class)
                        .hasMessageContaining("does not fit " + type);
            }
        }
    }

    @Test
    void aLongIsAlwaysItsSignedValue() {
        assertThatThrownBy(() -> client.encrypt(UINT64, -1)).isInstanceOf(GyreException.class);
        assertThatThrownBy(() -> client.decryptLongs(client.encrypt(UINT64, UINT64.max())))
                .hasMessageContaining("decryptBigIntegers");
        assertThatThrownBy(() -> client.decryptBooleans(client.encrypt(UINT8, 1)))
                .hasMessageContaining("not booleans");
    }

    @Test
    void freshBlocksTakeEightBytesAndNeverRepeat() throws IOException {
        long[] zeros = new long[1000];
        byte[] first = bytes(client.encrypt(UINT32, zeros));
        byte[] second = bytes(client.encrypt(UINT32, zeros));
        assertThat(first.length).isBetween(16_000 * 8, 16_000 * 8 + 200);
        assertThat(Arrays.copyOfRange(first, 1000, 1016)).isNotEqualTo(Arrays.copyOfRange(second, 1000, 1016));
    }

    @Test
    void slicesAndJoinsSurviveAFile() throws IOException {
        Ciphertext many = client.encrypt(INT8, LongStream.range(-100, 100).toArray());
        Ciphertext joined = Ciphertext.concat(
                List.of(Ciphertext.clear(INT8, 7), many.slice(98, 101), many.slice(5, 5), many.slice(199, 200)));
        joined.save(folder.resolve("joined"));
        Ciphertext loaded = Ciphertext.load(folder.resolve("joined"));
        assertThat(client.decryptLongs(loaded)).containsExactly(7, -2, -1, 0, 99);
        assertThat(client.decryptLongs(loaded.slice(3, 5))).containsExactly(0, 99);
        assertThatThrownBy(() -> loaded.slice(3, 6)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> Ciphertext.concat(List.of(many, client.encrypt(UINT8, 1))))
                .hasMessageContaining("cannot join");
    }

    @Test
    void anotherOwnersKeyIsRefused() {
        Ciphertext mine = client.encrypt(UINT8, 1);
        ClientKey other = ClientKey.generate();
        assertThatThrownBy(() -> other.decryptLongs(mine)).hasMessageContaining("same owner");
        assertThatThrownBy(() -> Ciphertext.concat(List.of(mine, other.encrypt(UINT8, 1))))
                .hasMessageContaining("same owner");
    }

    @Test
    void savedKeysWorkTogether() throws IOException {
        Path secret = folder.resolve("client.key");
        Path server = folder.resolve("server.key");
        client.save(secret);
        client.serverKey().save(server);
        assertThat(Files.size(server)).isBetween(33_400_000L, 33_600_000L);
        assertThatThrownBy(() -> ClientKey.generate().save(secret)).isInstanceOf(FileAlreadyExistsException.class);
        assertThatThrownBy(() -> ServerKey.load(secret)).hasMessageContaining("is a client key, not a server key");

        Program thrice = Program.trace(p -> p.output("x", p.input("x", UINT8).multiply(3)));
        try (Engine engine = Engine.open(ServerKey.load(server))) {
            engine.run(thrice, Map.of("x", client.encrypt(UINT8, 21))).get("x").save(folder.resolve("x"));
        }
        assertThat(ClientKey.load(secret).decryptLongs(Ciphertext.load(folder.resolve("x"))))
                .containsExactly(63);
    }

    @Test
    void noKeyFileMayNameInsecureParameters() throws IOException {
        TestKeys.toy().save(folder.resolve("toy"));
        assertThatThrownBy(() -> ClientKey.load(folder.resolve("toy"))).hasMessageContaining("parameters 'toy'");
    }

    @ParameterizedTest
    @ValueSource(longs = {Long.MIN_VALUE, 1L << 58, 1_000})
    void aLyingRowCountIsRefusedByFileAndField(long rows) throws IOException {
        Path file = folder.resolve("liar");
        AtomicFile.replace(
                file,
                out -> ContainerWriter.write(out, FileKind.CIPHERTEXT, Keys.id(client), section -> {
                    ColumnFormat.writeType(UINT32, section);
                    section.writeLong(rows);
                }));
        assertThatThrownBy(() -> Ciphertext.load(file))
                .isInstanceOf(GyreException.class)
                .hasMessageContainingAll("liar", "the row count");
    }

    @Test
    @Tag("full")
    void aColumnPastTwoGibibytes() throws IOException {
        Path file = folder.resolve("big");
        Program copy = Program.trace(p -> p.output("x", p.input("x", UINT32)));
        try (Engine engine = Engine.open(client.serverKey())) {
            Ciphertext fresh = client.encrypt(
                    UINT32, LongStream.range(0, 8192).map(i -> i * 500_009).toArray());
            engine.run(copy, Map.of("x", fresh)).get("x").save(file);
        }
        assertThat(Files.size(file)).isGreaterThan(2_148_532_224L);
        assertThat(client.decryptLongs(Ciphertext.load(file).slice(8191, 8192))).containsExactly(8191L * 500_009);
    }
}
