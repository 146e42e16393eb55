package dev.gyre.cli;

import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.runtime.DeviceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import picocli.CommandLine;

/** Turns a failure into one message that names the cause and the fix. */
final class Failures {
    static final String TRACE_PROPERTY = "gyre.trace";

    private Failures() {}

    static String describe(Throwable failure) {
        return switch (unwrap(failure)) {
            case GyreException e -> e.message(Failures::word);
            case DeviceException e -> String.valueOf(e.getMessage());
            case NoSuchFileException e ->
                e.getFile() + ": " + Objects.requireNonNullElse(e.getReason(), "no such file") + "; check the path";
            case AccessDeniedException e -> e.getFile() + ": permission denied; check who may use it and its folder";
            case FileAlreadyExistsException e -> e.getFile() + " already exists; name another path";
            case IOException e
            when says(e, "No space left") || says(e, "File too large") || says(e, "quota") ->
                "cannot write " + e.getMessage() + ". Free some space, or write elsewhere";
            case FileSystemException e -> e.getMessage() + "; check the path";
            case IOException e -> "cannot read or write: " + e.getMessage();
            case OutOfMemoryError _ ->
                "Java ran out of memory; lower --memory, or give it more with GYRE_JAVA_OPTS=-Xmx16g, say";
            case Throwable e ->
                "internal error: " + e + ". Please report it, with the output under GYRE_JAVA_OPTS=-D" + TRACE_PROPERTY
                        + "=true";
        };
    }

    /** A remedy as a flag, with its value quoted so that it can be pasted into a shell. */
    static String word(Remedy remedy) {
        String value = remedy.value();
        String advice = "to " + remedy.purpose() + ", use ";
        if (remedy.setting() == Remedy.Setting.SERVER_KEY) {
            return advice + "'gyre keygen " + ("SQUASHING".equals(value) ? "--squash " : "")
                    + "--from client.key --out DIR'";
        }
        String flag = advice + "--" + remedy.setting().label();
        if (value == null) {
            return flag;
        }
        String quoted = value.matches("[\\w.,:/=+-]+") ? value : "'" + value.replace("'", "'\\''") + "'";
        return flag + (value.startsWith("-") ? "=" : " ") + quoted;
    }

    /** Whether the reader of the output has had enough, as {@code head} does. */
    static boolean isClosedPipe(Throwable failure) {
        return unwrap(failure) instanceof IOException e && says(e, "Broken pipe");
    }

    private static boolean says(IOException e, String words) {
        return String.valueOf(e.getMessage()).contains(words);
    }

    private static Throwable unwrap(Throwable failure) {
        boolean wrapper = failure instanceof UncheckedIOException
                || failure instanceof CompletionException
                || failure instanceof CommandLine.ExecutionException;
        return wrapper && failure.getCause() != null ? unwrap(failure.getCause()) : failure;
    }
}
