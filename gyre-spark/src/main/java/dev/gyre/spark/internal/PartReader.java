package dev.gyre.spark.internal;

import dev.gyre.container.ReadOnlyChannel;
import dev.gyre.sql.table.TableFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** Reads any number of parts with one stream open at a time, since a table may have more than a process can open. */
final class PartReader implements Closeable {
    private final Configuration hadoop;
    private @Nullable Part current;
    private @Nullable FSDataInputStream stream;

    PartReader(Configuration hadoop) {
        this.hadoop = hadoop;
    }

    /** It holds nothing that needs closing but this reader. */
    TableFile table(Part part) throws IOException {
        return TableFile.open(part.name(), channel(part));
    }

    SeekableByteChannel channel(Part part) {
        return new ReadOnlyChannel(part.length(), (into, offset) -> copy(part, into, offset));
    }

    private synchronized void copy(Part part, ByteBuffer into, long offset) throws IOException {
        if (stream == null || !part.equals(current)) {
            close();
            stream = part.open(hadoop);
            current = part;
        }
        stream.seek(offset);
        byte[] bytes = new byte[into.remaining()];
        into.put(bytes, 0, Math.max(0, stream.read(bytes)));
    }

    @Override
    public synchronized void close() throws IOException {
        if (stream != null) {
            try {
                stream.close();
            } finally {
                stream = null;
            }
        }
    }
}
