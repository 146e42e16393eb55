package dev.gyre.sql.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gyre.GyreException;
import dev.gyre.internal.io.ContainerReader;
import dev.gyre.internal.io.FileKind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps a slip in naming an output from destroying a key, a table or an input. */
public final class Outputs {
    private Outputs() {}

    /**
     * Refuses an output that is one of the inputs, or holds anything but what is to be written. An empty file and a
     * broken one named {@code .gyre} hold nothing.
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

    public static GyreException isAnInput(String out) {
        return wouldBeLost(out, "an input");
    }

    /** Refuses a file, which may lie anywhere, that holds anything but what is to be written. */
    public static void requireReplaceable(String out, SeekableByteChannel file, @Nullable FileKind kind)
            throws IOException {
        if (file.size() == 0) {
            return;
        }
        if (ContainerReader.isFromNewerRelease(file)) {
            throw wouldBeLost(out, "from a newer release of Gyre");
        }
        String content;
        try (ContainerReader container = ContainerReader.open(out, file)) {
            if (container.header().kind() == kind) {
                return;
            }
            content = container.header().kind().description();
        } catch (GyreException _) {
            if (out.endsWith(".gyre")) {
                return;
            }
            content = "a file of another kind";
        }
        throw wouldBeLost(out, content);
    }

    private static GyreException wouldBeLost(String out, String content) {
        return new GyreException(out + " is " + content + ", and would be lost; name another file with --out");
    }

    /** Keys, tables and workbooks, whoever wrote them, have a zero among their first bytes. */
    private static boolean isText(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(8192), ISO_8859_1).indexOf(0) < 0;
        }
    }
}
