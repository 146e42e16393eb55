package dev.gyre.cli;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.ClientKey;
import dev.gyre.container.NamedOutput;
import dev.gyre.sql.Rows;
import dev.gyre.sql.csv.Cells;
import dev.gyre.sql.csv.CsvOutput;
import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Standard output, which carries the result alone, and standard error, which carries all else. No control character
 * from a file reaches either raw, but for {@code --raw} output to a file or a pipe.
 *
 * @param columns the width of standard error, or 0 if it is not a terminal
 */
record Terminal(
        OutputStream bytes, PrintWriter err, int columns, BooleanSupplier outIsTerminal, PassphraseSource passphrases) {
    private static final int STANDARD_INPUT = 0;
    private static final int STANDARD_OUTPUT = 1;

    /** With nobody at the keyboard. */
    Terminal(OutputStream bytes, PrintWriter err, int columns, BooleanSupplier outIsTerminal) {
        this(bytes, err, columns, outIsTerminal, PassphraseSource.NONE);
    }

    static Terminal system() {
        // Not System.out, which would hide a full disk.
        return new Terminal(
                new BufferedOutputStream(new NamedOutput("standard output", new FileOutputStream(FileDescriptor.out))),
                new PrintWriter(System.err, true, UTF_8),
                Integer.getInteger("gyre.terminal.columns", 0),
                () -> isTerminal(STANDARD_OUTPUT),
                new PassphraseSource(
                        System.getenv(),
                        question -> HiddenPrompt.ask(question, isTerminal(STANDARD_INPUT)),
                        () -> isTerminal(STANDARD_INPUT)));
    }

    /** Reads a client key, and gets its passphrase if it has one. */
    ClientKey clientKey(Path file) throws IOException {
        return ClientKey.load(file, passphrases.of(file));
    }

    /** {@code System.console()} cannot tell, since it wants standard input to be a terminal too. */
    private static boolean isTerminal(int descriptor) {
        try {
            Linker linker = Linker.nativeLinker();
            return (int) linker.downcallHandle(
                                    linker.defaultLookup().findOrThrow("isatty"),
                                    FunctionDescriptor.of(JAVA_INT, JAVA_INT))
                            .invokeExact(descriptor)
                    == 1;
        } catch (Throwable _) {
            return true; // The safe side.
        }
    }

    /** A writer of standard output, for the caller to flush. */
    Writer out() {
        return new BufferedWriter(new OutputStreamWriter(bytes, UTF_8));
    }

    /** A line on standard error. */
    void say(String line) {
        err.println(Cells.escapeControls(line));
    }

    /** Lines on standard output. */
    void print(List<String> lines) throws IOException {
        Writer out = out();
        for (String line : lines) {
            out.append(Cells.escapeControls(line)).append('\n');
        }
        out.flush();
    }

    /** CSV on standard output. */
    void print(Rows rows, boolean raw) throws IOException {
        CsvOutput exact = raw && outIsTerminal.getAsBoolean() ? CsvOutput.RAW_FOR_TERMINAL : CsvOutput.RAW;
        (raw ? exact : CsvOutput.SAFE).write(rows, out());
    }
}
