package dev.gyre.container;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;

/** Where a container's bytes come from: a stream, read in order, or a channel, read anywhere and from any thread. */
sealed interface ByteSource extends Closeable {
    /** Reads up to {@code length} bytes at {@code offset}; fewer only at the end of the input. */
    int read(long offset, byte[] into, int length) throws IOException;

    /** The length, or {@link Long#MAX_VALUE} if it is not known. */
    long size();

    /** Closing leaves the stream open unless it is {@code owned}. */
    record Sequential(InputStream in, boolean owned) implements ByteSource {
        @Override
        public void close() throws IOException {
            if (owned) {
                in.close();
            }
        }

        @Override
        public int read(long offset, byte[] into, int length) throws IOException {
            return in.readNBytes(into, 0, length);
        }

        @Override
        public long size() {
            return Long.MAX_VALUE;
        }
    }

    record Seekable(SeekableByteChannel channel, long size) implements ByteSource {
        @Override
        public void close() throws IOException {
            channel.close();
        }

        @Override
        public synchronized int read(long offset, byte[] into, int length) throws IOException {
            ByteBuffer buffer = ByteBuffer.wrap(into, 0, Math.clamp(size - offset, 0, length));
            channel.position(Math.min(offset, size));
            int count = 0;
            while (buffer.hasRemaining() && count >= 0) {
                count = channel.read(buffer);
            }
            return buffer.position();
        }
    }
}
