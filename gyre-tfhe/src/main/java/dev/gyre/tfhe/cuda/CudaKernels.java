package dev.gyre.tfhe.cuda;

import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.tfhe.cuda.RotationKernel.LATENCY;
import static dev.gyre.tfhe.cuda.RotationKernel.PAIRED;
import static dev.gyre.tfhe.cuda.RotationKernel.PORTABLE;
import static dev.gyre.tfhe.cuda.RotationKernel.THROUGHPUT;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaProperties;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.cuda.GateTable.Items;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.LookupTable;
import dev.gyre.tfhe.kernel.Output;
import dev.gyre.tfhe.kernel.Term;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** The kernels of one NVIDIA GPU. A layer of any size goes through in chunks, which bounds the scratch. */
public final class CudaKernels implements Kernels {
    /** Names a {@link RotationKernel} to use for every batch. */
    public static final String KERNEL_PROPERTY = "gyre.cuda.kernel";

    private static final int WAVES_PER_CHUNK = 8;
    private static final int SUMS_PER_CHUNK = 1 << 30;
    private static final GlweShape BLOCK = GlweShape.lwe(BLOCK_WORDS - 1);

    private final CudaDevice device;
    private final ClassicalRotation classical;
    private final MultiBitRotation multiBit;
    private final int chunk;

    CudaKernels(CudaDevice device, List<RotationKernel> kernels, int bundles) {
        if (!KernelImages.present()) {
            throw KernelImages.missing();
        }
        CudaProperties card = device.properties();
        if (!kernels.getLast().runsOn(card)) {
            throw new DeviceException("the " + kernels.getLast() + " kernel cannot run on " + device.description());
        }
        this.device = device;
        classical = new ClassicalRotation(card, kernels);
        multiBit = new MultiBitRotation(
                card, kernels.stream().map(RotationKernel::forAnyKey).toList(), bundles);
        chunk = WAVES_PER_CHUNK * classical.width();
    }

    /**
     * The kernels that suit the card and each batch, unless {@value #KERNEL_PROPERTY} is set.
     *
     * @throws DeviceException if this build has no GPU kernels
     */
    public static CudaKernels of(CudaDevice device) {
        String forced = System.getProperty(KERNEL_PROPERTY);
        if (forced != null) {
            return with(device, named(forced));
        }
        return THROUGHPUT.runsOn(device.properties())
                ? new CudaKernels(device, List.of(PAIRED, LATENCY, THROUGHPUT), MultiBitRotation.BUNDLES)
                : with(device, PORTABLE);
    }

    /** One rotation kernel for every batch. A key that the throughput kernel cannot use takes the latency one. */
    public static CudaKernels with(CudaDevice device, RotationKernel kernel) {
        return new CudaKernels(device, List.of(kernel), MultiBitRotation.BUNDLES);
    }

    private static RotationKernel named(String name) {
        return Arrays.stream(RotationKernel.values())
                .filter(kernel -> kernel.toString().equals(name))
                .findAny()
                .orElseThrow(() -> new DeviceException(KERNEL_PROPERTY + " is '" + name + "': use one of "
                        + Arrays.toString(RotationKernel.values())));
    }

    @Override
    public CudaDevice device() {
        return device;
    }

    @Override
    public long width(Parameters parameters) {
        return parameters.groupSize() == 1 ? classical.width() : multiBit.width();
    }

    @Override
    public long keyBytes(Parameters parameters) {
        int n = parameters.lweDimension();
        return Keyswitch.keyBytes(n, parameters.keyswitch())
                + FourierKey.bytes(device, n, parameters.groupSize(), parameters.bootstrap())
                + SeedExpansion.PIECE_BYTES;
    }

    /** Apart from the layer's own description, which takes about 200 bytes a gate. */
    @Override
    public long scratchBytes(Parameters parameters, long bootstraps) {
        int n = parameters.lweDimension();
        int items = (int) Math.min(bootstraps, chunk + classical.width() - 1L);
        return INT.bytes(items * (n + 1L))
                + Keyswitch.scratchBytes(parameters.keyswitch(), items)
                + (parameters.groupSize() == 1 ? classical.scratchBytes(items) : multiBit.scratchBytes(n, items));
    }

    @Override
    public Hold hold(Stream stream, EvaluationKeys keys) {
        CudaStream cuda = own(stream);
        Lease<Keyswitch> keyswitch = lease(cuda, keys.keyswitch());
        try {
            Lease<FourierKey> bootstrap = lease(cuda, keys.bootstrap());
            return () -> {
                bootstrap.close();
                keyswitch.close();
            };
        } catch (RuntimeException | Error e) {
            keyswitch.close();
            throw e;
        }
    }

    @Override
    public void expand(Stream stream, MaskSeed seed, long firstBlock, Span<Long> bodies, Span<Long> blocks) {
        SeedExpansion.expand(own(stream), BLOCK, seed, firstBlock, bodies, blocks);
    }

