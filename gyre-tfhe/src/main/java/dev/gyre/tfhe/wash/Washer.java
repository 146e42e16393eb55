package dev.gyre.tfhe.wash;

import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;

/**
 * Replaces blocks by others of the same values, whose masks and noise tell nothing of how those were computed, even to the
 * holder of the secret. This follows Ducas and Stehlé, "Sanitization of FHE ciphertexts" (2016); docs/cryptography.md has
 * the arithmetic.
 */
public interface Washer {
    /** A bit is ±1/4, and a round adds noise that is uniform within this. The rest of the quarter is a bootstrap's margin. */
    double FLOOD = 0.23;

    int ROUNDS = 6;

    /** For each block: the rounds of its two bits, one bootstrap to take out each bit, and one to join them. */
    int BOOTSTRAPS = 2 * (ROUNDS + 1) + 1;

    /** The scratch for each block, in blocks. */
    int SCRATCH_BLOCKS = 6;

    /** Queues washing blocks in place. They hold 0 to 3, and have one bootstrap's noise before and after. */
    void wash(Stream stream, Span<Long> blocks);
}
