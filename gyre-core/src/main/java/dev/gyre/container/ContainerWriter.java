package dev.gyre.container;

import java.io.IOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/** Writes a header, then sections, then a footer, in one pass. It leaves the stream open. */
public final class ContainerWriter {
    private static final SecureRandom SALTS = new SecureRandom();

    private final OutputStream out;
    private final byte[] preamble;
    private final SectionWriter sections = new SectionWriter(this);
    private long position;
    private @Nullable MessageDigest digest;

    public ContainerWriter(OutputStream out, FileKind kind, KeyId key) throws IOException {
        this.out = out;
        preamble = Frames.buffer(Frames.PREAMBLE_BYTES)
                .putLong(Frames.MAGIC)
                .putShort((short) kind.code)
                .putShort((short) kind.version)
                .putLong(SALTS.nextLong())
                .array();
        write(preamble, preamble.length);
        section(header -> {
            header.writeLong(key.high());
            header.writeLong(key.low());
            header.writeString(key.parameters());
            header.writeString(new Header(kind, kind.version, key).seedExpansion());
            if (key.imported()) {
                KeyWitness.write(key.witness(), header);
            }
        });
        if (kind.grows(kind.version)) {
            commit(0);
        }
    }

    /** Writes to a file that has this preamble, from a position on. */
    ContainerWriter(OutputStream out, byte[] preamble, long position) {
        this.out = out;
        this.preamble = preamble;
        this.position = position;
    }

    /** Writes the commit record of a {@link GrowingFile}. */
    void commit(long length) throws IOException {
        section(record -> record.writeLong(length));
    }

    /** Writes a whole file that has a single section. */
    public static void write(OutputStream out, FileKind kind, KeyId key, IoConsumer<SectionWriter> content)
            throws IOException {
        ContainerWriter writer = new ContainerWriter(out, kind, key);
        writer.finish(writer.section(content));
    }

    /** Writes a section, and returns its offset for {@link ContainerReader#sectionAt}. Sections do not nest. */
    public long section(IoConsumer<SectionWriter> content) throws IOException {
        long offset = position;
        content.accept(sections);
        sections.end();
        return offset;
    }

    /** Writes a section, and returns a link that fixes its content. */
    public SectionLink linkedSection(IoConsumer<SectionWriter> content) throws IOException {
        MessageDigest hash = SectionLink.newDigest();
        digest = hash;
        long offset = section(content);
        digest = null;
        return new SectionLink(offset, hash.digest());
    }

    /** Ends the file with a {@link Seal} on the section to start from. Without a key the seal has no tag. */
    public void finish(SectionLink root, byte @Nullable [] key) throws IOException {
        finish(section(Seal.of(preamble, root, key)::write));
    }

    /** Ends the file, naming the section that a reader who can seek should start from. */
    public void finish(long indexOffset) throws IOException {
        write(Frames.footer(preamble, position, indexOffset), Frames.FOOTER_BYTES);
        out.flush();
    }

    void frame(byte[] payload, int length, boolean last) throws IOException {
        int lengthWord = last ? length | Frames.LAST : length;
        int checksum = Frames.checksum(preamble, position, lengthWord, payload, length);
        write(Frames.buffer(8).putInt(lengthWord).putInt(checksum).array(), 8);
        write(payload, length);
        if (digest != null) {
            digest.update(payload, 0, length);
        }
    }

    private void write(byte[] bytes, int length) throws IOException {
        out.write(bytes, 0, length);
        position += length;
    }
}
