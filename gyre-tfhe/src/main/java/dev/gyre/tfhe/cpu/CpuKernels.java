package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.Keystream;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.LookupTable;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The kernels of a host device. Each of its threads takes whole batches of ciphertexts, so none waits for another. */
public final class CpuKernels implements Kernels {
    /** Blocks in a thread's piece of work, when there is no bootstrap: enough to pay for handing it over. */
    private static final int PIECE = 32;

    private final HostDevice device;
    private final Supplier<VectorPath> path;
    private final @Nullable Workspace[] workspaces;

    CpuKernels(HostDevice device, VectorPath path) {
        this(device, () -> path);
    }

    /** The path is asked for only when there is work, so that a dry run can read sizes without starting the JIT. */
    private CpuKernels(HostDevice device, Supplier<VectorPath> path) {
        this.device = device;
        this.path = path;
        workspaces = new Workspace[device.threads()];
    }

    /**
     * The fastest kernels that this JVM has. They start on the scalar path, and move to vectors once those are compiled.
     * The two round differently, so equal inputs give equal values, but not always equal ciphertexts.
     */
    public static CpuKernels of(HostDevice device) {
        return new CpuKernels(device, VectorPath.Work.BOOTSTRAP::best);
    }

    /** For tests: kernels that always use 2, 4 or 8 lanes, emulated if need be, or with 1 the scalar path. */
    public static CpuKernels withLanes(HostDevice device, int lanes) {
        return new CpuKernels(device, VectorPath.Work.BOOTSTRAP.forced(lanes));
    }

    /** Whether this JVM can compile vector code. If not, one warning says why. */
    public static boolean hasVectors() {
        return VectorPath.widest() > 1;
    }

    /** Waits until {@link #of}'s kernels are as fast as they will get, and returns their lanes: 1 without vectors. */
    public static int awaitFullSpeed() {
        return VectorPath.Work.BOOTSTRAP.best().awaitLanes();
    }

    @Override
    public HostDevice device() {
        return device;
    }

    @Override
    public long width(Parameters parameters) {
        return device.threads();
    }

    @Override
    public long keyBytes(Parameters parameters) {
        long copy = SwitchTable.bytes(parameters.lweDimension(), parameters.keyswitch())
                + FourierKey.bytes(parameters.lweDimension(), parameters.groupSize())
                + ResidentKeys.PAGE;
        return device.nodes() * copy;
    }

    /** None from the pool: each thread keeps a {@link Workspace} of about 2 MB. */
    @Override
    public long scratchBytes(Parameters parameters, long bootstraps) {
        return 0;
    }

    @Override
    public Hold hold(Stream stream, EvaluationKeys keys) {
        Lease<SwitchTable[]> switchKey = resident().lease(own(stream), keys.keyswitch());
        try {
            Lease<FourierKey[]> key = resident().lease(stream, keys.bootstrap());
            return () -> {
                try (switchKey) {
                    key.close();
                }
            };
        } catch (RuntimeException | Error e) {
            switchKey.close();
            throw e;
        }
    }

    @Override
    public void expand(Stream stream, MaskSeed seed, long firstBlock, Span<Long> bodies, Span<Long> blocks) {
        long count = matching(bodies, 1, blocks, BLOCK_WORDS);
        if (firstBlock < 0 || firstBlock > Long.MAX_VALUE / (N * Long.BYTES) - count) {
            throw new IllegalArgumentException("a seed has no masks for " + count + " blocks from " + firstBlock);
        }
        MemorySegment in = bodies.segment(), out = blocks.segment();
        launch(stream, "expand", List.of(bodies, blocks), count, PIECE, (_, first, size) -> {
            Keystream masks = seed.stream((firstBlock + first) * N);
            for (long block = first; block < first + size; block++) {
                masks.nextWords(out, block * BLOCK_WORDS, N);
                out.setAtIndex(JAVA_LONG, block * BLOCK_WORDS + N, in.getAtIndex(JAVA_LONG, block));
            }
        });
    }

