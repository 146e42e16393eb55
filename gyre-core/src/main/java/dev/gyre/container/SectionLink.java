package dev.gyre.container;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Where a section lies, and the SHA-256 of what it holds. Whoever trusts the link can trust the section. */
public final class SectionLink {
    private static final int DIGEST_BYTES = 32;

    private final long offset;
    private final byte[] digest;

    SectionLink(long offset, byte[] digest) {
        this.offset = offset;
        this.digest = digest;
    }

    /** For a format that stores offsets alone. No section matches it. */
    public static SectionLink withoutDigest(long offset) {
        return new SectionLink(offset, new byte[0]);
    }

    public static SectionLink read(SectionReader in, String to) throws IOException {
        long offset = in.readLong("the offset of " + to);
        byte[] digest = new byte[DIGEST_BYTES];
        in.readRaw("the digest of " + to, MemorySegment.ofArray(digest));
        return new SectionLink(offset, digest);
    }

    public void write(SectionWriter out) throws IOException {
        out.writeLong(offset);
        out.writeRaw(MemorySegment.ofArray(digest));
    }

    public long offset() {
        return offset;
    }

    byte[] digest() {
        return digest;
    }

    static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
