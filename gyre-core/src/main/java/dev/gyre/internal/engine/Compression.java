package dev.gyre.internal.engine;

import static dev.gyre.runtime.ElementType.INT;

import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.PackedBlocks;
import dev.gyre.internal.data.SquashedBlocks;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.key.CompressionKey;
import dev.gyre.internal.key.DecompressionKey;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.pack.Pack;
import dev.gyre.tfhe.pack.Packing;
import dev.gyre.tfhe.pack.PackingKey;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Packs a chunk's results on the device, so that 20 bytes a block leave it instead of 16 KB. */
public final class Compression implements Collector {
    /** Blocks in one call of the kernel: enough to fill a GPU, while its sums stay near a megabyte. */
    private static final long BATCH = 256L * Pack.CAPACITY;

    private static final String VALUES = "values";

    private final CompressionKey key;

    private Compression(CompressionKey key) {
        this.key = key;
    }

    /**
     * The collector for a server key.
     *
     * @throws GyreException if it cannot compress, saying how to make one that can
     */
    public static Collector with(ServerMaterial key) {
        return new Compression(CompressionKey.in(key));
    }

    /** Compresses a column by running it through a graph that copies it, unless all of it is compressed already. */
    public static BlockColumn compress(Fleet fleet, BlockColumn column) {
        Collector collector = with(fleet.key());
        column.requireKey(fleet.key().id(), "the ciphertext", "this engine");
        SquashedBlocks.requireNone(column, "the ciphertext");
        if (column.pieces().stream().allMatch(PackedBlocks.class::isInstance)) {
            return column;
        }
        Op.Input input = new Op.Input(VALUES, column.type(), Op.Input.Kind.COLUMN);
        Graph copy = new Graph(List.of(input), new LinkedHashMap<>(Map.of(VALUES, Node.of(input))));
        return fleet.call(fleet.prepare(
                copy,
                Map.of(VALUES, column),
                collector,
                Progress.NONE,
                outputs -> Objects.requireNonNull(outputs.get(VALUES))));
    }

    /** Refuses a column, which a message calls {@code what}, if some of it is compressed and the key cannot undo that. */
    static void requireReadable(BlockColumn column, ServerMaterial key, String what) {
        if (column.pieces().stream().anyMatch(PackedBlocks.class::isInstance)) {
            DecompressionKey.in(key, what);
        }
    }

    /** The most device memory that a server key's compression and decompression add to any run. */
    static long reservedBytes(ServerMaterial key, Kernels kernels, Parameters parameters) {
        long bytes = 0;
        if (key.find(CompressionKey.class).isPresent()) {
            bytes += Packing.keyBytes(kernels.device()) + INT.bytes(Packing.glweInts(BATCH));
        }
        if (key.find(DecompressionKey.class).isPresent()) {
            // A bootstrap key for a ninth more bits, which is less than the bootstrap and keyswitch keys together.
            bytes += kernels.keyBytes(parameters) * Pack.SHAPE.maskWords() / parameters.lweDimension();
        }
        return bytes;
    }

    @Override
    public Thunk collect(Site site, Buffer<Long> blocks, long count, Consumer<BlockData> sink) {
        int words = site.evaluator().blockWords();
        List<Thunk> steps = new ArrayList<>();
        for (long first = 0; first < count; first += BATCH) {
            long size = Math.min(BATCH, count - first);
            Buffer<Long> batch = blocks.slice(first * words, size * words);
            Buffer<Integer> glwes = Buffer.temporary("packs", INT, Packing.glweInts(size));
            steps.add(Thunk.kernel(
                    "pack",
                    List.of(batch),
                    List.of(glwes),
                    frame -> pack(frame.stream(), frame.span(batch), frame.span(glwes))));
            steps.add(Thunk.download(
                    glwes,
                    (_, bytes) ->
                            sink.accept(new PackedBlocks(Packing.round(bytes.toArray(ValueLayout.JAVA_INT), size)))));
        }
        return Thunk.sequence(steps);
    }

    private void pack(Stream stream, Span<Long> blocks, Span<Integer> glwes) {
        PackingKey real = key.key();
        if (real == null) {
            Packing.simulate((HostStream) stream, blocks, glwes);
        } else {
            Packing.keyswitch(stream, real, blocks, glwes);
        }
    }
}
