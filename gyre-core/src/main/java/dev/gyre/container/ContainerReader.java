package dev.gyre.container;

import static java.util.stream.Collectors.joining;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link ContainerWriter} wrote. Opening checks the header and, where the input can seek, that the file is
 * whole. Every fault is a {@link GyreException} that names the file.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here has a whole array to itself.
public final class ContainerReader implements Closeable {
    private static final int MAX_NAME_BYTES = 200;

    private final String name;
    private ByteSource source;
    private final byte[] preamble = new byte[Frames.PREAMBLE_BYTES];
    private final Header header;
    private final long indexOffset;
    private final long headerEnd;
    private long committed;
    private long position = Frames.PREAMBLE_BYTES;

    private ContainerReader(String name, ByteSource source, List<FileKind> expected) throws IOException {
        this.name = name;
        this.source = source;
        header = readHeader(expected);
        headerEnd = position;
        if (source instanceof ByteSource.Seekable(SeekableByteChannel channel, long size) && grows()) {
            committed = section(in -> in.readLong("the commit record", 0, Long.MAX_VALUE));
            // An append may have ended, or been undone, since the size was taken.
            if (committed > channel.size()) {
                throw cutShort("its last rows");
            }
            this.source = new ByteSource.Seekable(channel, committed > 0 ? committed : Math.min(size, channel.size()));
        }
        indexOffset =
                source instanceof ByteSource.Seekable ? readFooter(Math.max(0, size() - Frames.FOOTER_BYTES)) : -1;
    }

    private boolean grows() {
        return header.kind().grows(header.version());
    }

    /** What the commit record of a {@link GrowingFile} held when this was opened. */
    long committed() {
        return committed;
    }

    /** A writer that puts sections after this file's footer. */
    ContainerWriter continuation(OutputStream out) {
        return new ContainerWriter(out, preamble, size());
    }

    /** Overwrites the commit record, in one write. */
    void commit(FileChannel file, long length) throws IOException {
        if (!grows()) {
            throw new IllegalStateException(name + " has no commit record");
        }
        ByteArrayOutputStream record = new ByteArrayOutputStream();
        new ContainerWriter(record, preamble, headerEnd).commit(length);
        record.writeTo(Channels.newOutputStream(file.position(headerEnd)));
    }

    /** Opens a file of one of the expected kinds, or of any if none is given. A pipe can only be read in order. */
    public static ContainerReader open(Path file, FileKind... expected) throws IOException {
        if (Files.isDirectory(file)) {
            throw new GyreException(file + " is a folder, not " + describe(List.of(expected)) + "; name a file in it");
        }
        if (Files.isRegularFile(file)) {
            return open(file.toString(), Files.newByteChannel(file), expected);
        }
        InputStream pipe = Files.newInputStream(file);
        try {
            return new ContainerReader(file.toString(), new ByteSource.Sequential(pipe, true), List.of(expected));
        } catch (IOException | RuntimeException e) {
            pipe.close();
            throw e;
        }
    }

    /** The same, but the file may also be a {@link SecretFile} under a passphrase. */
    static ContainerReader openOrLocked(Path file, FileKind... expected) throws IOException {
        return open(
                file,
                Stream.concat(Stream.of(expected), Stream.of(FileKind.LOCKED_KEY))
                        .toArray(FileKind[]::new));
    }

