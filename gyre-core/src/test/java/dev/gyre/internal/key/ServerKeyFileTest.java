package dev.gyre.internal.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.ServerKey;
import dev.gyre.container.KeyId;
import dev.gyre.internal.Access;
import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.device.Backend;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerKeyFileTest {
    private static final MaskSeed SEED = new MaskSeed.AesCtr(Bits128.ZERO);
    private static final int WORDS = 100_000;

    @TempDir
    Path folder;

    /** A kind from a later release, whose key is so many plain words. */
    private record Later(String tag, long words) implements KeyKind<long[]> {
        @Override
        public long[] generate(OwnerSecrets owner) {
            return new SplittableRandom(1).longs(words).toArray();
        }

        @Override
        public List<SeededRows> rows(long[] key) {
            return List.of(new SeededRows(GlweShape.lwe(1), SEED, key.clone()));
        }

        @Override
        public List<Long> bodyWords(Parameters parameters) {
            return List.of(words);
        }

        @Override
        public long[] assemble(Parameters parameters, List<StoredRows> stored) {
            return stored.getFirst().bodies();
        }

        @Override
        public long deviceBytes(Backend backend, ServerMaterial keys) {
            return 0;
        }

        @Override
        public GyreException missing() {
            return new GyreException(ErrorCode.MISSING_KEY, tag);
        }
    }

    private final Later first = new Later("first", WORDS);
    private final Later second = new Later("second", WORDS);
    private final long[] words = first.generate(OwnerSecrets.simulated());

    private Path save() throws IOException {
        Path file = folder.resolve("server.key");
        List<KeyEntry> entries = List.of(KeyEntry.of(first, words), KeyEntry.of(second, words));
        Access.serverKey(new ServerMaterial(KeyId.random(Parameters.DEFAULT.name()), Parameters.DEFAULT, entries))
                .save(file);
        return file;
    }

    private static void flipByteNearEnd(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length - 100] ^= 1;
        Files.write(file, bytes);
    }

    @Test
    void unknownKindsArePassedOverAndSurviveRewriting() throws IOException {
        Path file = save();
        ServerKey.load(file).save(file);
        ByteArrayOutputStream copy = new ByteArrayOutputStream();
        ServerKey.load(new ByteArrayInputStream(Files.readAllBytes(file))).save(copy);
        ServerKey last = ServerKey.load(new ByteArrayInputStream(copy.toByteArray()));
        assertThat(last.has(ServerKey.Feature.COMPRESSION)).isFalse();
        assertThat(Access.material(last).key(second).get()).isEqualTo(words);
    }

    @Test
    void eachKindIsReadOnFirstUseAndDamageIsFoundOnLoading() throws IOException {
        Path file = save();
        ServerMaterial keys = Access.material(ServerKey.load(file));
        flipByteNearEnd(file);
        assertThat(keys.key(first).get())
                .isEqualTo(words)
                .isSameAs(keys.key(first).get());
        assertThatThrownBy(keys.key(second)::get)
                .isInstanceOf(GyreException.class)
                .hasMessageContaining("damaged");
        assertThatThrownBy(() -> ServerKey.load(file))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining("damaged");
    }

    @Test
    void aKeyOutlivesItsFileAndAnInterrupt() throws IOException {
        Path file = save();
        ServerMaterial keys = Access.material(ServerKey.load(file));
        Files.delete(file);
        Thread.currentThread().interrupt();
        long[] read = keys.key(first).get();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(read).isEqualTo(words);
        assertThat(keys.key(second).get()).isEqualTo(words);
    }

    @Test
    void aKeyOfTheWrongSizeIsDamage() throws IOException {
        ServerMaterial keys = Access.material(ServerKey.load(save()));
        assertThatThrownBy(keys.key(new Later("first", WORDS + 1))::get)
                .isInstanceOf(GyreException.class)
                .hasMessageContaining("size");
    }
}
