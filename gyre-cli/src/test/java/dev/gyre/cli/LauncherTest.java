package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.TestKeys;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The command in a process of its own, started by the launch script with no locale set. */
@Timeout(300)
class LauncherTest extends ShellTest {
    /** Makes client.key, a small t.gyre, and a big.csv that takes a while to encrypt. Returns the table's bytes. */
    private byte[] oldTable() throws IOException {
        Path key = folder.resolve("client.key");
        Path table = folder.resolve("t.gyre");
        TestKeys.real().save(key);
        gyre("encrypt", file("t.csv", "n\n4000000000\n"), "--key", key, "--out", table)
                .result();
        file("big.csv", "n\n" + "4000000000\n".repeat(200_000));
        return Files.readAllBytes(table);
    }

    /** The files that are being written, each in a hidden folder, which may go while it is listed. */
    private List<File> temporaryFiles() {
        return Stream.of(folder.toFile().listFiles((_, name) -> name.startsWith(".gyre-")))
                .flatMap(hidden -> Stream.ofNullable(hidden.listFiles()))
                .flatMap(Stream::of)
                .toList();
    }

    @Test
    void keepsAccentsAndPrintsNoWarning() throws Exception {
        Outcome outcome = shell("""
                printf 'city,n\\nMálaga,1\\nOslo,2\\n' >städte.csv
                trap 'rm städte.csv' EXIT
                (gyre try städte.csv "SELECT city, n FROM städte WHERE city = 'Málaga'" --simulate)
                """);
        assertThat(outcome.result()).isEqualTo("city,n\nMálaga,1\n");
        assertThat(outcome.err()).contains("städte.csv", "Device: ").doesNotContainIgnoringCase("warning");
    }

    @Test
    void refusesSqlThatIsNotUtf8() throws Exception {
        file("t.csv", "city\nMálaga\n");
        Outcome outcome = shell("gyre try t.csv $'SELECT * FROM t WHERE city = \\'M\\xe1laga\\'' --simulate");
        assertThat(outcome.failure()).contains("U+FFFD");
    }

    @Test
    void exitsWithTwoForBadUsageAndKeepsJavasOwnOutputFromTheResult() throws Exception {
        Outcome outcome = shell("GYRE_JAVA_OPTS=-XX:+PrintCommandLineFlags gyre keygen");
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains("gyre: Missing required option");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "JAVA_TOOL_OPTIONS=-XX:+UseG1GC",
                "_JAVA_OPTIONS='-Xmx1g \"-XX:+UseG1GC\"'",
                "JDK_JAVA_OPTIONS=@flags",
                "GYRE_JAVA_OPTS=-XX:VMOptionsFile=flags",
                "JAVA_TOOL_OPTIONS=-Xmx1g"
            })
    void keepsTheCollectorThatTheUserNames(String setting) throws Exception {
        file("flags", "-Xmx1g\n-XX:+UseG1GC\n");
        Outcome outcome =
                shell("export " + setting + "; GYRE_JAVA_OPTS+=' -XX:+PrintCommandLineFlags'; gyre --version");
        assertThat(outcome.result()).startsWith("gyre ");
        assertThat(outcome.err()).contains(setting.endsWith("=-Xmx1g") ? "+UseParallelGC" : "+UseG1GC");
    }

    @Test
    void aFullDiskLeavesTheOldTableWhole() throws Exception {
        byte[] before = oldTable();
        Outcome outcome = shell("ulimit -f 64; gyre encrypt big.csv --key client.key --out t.gyre --force");
        assertThat(outcome.failure()).contains("t.gyre", "Free some space");
        assertThat(folder.resolve("t.gyre")).hasBinaryContent(before);
        assertThat(temporaryFiles()).isEmpty();
    }

    @Test
    @Tag("full")
    void failsIfItsOutputCannotBeWritten() throws Exception {
        oldTable();
        assertThat(shell("gyre decrypt t.gyre --key client.key >/dev/full").failure())
                .contains("standard output", "Free some space");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("full")
    void aKillLeavesTheOldTableWhole(boolean forcibly) throws Exception {
        byte[] before = oldTable();
        Process replace = start("gyre encrypt big.csv --key client.key --out t.gyre --force");
        try {
            while (temporaryFiles().stream().allMatch(file -> file.length() == 0)) {
                assertThat(replace.waitFor(10, TimeUnit.MILLISECONDS)).isFalse();
            }
        } finally {
            if (forcibly) {
                replace.destroyForcibly();
            } else {
                replace.destroy();
            }
        }
        assertThat(replace.waitFor()).isEqualTo(128 + (forcibly ? 9 : 15));
        assertThat(folder.resolve("t.gyre")).hasBinaryContent(before);
        assertThat(temporaryFiles()).hasSize(forcibly ? 1 : 0);

        Path table = folder.resolve("t.gyre");
        Outcome again = gyre(
                "encrypt",
                file("more.csv", "n\n7\n"),
                "--key",
                folder.resolve("client.key"),
                "--out",
                table,
                "--append");
        assertThat(again.err()).contains("now has 2 rows");
    }

    @Test
    void completesCommandsAndFlagsInBash() throws Exception {
        file("completion.sh", gyre("completion").result());
        Outcome outcome = shell("""
                source completion.sh
                offer() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"; _complete_gyre; echo "${COMPREPLY[*]}"; }
                offer gyre enc
                offer gyre query --mem
                offer gyre try --device cp
                """);
        assertThat(outcome.result()).isEqualTo("encrypt\n--memory\ncpu\n");
    }
}
