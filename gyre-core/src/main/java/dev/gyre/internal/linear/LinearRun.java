package dev.gyre.internal.linear;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_BYTES;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;

import dev.gyre.GyreException;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.engine.Admission;
import dev.gyre.internal.engine.Fleet;
import dev.gyre.internal.engine.Site;
import dev.gyre.internal.engine.Tasks;
import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Shape;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.tensor.Contraction;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Scores a matrix on all of an engine's devices, each taking the next chunk of rows when it is free. LWE is linear in
 * its words, so a chunk is one wrapping contraction; a bias then moves the body alone.
 */
public final class LinearRun {
    // A longer chunk is no faster.
    private static final long GPU_CHUNK_BYTES = 512L << 20;
    private static final long HOST_CHUNK_BYTES = 64L << 20;

    /** For alignment, guard bytes and the expansion's own scratch. */
    private static final long SLACK = 1 << 16;

    private final Weights weights;
    private final WideCells features;
    private final AtomicLong nextRow = new AtomicLong();
    private final SortedMap<Long, ExpandedBlocks> byFirstRow = new ConcurrentSkipListMap<>();

    private LinearRun(Weights weights, WideCells features) {
        this.weights = weights;
        this.features = features;
    }

    /** Checks, proves and plans, then runs on all of the fleet's devices. */
    public static WideCells run(Fleet fleet, Weights weights, WideCells features) {
        features.blocks().requireKey(fleet.key().id(), "the matrix", "this engine");
        WideCells scores = Proof.scoresOf(weights, features);
        long heap = Runtime.getRuntime().maxMemory();
        if (features.rows() > heap / BLOCK_BYTES / weights.scores()) {
            throw new GyreException(("%,d rows of scores take %,d bytes each, but the Java heap has %,d MiB:"
                            + " score a slice at a time, or raise -Xmx")
                    .formatted(features.rows(), weights.scores() * BLOCK_BYTES, heap >> 20));
        }
        LinearRun run = new LinearRun(weights, features);
        List<Callable<Void>> tasks = new ArrayList<>();
        for (Site site : fleet.sites()) {
            long rows = run.chunkRows(site);
            tasks.add(() -> {
                run.work(site, rows);
                return null;
            });
        }
        return fleet.call(() -> {
            Tasks.all(tasks);
            return scores.holding(List.copyOf(run.byFirstRow.values()));
        });
    }

    /** The features twice, since they may arrive expanded, and the scores. */
    private long rowBytes() {
        return (2L * weights.features() + weights.scores()) * BLOCK_BYTES;
    }

    private long fixedBytes() {
        return LONG.bytes((long) weights.features() * weights.scores()) + SLACK;
    }

    /** Half of the limit is left over, since the pool's slabs have spare bytes that a long span cannot use. */
    private long chunkRows(Site site) {
        long limit = site.capacity().limit();
        long least = 2 * (fixedBytes() + rowBytes());
        if (least > limit) {
            throw new GyreException("one row of this model needs %,d bytes of memory on %s, but the limit is %,d"
                    .formatted(least, site.device().name(), limit));
        }
        long useful = site.device() instanceof CudaDevice ? GPU_CHUNK_BYTES : HOST_CHUNK_BYTES;
        return Math.clamp(Math.min(useful, limit / 2 - fixedBytes()) / rowBytes(), 1, Math.max(1, features.rows()));
    }

    private void work(Site site, long rows) throws InterruptedException {
        try (Admission.Ticket _ = Admission.await(site, fixedBytes() + rows * rowBytes());
                Stream stream = site.device().stream();
                Scratch scratch = stream.scratch()) {
            Span<Long> cells = scratch.allocate(LONG, rows * weights.features() * BLOCK_WORDS);
            Span<Long> sums = scratch.allocate(LONG, rows * weights.scores() * BLOCK_WORDS);
            Span<Long> matrix = scratch.upload(Span.of(weights.flat()));
            for (long first = nextRow.getAndAdd(rows); first < features.rows(); first = nextRow.getAndAdd(rows)) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                long count = Math.min(rows, features.rows() - first);
                site.on(stream).load(features.slice(first, first + count).blocks(), cells);
                Shape result = Shape.of(count, weights.scores(), BLOCK_WORDS);
                Contraction.of(
                                "sf,rfw->rsw",
                                Shape.of(weights.scores(), weights.features()),
                                Shape.of(count, weights.features(), BLOCK_WORDS),
                                result)
                        .enqueue(stream, 1L, matrix, cells, 0L, sums);
                byFirstRow.put(first, withBiases(stream.readLongs(result.within(sums))));
            }
        }
    }

    private ExpandedBlocks withBiases(long[] words) {
        int scaleLog = WideCells.scaleLog(features.type());
        for (int cell = 0; cell < words.length / BLOCK_WORDS; cell++) {
            words[(cell + 1) * BLOCK_WORDS - 1] += weights.bias(cell % weights.scores()) << scaleLog;
        }
        return new ExpandedBlocks(MemorySegment.ofArray(words), BLOCK_WORDS);
    }
}
