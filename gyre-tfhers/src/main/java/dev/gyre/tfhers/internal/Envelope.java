package dev.gyre.tfhers.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.gyre.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** What {@code safe_serialize} writes before an object: its own versions, and the name of the object's type. */
enum Envelope {
    CLIENT_KEY("ClientKey"),
    SERVER_KEY("CompressedServerKey"),
    PUBLIC_KEY("CompactPublicKey"),
    COMPRESSED_PUBLIC_KEY("CompressedCompactPublicKey"),
    BOOL("FheBool"),
    UINT("FheUint"),
    INT("FheInt"),
    COMPRESSED_BOOL("CompressedFheBool"),
    COMPRESSED_UINT("CompressedFheUint"),
    COMPRESSED_INT("CompressedFheInt"),
    LIST("CompactCiphertextList");

    /** The length of the envelope's version, with which every file starts. */
    private static final byte[] START = {3, 0, 0, 0, 0, 0, 0, 0};

    private static final String VERSION = "0.5";
    private static final String TAG_VERSION = "0.1";
    private static final String PREFIX = "high_level_api::";
    private static final int MAX_NAME = 200;

    private final String typeName;

    Envelope(String typeName) {
        this.typeName = typeName;
    }

    static boolean starts(Decoder in) throws IOException {
        return Arrays.equals(in.upTo(START.length), START);
    }

    /** Reads the envelope of one of the expected kinds, which are together called {@code wanted}. */
    static Envelope read(Decoder in, String wanted, List<Envelope> expected) throws IOException {
        if (!starts(in)) {
            throw in.refusal(
                    ErrorCode.DAMAGED_FILE,
                    "is not a TFHE-rs file: write " + wanted + " with safe_serialize, not serialize");
        }
        requireVersion(in, printable(in.exactly("the envelope", VERSION.length())), VERSION, "the envelope");
        if (in.u32("the envelope") != 0) {
            throw in.refusal("was written without version tags: write it with versioning on, as is the default");
        }
        requireVersion(in, printable(in.bytes("the envelope", MAX_NAME)), TAG_VERSION, "version tags");
        String name = printable(in.bytes("the type's name", MAX_NAME));
        for (Envelope kind : expected) {
            if (name.equals(PREFIX + kind.typeName)) {
                return kind;
            }
        }
        if (name.contains("Proven")) {
            throw in.refusal("is a list with a zero-knowledge proof (ProvenCompactCiphertextList), which Gyre cannot"
                    + " verify: make the list with build or build_packed");
        }
        throw in.refusal(
                ErrorCode.DAMAGED_FILE,
                "is a TFHE-rs %s, not %s (%s)"
                        .formatted(
                                name.replace(PREFIX, ""),
                                wanted,
                                expected.stream().map(Envelope::toString).collect(joining(", "))));
    }

    void write(ByteBuffer out) {
        putText(out, VERSION).putInt(0);
        putText(putText(out, TAG_VERSION), PREFIX + typeName);
    }

    /** TFHE-rs's name for the type. */
    @Override
    public String toString() {
        return typeName;
    }

    private static ByteBuffer putText(ByteBuffer out, String text) {
        return out.putLong(text.length()).put(text.getBytes(ISO_8859_1));
    }

    private static void requireVersion(Decoder in, String found, String known, String of) {
        if (!found.equals(known)) {
            throw in.refusal("has the unknown version '%s' of %s (known: %s)".formatted(found, of, known));
        }
    }

    /** Names reach messages and terminals. */
    private static String printable(byte[] text) {
        return new String(text, ISO_8859_1).replaceAll("[^ -~]", "?");
    }
}
