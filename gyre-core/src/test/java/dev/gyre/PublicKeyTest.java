package dev.gyre;

import static dev.gyre.IntType.INT16;
import static dev.gyre.IntType.UINT32;
import static dev.gyre.IntType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.OnEveryDevice;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublicKeyTest {
    private final ClientKey client = TestKeys.real();

    @TempDir
    Path folder;

    @Test
    void theManualsExample() throws IOException {
        Path keyFile = folder.resolve("public.key");

        client.publicKey().save(keyFile);

        PublicKey key = PublicKey.load(keyFile);
        Ciphertext north = key.encrypt(UINT8, 200, 31);
        Ciphertext south = key.encrypt(UINT8, 90);

        Program total = Program.trace(p -> p.output("sum", p.input("x", UINT8).sum(UINT32)));
        try (Engine engine = Engine.open(client.serverKey())) {
            Ciphertext sum = engine.run(total, Map.of("x", Ciphertext.concat(List.of(north, south))))
                    .get("sum");
            long[] answer = client.decryptLongs(sum); // {321}
            assertThat(answer).containsExactly(321);
        }

        assertThat(Files.size(keyFile)).isBetween(16_384L, 16_600L);
    }

    @Test
    void aStreamIsLeftJustBehindTheKey() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        client.publicKey().save(out);
        out.write(42);
        InputStream in = new ByteArrayInputStream(out.toByteArray());
        assertThat(client.decryptLongs(PublicKey.load(in).encrypt(UINT8, 200))).containsExactly(200);
        assertThat(in.readAllBytes()).containsExactly(42);
    }

    @OnEveryDevice
    void slicesMixWithTheOwnersValuesInFilesAndPrograms(Device device) throws IOException {
        Program negate = Program.trace(p -> p.output("x", p.input("x", INT16).negate()));
        Path file = folder.resolve("values");
        for (ClientKey owner : List.of(TestKeys.simulated(), TestKeys.toy())) {
            Ciphertext many =
                    owner.publicKey().encrypt(INT16, LongStream.range(-300, 300).toArray());
            // Rows 255 and 256 have different masks.
            Ciphertext.concat(List.of(many.slice(255, 257), owner.encrypt(INT16, 5), many.slice(599, 600)))
                    .save(file);
            Ciphertext joined = Ciphertext.load(file);
            assertThat(owner.decryptLongs(joined)).containsExactly(-45, -44, 5, 299);
            try (Engine engine =
                    Engine.open(owner.serverKey(), EngineOptions.defaults().withDevices(List.of(device)))) {
                assertThat(owner.decryptLongs(
                                engine.run(negate, Map.of("x", joined)).get("x")))
                        .containsExactly(45, 44, -5, -299);
            }
        }
    }

    @Test
    void aLongColumnTakesSixteenBytesABlockAndNeverRepeats() throws IOException {
        long[] values = LongStream.range(0, 1280).map(i -> i * 3_000_017).toArray();
        client.publicKey().encrypt(UINT32, values).save(folder.resolve("first"));
        client.publicKey().encrypt(UINT32, values).save(folder.resolve("second"));
        assertThat(Files.size(folder.resolve("first"))).isBetween(20_480 * 16L, 20_480 * 16L + 200);
        assertThat(Files.mismatch(folder.resolve("first"), folder.resolve("second")))
                .isBetween(0L, 200L);
        assertThat(client.decryptLongs(Ciphertext.load(folder.resolve("first"))))
                .isEqualTo(values);
        assertThat(client.decryptBooleans(client.publicKey().encryptBooleans(true, false)))
                .containsExactly(true, false);
        assertThat(client.decryptLongs(client.publicKey().encrypt(UINT8))).isEmpty();
    }

    @Test
    void whatItCannotDoIsRefused() throws IOException {
        Path file = folder.resolve("public.key");
        client.publicKey().save(file);
        assertThatThrownBy(() -> ClientKey.load(file)).hasMessageContaining("is a public key, not a client key");
        assertThatThrownBy(() -> ServerKey.load(file)).hasMessageContaining("is a public key, not a server key");
        assertThatThrownBy(() -> client.publicKey().encrypt(UINT8, 256)).hasMessageContaining("does not fit");
        assertThatThrownBy(() ->
                        ClientKey.generate().decryptLongs(client.publicKey().encrypt(UINT8, 1)))
                .hasMessageContaining("same owner");
    }
}