    @Override
    public void run(Stream stream, EvaluationKeys keys, Span<Long> blocks, Layer layer) {
        HostStream host = own(stream);
        layer.checkWithin(blocks.count() / BLOCK_WORDS);
        GateRows sums = GateRows.withoutTables(layer), lookups = GateRows.withTables(layer);
        MemorySegment data = blocks.segment();
        if (lookups.count() > 0) {
            try (Lease<SwitchTable[]> switchLease = resident().lease(host, keys.keyswitch());
                    Lease<FourierKey[]> lease = resident().lease(host, keys.bootstrap())) {
                SwitchTable[] switchKey = switchLease.value();
                FourierKey[] key = lease.value();
                launch(
                        host,
                        "bootstrap",
                        List.of(blocks),
                        lookups.count(),
                        Core.BATCH,
                        (worker, first, size) -> workspace(worker)
                                .bootstrap(
                                        lookups,
                                        first,
                                        size,
                                        data,
                                        switchKey[device.nodeOf(worker)],
                                        key[device.nodeOf(worker)]));
            }
        }
        if (sums.count() > 0) {
            launch(
                    host,
                    "add",
                    List.of(blocks),
                    sums.count(),
                    PIECE,
                    (worker, first, size) -> workspace(worker).add(sums, first, size, data));
        }
    }

    @Override
    public void keyswitch(Stream stream, KeyswitchKey key, Span<Long> blocks, Span<Integer> switched) {
        long count = matching(blocks, BLOCK_WORDS, switched, key.outputDimension() + 1);
        MemorySegment in = blocks.segment(), out = switched.segment();
        try (Lease<SwitchTable[]> lease = resident().lease(own(stream), key)) {
            SwitchTable[] table = lease.value();
            launch(
                    stream,
                    "keyswitch",
                    List.of(blocks, switched),
                    count,
                    Core.BATCH,
                    (worker, first, size) ->
                            workspace(worker).keyswitch(in, first, size, table[device.nodeOf(worker)], out));
        }
    }

    @Override
    public void rotate(Stream stream, BootstrapKey key, Span<Integer> switched, LookupTable table, Span<Long> blocks) {
        long count = matching(switched, key.inputDimension() + 1, blocks, BLOCK_WORDS);
        MemorySegment in = switched.segment(), out = blocks.segment();
        try (Lease<FourierKey[]> lease = resident().lease(own(stream), key)) {
            FourierKey[] spectra = lease.value();
            launch(
                    stream,
                    "rotate",
                    List.of(switched, blocks),
                    count,
                    Core.BATCH,
                    (worker, first, size) ->
                            workspace(worker).rotate(in, first, size, table, spectra[device.nodeOf(worker)], out));
        }
    }

    private void launch(Stream stream, String name, List<Span<?>> spans, long count, int most, Batches.Work work) {
        own(stream).launch(name, spans, workers -> Batches.forEach(workers, count, most, work));
    }

    private ResidentKeys resident() {
        return new ResidentKeys(device, path.get().layout());
    }

    /** Only that worker's thread ever comes here with its number. */
    private Workspace workspace(int worker) {
        Workspace workspace = workspaces[worker];
        if (workspace == null) {
            workspace = new Workspace(path.get());
            workspaces[worker] = workspace;
        }
        return workspace;
    }

    private HostStream own(Stream stream) {
        if (stream instanceof HostStream host && host.device().equals(device)) return host;
        throw new IllegalArgumentException(
                "the stream belongs to another device than these kernels: " + stream.device());
    }

    /** The number of items, if an input and a separate output hold the same whole number. */
    private static long matching(Span<?> in, int wordsIn, Span<?> out, int wordsOut) {
        long count = in.count() / wordsIn;
        if (in.count() % wordsIn != 0 || out.count() % wordsOut != 0 || out.count() / wordsOut != count) {
            throw new IllegalArgumentException("%d words in and %d out are not equally many items of %d and of %d words"
                    .formatted(in.count(), out.count(), wordsIn, wordsOut));
        }
        if (in.overlaps(out)) throw new IllegalArgumentException("the output overlaps the input");
        return count;
    }
}
