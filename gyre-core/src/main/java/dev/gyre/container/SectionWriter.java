package dev.gyre.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The fields of one section, little-endian and unaligned. {@link SectionReader} reads them in the same order. */
public final class SectionWriter {
    private final ContainerWriter container;
    private final byte[] payload = new byte[Frames.MAX_PAYLOAD];
    private final ByteBuffer frame = ByteBuffer.wrap(payload).order(ByteOrder.LITTLE_ENDIAN);

    SectionWriter(ContainerWriter container) {
        this.container = container;
    }

    public void writeByte(int value) throws IOException {
        room(1).put((byte) value);
    }

    public void writeBoolean(boolean value) throws IOException {
        writeByte(value ? 1 : 0);
    }

    public void writeInt(int value) throws IOException {
        room(Integer.BYTES).putInt(value);
    }

    public void writeLong(long value) throws IOException {
        room(Long.BYTES).putLong(value);
    }

    /** The length as an int, then UTF-8. */
    public void writeString(String value) throws IOException {
        writeBytes(value.getBytes(UTF_8));
    }

    /** The length as an int, then the bytes. */
    public void writeBytes(byte[] value) throws IOException {
        writeInt(value.length);
        writeRaw(MemorySegment.ofArray(value));
    }

    /** The words alone, without a count. */
    public void writeWords(long[] words) throws IOException {
        writeRaw(MemorySegment.ofArray(words));
    }

    /** The bytes alone, as they lie in memory. All of Gyre's platforms are little-endian. */
    public void writeRaw(MemorySegment data) throws IOException {
        for (long done = 0; done < data.byteSize(); ) {
            int length = (int) Math.min(room(1).remaining(), data.byteSize() - done);
            MemorySegment.copy(data, done, MemorySegment.ofBuffer(frame), 0, length);
            frame.position(frame.position() + length);
            done += length;
        }
    }

    void end() throws IOException {
        flush(true);
    }

    private ByteBuffer room(int bytes) throws IOException {
        if (frame.remaining() < bytes) {
            flush(false);
        }
        return frame;
    }

    private void flush(boolean last) throws IOException {
        container.frame(payload, frame.position(), last);
        frame.clear();
    }
}
