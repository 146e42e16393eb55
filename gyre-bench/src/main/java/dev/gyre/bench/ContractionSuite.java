package dev.gyre.bench;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.bench.measure.Measurement;
import dev.gyre.bench.measure.Timing;
import dev.gyre.runtime.CudaProperties;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Shape;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.tensor.Contraction;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;

/**
 * Square matrix products, with the data on the device. A unit is one multiply-add, and the batch is the side. Beside
 * Gyre's rows stand a plain loop on one CPU thread and, where they are installed, OpenBLAS on as many threads as Gyre
 * or cuBLAS called directly. The numbers are whole, so every product is exact, and each is checked.
 */
final class ContractionSuite {
    /** A GPU issues 64 32-bit multiply-adds a cycle on each multiprocessor, and a 64-bit one takes at least three. */
    private static final double LONG_MULTIPLY_ADDS_A_CYCLE = 64 / 3.0;

    private static final String CUBLAS_PROPERTY = "gyre.cublas";

    private final Stream stream;
    private final int side;
    private final Consumer<Measurement> report;
    private final Contraction product;

    private ContractionSuite(Stream stream, int side, Consumer<Measurement> report) {
        this.stream = stream;
        this.side = side;
        this.report = report;
        Shape square = Shape.of(side, side);
        product = Contraction.of("mk,kn->mn", square, square, square);
    }

    static void run(Device device, Consumer<Measurement> report) {
        try (Stream stream = device.stream()) {
            new ContractionSuite(stream, 1024, report).loop();
            for (int side : device instanceof HostDevice ? List.of(1024, 2048) : List.of(1024, 2048, 4096)) {
                ContractionSuite suite = new ContractionSuite(stream, side, report);
                suite.doubles();
                suite.longs();
            }
        }
    }

    private double[] wholeNumbers(long seed) {
        return new SplittableRandom(seed)
                .ints((long) side * side, -100_000, 100_000)
                .asDoubleStream()
                .toArray();
    }

    private void loop() {
        double[] a = wholeNumbers(1);
        double[] b = wholeNumbers(2);
        double[] c = new double[a.length];
        double seconds = Timing.medianSeconds(3, () -> {
            Arrays.fill(c, 0);
            for (int i = 0; i < side; i++) {
                for (int k = 0; k < side; k++) {
                    double factor = a[i * side + k];
                    for (int j = 0; j < side; j++) {
                        c[i * side + j] += factor * b[k * side + j];
                    }
                }
            }
        });
        check("loop-f64", i -> (long) a[i], i -> (long) b[i], i -> (long) c[i]);
        report.accept(Measurement.of("loop-f64", "cpu", side, Math.pow(side, 3), seconds));
    }

    private void doubles() {
        double[] left = wholeNumbers(1);
        double[] right = wholeNumbers(2);
        try (Scratch scratch = stream.scratch()) {
            Span<Double> a = scratch.upload(Span.of(left));
            Span<Double> b = scratch.upload(Span.of(right));
            Span<Double> c = scratch.allocate(DOUBLE, left.length);
            DirectBlas.Row row = (name, queue) -> {
                Measurement timed = time(name, c, queue);
                double[] result = stream.readDoubles(c);
                check(name, i -> (long) left[i], i -> (long) right[i], i -> (long) result[i]);
                report.accept(timed);
            };
            Runnable contract = () -> product.enqueue(stream, 1.0, a, b, 0.0, c);
            row.measure("contraction-f64", contract);
            DirectBlas direct = new DirectBlas(side, a, b, c, row);
            switch (stream) {
                case HostStream host -> direct.openBlas(host);
                case CudaStream cuda -> {
                    direct.cublas(cuda);
                    String before = System.setProperty(CUBLAS_PROPERTY, "off");
                    try {
                        row.measure("contraction-f64-no-cublas", contract);
                    } finally {
                        System.getProperties().compute(CUBLAS_PROPERTY, (_, _) -> before);
                    }
                }
            }
        }
    }

    private void longs() {
        long[] left = new SplittableRandom(1).longs((long) side * side).toArray();
        long[] right = new SplittableRandom(2).longs(left.length).toArray();
        try (Scratch scratch = stream.scratch()) {
            Span<Long> a = scratch.upload(Span.of(left));
            Span<Long> b = scratch.upload(Span.of(right));
            Span<Long> c = scratch.allocate(LONG, left.length);
            Measurement row = time("contraction-i64", c, () -> product.enqueue(stream, 1L, a, b, 0L, c));
            long[] result = stream.readLongs(c);
            check(row.name(), i -> left[i], i -> right[i], i -> result[i]);
            if (stream instanceof CudaStream cuda) {
                CudaProperties card = cuda.device().properties();
                double cycles = card.multiprocessors() * 1e3 * card.clockKilohertz();
                row = row.with("ceiling_per_second", cycles * LONG_MULTIPLY_ADDS_A_CYCLE);
            }
            report.accept(row);
        }
    }

    /** On a GPU several products are queued at a time, so that the wait for the last counts for little. */
    private Measurement time(String name, Span<?> result, Runnable queue) {
        boolean gpu = stream instanceof CudaStream;
        int atATime = gpu ? Math.max(1, (int) Math.pow(4096.0 / side, 3)) : 1;
        Runnable work = () -> {
            for (int i = 0; i < atATime; i++) {
                queue.run();
            }
            stream.synchronize();
        };
        if (gpu) {
            work.run(); // Loads the kernels.
        }
        Timing.warmUp(gpu ? 0.15 : 1, work);
        stream.zero(result);
        stream.synchronize();
        double seconds = Timing.medianSeconds(gpu || side == 1024 ? 7 : 3, work) / atATime;
        return Measurement.of(name, stream.device().name(), side, Math.pow(side, 3), seconds);
    }

    /** Freivalds's check, modulo 2^64: A(Bx) must be Cx for a random x of odd numbers. */
    private void check(String name, IntToLongFunction a, IntToLongFunction b, IntToLongFunction c) {
        long[] x = new SplittableRandom(3).longs(side).map(v -> v | 1).toArray();
        if (!Arrays.equals(times(a, times(b, x)), times(c, x))) {
            throw new IllegalStateException(name + " gave a wrong product at side " + side);
        }
    }

    private long[] times(IntToLongFunction matrix, long[] vector) {
        long[] result = new long[side];
        for (int i = 0; i < side; i++) {
            for (int j = 0; j < side; j++) {
                result[i] += matrix.applyAsLong(i * side + j) * vector[j];
            }
        }
        return result;
    }
}
