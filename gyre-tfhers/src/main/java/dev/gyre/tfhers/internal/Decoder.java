package dev.gyre.tfhers.internal;

import static java.util.stream.Collectors.joining;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.IoFunction;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The numbers, tags and arrays of a file: little-endian and unaligned. Each read names its field, for the error if it
 * is bad. It takes no byte from the stream beyond those asked for.
 */
public final class Decoder {
    private static final long UNKNOWN_SIZE = Long.MAX_VALUE;
    private static final int CHUNK_WORDS = 1 << 11;

    private final String name;
    private final InputStream in;
    private final long size;
    private final ByteBuffer chunk =
            ByteBuffer.allocate(CHUNK_WORDS * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private long position;

    private Decoder(String name, InputStream in, long size) {
        this.name = name;
        this.in = in;
        this.size = size;
    }

    public static Decoder of(InputStream in) {
        return new Decoder("the stream", in, UNKNOWN_SIZE);
    }

    /** Reads a file, all of which {@code content} must consume. */
    public static <T> T readFile(Path file, IoFunction<Decoder, T> content) throws IOException {
        if (Files.isDirectory(file)) {
            throw new GyreException(file + " is a folder, not a TFHE-rs file");
        }
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            var decoder = new Decoder(file.toString(), in, Files.isRegularFile(file) ? Files.size(file) : UNKNOWN_SIZE);
            T value = content.apply(decoder);
            if (in.read() >= 0) {
                throw decoder.damaged("it goes on after its end, at byte " + decoder.position);
            }
            return value;
        }
    }

    int u8(String field) throws IOException {
        return Byte.toUnsignedInt(next(1, field).get());
    }

    long u32(String field) throws IOException {
        return Integer.toUnsignedLong(next(Integer.BYTES, field).getInt());
    }

    long u64(String field) throws IOException {
        return next(Long.BYTES, field).getLong();
    }

    /** The next bytes, or all that are left if those are fewer. */
    byte[] upTo(int count) throws IOException {
        byte[] bytes = in.readNBytes(count);
        position += bytes.length;
        return bytes;
    }

    /** A byte array with its length, which is at most a few thousand. */
    byte[] bytes(String field, int most) throws IOException {
        return exactly(field, count("the length of " + field, most));
    }

    byte[] exactly(String field, int count) throws IOException {
        byte[] bytes = new byte[count];
        next(bytes.length, field).get(bytes);
        return bytes;
    }

    /** A version tag, which must be one of those known. */
    int version(String of, int... known) throws IOException {
        long version = u32("the version of " + of);
        if (Arrays.stream(known).noneMatch(candidate -> candidate == version)) {
            String versions = Arrays.stream(known).mapToObj(Integer::toString).collect(joining(", "));
            boolean newer = Arrays.stream(known).allMatch(candidate -> candidate < version);
            throw refusal(
                    newer ? ErrorCode.NEWER_FORMAT : ErrorCode.NOT_SUPPORTED,
                    "has the unknown version %d of %s (known: %s). Gyre reads the files of TFHE-rs 1.0 to 1.7"
                            .formatted(version, of, versions));
        }
        return (int) version;
    }

    /** The version tags of wrappers that lie one inside another, each of which has a single known version. */
    void versions(String of, int... inOrder) throws IOException {
        for (int version : inOrder) {
            version(of, version);
        }
    }

    /** The number of a variant, of which the first {@code known} are supported. */
    int variant(String of, int known) throws IOException {
        long variant = u32("the form of " + of);
        if (variant >= known) {
            throw refusal("has form " + variant + " of " + of + ", which Gyre does not support");
        }
        return (int) variant;
    }

    /** Whether an optional part follows. */
    boolean present(String part) throws IOException {
        int flag = u8("the flag for " + part);
        if (flag > 1) {
            throw damaged("the flag for " + part + " is " + flag);
        }
        return flag == 1;
    }

    /** Optional parts that must be left out. */
    void absent(int parts, String of) throws IOException {
        for (int i = 0; i < parts; i++) {
            if (present("an optional part of " + of)) {
                throw refusal("has an optional part of " + of + " that Gyre does not support, at byte " + position);
            }
        }
    }

    int count(String field, int most) throws IOException {
        long count = u64(field);
        if (Long.compareUnsigned(count, most) > 0) {
            throw refusal(
                    ErrorCode.LIMIT_EXCEEDED,
                    "gives " + field + " as " + Long.toUnsignedString(count) + ", and the limit is " + most);
        }
        return (int) count;
    }

    /** On a stream the array grows only as data arrives, so a lying count costs little. */
    long[] words(String field, int count) throws IOException {
        requireRoom(field, count, Long.BYTES);
        long[] words = new long[size == UNKNOWN_SIZE ? Math.min(count, 2 * CHUNK_WORDS) : count];
        for (int done = 0; done < count; done += CHUNK_WORDS) {
            if (done == words.length) {
                words = Arrays.copyOf(words, (int) Math.min(count, 4L * done));
            }
            int step = Math.min(CHUNK_WORDS, count - done);
            next(step * Long.BYTES, field).asLongBuffer().get(words, done, step);
        }
        return words;
    }

    /** Passes over an array and its length, in constant memory. */
    void skipArray(String field, int most, int bytesEach) throws IOException {
        int count = count("the length of " + field, most);
        requireRoom(field, count, bytesEach);
        for (long left = (long) count * bytesEach; left > 0; left -= chunk.capacity()) {
            next((int) Math.min(left, chunk.capacity()), field);
        }
    }

    /** For what TFHE-rs may write, and Gyre does not take. */
    GyreException refusal(String predicate) {
        return refusal(ErrorCode.NOT_SUPPORTED, predicate);
    }

    GyreException refusal(ErrorCode code, String predicate) {
        return new GyreException(code, name + " " + predicate);
    }

    GyreException damaged(String cause) {
        return refusal(ErrorCode.DAMAGED_FILE, "is damaged: " + cause + ". Copy or make it again");
    }

    private void requireRoom(String field, int count, int bytesEach) {
        if (count > (size - position) / bytesEach) {
            throw cutShort(field);
        }
    }

    private ByteBuffer next(int bytes, String field) throws IOException {
        if (in.readNBytes(chunk.array(), 0, bytes) < bytes) {
            throw cutShort(field);
        }
        position += bytes;
        return chunk.clear().limit(bytes);
    }

    private GyreException cutShort(String field) {
        return damaged("it is cut short in " + field);
    }
}
