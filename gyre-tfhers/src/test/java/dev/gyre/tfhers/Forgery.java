package dev.gyre.tfhers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.Parameters;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/**
 * Writes files in the layout of TFHE-rs 1.7 without the client, and lets a test change a field by its name. Secrets are
 * random bits, and all other arrays are zero. {@code ImportTest} checks that the client reads these files.
 */
public final class Forgery {
    private final Parameters p;
    private final Map<String, Long> changes = new HashMap<>();
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final Random random = new Random(1);

    public Forgery(Parameters parameters) {
        p = parameters;
    }

    public static Forgery of() {
        return new Forgery(Parameters.DEFAULT);
    }

    /** Changes the first field with this name. The flag of an optional part brings the part along. */
    public Forgery with(String field, long value) {
        changes.put(field, value);
        return this;
    }

    /** Adds optional parts. */
    public Forgery withAll(String... parts) {
        for (String part : parts) {
            with(part, 1);
        }
        return this;
    }

    /** Just an envelope. */
    public byte[] empty(String type) {
        return envelope(type).bytes();
    }

    /** An {@code FheBool}, {@code FheUint} or {@code FheInt}. */
    public byte[] value(String type, int blocks) {
        boolean bool = type.equals("FheBool");
        envelope(type).u32("version", 2).tags(0, 0);
        if (!bool) {
            u64("blocks", blocks);
        }
        for (int i = 0; i < blocks; i++) {
            u32("block version", 1).tags(0).array("block", p.blockWords(), 8).modulus(64);
            number("degree", bool ? 1 : 3).number("noise", 1).encoding().pattern();
        }
        return tag().tag().bytes();
    }

    public byte[] compressedUint(int blocks) {
        envelope("CompressedFheUint").tags(1, 1).u32("form", 0).tags(0).u64("blocks", blocks);
        for (int i = 0; i < blocks; i++) {
            tags(1, 0).u64("body", 0).number("size", p.blockWords()).seed().modulus(64);
            number("degree", 3).encoding().pattern().number("noise", 1);
        }
        return tag().bytes();
    }

    /** A bool, a u8 and an i4. */
    public byte[] list(boolean packed) {
        int count = packed ? 4 : 7;
        envelope("CompactCiphertextList")
                .tags(1, 1, 2, 0)
                .array("list", p.glwe().maskWords() + count, 8);
        number("size", p.blockWords()).number("count", count).modulus(64);
        number("degree", packed ? 15 : 3).encoding().expansion(false).u64("values", 3);
        tags(1).u32("kind", 2).tags(1, 0).u64("blocks", 4).tags(1, 1).u64("signed blocks", 2);
        return tag().bytes();
    }

    public byte[] publicKey(boolean compressed) {
        int d = p.glwe().maskWords();
        envelope(compressed ? "CompressedCompactPublicKey" : "CompactPublicKey").tags(1, 0, 0, 1, 0, 0);
        array("key", compressed ? d : 2 * d, 8).number("size", compressed ? 2 : d);
        return (compressed ? seed() : this)
                .modulus(64)
                .publicKeyParameters(false)
                .tag()
                .bytes();
    }

    public byte[] clientKey() {
        int d = p.glwe().maskWords();
        boolean multiBit = p.groupSize() > 1;
        envelope("ClientKey").tags(1).u32("version", 8).tags(0, 1, 0, 0, 0, 0);
        secret("large", d, 8).number("N", d).tags(0).secret("small", p.lweDimension(), 8);
        tags(0, multiBit ? 1 : 0, multiBit ? 0 : 2)
                .number("n", p.lweDimension())
                .numbers(1, d);
        noise(p.lweNoise().boundLog())
                .noise(p.glweNoise().boundLog())
                .digits(p.bootstrap())
                .digits(p.keyswitch());
        encoding()
                .number("noise limit", 5)
                .u64("failure", Double.doubleToLongBits(-129))
                .modulus(64);
        tags(0).u32("order", 0).switchOrGroup().flag("wopbs");
        if (flag("dedicated")) {
            tags(0, 0, 0)
                    .secret("dedicated secret", d, 8)
                    .publicKeyParameters(true)
                    .tags(0)
                    .numbers(4, 4);
            tags(0).u32("target", 1);
        }
        if (flag("compression")) {
            tags(0, 0, 0).secret("compression secret", 1024, 8).numbers(256).tags(1, 0, 0);
            numbers(1, 23, 3, 4, 256, 4, 256, 12).noise(43);
        }
        if (flag("squashing")) {
            tags(0, 0, 0)
                    .secret("squashing secret", 4096, 16)
                    .numbers(2048)
                    .tags(2, 0, 0)
                    .numbers(2, 2048);
            noise(30).numbers(24, 3).tags(0, 2).encoding().modulus(128);
        }
        flag("unknown");
        flag("another unknown");
        if (flag("oprf")) {
            tags(0, 0, 0, 0, 0).secret("oprf secret", p.lweDimension(), 8);
        }
        return tag().bytes();
    }

