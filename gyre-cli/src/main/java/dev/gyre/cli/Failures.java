package dev.gyre.cli;

import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.runtime.DeviceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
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
            // A write to an open file failed, and the stream added its name.
            case FileSystemException e
            when e.getCause() instanceof IOException ->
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
            return advice + "'" + KeygenCommand.lineFor(value) + "'";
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
        if (!(unwrap(failure) instanceof FileSystemException failed)) {
            return false;
        }
        // Java gives the system's words and no error number, so this closes a pipe of its own to learn the words.
        try {
            Pipe pipe = Pipe.open();
            pipe.source().close();
            try (Pipe.SinkChannel sink = pipe.sink()) {
                sink.write(ByteBuffer.allocate(1));
            }
            return false;
        } catch (IOException closed) {
            return Objects.equals(closed.getMessage(), failed.getReason());
        }
    }

    private static Throwable unwrap(Throwable failure) {
        boolean wrapper = failure instanceof UncheckedIOException
                || failure instanceof CompletionException
                || failure instanceof CommandLine.ExecutionException;
        return wrapper && failure.getCause() != null ? unwrap(failure.getCause()) : failure;
    }
}
