package dev.gyre.internal.compress;

import static dev.gyre.runtime.ElementType.INT;

import dev.gyre.Progress;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.PackedBlocks;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.key.CompressionKey;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.program.ProgramRun;
import dev.gyre.internal.schedule.Collector;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.internal.schedule.Scheduler;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.tfhe.pack.Pack;
import dev.gyre.tfhe.pack.Packer;
import dev.gyre.tfhe.pack.Packing;
import dev.gyre.tfhe.pack.PackingKey;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Packs a chunk's results on the device, so that 20 bytes a block leave it instead of 16 KB. */
public enum Compression implements Collector {
    COLLECTOR;

    /** Blocks in one call of the kernel: enough to fill a GPU, while its sums stay near a megabyte. */
    private static final long BATCH = 256L * Pack.CAPACITY;

    private static final String VALUES = "values";

    /** Compresses a column by running it through a graph that copies it, unless all of it is compressed already. */
    public static BlockColumn compress(Scheduler scheduler, BlockColumn column) {
        scheduler.key().require(CompressionKey.KIND);
        column.requireKey(scheduler.key().id(), "the ciphertext", "this engine");
        column.requireLoadable("the ciphertext");
        if (column.pieces().stream().allMatch(PackedBlocks.class::isInstance)) {
            return column;
        }
        Op.Input input = new Op.Input(VALUES, column.type(), Op.Input.Kind.COLUMN);
        Graph copy = new Graph(List.of(input), new LinkedHashMap<>(Map.of(VALUES, Node.of(input))));
        return Objects.requireNonNull(scheduler
                .call(ProgramRun.prepare(scheduler, copy, Map.of(VALUES, column), COLLECTOR, Progress.NONE))
                .get(VALUES));
    }

    @Override
    public Set<KeyKind<?>> keys() {
        return Set.of(CompressionKey.KIND);
    }

    @Override
    public long bytes(long blocks) {
        return INT.bytes(Packing.glweInts(Math.min(BATCH, blocks)));
    }

    @Override
    public Thunk collect(DeviceContext device, Buffer<Long> blocks, long count, Consumer<BlockData> sink) {
        int words = device.evaluator().blockWords();
        Packer packer = device.backend().packer();
        Supplier<PackingKey> key = device.key().key(CompressionKey.KIND);
        List<Thunk> steps = new ArrayList<>();
        for (long first = 0; first < count; first += BATCH) {
            long size = Math.min(BATCH, count - first);
            Buffer<Long> batch = blocks.slice(first * words, size * words);
            Buffer<Integer> glwes = Buffer.temporary("packs", INT, Packing.glweInts(size));
            steps.add(Thunk.kernel(
                    "pack",
                    List.of(batch),
                    List.of(glwes),
                    frame -> packer.pack(frame.stream(), key, frame.span(batch), frame.span(glwes))));
            steps.add(Thunk.download(
                    glwes,
                    (_, bytes) ->
                            sink.accept(new PackedBlocks(Packing.round(bytes.toArray(ValueLayout.JAVA_INT), size)))));
        }
        return Thunk.sequence(steps);
    }
}
