package dev.gyre.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.GyreException;
import dev.gyre.tfhe.MaskSeed;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.security.MessageDigest;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The fields of one section. Each read names its field, as in "the row count", for the error if it is bad. */
public final class SectionReader {
    /** An array starts at this size and grows only as data arrives, so a lying count on a stream costs little. */
    private static final int FIRST_ALLOCATION = 1 << 16;

    private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;
    private static final int MAX_SEED_BYTES = 64;

    private final ContainerReader container;
    private final @Nullable MessageDigest digest;
    private ContainerReader.Frame frame;

    /** If there is a digest, it takes in all that the section holds. */
    SectionReader(ContainerReader container, long offset, @Nullable MessageDigest digest) {
        this.container = container;
        this.digest = digest;
        frame = new ContainerReader.Frame(Frames.buffer(0), false, offset);
    }

    /** The key that the file's header names. */
    public KeyId key() {
        return container.header().key();
    }

    /** The version of the file's format. */
    public int version() {
        return container.header().version();
    }

    public String fileName() {
        return container.name();
    }

    /** From 0 to 255. */
    public int readByte(String field) throws IOException {
        return Byte.toUnsignedInt(next(1, field).get());
    }

    public boolean readBoolean(String field) throws IOException {
        return within(field, readByte(field), 0, 1) == 1;
    }

    public int readInt(String field, int min, int max) throws IOException {
        return (int) within(field, next(Integer.BYTES, field).getInt(), min, max);
    }

    public long readLong(String field) throws IOException {
        return next(Long.BYTES, field).getLong();
    }

    public long readLong(String field, long min, long max) throws IOException {
        return within(field, readLong(field), min, max);
    }

    public String readString(String field, int maxBytes) throws IOException {
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(readBytes(field, maxBytes)))
                    .toString();
        } catch (CharacterCodingException _) {
            throw damaged(field + " is not UTF-8");
        }
    }

    public byte[] readBytes(String field, int maxBytes) throws IOException {
        return readArray(field, readInt("the length of " + field, 0, maxBytes));
    }

    /** So many bytes, which {@link SectionWriter#writeRaw} wrote. */
    public MemorySegment readRaw(String field, long length) throws IOException {
        return MemorySegment.ofArray(readArray(field, length));
    }

    private byte[] readArray(String field, long length) throws IOException {
        byte[] bytes = new byte[firstAllocation(field, length, 1)];
        readRaw(field, MemorySegment.ofArray(bytes));
        while (bytes.length < length) {
            int done = bytes.length;
            bytes = Arrays.copyOf(bytes, (int) Math.min(length, 4L * done));
            readRaw(field, MemorySegment.ofArray(bytes).asSlice(done));
        }
        return bytes;
    }

    /** What {@link MaskSeed#encoded} gave to {@link SectionWriter#writeBytes}. */
    public MaskSeed readSeed(String of) throws IOException {
        byte[] encoded = readBytes("the seed of " + of, MAX_SEED_BYTES);
        try {
            return MaskSeed.decode(encoded);
        } catch (IllegalArgumentException e) {
            throw damaged("the seed of " + of + " is bad: " + e.getMessage());
        }
    }

    public long[] readWords(String field, long count) throws IOException {
        long[] words = new long[firstAllocation(field, count, Long.BYTES)];
        readRaw(field, MemorySegment.ofArray(words));
        while (words.length < count) {
            int done = words.length;
            words = Arrays.copyOf(words, (int) Math.min(count, 4L * done));
            readRaw(field, MemorySegment.ofArray(words).asSlice((long) done * Long.BYTES));
        }
        return words;
    }

    public void readRaw(String field, MemorySegment into) throws IOException {
        for (long done = 0; done < into.byteSize(); ) {
            ByteBuffer payload = next(1, field);
            int length = (int) Math.min(payload.remaining(), into.byteSize() - done);
            MemorySegment.copy(MemorySegment.ofBuffer(payload), 0, into, done, length);
            payload.position(payload.position() + length);
            done += length;
        }
    }

    /** Refuses a count of items that the rest of the file is too short for. */
    public void requireRoom(String field, long count, long bytesEach) {
        long left = container.size() - frame.next() + frame.payload().remaining();
        if (count < 0 || count > left / bytesEach) {
            throw damaged(field + " declares " + Long.toUnsignedString(count) + " items, more than the file holds");
        }
    }

    /** Passes over the rest of the section, and returns how many bytes that was. */
    public long skipRest() throws IOException {
        long skipped = 0;
        do {
            advance("its content");
            skipped += frame.payload().remaining();
            frame.payload().position(frame.payload().limit());
        } while (!frame.last());
        return skipped;
    }

    /** The refusal of something that a later release may have added, as in "has a column of an unknown type". */
    public GyreException tooNew(String what) {
        return container.tooNew(what);
    }

    public GyreException damaged(String cause) {
        return container.damaged(cause);
    }

    /** Checks that all was read, and returns the offset after the section. */
    long end() throws IOException {
        advance("the end of a section");
        if (frame.payload().hasRemaining()) {
            throw damaged("the section that ends at byte " + frame.next() + " has data left over");
        }
        return frame.next();
    }

    private void advance(String field) throws IOException {
        while (!frame.payload().hasRemaining() && !frame.last()) {
            frame = container.frame(frame.next(), field);
            if (digest != null) {
                digest.update(frame.payload().duplicate());
            }
        }
    }

    private int firstAllocation(String field, long count, int bytesEach) {
        requireRoom(field, count, bytesEach);
        within("the length of " + field, count, 0, MAX_ARRAY);
        return (int) (container.size() == Long.MAX_VALUE ? Math.min(count, FIRST_ALLOCATION) : count);
    }

    private long within(String field, long value, long min, long max) {
        if (value < min || value > max) {
            throw damaged(field + " is " + value + ", outside " + min + " to " + max);
        }
        return value;
    }

    /** The payload, with at least {@code bytes} left: the writer never splits a number between frames. */
    private ByteBuffer next(int bytes, String field) throws IOException {
        advance(field);
        if (frame.payload().remaining() < bytes) {
            throw damaged("a section ends before " + field);
        }
        return frame.payload();
    }
}
