package dev.gyre.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each archive, unpacked outside the checkout in a path with a space. */
class ArchiveTest {
    @TempDir
    Path folder;

    private static void assertMainJob(Shell shell, String flags) throws IOException {
        Shell.Output output = shell.run("bin/gyre " + MainJob.ARGUMENTS + " " + flags);
        assertThat(output.out().lines()).hasSize(2).endsWith(MainJob.answer());
        assertThat(output.err()).doesNotContainIgnoringCase("warning");
    }

    @Test
    @Tag("full")
    void theSelfContainedOneNeedsNoOtherJava() throws IOException {
        Path home = Checkout.unpackSelfContained(folder.resolve("my tools"));
        Shell shell = new Shell(home).with("JAVA_HOME", folder);
        assertMainJob(shell, "--simulate");
        Files.writeString(home.resolve("old.csv"), "city\nŁódź\n", Charset.forName("x-MacCentralEurope"));
        assertThat(shell.run("bin/gyre try old.csv 'SELECT city FROM t' --simulate --encoding x-MacCentralEurope")
                        .out())
                .contains("Łódź");
        assertThat(shell.with("GYRE_JAVA_OPTS", "-XshowSettings:properties")
                        .run("bin/gyre --version 2>&1 | cat")
                        .out())
                .contains("java.home = " + home.toRealPath().resolve("runtime"), Checkout.VERSION);
    }

    @Test
    @Tag("full")
    void theSelfContainedOneHasAllThatRealKeysAndTheBenchmarksNeed() throws IOException {
        Shell shell = new Shell(Checkout.unpackSelfContained(folder));
        assertMainJob(shell, "");
        assertThat(shell.run("bin/gyre bench sql --json").out()).contains("per_second");
    }

    @Test
    @Tag("full")
    void thePlainOneRunsOnAnInstalledJava() throws IOException {
        Path home = Checkout.unpackPlain(folder.resolve("my tools"));
        assertThat(home.resolve("runtime")).doesNotExist();
        assertMainJob(new Shell(home), "");
    }

    @Test
    void itHasEveryKernelThatWasBuilt() throws IOException {
        Path home = Checkout.unpackPlain(folder);
        for (String module : List.of("gyre-runtime", "gyre-tfhe")) {
            List<String> built =
                    Checkout.files(Checkout.ROOT.resolve(module + "/target/classes"), ".*\\.fatbin").stream()
                            .map(file -> "META-INF/cuda/" + file.getFileName())
                            .toList();
            assertThat(new Shell(home)
                            .run("\"$JAVA_HOME/bin/jar\" tf lib/" + module + ".jar")
                            .out()
                            .lines()
                            .filter(entry -> entry.endsWith(".fatbin")))
                    .containsExactlyInAnyOrderElementsOf(built);
        }
    }

    @Test
    void itNamesTheLicenceOfEachLibrary() throws IOException {
        Path home = Checkout.unpackPlain(folder);
        assertThat(Files.readString(home.resolve("THIRD-PARTY.txt")))
                .contains(new Shell(home)
                        .run("ls lib bench | grep jar$ | grep -v ^gyre-")
                        .out()
                        .lines()
                        .toList());
    }

    @Test
    void itWorksThroughALinkAndCompletesCommands() throws IOException {
        Path home = Checkout.unpackPlain(folder.resolve("my tools"));
        Files.createSymbolicLink(folder.resolve("gyre"), home.resolve("bin/gyre"));
        assertThat(new Shell(folder).run("./gyre --version").out()).contains(Checkout.VERSION);
        assertMainJob(new Shell(home), "--simulate");
        assertThat(new Shell(home).run("""
                        set +e
                        source share/completion/gyre.bash
                        COMP_WORDS=(gyre key) COMP_CWORD=1 COMP_LINE='gyre key'
                        _complete_gyre
                        echo "${COMPREPLY[@]}"
                        """).out()).isEqualTo("keygen\n");
    }
}
