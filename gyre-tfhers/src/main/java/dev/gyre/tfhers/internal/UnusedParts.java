package dev.gyre.tfhers.internal;

import dev.gyre.container.IoConsumer;
import java.io.IOException;

/** Reads past the parts of client and server keys that serve TFHE-rs's own compression, squashing and random numbers. */
final class UnusedParts {
    private static final int MAX_DROPPED_BITS = 1 << 16;
    private static final int MAX_DROPPED_WORDS = 1 << 27;

    private UnusedParts() {}

    static void skipSecrets(Decoder in) throws IOException {
        String compression = "the compression secret";
        if (in.present(compression)) {
            skipSecret(in, compression, Long.BYTES, 1);
            Fields.skipNumbers(in, compression, 8);
            Fields.noiseBound(in, compression);
        }
        String squashing = "the squashing secret";
        if (in.present(squashing)) {
            skipSecret(in, squashing, 2 * Long.BYTES, 2);
            Fields.skipNumbers(in, squashing, 2);
            Fields.noiseBound(in, squashing);
            Fields.skipNumbers(in, squashing, 2);
            Fields.modulusSwitch(in);
            Fields.messageAndCarry(in);
            Fields.modulus(in, 2 * Long.SIZE);
        }
        in.absent(2, "the client key");
        String random = "the OPRF secret";
        if (in.present(random)) {
            in.versions(random, 0, 0, 0);
            in.variant(random, 1);
            in.version(random, 0);
            in.skipArray(random, MAX_DROPPED_BITS, Long.BYTES);
        }
    }

    /** A GLWE secret, and the tags that lead to its classical parameters. */
    private static void skipSecret(Decoder in, String field, int bytesEach, int parametersVersion) throws IOException {
        in.versions(field, 0, 0, 0);
        in.skipArray(field, MAX_DROPPED_BITS, bytesEach);
        Fields.number(in, field);
        in.version(field, parametersVersion);
        in.variant(field, 1);
        in.version(field, 0);
    }

    /** Encryptions of zero, with which TFHE-rs 1.0 to 1.3 lessen the noise of the switch. Centring does so without them. */
    static void skipDrift(Decoder in, String field) throws IOException {
        in.version(field, 0, 1); // TFHE-rs 1.2 and 1.3 write 1, with the same fields
        in.version(field, 0);
        skipSeeded(in, field, Long.BYTES, 1);
        Fields.skipNumbers(in, field, 3);
    }

    static void skipKeys(Decoder in) throws IOException {
        ifPresent(in, "the compression key", field -> {
            in.versions(field, 2, 2, 2);
            skipSeeded(in, field, Long.BYTES, 4);
            Fields.skipNumbers(in, field, 2);
        });
        ifPresent(in, "the decompression key", field -> {
            in.versions(field, 1, 2, 3);
            if (!skipBootstrap(in, field)) {
                Fields.modulusSwitch(in);
            }
            Fields.number(in, field);
        });
        ifPresent(in, "the squashing key", field -> {
            in.versions(field, 0, 3, 0);
            in.variant(field, 1);
            in.versions(field, 0, 1);
            in.variant(field, 1);
            in.versions(field, 1, 1);
            skipSeeded(in, field, 2 * Long.BYTES, 4);
            Fields.modulusSwitch(in);
            Fields.messageAndCarry(in);
            Fields.modulus(in, 2 * Long.SIZE);
        });
        in.absent(2, "the server key");
        ifPresent(in, "the OPRF key", field -> {
            in.versions(field, 0, 0, 0);
            skipBootstrap(in, field);
        });
    }

    /** Returns whether the key is multi-bit. */
    private static boolean skipBootstrap(Decoder in, String field) throws IOException {
        boolean multiBit = in.variant(field, 2) == 1;
        in.versions(field, 1, 1);
        skipSeeded(in, field, Long.BYTES, 4);
        if (multiBit) {
            Fields.grouping(in);
        }
        return multiBit;
    }

    /** Bodies, some dimensions, a seed and a modulus. */
    private static void skipSeeded(Decoder in, String field, int wordBytes, int dimensions) throws IOException {
        in.skipArray(field, MAX_DROPPED_WORDS, wordBytes);
        Fields.skipNumbers(in, field, dimensions);
        Fields.seed(in);
        Fields.modulus(in, wordBytes * Byte.SIZE);
    }

    private static void ifPresent(Decoder in, String part, IoConsumer<String> read) throws IOException {
        if (in.present(part)) {
            read.accept(part);
        }
    }
}
