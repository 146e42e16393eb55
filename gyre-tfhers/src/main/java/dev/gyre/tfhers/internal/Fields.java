package dev.gyre.tfhers.internal;

import dev.gyre.GyreException;
import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.TUniform;
import java.io.IOException;
import java.util.List;
import java.util.function.ToLongFunction;

/** The small types that many objects hold. Most have just one value that Gyre can work with, and are only checked. */
final class Fields {
    /** How many values a block's message has, and how many its carry. */
    static final int DIGITS = 4;

    private static final int MAX_XOF_BYTES = 1 << 10;
    private static final int MAX_TAG_BYTES = 1 << 16;
    private static final int DRIFT_SWITCH = 1;
    private static final int CENTRED_SWITCH = 2;

    private Fields() {}

    static long number(Decoder in, String field) throws IOException {
        in.version(field, 0);
        return in.u64(field);
    }

    static void skipNumbers(Decoder in, String field, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            number(in, field);
        }
    }

    static long choice(Decoder in, String field) throws IOException {
        in.version(field, 0);
        return in.u32(field);
    }

    /** A number that the parameters fix. */
    static void parameter(Decoder in, String field, long expected) throws IOException {
        require(in, field, number(in, field), expected);
    }

    static void require(Decoder in, String field, long found, long expected) {
        if (found != expected) {
            throw unknownParameters(in, field + " is " + Long.toUnsignedString(found) + ", not " + expected);
        }
    }

    /** An array whose length the parameters fix. */
    static long[] array(Decoder in, String field, long length) throws IOException {
        require(in, "the length of " + field, in.u64(field), length);
        return in.words(field, Math.toIntExact(length));
    }

    /** Reads the length of an array, which comes before the parameters do, and finds the set that it implies. */
    static Parameters byLength(Decoder in, String field, List<Parameters> known, ToLongFunction<Parameters> length)
            throws IOException {
        long found = in.u64(field);
        return known.stream()
                .filter(parameters -> length.applyAsLong(parameters) == found)
                .findFirst()
                .orElseThrow(() -> unknownParameters(in, field + " has " + Long.toUnsignedString(found) + " words"));
    }

    static GyreException unknownParameters(Decoder in, String cause) {
        return in.refusal("has unknown parameters: " + cause + ". Use TFHE-rs's default ones, "
                + "PARAM_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128");
    }

    static void modulus(Decoder in) throws IOException {
        modulus(in, Long.SIZE);
    }

    static void modulus(Decoder in, int bits) throws IOException {
        in.version("the modulus", 0);
        Bits128 custom = u128(in, "the modulus");
        if (in.u64("the modulus") != bits || !custom.equals(Bits128.ZERO)) {
            throw unknownParameters(in, "the ciphertext modulus is not 2^" + bits);
        }
    }

    static void messageAndCarry(Decoder in) throws IOException {
        parameter(in, "the message modulus", DIGITS);
        parameter(in, "the carry modulus", DIGITS);
    }

    static void decomposition(Decoder in, String of, Decomposition expected) throws IOException {
        parameter(in, "the log of the base of " + of, expected.baseLog());
        parameter(in, "the level count of " + of, expected.levels());
    }

    static void noise(Decoder in, String field, TUniform expected) throws IOException {
        require(in, "the bound of " + field, noiseBound(in, field), expected.boundLog());
    }

    static long noiseBound(Decoder in, String field) throws IOException {
        in.version(field, 0);
        if (in.variant(field, 2) == 0) {
            throw unknownParameters(in, field + " is Gaussian");
        }
        return choice(in, field);
    }

    /** Blocks lie under the large secret: a keyswitch, then a bootstrap. */
    static void order(Decoder in) throws IOException {
        require(in, "the order of keyswitch and bootstrap", choice(in, "the order"), 0);
    }

    /** The order, as it is wrapped since TFHE-rs has other ways of bootstrapping. */
    static void pattern(Decoder in) throws IOException {
        standardPattern(in);
        order(in);
    }

    static void standardPattern(Decoder in) throws IOException {
        in.version("the atomic pattern", 0);
        in.variant("the atomic pattern", 1);
    }

    /**
     * Reads the kind of modulus switch: plain, by drift or centred. Returns whether the drift technique's data follow.
     * Gyre always centres a classical key's switch, which takes no key material and gives the least noise.
     */
    static boolean switchesByDrift(Decoder in) throws IOException {
        long choice = choice(in, "the modulus switch");
        if (choice > CENTRED_SWITCH) {
            throw unknownParameters(in, "the modulus switch is of kind " + choice);
        }
        return choice == DRIFT_SWITCH;
    }

    /** The switch of a key that is passed over. No client makes one of those with the drift technique. */
    static void modulusSwitch(Decoder in) throws IOException {
        if (switchesByDrift(in)) {
            throw unknownParameters(in, "the modulus switch of an optional key is neither plain nor centred");
        }
    }

    /** The group size of a multi-bit key, and a flag for how TFHE-rs runs it. */
    static long grouping(Decoder in) throws IOException {
        long size = number(in, "the group size");
        in.present("deterministic execution");
        return size;
    }

    /** An application's label, which Gyre drops. */
    static void tag(Decoder in) throws IOException {
        in.version("the tag", 0);
        in.skipArray("the tag", MAX_TAG_BYTES, 1);
    }

    static MaskSeed seed(Decoder in) throws IOException {
        if (in.version("a seed", 0, 1) == 0) {
            // Before 1.6 a stream starts at its second byte.
            return new MaskSeed.TfheRs(u128(in, "a seed"), Bits128.ZERO, 1);
        }
        in.versions("a seed", 0, 0);
        boolean derived = in.variant("a seed", 2) == 1;
        in.version("a seed", 0);
        byte[] source =
                derived ? in.bytes("a seed", MAX_XOF_BYTES) : u128(in, "a seed").bytes();
        if (source.length == 0) {
            throw in.damaged("a seed is empty");
        }
        in.versions("a seed's first block", 0, 0);
        Bits128 firstBlock = u128(in, "a seed's first block");
        in.version("a seed's first byte", 0);
        int firstByte = in.count("a seed's first byte", 15);
        return derived
                ? MaskSeed.TfheRs.fromXof(source, firstBlock, firstByte)
                : new MaskSeed.TfheRs(Bits128.of(source, 0), firstBlock, firstByte);
    }

    private static Bits128 u128(Decoder in, String field) throws IOException {
        return new Bits128(in.u64(field), in.u64(field));
    }
}
