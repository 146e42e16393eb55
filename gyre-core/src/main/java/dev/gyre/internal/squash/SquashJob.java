package dev.gyre.internal.squash;

import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.Progress;
import dev.gyre.container.KeyId;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.schedule.ChunkRange;
import dev.gyre.internal.schedule.ColumnUpload;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.internal.schedule.Job;
import dev.gyre.internal.schedule.Scheduler;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.Output;
import dev.gyre.tfhe.kernel.Term;
import dev.gyre.tfhe.squash.Squasher;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Squashes a column. Blocks are first added in pairs, and each pair takes one 128-bit bootstrap, the unit of cost. */
public record SquashJob(BlockColumn column) implements Job<BlockData> {
    /** A call of the kernels fills the device this many times: a fifth of a second on an H200. */
    private static final long WAVES = 4;

    /**
     * Checks, plans and runs.
     *
     * @throws GyreException if the key cannot squash or is another's, or the memory limit or the heap is too small
     */
    public static BlockColumn run(Scheduler scheduler, BlockColumn column, Progress progress) {
        scheduler.key().require(SquashingKey.KIND);
        KeyId owner = column.requireKey(scheduler.key().id(), "the ciphertext", "this engine");
        column.requireLoadable("the ciphertext");
        SquashJob job = new SquashJob(column);
        long rowBytes = LONG.bytes(
                (long) job.pairs() * squasher(scheduler.devices().getFirst()).blockLongs());
        Scheduler.requireHeap(column.rows(), rowBytes, "squashed values of type " + column.type(), "squash");
        return new BlockColumn(column.type(), owner, scheduler.run(job, column.rows(), progress));
    }

    @Override
    public Set<KeyKind<?>> keys() {
        Set<KeyKind<?>> keys = new LinkedHashSet<>(List.of(SquashingKey.KIND, BootstrapKeys.KIND));
        keys.addAll(column.keys());
        return keys;
    }

    /** Two copies of the payloads, which are no larger than their blocks; the blocks and their pairs; the results; scratch. */
    @Override
    public long bytes(DeviceContext device, long rows) {
        Squasher sizes = SquashingKey.squasher(device.model(), device.key());
        long blocks = rows * column.type().blocks();
        long pairs = rows * pairs();
        return (3 * blocks + pairs) * Kernels.BLOCK_BYTES
                + LONG.bytes(pairs * sizes.blockLongs())
                + device.scratchBytes(blocks)
                + sizes.scratchBytes(pairs);
    }

    @Override
    public long cost(DeviceContext device, long rows) {
        return rows * pairs();
    }

    @Override
    public long width(DeviceContext device) {
        return squasher(device).width();
    }

    @Override
    public long longestChunk(DeviceContext device) {
        return Math.max(1, WAVES * width(device) / pairs());
    }

    @Override
    public Thunk thunks(DeviceContext device, List<ChunkRange> ranges, Consumer<BlockData> sink) {
        Squasher squasher = squasher(device);
        long words = device.evaluator().blockWords();
        int longs = squasher.blockLongs();
        long most = ranges.getFirst().chunkRows();
        Buffer<Long> payloads = ColumnUpload.payloads(
                ranges, range -> ColumnUpload.of(device, column, 1, range).payloadWords(range));
        Buffer<Long> blocks =
                Buffer.temporary("blocks", LONG, most * (column.type().blocks() + pairs()) * words);
        Buffer<Long> squashed = Buffer.temporary("squashed", LONG, most * pairs() * longs);
        return ChunkRange.loops(ranges, (range, firstRow) -> {
            long count = range.chunkRows() * pairs();
            long firstPair = range.chunkRows() * column.type().blocks();
            Layer pairing = pairing(range.chunkRows());
            List<Thunk> body = new ArrayList<>();
            body.add(ColumnUpload.of(device, column, 1, range).thunk(firstRow, payloads, blocks));
            body.add(Thunk.kernel(
                    "pair",
                    List.of(blocks),
                    frame -> device.evaluator().run(frame.stream(), frame.span(blocks), pairing)));
            for (long first = 0; first < count; first += WAVES * squasher.width()) {
                long batch = Math.min(WAVES * squasher.width(), count - first);
                Buffer<Long> from = blocks.slice((firstPair + first) * words, batch * words);
                Buffer<Long> to = squashed.slice(first * longs, batch * longs);
                body.add(Thunk.kernel(
                        "squash",
                        List.of(from, to),
                        frame -> squasher.squash(frame.stream(), frame.span(from), frame.span(to))));
                body.add(Thunk.progress(Scalar.of(batch)));
            }
            body.add(Thunk.download(
                    squashed.slice(0, count * longs),
                    (_, bytes) -> sink.accept(new SquashedBlocks(
                            column.type(), MemorySegment.ofArray(bytes.toArray(ValueLayout.JAVA_LONG)), longs))));
            return Thunk.sequence(body);
        });
    }

    /** Writes the pairs behind the blocks. Their coefficients add up to 5, just what a bootstrap allows. */
    private Layer pairing(long rows) {
        int blocks = column.type().blocks();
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

    private static Squasher squasher(DeviceContext device) {
        return SquashingKey.squasher(device.backend(), device.key());
    }

    private int pairs() {
        return SquashedBlocks.pairs(column.type());
    }
}
