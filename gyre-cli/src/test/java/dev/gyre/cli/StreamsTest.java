package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.TestKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pipes, standard output, and what the command leaves on the disk. */
@Timeout(300)
class StreamsTest extends ShellTest {
    private static final String SQL = "\"SELECT n FROM t\"";

    private void encrypt(int rows) throws IOException {
        TestKeys.real().save(folder.resolve("client.key"));
        gyre(
                        "encrypt",
                        file("t.csv", "n\n" + "1234567\n".repeat(rows)),
                        "--key",
                        folder.resolve("client.key"),
                        "--out",
                        folder.resolve("t.gyre"))
                .result();
    }

    @Test
    void keysAndResultsGoThroughPipes() throws Exception {
        encrypt(1);
        TestKeys.real().serverKey().save(folder.resolve("server.key"));
        Outcome outcome = shell("set -o pipefail; gyre query t.gyre " + SQL + " --key <(cat server.key) --out - "
                + "| gyre decrypt /dev/stdin --key <(cat client.key) --out -");
        assertThat(outcome.result()).isEqualTo("n\n1234567\n");
        assertThat(folder.resolve("-")).doesNotExist();
    }

    @Test
    void aDashIsRefusedWhereOnlyAFileWillDo() {
        outIsTerminal = true;
        assertThat(gyre("query", "t.gyre", "SELECT 1", "--key", "k", "--out", "-")
                        .err())
                .contains("binary file to the terminal");
        assertThat(gyre("encrypt", LOANS, "--key", "k", "--out", "-").err()).contains("--out", "./-");
        assertThat(gyre("keygen", "--out", "-").err()).contains("--out", "./-");
    }

    @Test
    void aDecryptedFileIsForItsOwnerAlone() throws IOException {
        encrypt(1);
        Path csv = folder.resolve("plain.csv");
        gyre("decrypt", folder.resolve("t.gyre"), "--key", folder.resolve("client.key"), "--out", csv)
                .result();
        assertThat(csv).hasContent("n\n1234567\n");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(csv)))
                .isEqualTo("rw-------");
    }

    @Test
    void aClosedPipeIsASuccessInAnyLanguage() throws Exception {
        encrypt(20_000);
        Outcome outcome = shell("set -o pipefail; export LANGUAGE=fr; gyre decrypt t.gyre --key client.key | head -1");
        assertThat(outcome.result()).isEqualTo("n\n");
        assertThat(outcome.err()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"try --simulate", "explain"})
    @EnabledOnOs(OS.LINUX)
    @Tag("full")
    void aDryRunThatIsKilledLeavesNothing(String command) throws Exception {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        file("t.csv", "n\n" + "1234567\n".repeat(100_000));
        Process run = start("GYRE_JAVA_OPTS=-Djava.io.tmpdir=" + temporary + " gyre " + command
                + " t.csv 'SELECT MAX(n * n) FROM t'");
        try {
            while (!hasWrittenIn(temporary, run)) {
                assertThat(run.waitFor(10, TimeUnit.MILLISECONDS)).isFalse();
            }
        } finally {
            run.destroyForcibly().waitFor();
        }
        assertThat(temporary).isEmptyDirectory();
    }

    private static boolean hasWrittenIn(Path temporary, Process process) throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/" + process.pid() + "/fd"))) {
            for (Path file : open.toList()) {
                if (Files.readSymbolicLink(file).startsWith(temporary) && Files.size(file) > 0) {
                    return true;
                }
            }
            return false;
        } catch (NoSuchFileException _) {
            return false; // It closed a file meanwhile.
        }
    }
}
