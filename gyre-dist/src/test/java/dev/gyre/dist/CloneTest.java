package dev.gyre.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A fresh clone of the last commit, in a path with a space. */
@Tag("full")
class CloneTest {
    @Test
    void runsTheMainJobAndFollowsTheInstallPage(@TempDir Path folder) throws IOException {
        new Shell(folder).with("URL", Checkout.ROOT.toUri()).run("git clone --quiet \"$URL\" 'my work/gyre'");
        Shell shell = new Shell(folder.resolve("my work/gyre"));

        Shell.Output first = shell.with("JAVA_HOME", "").run("./gyre " + MainJob.ARGUMENTS);
        assertThat(first.out().lines()).hasSize(2).endsWith(MainJob.answer());
        assertThat(first.err()).contains("Building").doesNotContain("WARNING");
        assertThat(shell.run("./gyre --version").err()).isEmpty();

        assertThat(shell.with("JAVA_HOME", System.getProperty("java.home"))
                        .run(String.join("\n", Page.named("docs/install.md").code("sh build")))
                        .out())
                .contains("gyre " + Checkout.VERSION);
    }
}
