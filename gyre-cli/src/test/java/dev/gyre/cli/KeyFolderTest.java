package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ClientKey;
import dev.gyre.Jvm;
import dev.gyre.PublicKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class KeyFolderTest extends CommandTest {
    @Test
    void aPassphraseThatWasAskedForIsNeverSilentlyLeftOff() {
        environment.put("GYRE_PASSPHRASE", "");
        assertThat(gyre("keygen", "--out", folder.resolve("keys"), "--passphrase")
                        .failure())
                .contains("set GYRE_PASSPHRASE");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void twoOwnersKeysAreNeverMixed() throws IOException {
        Path mine = folder.resolve("mine.key");
        ClientKey.generate().save(mine);
        ClientKey other = ClientKey.generate();
        Path keys = Files.createDirectory(folder.resolve("keys"));
        other.publicKey().save(keys.resolve("public.key"));
        assertThat(gyre("keygen", "--from", mine, "--out", keys).failure()).contains("public.key", "another owner");
        Files.delete(keys.resolve("public.key"));
        other.save(keys.resolve("client.key"));
        assertThat(gyre("keygen", "--from", mine, "--out", keys).failure()).contains("client.key", "another owner");
        assertThat(gyre("keygen", "--out", keys).failure()).contains("already exists");
        assertThat(keys.toFile().list()).containsExactly("client.key");
    }

    @Test
    void aSetThatWasCutShortIsFinishedByTheNextTry() throws Exception {
        Path keys = folder.resolve("keys");
        Process first = Jvm.command(Main.class.getName(), "keygen", "--out", keys.toString())
                .redirectErrorStream(true)
                .start();
        try (var lines = first.inputReader()) {
            assertThat(lines.lines().filter(line -> line.startsWith("Wrote")).findFirst())
                    .hasValueSatisfying(line -> assertThat(line).contains("client.key"));
            first.destroyForcibly().waitFor();
        }
        byte[] client = Files.readAllBytes(keys.resolve("client.key"));
        assertThat(gyre("keygen", "--out", keys, "--profile", "latency").failure())
                .contains("another profile");

        assertThat(gyre("keygen", "--out", keys, "--no-compression").err()).contains("did not finish");
        assertThat(keys.resolve("client.key")).hasBinaryContent(client);
        assertThat(keys.resolve("server.key")).isNotEmptyFile();
        assertThat(PublicKey.load(keys.resolve("public.key"))
                        .hasSameOwnerAs(ClientKey.load(keys.resolve("client.key"))))
                .isTrue();
        assertThat(gyre("keygen", "--out", keys).failure()).contains("already exists");
    }
}
