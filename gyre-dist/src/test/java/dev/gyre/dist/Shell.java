package dev.gyre.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.TimeUnit;

/** A user's shell in some folder, with the Java of these tests. */
final class Shell {
    private static final long PATIENCE_MINUTES = 30;

    record Output(String out, String err) {}

    private final ProcessBuilder builder;

    Shell(Path folder) {
        builder = new ProcessBuilder().directory(folder.toFile()).redirectInput(new File("/dev/null"));
        builder.environment().keySet().removeIf(name -> name.startsWith("MAVEN_"));
        with("JAVA_HOME", System.getProperty("java.home"));
    }

    /** A shell with the examples, whose {@code gyre} runs the classes of these tests. */
    static Shell withGyre(Path folder) throws IOException {
        Path bin = Files.createDirectory(folder.resolve("bin"));
        Files.writeString(bin.resolve("gyre"), "#!/usr/bin/env bash\nsource \"$LAUNCH\"\nlaunch \"$CLASSES\" \"$@\"\n");
        Files.setPosixFilePermissions(bin.resolve("gyre"), PosixFilePermissions.fromString("rwx------"));
        Path examples = Files.createDirectory(folder.resolve("examples"));
        for (Path csv : Checkout.files(Checkout.ROOT.resolve("examples"), ".*\\.csv")) {
            Files.copy(csv, examples.resolve(csv.getFileName()));
        }
        return new Shell(folder)
                .withOnPath(bin)
                .with("LAUNCH", Checkout.ROOT.resolve("gyre-cli/src/main/dist/libexec/launch.sh"))
                .with("CLASSES", System.getProperty("java.class.path"));
    }

    Shell with(String variable, Object value) {
        builder.environment().put(variable, value.toString());
        return this;
    }

    Shell withOnPath(Path folder) {
        return with("PATH", folder + File.pathSeparator + builder.environment().get("PATH"));
    }

    /** Runs a script, every command of which must succeed. */
    Output run(String script) throws IOException {
        Path out = Files.createTempFile("gyre", ".out");
        Path err = Files.createTempFile("gyre", ".err");
        Process process = builder.command("bash", "-eo", "pipefail", "-c", script)
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        try {
            assertThat(process.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES))
                    .as("whether this ended:%n%s", script)
                    .isTrue();
            Output output = new Output(Files.readString(out), Files.readString(err));
            assertThat(process.exitValue())
                    .as("the exit status of:%n%s%n%s%s", script, output.out(), output.err())
                    .isZero();
            return output;
        } catch (InterruptedException e) {
            throw new InterruptedIOException("while running " + script);
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            Files.delete(out);
            Files.delete(err);
        }
    }
}
