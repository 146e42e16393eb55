package dev.gyre.container;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The last section of a file that can be authenticated: a link to its root section, and a tag on the file's preamble and
 * that link's digest. The root links to the other sections, so the tag covers them all, and any one can be checked
 * without reading the rest.
 */
public final class Seal {
    private static final int TAG_BYTES = 32;

    private final byte[] preamble;
    private final SectionLink root;
    private final byte[] tag;

    private Seal(byte[] preamble, SectionLink root, byte[] tag) {
        this.preamble = preamble;
        this.root = root;
        this.tag = tag;
    }

    static Seal of(byte[] preamble, SectionLink root, byte @Nullable [] key) {
        return new Seal(preamble, root, key == null ? new byte[0] : tag(key, preamble, root.digest()));
    }

    static Seal read(byte[] preamble, SectionReader in) throws IOException {
        return new Seal(preamble, SectionLink.read(in, "the head"), in.readBytes("the seal's tag", TAG_BYTES));
    }

    void write(SectionWriter out) throws IOException {
        root.write(out);
        out.writeBytes(tag);
    }

    public SectionLink root() {
        return root;
    }

    public boolean hasTag() {
        return tag.length > 0;
    }

    /** Whether the tag was made with this key. */
    public boolean holds(byte[] key) {
        return MessageDigest.isEqual(tag, tag(key, preamble, root.digest()));
    }

    /** HMAC-SHA-256 of some parts end to end. Their lengths must be fixed, so that no other parts give the same bytes. */
    public static byte[] tag(byte[] key, byte[]... parts) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            for (byte[] part : parts) {
                mac.update(part);
            }
            return mac.doFinal();
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has HMAC-SHA-256", e);
        }
    }
}
