package dev.gyre.cli;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the command in a process of its own, from a shell script. */
abstract class ShellTest extends CommandTest {
    private static final Path LAUNCH = ROOT.resolve("gyre-cli/src/main/dist/libexec/launch.sh");

    /** The script goes through a file, since this JVM's own locale may garble arguments. */
    Process start(String script) throws IOException {
        Path file = file("script.sh", "source \"$1\"\ngyre() { launch \"$CLASSES\" \"$@\"; }\n" + script + "\n");
        ProcessBuilder shell = new ProcessBuilder("bash", file.toString(), LAUNCH.toString())
                .directory(folder.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(folder.resolve("err").toFile());
        shell.environment().keySet().retainAll(List.of("PATH"));
        shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
        shell.environment().put("CLASSES", System.getProperty("java.class.path"));
        return shell.start();
    }

    Outcome shell(String script) throws IOException, InterruptedException {
        Process process = start(script);
        try {
            return new Outcome(
                    process.waitFor(),
                    Files.readString(folder.resolve("out")),
                    Files.readString(folder.resolve("err")));
        } finally {
            process.destroyForcibly();
        }
    }
}
