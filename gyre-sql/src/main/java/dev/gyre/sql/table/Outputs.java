package dev.gyre.sql.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.container.AtomicFile;
import dev.gyre.container.ContainerReader;
import dev.gyre.container.FileKind;
import dev.gyre.container.IoConsumer;
import dev.gyre.container.WriteLock;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a slip in naming an output from destroying a key, a table or an input. */
public final class Outputs {
    private Outputs() {}

    /**
     * Refuses an output that is one of the inputs, or holds anything but what is to be written. An empty file holds
     * nothing.
     *
     * @param kind null for CSV, which may replace any text file
     */
    public static void requireReplaceable(Path out, @Nullable FileKind kind, List<Path> inputs) throws IOException {
        if (!Files.isRegularFile(out)) {
            return;
        }
        for (Path input : inputs) {
            if (Files.exists(input) && Files.isSameFile(out, input)) {
                throw isAnInput(out.toString());
            }
        }
        if (kind != null || !isText(out)) {
            try (SeekableByteChannel file = Files.newByteChannel(out)) {
                requireReplaceable(out.toString(), file, kind);
            }
        }
    }

    /** The same for a new table, which replaces an old one, even a damaged one, only by force. */
    public static void requireFreeForTable(Path out, List<Path> inputs, boolean force) throws IOException {
        requireReplaceable(out, FileKind.TABLE, inputs);
        if (!force && Files.isRegularFile(out) && Files.size(out) > 0) {
            throw new GyreException(
                    ErrorCode.ALREADY_EXISTS,
                    out + " is already a table, and its rows would be lost",
                    Remedy.of("add to them", Remedy.Setting.APPEND),
                    Remedy.of("replace them", Remedy.Setting.FORCE));
        }
    }

    /** Writes decrypted rows, for their owner alone to read. A text file that is there is replaced only by force. */
    public static void writeClear(Path out, List<Path> inputs, boolean force, IoConsumer<OutputStream> content)
            throws IOException {
        try (WriteLock _ = WriteLock.acquire(out)) {
            requireReplaceable(out, null, inputs);
            if (!force && Files.exists(out) && Files.size(out) > 0) {
                throw new GyreException(
                        ErrorCode.ALREADY_EXISTS,
                        out + " already exists, and would be lost",
                        Remedy.of("replace it", Remedy.Setting.FORCE));
            }
            AtomicFile.replaceSecret(out, content);
        }
    }

    /** Replaces a file whole. No other writer can change it from before {@code content} starts until it is replaced. */
    static void writeAlone(Path out, IoConsumer<OutputStream> content) throws IOException {
        try (WriteLock _ = WriteLock.acquire(out)) {
            AtomicFile.replace(out, content);
        }
    }

    public static GyreException isAnInput(String out) {
        return wouldBeLost(out, "an input");
    }

    /** Refuses a file, which may lie anywhere, that holds anything but what is to be written. */
    public static void requireReplaceable(String out, SeekableByteChannel file, @Nullable FileKind kind)
            throws IOException {
        if (file.size() == 0) {
            return;
        }
        Optional<FileKind> found = ContainerReader.claimedKind(file);
        try {
            (found.equals(Optional.of(FileKind.TABLE)) ? TableFile.open(out, file) : ContainerReader.open(out, file))
                    .close();
        } catch (GyreException e) {
            if (e.code() == ErrorCode.NEWER_FORMAT) {
                throw wouldBeLost(out, "from a newer release of Gyre");
            }
        }
        boolean bothResults = kind == FileKind.RESULT && found.equals(Optional.of(FileKind.SIGNED_RESULT));
        if (!bothResults && (found.isEmpty() || found.get() != kind)) {
            throw wouldBeLost(out, found.map(FileKind::description).orElse("a file of another kind"));
        }
    }

    private static GyreException wouldBeLost(String out, String content) {
        return new GyreException(
                ErrorCode.ALREADY_EXISTS,
                out + " is " + content + ", and would be lost",
                Remedy.of("write another file", Remedy.Setting.OUT));
    }

    /** Keys, tables and workbooks, whoever wrote them, have a zero among their first bytes. */
    private static boolean isText(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(8192), ISO_8859_1).indexOf(0) < 0;
        }
    }
}
