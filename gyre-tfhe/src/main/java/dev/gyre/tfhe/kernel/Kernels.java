package dev.gyre.tfhe.kernel;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;

/**
 * The real kernels of one device, for any owner's keys. A key goes to the device on first use and stays in its cache.
 *
 * <p>Every method checks its sizes, queues work on a stream of that device and returns; any number of threads may call
 * at once. Spans are the device's own memory, and scratch comes from its pool.
 */
public interface Kernels {
    /** Words in a block: the mask, then the body. */
    int BLOCK_WORDS = 2049;

    long BLOCK_BYTES = (long) BLOCK_WORDS * Long.BYTES;

    Device device();

    /** How many bootstraps run at once: a smaller batch takes about as long as this one. */
    long width(Parameters parameters);

    /** The most device memory that a key pair takes, also while it is being converted. */
    long keyBytes(Parameters parameters);

    /** The most scratch that {@link #run} takes for a layer of so many bootstraps. It is bounded. */
    long scratchBytes(Parameters parameters, long bootstraps);

    /** Makes the keys resident, and keeps them so until the result is closed. Calling it is optional. */
    Hold hold(Stream stream, EvaluationKeys keys);

    /** Writes one block for each body, taking masks from block number {@code firstBlock} of the seed's stream on. */
    void expand(Stream stream, MaskSeed seed, long firstBlock, Span<Long> bodies, Span<Long> blocks);

    void run(Stream stream, EvaluationKeys keys, Span<Long> blocks, Layer layer);

    /**
     * The first half of a bootstrap. For each block it writes the top 32 bits of the n mask words and of the body. With
     * the centred switch the body already holds its correction, so only plain rounding remains.
     */
    void keyswitch(Stream stream, KeyswitchKey key, Span<Long> blocks, Span<Integer> switched);

    /** The second half: rounding, blind rotation and extraction, from n + 1 words to one block for each input. */
    void rotate(Stream stream, BootstrapKey key, Span<Integer> switched, LookupTable table, Span<Long> blocks);

    /** Keeps keys on a device. */
    interface Hold extends AutoCloseable {
        @Override
        void close();
    }
}
