package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ClientKey;
import dev.gyre.sql.Tables;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Terminals, pipes and kills, with the command in a process of its own. */
@Tag("full")
class TableLifeTest extends ShellTest {
    /** Runs a line under a pseudo-terminal, types each answer once its question is there, and returns the screen. */
    private String onATerminal(String line, String... answers) throws Exception {
        start("exit").waitFor();
        file("script.sh", Files.readString(folder.resolve("script.sh")).replace("exit", line));
        ProcessBuilder script = new ProcessBuilder("script", "-qec", "bash script.sh \"$LAUNCH\"", "/dev/null")
                .directory(folder.toFile())
                .redirectErrorStream(true);
        script.environment().keySet().retainAll(List.of("PATH"));
        script.environment()
                .put(
                        "LAUNCH",
                        ROOT.resolve("gyre-cli/src/main/dist/libexec/launch.sh").toString());
        script.environment().put("JAVA_HOME", System.getProperty("java.home"));
        script.environment().put("CLASSES", System.getProperty("java.class.path"));
        Process process = script.start();
        StringBuilder screen = new StringBuilder();
        try (Reader shown = process.inputReader();
                Writer keys = process.outputWriter()) {
            int asked = 0;
            for (int c = shown.read(); c >= 0; c = shown.read()) {
                screen.append((char) c);
                if (screen.toString().matches("(?s).*(none\\)|again|Passphrase for \\S+): ")) {
                    keys.append(answers[asked++]).append('\n').flush();
                }
            }
            assertThat(asked).as("%s", screen).isEqualTo(answers.length);
        } finally {
            process.destroyForcibly();
        }
        return screen.toString();
    }

    @Test
    @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void keygenAsksTwiceWithoutEchoAndAPipeIsEncryptedWithThatPassphrase() throws Exception {
        assertThat(onATerminal("gyre keygen --out keys", "sesame", "sesami")).contains("differ");
        assertThat(folder.resolve("keys")).doesNotExist();

        String screen = onATerminal("""
                (gyre keygen --out keys --no-compression)
                printf 'n,city\\n1,Oslo\\n' | gzip | gyre encrypt - --key keys/client.key --out t.gyre > log
                stty -a""", "sesame", "sesame", "sesame");
        assertThat(screen).contains("Wrote t.gyre", " echo ").doesNotContain("sesame");
        Path key = folder.resolve("keys/client.key");
        assertThat(gyre("decrypt", folder.resolve("t.gyre"), "--key", key).failure())
                .contains("GYRE_PASSPHRASE");

        shell("GYRE_PASSPHRASE=sesame GYRE_NEW_PASSPHRASE=barley gyre passphrase keys/client.key")
                .result();
        assertThat(Tables.decrypt(folder.resolve("t.gyre"), ClientKey.load(key, "barley"::toCharArray))
                        .toList())
                .hasToString("[[1, Oslo]]");
    }

    @Test
    void aKillDuringARewriteOrAnAppendLosesNothing() throws Exception {
        Path key = folder.resolve("client.key");
        ClientKey.generate().save(key);
        Path csv = file(
                "rows.csv",
                IntStream.range(0, 40_000)
                        .mapToObj(n -> n + ",Oslo\n")
                        .collect(Collectors.joining("", "n,city\n", "")));
        Path table = folder.resolve("t.gyre");
        gyre("encrypt", csv, "--key", key, "--out", table).result();
        byte[] before = Files.readAllBytes(table);

        killOnceItHasWritten("gyre rewrite t.gyre --key client.key --out t.gyre --force --delete 'n = 1'", () -> {
            try (Stream<Path> files = Files.walk(folder)) {
                long written = files.filter(path -> path.endsWith("unfinished"))
                        .mapToLong(path -> path.toFile().length())
                        .sum();
                return written > 0 && written < before.length / 2;
            }
        });
        assertThat(table).hasBinaryContent(before);

        killOnceItHasWritten(
                "gyre encrypt rows.csv --key client.key --out t.gyre --append --force",
                () -> Files.size(table) > before.length);
        assertThat(Tables.inspect(table).rows()).isEqualTo(40_000);

        assertThat(gyre("rewrite", table, "--key", key, "--out", table, "--force", "--delete", "n > 1")
                        .err())
                .contains("Deleted 39,998 rows");
        assertThat(gyre("decrypt", table, "--key", key).result()).isEqualTo("n,city\n0,Oslo\n1,Oslo\n");
        assertThat(folder).isDirectoryNotContaining("glob:**/.gyre-*");
    }

    private void killOnceItHasWritten(String line, Callable<Boolean> written) throws Exception {
        Process process = start(line);
        try {
            while (!written.call()) {
                assertThat(process.waitFor(5, TimeUnit.MILLISECONDS))
                        .as("it ended first")
                        .isFalse();
            }
        } finally {
            process.destroyForcibly().waitFor();
        }
    }
}
