package dev.gyre;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the programs in {@code examples/} as they stand, and runs them under real keys. */
class ExamplesTest {
    @TempDir
    Path classes;

    @Test
    void aConfidentialTransfer() throws Exception {
        assertThat(run("Transfer"))
                .containsExactly("balances [70, 20]", "accepted [true, false]", "dry run [70]", "bootstraps a row 96");
    }

    @Test
    void aSealedBidAuction() throws Exception {
        assertThat(run("Auction")).containsExactly("sold: true, to bidder 1, for 3100");
    }

    private List<String> run(String name) throws IOException, ReflectiveOperationException {
        Path source = Path.of(System.getProperty("gyre.root"), "examples", name + ".java");
        String[] arguments = {"-proc:none", "-d", classes.toString(), source.toString()};
        assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
                .isZero();
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream original = System.out;
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
            Constructor<?> constructor = loader.loadClass(name).getDeclaredConstructor();
            Method main = constructor.getDeclaringClass().getDeclaredMethod("main");
            constructor.setAccessible(true);
            main.setAccessible(true);
            System.setOut(new PrintStream(printed, true, UTF_8));
            main.invoke(constructor.newInstance());
        } finally {
            System.setOut(original);
        }
        return printed.toString(UTF_8).lines().toList();
    }
}
