package dev.gyre.tfhe.squash;

import dev.gyre.runtime.Span;
import dev.gyre.tfhe.TUniform;
import dev.gyre.tfhe.f128.PolynomialSize;

/**
 * The parameters: TFHE-rs 1.7's {@code NOISE_SQUASHING_PARAM_MESSAGE_2_CARRY_2_KS_PBS_TUNIFORM_2M128}. Only n, the length
 * of the small secret, varies. bootstrap128.cu has the same constants.
 */
public final class Squashing {
    static final int K = 2;
    static final int N = 2048;
    static final int LEVELS = 3;
    static final int BASE_LOG = 24;
    static final TUniform NOISE = new TUniform(30);

    /** log2 of the scale of a value: above it lie four value bits and a padding bit. */
    static final int DELTA_LOG = 123;

    /** log2 of the weight of the lowest digit. */
    static final int LOWEST_WEIGHT_LOG = 128 - LEVELS * BASE_LOG;

    static final int POLYNOMIALS = K + 1;

    /** The GLWEs of a GGSW, by level and then by polynomial. */
    static final int ROWS = LEVELS * POLYNOMIALS;

    static final int POLYNOMIAL_LONGS = 2 * N;

    public static final PolynomialSize SIZE = new PolynomialSize(N);

    /** A squashed block is an LWE ciphertext: kN + 1 words of two longs each, the low one first. */
    public static final int BLOCK_LONGS = 2 * (K * N + 1);

    private Squashing() {}

    /** How many blocks there are, if the spans have room for equally many. */
    static long count(Span<Long> blocks, int blockWords, Span<Long> squashed, int squashedLongs) {
        long count = blocks.count() / blockWords;
        if (blocks.count() != count * blockWords || squashed.count() != count * squashedLongs) {
            throw new IllegalArgumentException("%s does not squash to %s: a block has %d elements before and %d after"
                    .formatted(blocks, squashed, blockWords, squashedLongs));
        }
        return count;
    }
}
