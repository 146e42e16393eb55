package dev.gyre.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a class of the tests in a JVM that has no options but those given. */
public final class ChildJvm {
    private ChildJvm() {}

    /** Requires success, and returns the lines that it printed. */
    public static List<String> run(Path folder, Class<?> main, String... options)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(options));
        command.addFirst(ProcessHandle.current().info().command().orElseThrow());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        Path output = Files.createTempFile(folder, "jvm", ".log");
        Process child = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean succeeded = child.waitFor(120, TimeUnit.SECONDS) && child.exitValue() == 0;
            assertThat(succeeded).as("%s", Files.readString(output)).isTrue();
        } finally {
            child.destroyForcibly();
        }
        return Files.readAllLines(output);
    }
}