    /** Takes over the channel, and closes it if opening fails. */
    public static ContainerReader open(String name, SeekableByteChannel channel, FileKind... expected)
            throws IOException {
        try {
            return new ContainerReader(name, new ByteSource.Seekable(channel, channel.size()), List.of(expected));
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** Reads in order from a stream, which stays open. Nothing past the container's end is consumed. */
    public static ContainerReader of(String name, InputStream in, FileKind... expected) throws IOException {
        return new ContainerReader(name, new ByteSource.Sequential(in, false), List.of(expected));
    }

    /** Whether the file starts as Gyre's files do. */
    public static boolean isContainer(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return Frames.buffer(Long.BYTES).put(in.readNBytes(Long.BYTES)).getLong(0) == Frames.MAGIC;
        }
    }

    /** The kind that a file's first bytes name, however damaged the rest is. */
    public static Optional<FileKind> claimedKind(SeekableByteChannel file) throws IOException {
        ByteBuffer start = Frames.buffer(Long.BYTES + Short.BYTES);
        new ByteSource.Seekable(file, file.size()).read(0, start.array(), start.capacity());
        return start.getLong() == Frames.MAGIC
                ? FileKind.ofCode(Short.toUnsignedInt(start.getShort()))
                : Optional.empty();
    }

    public String name() {
        return name;
    }

    public Header header() {
        return header;
    }

    /** What the writer gave to {@link ContainerWriter#finish}. Only for an input that can seek. */
    public long indexOffset() {
        requireSeekable();
        return indexOffset;
    }

    /** The offset of the section that {@link #section} reads next. */
    public long position() {
        return position;
    }

    /** Reads the next section, all of which {@code content} must consume. */
    public <T> T section(IoFunction<SectionReader, T> content) throws IOException {
        SectionReader section = new SectionReader(this, position, null);
        T value = content.apply(section);
        position = section.end();
        return value;
    }

    /** Reads the section at an offset. Any number of threads may do so at once. */
    public <T> T sectionAt(long offset, IoFunction<SectionReader, T> content) throws IOException {
        return sectionAt(offset, null, content);
    }

    /** The same, but what was read is returned only if it is what the link fixed. */
    public <T> T checkedSection(SectionLink link, IoFunction<SectionReader, T> content) throws IOException {
        MessageDigest digest = SectionLink.newDigest();
        T value = sectionAt(link.offset(), digest, content);
        if (!MessageDigest.isEqual(digest.digest(), link.digest())) {
            throw altered();
        }
        return value;
    }

    /** The seal of a file that ends with one. */
    public Seal seal() throws IOException {
        return sectionAt(indexOffset(), in -> Seal.read(preamble, in));
    }

    /** A random number that a file shares with its copies alone. */
    public long salt() {
        return Frames.buffer(preamble.length).put(preamble).getLong(preamble.length - Long.BYTES);
    }

    private <T> T sectionAt(long offset, @Nullable MessageDigest digest, IoFunction<SectionReader, T> content)
            throws IOException {
        requireSeekable();
        if (offset < Frames.PREAMBLE_BYTES || offset >= source.size()) {
            throw damaged("a section's offset, " + offset + ", lies outside the file");
        }
        SectionReader section = new SectionReader(this, offset, digest);
        T value = content.apply(section);
        section.end();
        return value;
    }

    /** Checks that the footer follows the last section that was read in order. */
    public void finish() throws IOException {
        readFooter(position);
    }

    /** Reads the rest of a file that has a single section, and closes it. */
    public <T> T readWhole(IoFunction<SectionReader, T> content) throws IOException {
        try (this) {
            T value = section(content);
            finish();
            return value;
        }
    }

    /** Checks every checksum of the file, in constant memory. */
    public void verify() throws IOException {
        requireSeekable();
        long offset = Frames.PREAMBLE_BYTES;
        while (offset < source.size() - Frames.FOOTER_BYTES) {
            offset = grows() && isFooter(read(offset, Frames.FOOTER_BYTES, "its content"), offset)
                    ? offset + Frames.FOOTER_BYTES
                    : frame(offset, "its content").next();
        }
        readFooter(offset);
    }

    public GyreException damaged(String cause) {
        return new GyreException(ErrorCode.DAMAGED_FILE, name + " is damaged: " + cause + ". Copy or make it again");
    }

    /** The refusal of a file whose checksums hold and whose authentication does not. */
    public GyreException altered() {
        return new GyreException(
                ErrorCode.DAMAGED_FILE,
                name + " fails authentication: someone without the client key has altered or made it. Restore it from"
                        + " a copy that you trust");
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    /** A frame whose checksum held, and the offset of the next. */
    record Frame(ByteBuffer payload, boolean last, long next) {}

    Frame frame(long offset, String field) throws IOException {
        ByteBuffer head = read(offset, 8, field);
        int lengthWord = head.getInt();
        int length = lengthWord & ~Frames.LAST;
        if (length > Frames.MAX_PAYLOAD) {
            throw damaged("the frame at byte " + offset + ", in " + field + ", has an impossible length");
        }
        ByteBuffer payload = read(offset + 8, length, field);
        if (head.getInt() != Frames.checksum(preamble, offset, lengthWord, payload.array(), length)) {
            throw damaged("the checksum at byte " + offset + ", in " + field + ", does not match");
        }
        return new Frame(payload, lengthWord < 0, offset + 8 + length);
    }

    long size() {
        return source.size();
    }

    private Header readHeader(List<FileKind> expected) throws IOException {
        int length = source.read(0, preamble, preamble.length);
        ByteBuffer start = Frames.buffer(preamble.length).put(preamble).flip();
        if (start.getLong() != Frames.MAGIC) {
            throw new GyreException(
                    ErrorCode.DAMAGED_FILE,
                    name + (length == 0 ? " is empty, and" : " is") + " not " + describe(expected)
                            + ": it does not start as Gyre's files do");
        }
        if (length < preamble.length) {
            throw cutShort("the header");
        }
        int code = Short.toUnsignedInt(start.getShort());
        int version = Short.toUnsignedInt(start.getShort());
        FileKind kind = FileKind.ofCode(code).orElseThrow(() -> tooNew("is of an unknown kind, " + code));
        if (version > kind.version) {
            throw tooNew("has format version " + version + ", and this release reads up to " + kind.version);
        }
        KeyId key = section(this::readKeyId);
        if (!expected.isEmpty() && !expected.contains(kind)) {
            throw new GyreException(
                    ErrorCode.DAMAGED_FILE, name + " is " + kind.description() + ", not " + describe(expected));
        }
        return new Header(kind, version, key);
    }

    private KeyId readKeyId(SectionReader in) throws IOException {
        KeyId key = new KeyId(in.readLong("the key id"), in.readLong("the key id"), readName(in, "the parameters"));
        String expansion = readName(in, "the seed expansion");
        if (expansion.equals(Header.IMPORTED_SEED_EXPANSION)) {
            return new KeyId(key.high(), key.low(), key.parameters(), true, KeyWitness.read(in));
        }
        if (!expansion.equals(Header.SEED_EXPANSION)) {
            throw tooNew("expands its seeds with " + expansion);
        }
        return key;
    }

    /** Names reach messages and terminals, so they are printable ASCII. */
    private String readName(SectionReader in, String field) throws IOException {
        String value = in.readString(field, MAX_NAME_BYTES);
        if (!value.matches("[ -~]+")) {
            throw damaged(field + " is not a name");
        }
        return value;
    }

    private long readFooter(long offset) throws IOException {
        ByteBuffer footer = read(offset, Frames.FOOTER_BYTES, "the footer");
        if (!isFooter(footer, offset)) {
            throw damaged("the footer is missing or wrong, so the file is cut short, has grown, or was altered");
        }
        return footer.getLong(0);
    }

    private boolean isFooter(ByteBuffer bytes, long offset) {
        return Arrays.equals(bytes.array(), Frames.footer(preamble, offset, bytes.getLong(0)));
    }

    private ByteBuffer read(long offset, int length, String field) throws IOException {
        ByteBuffer buffer = Frames.buffer(length);
        if (source.read(offset, buffer.array(), length) < length) {
            throw cutShort(field);
        }
        return buffer;
    }

    private void requireSeekable() {
        if (source instanceof ByteSource.Sequential) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED,
                    name + " is a pipe, and " + header.kind().description()
                            + " is not read in order; save it to a file first");
        }
    }

    private GyreException cutShort(String field) {
        return damaged("it is cut short in " + field);
    }

    GyreException tooNew(String what) {
        return new GyreException(
                ErrorCode.NEWER_FORMAT, name + " " + what + ". A newer Gyre wrote it, or it is damaged: upgrade Gyre");
    }

    private static String describe(List<FileKind> kinds) {
        return kinds.isEmpty()
                ? "a Gyre file"
                : kinds.stream()
                        .filter(kind -> kind != FileKind.LOCKED_KEY)
                        .map(FileKind::description)
                        .collect(joining(" or "));
    }
}
