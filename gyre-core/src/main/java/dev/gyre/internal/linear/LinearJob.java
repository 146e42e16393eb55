package dev.gyre.internal.linear;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_BYTES;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;

import dev.gyre.Progress;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.schedule.ChunkRange;
import dev.gyre.internal.schedule.Collector;
import dev.gyre.internal.schedule.ColumnUpload;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.internal.schedule.Job;
import dev.gyre.internal.schedule.Scheduler;
import dev.gyre.runtime.Shape;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.runtime.tensor.Contraction;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Scores a matrix. LWE is linear in its words, so a chunk is one wrapping contraction, and a bias then moves the body
 * alone. It needs no key, and its unit of cost is a row.
 */
public record LinearJob(Weights weights, WideCells features) implements Job<BlockData> {
    // A longer chunk is no faster.
    private static final long GPU_CHUNK_BYTES = 512L << 20;
    private static final long HOST_CHUNK_BYTES = 64L << 20;

    /** Checks, proves that every score will decrypt, and runs. */
    public static WideCells run(Scheduler scheduler, Weights weights, WideCells features) {
        features.blocks().requireKey(scheduler.key().id(), "the matrix", "this engine");
        WideCells scores = Proof.scoresOf(weights, features);
        Scheduler.requireHeap(features.rows(), weights.scores() * BLOCK_BYTES, "rows of scores", "score");
        List<BlockData> sums = scheduler.run(new LinearJob(weights, features), features.rows(), Progress.NONE);
        int scaleLog = WideCells.scaleLog(features.type());
        long cell = 0;
        for (BlockData piece : sums) {
            MemorySegment words = ((ExpandedBlocks) piece).words();
            for (long body = BLOCK_WORDS - 1; body < (long) piece.count() * BLOCK_WORDS; body += BLOCK_WORDS) {
                long bias = weights.bias((int) (cell++ % weights.scores())) << scaleLog;
                words.setAtIndex(ValueLayout.JAVA_LONG, body, words.getAtIndex(ValueLayout.JAVA_LONG, body) + bias);
            }
        }
        return scores.holding(sums);
    }

    @Override
    public Set<KeyKind<?>> keys() {
        return Set.of();
    }

    /** The features and two copies of them on the way, since they may arrive expanded; the scores; the weights. */
    @Override
    public long bytes(DeviceContext device, long rows) {
        long matrix = LONG.bytes((long) weights.features() * weights.scores());
        return rows * (3L * weights.features() + weights.scores()) * BLOCK_BYTES + matrix + device.scratchBytes(0);
    }

    @Override
    public long cost(DeviceContext device, long rows) {
        return rows;
    }

    @Override
    public long longestChunk(DeviceContext device) {
        long useful = device.capacity().gpu() ? GPU_CHUNK_BYTES : HOST_CHUNK_BYTES;
        return Math.max(1, useful / ((2L * weights.features() + weights.scores()) * BLOCK_BYTES));
    }

    @Override
    public Thunk thunks(DeviceContext device, List<ChunkRange> ranges, Consumer<BlockData> sink) {
        long most = ranges.getFirst().chunkRows();
        long[] flat = weights.flat();
        Buffer<Long> matrix = Buffer.temporary("weights", LONG, flat.length);
        Buffer<Long> payloads =
                ColumnUpload.payloads(ranges, range -> upload(device, range).payloadWords(range));
        Buffer<Long> cells = Buffer.temporary("features", LONG, most * weights.features() * BLOCK_WORDS);
        Buffer<Long> sums = Buffer.temporary("scores", LONG, most * weights.scores() * BLOCK_WORDS);
        Thunk loops = ChunkRange.loops(ranges, (range, firstRow) -> {
            long rows = range.chunkRows();
            Contraction product = Contraction.of(
                    "sf,rfw->rsw",
                    Shape.of(weights.scores(), weights.features()),
                    Shape.of(rows, weights.features(), BLOCK_WORDS),
                    Shape.of(rows, weights.scores(), BLOCK_WORDS));
            return Thunk.sequence(
                    upload(device, range).thunk(firstRow, payloads, cells),
                    Thunk.kernel(
                            "score",
                            List.of(matrix, cells, sums),
                            frame -> product.enqueue(
                                    frame.stream(), 1L, frame.span(matrix), frame.span(cells), 0L, frame.span(sums))),
                    Collector.EXPANDED.collect(device, sums, rows * weights.scores(), sink),
                    Thunk.progress(Scalar.of(rows)));
        });
        return Thunk.sequence(Thunk.upload(matrix, (_, bytes) -> bytes.copyFrom(MemorySegment.ofArray(flat))), loops);
    }

    private ColumnUpload upload(DeviceContext device, ChunkRange range) {
        return ColumnUpload.of(device, features.blocks(), features.columns(), range);
    }
}
