package dev.gyre.internal.wash;

import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.Progress;
import dev.gyre.container.KeyId;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.schedule.ChunkRange;
import dev.gyre.internal.schedule.Collector;
import dev.gyre.internal.schedule.ColumnUpload;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.internal.schedule.Job;
import dev.gyre.internal.schedule.Scheduler;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.wash.Washer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** {@linkplain Washer Washes} a column. */
public record WashJob(BlockColumn column) implements Job<BlockData> {
    /** Checks, plans and runs. */
    public static BlockColumn run(Scheduler scheduler, BlockColumn column, Progress progress) {
        scheduler.key().require(WashingKey.KIND);
        KeyId owner = column.requireKey(scheduler.key().id(), "the ciphertext", "this engine");
        column.requireLoadable("the ciphertext");
        WashJob job = new WashJob(column);
        long rowBytes = LONG.bytes(
                job.blocks(1) * scheduler.devices().getFirst().evaluator().blockWords());
        Scheduler.requireHeap(column.rows(), rowBytes, "washed values of type " + column.type(), "wash");
        return new BlockColumn(column.type(), owner, scheduler.run(job, column.rows(), progress));
    }

    @Override
    public Set<KeyKind<?>> keys() {
        Set<KeyKind<?>> keys = new LinkedHashSet<>(List.of(WashingKey.KIND, BootstrapKeys.KIND));
        keys.addAll(column.keys());
        return keys;
    }

    /** Two copies of the payloads, which are no larger than their blocks; the blocks; scratch. */
    @Override
    public long bytes(DeviceContext device, long rows) {
        return (3 + Washer.SCRATCH_BLOCKS) * blocks(rows) * Kernels.BLOCK_BYTES + device.scratchBytes(2 * blocks(rows));
    }

    @Override
    public long cost(DeviceContext device, long rows) {
        return Washer.BOOTSTRAPS * blocks(rows);
    }

    /** A layer has a bootstrap for each bit. */
    @Override
    public long width(DeviceContext device) {
        return Math.ceilDiv(device.capacity().width(), 2 * blocks(1));
    }

    /** A chunk is one call of the kernels, which cannot be cancelled. */
    @Override
    public long longestChunk(DeviceContext device) {
        return Math.max(1, device.batch() / (2 * blocks(1)));
    }

    @Override
    public Thunk thunks(DeviceContext device, List<ChunkRange> ranges, Consumer<BlockData> sink) {
        ServerMaterial key = device.key();
        Washer washer = device.backend()
                .washer(
                        device.evaluator(),
                        () -> CompactPublicKey.expand(
                                key.key(WashingKey.KIND).get(), key.parameters().glweNoise()));
        long words = device.evaluator().blockWords();
        Buffer<Long> payloads = ColumnUpload.payloads(
                ranges, range -> ColumnUpload.of(device, column, 1, range).payloadWords(range));
        Buffer<Long> all =
                Buffer.temporary("blocks", LONG, blocks(ranges.getFirst().chunkRows()) * words);
        return ChunkRange.loops(ranges, (range, firstRow) -> {
            long count = blocks(range.chunkRows());
            Buffer<Long> blocks = all.slice(0, count * words);
            return Thunk.sequence(
                    ColumnUpload.of(device, column, 1, range).thunk(firstRow, payloads, blocks),
                    Thunk.kernel("wash", List.of(blocks), frame -> washer.wash(frame.stream(), frame.span(blocks))),
                    Thunk.progress(Scalar.of(cost(device, range.chunkRows()))),
                    Collector.EXPANDED.collect(device, blocks, count, sink));
        });
    }

    private long blocks(long rows) {
        return rows * column.type().blocks();
    }
}
