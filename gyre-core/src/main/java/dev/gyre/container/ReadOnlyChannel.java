package dev.gyre.container;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** Bytes that are not a local file, as a channel from which a container can be read. It holds nothing that needs closing. */
public final class ReadOnlyChannel implements SeekableByteChannel {
    /** Where the bytes come from. */
    public interface Contents {
        /** Puts some of the bytes from an offset on, or none if there are none. */
        void copy(ByteBuffer into, long offset) throws IOException;
    }

    private final long size;
    private final Contents contents;
    private long position;
    private boolean open = true;

    public ReadOnlyChannel(long size, Contents contents) {
        this.size = Math.max(0, size);
        this.contents = contents;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        int start = into.position();
        contents.copy(into, position);
        int count = into.position() - start;
        position += count;
        return count == 0 && into.hasRemaining() ? -1 : count;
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
        return size;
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
