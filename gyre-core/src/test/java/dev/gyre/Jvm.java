package dev.gyre;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Another JVM on the tests' class path, for what needs a memory cap of its own. */
public final class Jvm {
    private Jvm() {}

    public static ProcessBuilder command(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    /** Runs it in a folder, requires success, and returns all that it printed. */
    public static String run(Path folder, String... arguments) throws IOException, InterruptedException {
        Path log = folder.resolve("jvm.log");
        int status = command(arguments)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
        String output = Files.readString(log, ISO_8859_1);
        assertThat(status)
                .as("%s", output.substring(Math.max(0, output.length() - 8_000)))
                .isZero();
        return output;
    }
}
