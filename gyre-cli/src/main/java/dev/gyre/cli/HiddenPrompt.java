package dev.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.sql.csv.Cells;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Asks on the process's terminal, with no echo. {@code System.console()} cannot, once input or output is redirected. */
final class HiddenPrompt {
    private HiddenPrompt() {}

    /** The line that is typed; nothing if there is no terminal, or its input ends. */
    static Optional<String> ask(String question, boolean inputIsTerminal) {
        // A process may have a terminal for its input and no controlling one, or the reverse.
        File input = new File("/dev/stdin");
        File terminal = inputIsTerminal && input.canWrite() ? input : new File("/dev/tty");
        try (BufferedReader in = new BufferedReader(new InputStreamReader(new FileInputStream(terminal), UTF_8));
                OutputStream out = new FileOutputStream(terminal)) {
            String settings = stty(terminal, "-g");
            Thread restore = new Thread(() -> stty(terminal, settings), "gyre-terminal");
            Runtime.getRuntime().addShutdownHook(restore);
            try {
                stty(terminal, "-echo");
                out.write(Cells.escapeControls(question).getBytes(UTF_8));
                return Optional.ofNullable(in.readLine());
            } finally {
                stty(terminal, settings);
                Runtime.getRuntime().removeShutdownHook(restore);
                out.write('\n');
            }
        } catch (FileNotFoundException _) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String stty(File terminal, String setting) {
        try {
            Process stty = new ProcessBuilder("stty", setting)
                    .redirectInput(terminal)
                    .redirectErrorStream(true)
                    .start();
            String output = new String(stty.getInputStream().readAllBytes(), UTF_8).strip();
            if (stty.onExit().join().exitValue() != 0) {
                throw new IOException(output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
