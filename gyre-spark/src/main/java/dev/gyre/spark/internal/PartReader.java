package dev.gyre.spark.internal;

import dev.gyre.sql.table.TableFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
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
        return new Channel(part);
    }

    private synchronized int readAt(Part part, long position, byte[] into) throws IOException {
        if (stream == null || !part.equals(current)) {
            close();
            stream = part.open(hadoop);
            current = part;
        }
        stream.seek(position);
        return stream.read(into);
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

    private final class Channel implements SeekableByteChannel {
        private final Part part;
        private long position;
        private boolean open = true;

        Channel(Part part) {
            this.part = part;
        }

        @Override
        public int read(ByteBuffer into) throws IOException {
            byte[] bytes = new byte[into.remaining()];
            int count = readAt(part, position, bytes);
            if (count > 0) {
                into.put(bytes, 0, count);
                position += count;
            }
            return count;
        }

        @Override
        public long position() {
            return position;
        }

        @Override
        public SeekableByteChannel position(long position) {
            this.position = position;
            return this;
        }

        @Override
        public long size() {
            return part.length();
        }

        @Override
        public int write(ByteBuffer from) {
            throw new NonWritableChannelException();
        }

        @Override
        public SeekableByteChannel truncate(long size) {
            throw new NonWritableChannelException();
        }

        @Override
        public boolean isOpen() {
            return open;
        }

        @Override
        public void close() {
            open = false;
        }
    }
}
