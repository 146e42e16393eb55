package dev.gyre.tfhe.plane;

import static dev.gyre.runtime.ElementType.BYTE;
import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.SimulatedKernels;

/**
 * Turns stored {@link Planes} into whole ones on a device, and those into blocks. It needs no key. Every method checks
 * its sizes, queues work and returns.
 */
public abstract sealed class PlaneKernels permits HostPlaneKernels, CudaPlaneKernels {
    /** How far a plane's bit is from the lower bit of a block's value. */
    static final int RAISE = 21;

    private final int blockWords;

    PlaneKernels(int blockWords) {
        this.blockWords = blockWords;
    }

    /** For a host's streams. */
    public static PlaneKernels host() {
        return new HostPlaneKernels(Kernels.BLOCK_WORDS);
    }

    /** For a GPU's streams. */
    public static PlaneKernels cuda() {
        return new CudaPlaneKernels();
    }

    /** For a host's streams and planes with no masks. Its blocks are those of {@link SimulatedKernels}. */
    public static PlaneKernels simulated() {
        return new SimulatedPlaneKernels();
    }

    /**
     * Writes plane p of stripe s, its mask and then its body, at word {@code (s * stride + p) * Planes.WORDS}. So the
     * planes of several columns can lie side by side.
     *
     * @param planes gives the shape and the seed
     * @param payload what {@link Planes#writePayload} wrote
     */
    public final void expand(Stream stream, Planes planes, Span<Long> payload, Span<Long> words, int stride) {
        long needed = ((planes.stripes() - 1L) * stride + planes.count()) * Planes.WORDS;
        if (planes.rows() == 0) {
            return;
        }
        if (stride < planes.count() || payload.count() != planes.payloadWords() || words.count() < needed) {
            throw new IllegalArgumentException(payload + " does not expand to " + words + " with stride " + stride);
        }
        queueExpand(stream, planes, payload, words, stride);
    }

    /** The same from host memory, through {@link Planes#payloadWords} words of scratch. */
    public final void load(Stream stream, Planes planes, Span<Long> words, int stride) {
        try (Scratch scratch = stream.scratch()) {
            Span<Long> payload = scratch.allocate(LONG, planes.payloadWords());
            Span<Byte> masks = Span.of(BYTE, planes.storedMasks());
            Span<Byte> bodies = Span.of(BYTE, planes.bodies());
            stream.upload(masks, payload.as(BYTE).slice(0, masks.count()));
            stream.upload(bodies, payload.as(BYTE).slice(masks.count(), bodies.count()));
            expand(stream, planes, payload, words, stride);
        }
    }

    /**
     * Writes the blocks of each row in turn, with the scratch to load one stripe. Block d is 2^21 times plane 2d plus
     * 2^22 times plane 2d + 1, if there is such a bit, extracted at the row's coefficient. Its noise is far below a
     * bootstrap's.
     */
    public final void blocks(Stream stream, Planes planes, Span<Long> blocks) {
        long rowWords = (long) planes.digits() * blockWords;
        if (blocks.count() != planes.rows() * rowWords) {
            throw new IllegalArgumentException(planes.rows() + " rows do not expand to " + blocks);
        }
        long at = 0;
        for (int number = 0; number < planes.stripes(); number++) {
            Planes stripe = planes.stripe(number);
            queueBlocks(stream, stripe, blocks.slice(at, stripe.rows() * rowWords));
            at += stripe.rows() * rowWords;
        }
    }

    void queueBlocks(Stream stream, Planes stripe, Span<Long> blocks) {
        try (Scratch scratch = stream.scratch()) {
            Span<Long> words = scratch.allocate(LONG, (long) stripe.count() * Planes.WORDS);
            load(stream, stripe, words, stripe.count());
            queueExtract(stream, stripe, words, blocks);
        }
    }

    abstract void queueExpand(Stream stream, Planes planes, Span<Long> payload, Span<Long> words, int stride);

    /** From the whole planes of one stripe to its blocks. */
    abstract void queueExtract(Stream stream, Planes stripe, Span<Long> words, Span<Long> blocks);
}