    @Override
    public void run(Stream stream, EvaluationKeys keys, Span<Long> blocks, Layer layer) {
        CudaStream cuda = own(stream);
        layer.checkWithin(blockCount(blocks));
        List<Gate> sums =
                layer.gates().stream().filter(gate -> gate.table() == null).toList();
        inChunks(
                cuda,
                sums,
                SUMS_PER_CHUNK,
                items -> cuda.launch(
                        KernelImages.kernel(device, "linear"),
                        Grid.of(items.count(), 256),
                        items.table(),
                        items.gates(),
                        items.first(),
                        blocks));
        if (layer.bootstraps() == 0) {
            return;
        }
        List<Gate> lookups =
                layer.gates().stream().filter(gate -> gate.table() != null).toList();
        try (Lease<Keyswitch> keyswitch = lease(cuda, keys.keyswitch());
                Lease<FourierKey> bootstrap = lease(cuda, keys.bootstrap())) {
            inChunks(cuda, lookups, chunk, items -> {
                try (Scratch scratch = cuda.scratch()) {
                    Span<Integer> switched = scratch.allocate(
                            INT, items.count() * (keyswitch.value().n() + 1L));
                    keyswitch.value().run(cuda, items, blocks, switched);
                    rotate(cuda, bootstrap.value(), items, switched, blocks);
                }
            });
        }
    }

    @Override
    public void keyswitch(Stream stream, KeyswitchKey key, Span<Long> blocks, Span<Integer> switched) {
        CudaStream cuda = own(stream);
        long count = matchingCount(blocks, switched, key.outputDimension());
        Gate each = new Gate(count, List.of(new Term(1, 0, 1, count)), 0, null, List.of(new Output(0, 1)));
        try (Lease<Keyswitch> lease = lease(cuda, key)) {
            inChunks(
                    cuda,
                    List.of(each),
                    chunk,
                    items -> lease.value().run(cuda, items, blocks, part(switched, items, key.outputDimension())));
        }
    }

    @Override
    public void rotate(Stream stream, BootstrapKey key, Span<Integer> switched, LookupTable table, Span<Long> blocks) {
        CudaStream cuda = own(stream);
        long count = matchingCount(blocks, switched, key.inputDimension());
        Gate each = new Gate(count, List.of(), 0, table, List.of(new Output(0, 1)));
        try (Lease<FourierKey> lease = lease(cuda, key)) {
            inChunks(
                    cuda,
                    List.of(each),
                    chunk,
                    items -> rotate(cuda, lease.value(), items, part(switched, items, key.inputDimension()), blocks));
        }
    }

    private void rotate(CudaStream stream, FourierKey key, Items items, Span<Integer> switched, Span<Long> blocks) {
        if (key.multiBit()) {
            multiBit.run(stream, key, items, switched, blocks);
        } else {
            classical.run(stream, key, items, switched, blocks);
        }
    }

    /** Less than a wave at the end joins the chunk before it. */
    private void inChunks(CudaStream stream, List<Gate> gates, int size, Consumer<Items> work) {
        long total = GateTable.items(gates);
        if (total == 0) {
            return;
        }
        try (Scratch scratch = stream.scratch()) {
            Span<Long> table = scratch.upload(Span.of(GateTable.encode(gates)));
            for (long left = total; left > 0; ) {
                int count = left < size + classical.width() ? (int) left : size;
                work.accept(new Items(table, gates.size(), total - left, count));
                left -= count;
            }
        }
    }

    private Lease<Keyswitch> lease(CudaStream stream, KeyswitchKey key) {
        Keyswitch.requireSupported(key);
        return device.cache().lease(key.hash(), Keyswitch.class, stream, residence -> Keyswitch.load(residence, key));
    }

    private Lease<FourierKey> lease(CudaStream stream, BootstrapKey key) {
        FourierKey.requireSupported(key);
        return device.cache().lease(key.hash(), FourierKey.class, stream, residence -> FourierKey.load(residence, key));
    }

    private CudaStream own(Stream stream) {
        if (stream instanceof CudaStream cuda && device.equals(cuda.device())) {
            return cuda;
        }
        throw new IllegalArgumentException("these are the kernels of " + device.name()
                + ", and the stream is another device's: " + stream.device().name());
    }

    private static Span<Integer> part(Span<Integer> switched, Items items, int n) {
        return switched.slice(items.first() * (n + 1), items.count() * (n + 1L));
    }

    private static long blockCount(Span<Long> blocks) {
        if (blocks.count() % BLOCK_WORDS != 0) {
            throw new IllegalArgumentException(blocks.count() + " words are not whole blocks of " + BLOCK_WORDS);
        }
        return blocks.count() / BLOCK_WORDS;
    }

    private static long matchingCount(Span<Long> blocks, Span<Integer> switched, int n) {
        long count = blockCount(blocks);
        if (switched.count() != count * (n + 1)) {
            throw new IllegalArgumentException(
                    count + " blocks go with " + count * (n + 1) + " switched words, not " + switched.count());
        }
        return count;
    }
}
