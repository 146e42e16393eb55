package dev.gyre.sql.query.result;

import dev.gyre.container.NamedOutput;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Temporary files that lose their names before anything is written to them. Nobody else can open one, and it goes
 * when it is closed or the process ends, even by {@code kill -9}.
 */
public final class NamelessFile {
    /** Writes a file's content. */
    public interface Content {
        void write(OutputStream out) throws IOException;
    }

    private NamelessFile() {}

    /** A file with this content, open for reading. */
    public static SeekableByteChannel of(Content content) throws IOException {
        Path path = Files.createTempFile("gyre-", ".tmp");
        FileChannel file = FileChannel.open(
                path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
        try {
            OutputStream out = new BufferedOutputStream(
                    new NamedOutput("a temporary file in " + path.getParent(), Channels.newOutputStream(file)),
                    1 << 16);
            content.write(out);
            out.flush();
            return file;
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }
}
