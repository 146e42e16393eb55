package dev.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Runs the command in this process. */
abstract class CommandTest {
    static final Path ROOT = Path.of(System.getProperty("gyre.root"));
    static final Path LOANS = ROOT.resolve("examples/loans.csv");

    @TempDir
    Path folder;

    boolean outIsTerminal;
    final Map<String, String> environment = new HashMap<>();

    record Outcome(int status, String out, String err) {
        /** Standard output, after success. */
        String result() {
            assertThat(status).as(err).isZero();
            return out;
        }

        /** The one message, after a failure that printed nothing else of note. */
        String failure() {
            assertThat(status).as(err).isEqualTo(1);
            assertThat(out).isEmpty();
            assertThat(err).doesNotContain("Exception", "internal error");
            assertThat(err.lines().filter(line -> line.startsWith("gyre: "))).hasSize(1);
            return err.substring(err.indexOf("gyre: "));
        }
    }

    Outcome gyre(Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        StringWriter err = new StringWriter();
        int status = Main.run(
                new Terminal(
                        out,
                        new PrintWriter(err, true),
                        0,
                        () -> outIsTerminal,
                        new PassphraseSource(environment, _ -> Optional.empty(), () -> false)),
                environment,
                Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
        return new Outcome(status, out.toString(StandardCharsets.UTF_8), err.toString());
    }

    Path file(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content);
    }
}