    /** The keys that Gyre drops are far shorter than real ones. */
    public byte[] serverKey() {
        envelope("CompressedServerKey")
                .tags(2)
                .u32("version", 7)
                .tags(2, 3, 0)
                .u32("pattern", 0)
                .tags(0);
        keyswitch("keyswitch", p.keyswitch())
                .tags(3)
                .bootstrap(EvaluationKeys.bootstrapBodyWords(p))
                .switchOrGroup();
        tags(0).u32("order", 0).encoding().numbers(12).number("noise limit", 5);
        if (flag("dedicated")) {
            tags(2, 2).keyswitch("casting", new Decomposition(4, 4)).put("shift", 0, 1);
            tags(0).u32("target", 1).tags(0, 0);
        }
        if (flag("compression")) {
            tags(2, 2, 2)
                    .array("packing", 8, 8)
                    .numbers(4, 3, 5, 256)
                    .seed()
                    .modulus(64)
                    .numbers(256, 12);
        }
        if (flag("decompression")) {
            tags(1, 2, 3).bootstrap(8).switchOrGroup().numbers(256);
        }
        if (flag("squashing")) {
            tags(0, 3, 0, 0, 0, 1, 0, 1, 1)
                    .array("squashing bodies", 8, 16)
                    .numbers(3, 2048, 24, 3)
                    .seed();
            modulus(128).tags(0, 2).encoding().modulus(128);
        }
        flag("unknown");
        flag("another unknown");
        if (flag("oprf")) {
            tags(0, 0, 0).bootstrap(8);
            if (p.groupSize() > 1) {
                switchOrGroup();
            }
        }
        return tag().bytes();
    }

    private Forgery keyswitch(String name, Decomposition digits) {
        tags(2).array(name, (long) p.glwe().maskWords() * digits.levels(), 8).digits(digits);
        return number("size", p.lweDimension() + 1).seed().modulus(64);
    }

    private Forgery bootstrap(long words) {
        tags(p.groupSize() > 1 ? 1 : 0, 1, 1).array("bootstrap", words, 8).numbers(2);
        return number("N", p.glwe().polynomialSize())
                .digits(p.bootstrap())
                .seed()
                .modulus(64);
    }

    private Forgery switchOrGroup() {
        return p.groupSize() > 1 ? number("group", p.groupSize()).put("deterministic", 0, 1) : tags(0).u32("switch", 2);
    }

    private Forgery publicKeyParameters(boolean dedicated) {
        tags(1).number("dimension", p.glwe().maskWords())
                .noise(p.glweNoise().boundLog())
                .encoding()
                .modulus(64);
        return expansion(dedicated).tags(0, dedicated ? 2 : 0);
    }

    private Forgery expansion(boolean dedicated) {
        return changed("casts", dedicated ? 1 : 0) == 1
                ? tags(1, 0)
                : tags(1, 1).pattern();
    }

    private Forgery envelope(String type) {
        return text("0.5").u32("untagged", 0).text("0.1").text("high_level_api::" + type);
    }

    private Forgery seed() {
        long xof = changed("xof", -1);
        tags(1, 0, 0, xof < 0 ? 0 : 1, 0);
        if (xof < 0) {
            u64("seed", 7).u64("seed high", 0);
        } else {
            array("xof bytes", xof, 1);
        }
        return tags(0, 0).u64("first block", 0).u64("first block high", 0).number("first byte", 0);
    }

    private Forgery noise(int bound) {
        return tags(0).u32("uniform", 1).tags(0).u32("bound", bound);
    }

    private Forgery digits(Decomposition digits) {
        return number("base", digits.baseLog()).number("levels", digits.levels());
    }

    private Forgery modulus(int bits) {
        return tags(0).u64("modulus", 0).u64("modulus high", 0).u64("bits", bits);
    }

    private Forgery encoding() {
        return number("message", 4).number("carry", 4);
    }

    private Forgery pattern() {
        return tags(0).u32("pattern", 0).tags(0).u32("order", 0);
    }

    private Forgery tag() {
        return tags(0).array("tag length", changed("tag", 0), 1);
    }

    private Forgery secret(String name, int bits, int bytesEach) {
        u64(name, bits);
        for (int i = 0; i < bits; i++) {
            u64("bit", random.nextInt(2)).out.writeBytes(new byte[bytesEach - 8]);
        }
        return this;
    }

    /** A change makes the length lie. */
    private Forgery array(String name, long length, int bytesEach) {
        u64(name, length).out.writeBytes(new byte[Math.toIntExact(length * bytesEach)]);
        return this;
    }

    private Forgery text(String text) {
        u64("text", text.length()).out.writeBytes(text.getBytes(ISO_8859_1));
        return this;
    }

    private boolean flag(String name) {
        long flag = changed(name, 0);
        out.write((int) flag);
        return flag == 1;
    }

    private Forgery number(String name, long value) {
        return tags(0).u64(name, value);
    }

    private Forgery numbers(long... values) {
        for (long value : values) {
            number("", value);
        }
        return this;
    }

    private Forgery tags(int... tags) {
        for (int tag : tags) {
            u32("", tag);
        }
        return this;
    }

    private Forgery u32(String name, long value) {
        return put(name, value, 4);
    }

    private Forgery u64(String name, long value) {
        return put(name, value, 8);
    }

    private Forgery put(String name, long usual, int bytes) {
        long value = changed(name, usual);
        for (int i = 0; i < bytes; i++) {
            out.write((int) (value >>> (8 * i)));
        }
        return this;
    }

    private long changed(String name, long usual) {
        Long change = changes.remove(name);
        return change == null ? usual : change;
    }

    private byte[] bytes() {
        assertThat(changes).as("changes to fields that the file does not have").isEmpty();
        return out.toByteArray();
    }
}
