package dev.gyre.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The commands of 0.1's manual still print what they did. Each is a script {@code NAME.sh}, with the release's output in
 * {@code NAME.out}. Neither changes without an upgrade step in CHANGELOG.md.
 */
class ReleasedCommandsTest {
    @TempDir
    Path folder;

    @Test
    void everyCommandKeepsItsFlags() throws IOException {
        String completion = Shell.withGyre(folder).run("gyre completion").out();
        for (String line : Files.readAllLines(Checkout.RELEASED.resolve("flags.txt"))) {
            List<String> words = List.of(line.split(" "));
            String start = "function _picocli_gyre_" + words.getFirst() + "()";
            assertThat(completion).contains(start);
            String function = completion.substring(completion.indexOf(start)).split("\n}")[0];
            assertThat(function.split("[\\s'\"]+")).as(start).containsAll(words.subList(1, words.size()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sql", "csv"})
    void dryRuns(String page) throws IOException {
        assertPrintsTheSame(page, Shell.withGyre(folder));
    }

    @ParameterizedTest
    @ValueSource(strings = {"readme", "command", "growing", "explain", "public-key", "squashing"})
    @Tag("full")
    void underRealKeys(String page) throws IOException {
        assertPrintsTheSame(page, Shell.withGyre(folder));
    }

    @Test
    @Tag("full")
    void onSpark() throws IOException {
        Path home = Checkout.unpackPlain(folder);
        assertPrintsTheSame(
                "spark", new Shell(home).withOnPath(home.resolve("bin")).with("SPARK_HOME", Checkout.SPARK_HOME));
    }

    private static void assertPrintsTheSame(String page, Shell shell) throws IOException {
        Path commands = Checkout.RELEASED.resolve("commands");
        assertThat(shell.run(Files.readString(commands.resolve(page + ".sh"))).out())
                .isEqualTo(Files.readString(commands.resolve(page + ".out")));
    }
}
