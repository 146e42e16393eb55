package dev.gyre.bench;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;

import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Timing;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.cpu.CpuKernels;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.LookupTable;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Keyswitch and bootstrap, with keys and blocks already on the device. A unit is one bootstrap. A row is the median
 * wall time from queueing a layer to seeing it done or, on one CPU thread, the least CPU time, which other load on the
 * machine disturbs far less. Every result is decrypted and checked. {@code queue_milliseconds} is how long the
 * caller is held up by queueing one layer.
 */
final class BootstrapSuite {
    /** A permutation that is not linear. */
    private static final LookupTable TABLE = LookupTable.of(m -> (int) ((0x21748fe3da09b65cL >>> (4 * m)) & 15));

    private static final double SECONDS_A_ROW = 1;
    private static final double CPU_SECONDS_A_ROW = 3;
    private static final double WARM_UP_SECONDS = 0.2;
    private static final int FEWEST_RUNS = 5;
    private static final int MOST_RUNS = 31;

    private final Kernels kernels;
    private final Stream stream;
    private final SecretRandom random = SecretRandom.create();
    private final SecretKeys secret;
    private final EvaluationKeys keys;

    private BootstrapSuite(Kernels kernels, Stream stream, Parameters parameters) {
        this.kernels = kernels;
        this.stream = stream;
        secret = SecretKeys.generate(parameters, random);
        keys = secret.evaluationKeys(random);
    }

    static void run(Device device, Consumer<Measurement> report) {
        Kernels kernels = Backend.of(device).kernels();
        List<Integer> classical = List.of(1, 16, 132, 528, 4096, 16_384);
        List<Integer> multiBit = List.of(1, 32, 132, 1024);
        if (device instanceof HostDevice host) {
            CpuKernels.awaitFullSpeed();
            // The last batch gives every thread 16.
            classical =
                    IntStream.of(1, 16, 16 * host.threads()).distinct().boxed().toList();
            multiBit = List.of(1, 16);
        }
        try (Stream stream = device.stream()) {
            new BootstrapSuite(kernels, stream, Parameters.DEFAULT).measure("bootstrap", classical, report);
            new BootstrapSuite(kernels, stream, Parameters.MULTI_BIT).measure("bootstrap-multi-bit", multiBit, report);
        }
    }

    private void measure(String name, List<Integer> batches, Consumer<Measurement> report) {
        double keySeconds = Timing.seconds(() -> kernels.hold(stream, keys).close());
        for (int batch : batches) {
            Measurement row = measure(name, batch);
            report.accept(batch == 1 ? row.with("key_load_milliseconds", keySeconds * 1e3) : row);
        }
    }

    private Measurement measure(String name, int batch) {
        byte[] values = new byte[batch];
        for (int i = 0; i < batch; i++) {
            values[i] = (byte) ((i + 5) % LookupTable.SIZE);
        }
        SeededRows inputs = secret.encrypt(values, random);
        Layer layer = Layer.of(Gate.lookup(batch, 0, TABLE, batch));
        long words = (long) batch * BLOCK_WORDS;
        try (Scratch scratch = stream.scratch()) {
            Span<Long> blocks = scratch.allocate(LONG, 2 * words);
            Span<Long> outputs = blocks.slice(words, words);
            Span<Long> bodies = scratch.upload(Span.of(LONG, inputs.bodies()));
            kernels.expand(stream, inputs.seed(), 0, bodies, blocks.slice(0, words));
            Runnable once = () -> {
                kernels.run(stream, keys, blocks, layer);
                stream.synchronize();
            };
            // The JIT wants some hundreds of calls, and on a GPU the time to queue a layer shows in the first row.
            boolean cold = batch == 1 && !(kernels.device() instanceof HostDevice);
            double estimate = Timing.warmUp(cold ? SECONDS_A_ROW : WARM_UP_SECONDS, once);
            double budget = kernels.device() instanceof HostDevice ? CPU_SECONDS_A_ROW : SECONDS_A_ROW;
            int runs = Math.clamp(Math.round(budget / estimate), FEWEST_RUNS, MOST_RUNS);
            stream.zero(outputs);
            stream.synchronize();
            DoubleStream.Builder walls = DoubleStream.builder();
            double leastCpu = leastCpuSeconds(runs, () -> walls.add(Timing.seconds(once)));
            double[] wall = walls.build().sorted().toArray();
            boolean oneThread = kernels.device() instanceof HostDevice host && host.threads() == 1;
            check(values, outputs);
            double queueSeconds = Timing.seconds(() -> kernels.run(stream, keys, blocks, layer));
            stream.synchronize();
            return Measurement.of(
                            name, kernels.device().name(), batch, batch, oneThread ? leastCpu : Timing.median(wall))
                    .with("least_wall_milliseconds", wall[0] * 1e3)
                    .with("median_wall_milliseconds", Timing.median(wall) * 1e3)
                    .with("queue_milliseconds", queueSeconds * 1e3);
        }
    }

    private void check(byte[] inputs, Span<Long> outputs) {
        byte[] results = secret.decrypt(Span.of(stream.readLongs(outputs)).segment());
        for (int i = 0; i < inputs.length; i++) {
            if (results[i] != TABLE.get(inputs[i])) {
                throw new IllegalStateException("block " + i + " of " + inputs.length + " bootstrapped to " + results[i]
                        + " in place of " + TABLE.get(inputs[i]) + " on " + kernels.device());
            }
        }
    }

    /** The work runs on the device's threads, so this counts every Java thread but the one that waits for it. */
    private static double leastCpuSeconds(int runs, Runnable work) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long waiting = Thread.currentThread().threadId();
        long[] others = Arrays.stream(threads.getAllThreadIds())
                .filter(id -> id != waiting)
                .toArray();
        long least = Long.MAX_VALUE;
        for (int run = 0; run < runs; run++) {
            long[] before = Arrays.stream(others).map(threads::getThreadCpuTime).toArray();
            work.run();
            long nanos = 0;
            for (int i = 0; i < others.length; i++) {
                nanos += Math.max(0, threads.getThreadCpuTime(others[i]) - before[i]); // -1 once a thread has ended
            }
            least = Math.min(least, nanos);
        }
        return least / 1e9;
    }
}
