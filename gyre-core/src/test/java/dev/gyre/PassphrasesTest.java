package dev.gyre;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.spi.Shares;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PassphrasesTest {
    @TempDir
    Path folder;

    private static char[] neverAsked() {
        throw new AssertionError("asked for a passphrase");
    }

    @Test
    void onlyThePassphraseOpensTheKeyUntilItIsRemoved() throws IOException {
        ClientKey key = ClientKey.generate();
        Path file = folder.resolve("client.key");
        key.save(file, "caf\u00e9".toCharArray());
        byte[] locked = Files.readAllBytes(file);
        assertThatThrownBy(() -> ClientKey.load(file)).hasMessageContaining("has a passphrase");
        assertThatThrownBy(() -> Passphrases.change(file, "cafe"::toCharArray, PassphrasesTest::neverAsked))
                .hasMessage("wrong passphrase for " + file);
        assertThat(file).hasBinaryContent(locked);

        Passphrases.change(file, "cafe\u0301"::toCharArray, ""::toCharArray);
        assertThat(ClientKey.load(file, PassphrasesTest::neverAsked).decryptLongs(key.encrypt(IntType.unsigned(8), 7)))
                .containsExactly(7);
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        String plain = Files.readString(file, ISO_8859_1);
        assertThat(new String(locked, ISO_8859_1)).doesNotContain(plain.substring(100, 116));
    }

    @Test
    void aShareHasAPassphraseAsAClientKeyDoes() throws IOException {
        Path file = folder.resolve("share-2.key");
        Shares.deal(2, 3, TestKeys.simulated()).shares().get(1).save(file, "sesame".toCharArray());
        assertThatThrownBy(() -> KeyShare.load(file)).hasMessageContaining("has a passphrase");
        assertThat(KeyShare.load(file, "sesame"::toCharArray).party()).isEqualTo(2);
    }

    @Test
    void aFileThatAsksForTooMuchWorkIsRefusedAtOnce() throws IOException {
        for (int[] work : new int[][] {{1 << 30, 3, 4}, {1 << 16, 1 << 20, 4}, {1 << 16, 3, 0}}) {
            Path file = folder.resolve("forged.key");
            try (OutputStream out = Files.newOutputStream(file)) {
                ContainerWriter.write(out, FileKind.LOCKED_KEY, TestKeys.toy().id(), section -> {
                    for (int number : work) {
                        section.writeInt(number);
                    }
                });
            }
            assertThatThrownBy(() -> ClientKey.load(file, PassphrasesTest::neverAsked))
                    .hasMessageContainingAll("Argon2", "outside");
        }
    }
}
