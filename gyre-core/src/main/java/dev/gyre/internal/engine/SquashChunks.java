package dev.gyre.internal.engine;

import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.SquashedBlocks;
import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.Output;
import dev.gyre.tfhe.kernel.Term;
import dev.gyre.tfhe.squash.Squasher;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** How one device squashes values of one type, a chunk of rows at a time. */
record SquashChunks(Site site, Squasher squasher, IntType type) {
    /** A call of the kernels fills the device this many times: a fifth of a second on an H200. */
    private static final long WAVES = 4;

    /** For alignment and guard bytes. */
    private static final long SLACK = 1 << 16;

    /** With two, a GPU computes one chunk while the other crosses the bus. */
    int streams() {
        return site.device() instanceof CudaDevice ? 2 : 1;
    }

    /** The rows of a chunk. */
    long mostRows() {
        long rows = Math.max(1, WAVES * squasher.width() / pairs());
        while (rows > 1 && peakBytes(rows) > site.capacity().limit() / 32 * 31) {
            rows /= 2;
        }
        if (peakBytes(rows) > site.capacity().limit()) {
            throw new GyreException("squashing needs %,d MiB of memory on %s, keys included, but the limit is %,d MiB"
                    .formatted(
                            Math.ceilDiv(peakBytes(rows), 1 << 20),
                            site.device().name(),
                            site.capacity().limit() >> 20));
        }
        return rows;
    }

    /** Refuses results that could never fit the Java heap, rather than fail after hours. */
    void requireHeapFor(long rows) {
        long rowBytes = LONG.bytes((long) pairs() * squasher.blockLongs());
        long heap = Runtime.getRuntime().maxMemory();
        if (rows > heap / rowBytes) {
            throw new GyreException(
                    ("%,d squashed values of type %s take %,d bytes each, but the Java heap has %,d MiB:"
                                    + " squash a slice at a time, or raise -Xmx")
                            .formatted(rows, type, rowBytes, heap >> 20));
        }
    }

    /** What one stream needs beside the site's own keys. */
    long bytesWithKey(long rows) {
        return squasher.keyBytes() + bytes(rows);
    }

    private long peakBytes(long rows) {
        return site.capacity().keyBytes() + squasher.keyBytes() + streams() * bytes(rows);
    }

    /** The payloads, which are no larger than their blocks; the blocks and their pairs; the results; and scratch. */
    private long bytes(long rows) {
        long longs = rows * ((2L * type.blocks() + pairs()) * words() + (long) pairs() * squasher.blockLongs());
        long toExpand = site.evaluator().scratchBytes(rows * type.blocks());
        return longs * Long.BYTES + Math.max(toExpand, squasher.scratchBytes(rows * pairs())) + SLACK;
    }

    /** Blocks until the chunk is done, and tells {@code done} of each batch of bootstraps. */
    SquashedBlocks squash(Stream stream, BlockColumn chunk, LongConsumer done) throws InterruptedException {
        long count = chunk.rows() * pairs();
        long longs = squasher.blockLongs();
        try (Scratch scratch = stream.scratch()) {
            Span<Long> blocks = scratch.allocate(LONG, (chunk.blocks() + count) * words());
            Span<Long> squashed = scratch.allocate(LONG, count * longs);
            site.on(stream).load(chunk, blocks);
            site.evaluator().run(stream, blocks, pairing(chunk.rows()));
            for (long first = 0; first < count; first += WAVES * squasher.width()) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                long batch = Math.min(WAVES * squasher.width(), count - first);
                squasher.squash(
                        stream,
                        blocks.slice((chunk.blocks() + first) * words(), batch * words()),
                        squashed.slice(first * longs, batch * longs));
                stream.synchronize();
                done.accept(batch);
            }
            return new SquashedBlocks(type, MemorySegment.ofArray(stream.readLongs(squashed)), squasher.blockLongs());
        }
    }

    /** Writes the pairs behind the blocks. Their coefficients add up to 5, just what a bootstrap allows. */
    private Layer pairing(long rows) {
        int blocks = type.blocks();
        List<Gate> gates = new ArrayList<>();
        for (int low = 0; low < blocks; low += 2) {
            List<Term> terms = new ArrayList<>(List.of(new Term(1, low, blocks, rows)));
            if (low + 1 < blocks) {
                terms.add(new Term(4, low + 1, blocks, rows));
            }
            gates.add(new Gate(rows, terms, 0, null, List.of(new Output(rows * blocks + low / 2, pairs()))));
        }
        return new Layer(gates);
    }

    private int pairs() {
        return SquashedBlocks.pairs(type);
    }

    private int words() {
        return site.evaluator().blockWords();
    }
}
