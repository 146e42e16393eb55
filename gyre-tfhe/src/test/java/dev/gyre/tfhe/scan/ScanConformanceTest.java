package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static dev.gyre.tfhe.scan.ScanPrograms.DATE;
import static dev.gyre.tfhe.scan.ScanPrograms.DISCOUNT;
import static dev.gyre.tfhe.scan.ScanPrograms.PRICE;
import static dev.gyre.tfhe.scan.ScanPrograms.QUANTITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.cpu.HostScanKernels;
import dev.gyre.tfhe.device.Backend;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Each device's real scan kernels, under real keys, against the simulated ones. A GPU takes many more rows. */
class ScanConformanceTest {
    private static final ScanTestKeys KEYS = ScanTestKeys.SHARED;
    private static final ScanProgram Q6 = ScanPrograms.q6(Gadget.of(9, 18), Gadget.of(13, 26));

    private final SplittableRandom random = new SplittableRandom(1);

    static ScanKernels kernels(Device device) {
        if (device instanceof HostDevice) HostScanKernels.awaitFullSpeed();
        return Backend.of(device).scan(KEYS::key);
    }

    @OnEveryDevice
    void q6(Device device) {
        var scan = new ScanCase(
                        Q6, blocks(device, List.of(70), List.of(N, N, 1500)), _ -> ScanPrograms.lineItem(random))
                .placed(row -> row / 1000, _ -> 0);
        long sum = Arrays.stream(scan.rows())
                .filter(row -> DATE.of(row) >= 8766 && DATE.of(row) <= 9130 && QUANTITY.of(row) < 24)
                .filter(row -> DISCOUNT.of(row) >= 5 && DISCOUNT.of(row) <= 7)
                .map(row -> PRICE.of(row) * DISCOUNT.of(row))
                .sum();
        assertThat(scan.expected().stream().reduce(BigInteger.ZERO, BigInteger::add))
                .isPositive()
                .isEqualTo(sum);
        check(device, scan);
    }

    @OnEveryDevice
    void hiddenBits(Device device) {
        for (int shift : new int[] {0, 10}) {
            ScanProgram program = ScanPrograms.beforeHiddenDate(shift == 0 ? Gadget.of(9, 18) : Gadget.of(7, 14, 20));
            int day = 8_900 + 7 * shift;
            var scan = new ScanCase(
                            program, blocks(device, List.of(8), List.of(N, 300)), _ -> ScanPrograms.lineItem(random))
                    .withHidden(day | (shift == 0 ? 0 : 1 << DATE.width()));
            long sum = Arrays.stream(scan.rows())
                    .filter(row -> DATE.of(row) < day)
                    .map(PRICE::of)
                    .sum();
            assertThat(scan.expected().getFirst()).isPositive().isEqualTo(sum << shift);
            check(device, scan);
        }
    }

    @OnEveryDevice
    void q1(Device device) {
        ScanProgram q1 = ScanPrograms.q1(Gadget.of(7, 14, 20), Gadget.of(9, 18, 26));
        List<Integer> blocks = blocks(device, List.of(21, 3), List.of(N, 77, N, N));
        check(device, new ScanCase(q1, blocks, _ -> ScanPrograms.lineItem(random)));
    }

    @OnEveryDevice
    void randomProgramsWithPlacementsAndClearPlanes(Device device) {
        boolean gpu = device instanceof CudaDevice;
        for (int round = 0; round < (gpu ? 24 : 6); round++) {
            List<Integer> blocks = random.ints(1 + round % 3, 1, gpu && round % 2 == 0 ? N + 1 : 20)
                    .boxed()
                    .toList();
            var scan = new ScanCase(ScanPrograms.random(random, 10), blocks, _ -> random.nextLong())
                    .placed(
                            row -> random.nextInt(5) == 0 ? ScanBatch.LEFT_OUT : row / 24 * 2 + random.nextInt(2),
                            _ -> random.nextBoolean() ? 0 : random.nextInt(N));
            check(device, scan.withClearPlanes(round % 2 * random.nextLong()));
        }
    }

    /** The price is the row's own, the discount a partner's among neighbours, and the date a partner's from anywhere. */
    @OnEveryDevice
    void q6OnPartners(Device device) {
        List<Integer> planes = Q6.steps().stream()
                .filter(ScanStep.Product.class::isInstance)
                .map(step -> Q6.leaf(((ScanStep.Product) step).by().getFirst(), 0)
                        .planes()
                        .getFirst()
                        .plane())
                .toList();
        ScanProgram program = ScanPrograms.joined(
                Q6, List.of(1, 1), product -> product == 1 ? 0 : planes.get(product) >= DATE.first() ? 1 : -1);
        long[] near = random.longs(N, 0, 8)
                .map(discount -> discount << DISCOUNT.first())
                .toArray();
        long[] far = random.longs(2 * N + 9, 8_700, 9_200)
                .map(day -> day << DATE.first())
                .toArray();
        List<Integer> blocks = blocks(device, List.of(22), List.of(N, 700));
        IntUnaryOperator scattered = row -> row * 1_237 % far.length;
        var scan = new ScanCase(program, blocks, _ -> ScanPrograms.lineItem(random))
                .placed(row -> row / 100, _ -> 0)
                .joining(near.length, row -> near[row], row -> row / 3)
                .joining(far.length, row -> far[row], scattered);
        long[] rows = scan.rows();
        long sum = IntStream.range(0, rows.length)
                .filter(row -> DATE.of(far[scattered.applyAsInt(row)]) >= 8766
                        && DATE.of(far[scattered.applyAsInt(row)]) <= 9130)
                .filter(row ->
                        QUANTITY.of(rows[row]) < 24 && DISCOUNT.of(rows[row]) >= 5 && DISCOUNT.of(rows[row]) <= 7)
                .mapToLong(row -> PRICE.of(rows[row]) * DISCOUNT.of(near[row / 3]))
                .sum();
        assertThat(scan.expected().stream().reduce(BigInteger.ZERO, BigInteger::add))
                .isPositive()
                .isEqualTo(sum);
        check(device, scan);
    }

    /** Tables of one row and of several stripes, several partners, rows that are left out, and no leaves of the row's own. */
    @OnEveryDevice
    void randomProgramsOnPartners(Device device) {
        boolean gpu = device instanceof CudaDevice;
        for (int round = 0; round < (gpu ? 12 : 3); round++) {
            int least = round % 3 == 2 ? 0 : -1, small = 1 + 12 * (round % 3), large = 3 * N - round;
            ScanProgram program =
                    ScanPrograms.joined(ScanPrograms.random(random, 6), List.of(1, 3), _ -> random.nextInt(least, 4));
            List<Integer> blocks =
                    random.ints(1 + round % 2, 1, gpu ? N + 1 : 12).boxed().toList();
            var scan = new ScanCase(program, blocks, _ -> random.nextLong())
                    .placed(row -> random.nextInt(5) == 0 ? ScanBatch.LEFT_OUT : row / 4, _ -> 0)
                    .joining(small, _ -> random.nextLong(), _ -> random.nextInt(small))
                    .joining(large, _ -> random.nextLong(), i -> i % 3 == 0 ? large - 1 : random.nextInt(large));
            if (gpu && round % 4 == 3) {
                try (Stream stream = device.stream()) {
                    scan.check(new CudaScanKernels((CudaDevice) device, KEYS::key, 99 << 10, 1L << 28), stream, KEYS);
                }
            } else {
                check(device, scan);
            }
        }
    }

    /** A row in each corner of the trees, and blocks that end at and beside the edges of their nodes. */
    @OnEveryDevice
    void everyPartOfABlock(Device device) {
        List<Integer> blocks =
                blocks(device, List.of(1, N, 1025), List.of(1, 2, 4, 5, 16, 17, 256, 257, 1024, 1025, N));
        int rows = blocks.stream().mapToInt(n -> n).sum(), every = device instanceof CudaDevice ? 1 : 131;
        var scan = new ScanCase(ScanPrograms.random(random, 3), blocks, _ -> random.nextLong());
        check(
                device,
                scan.placed(
                        row -> row % every == 0 || row == rows - 1 ? row / every / 20 : ScanBatch.LEFT_OUT, _ -> 0));
    }

    @OnEveryDevice
    void aProgramWithNoPlanesCountsAndTotalsAreAddedTo(Device device) {
        var count = new ScanProgram(0, List.of(), 0, 1, List.of(new ScanStep.Emit(0, LinearForm.of(LinearForm.ONE))));
        try (Stream stream = device.stream()) {
            var totals = new ScanCase(count, List.of(N, 5), _ -> 0)
                    .run(kernels(device), stream, ScanTestKeys.SHARED, new long[0], 2);
            assertThat(KEYS.secret().decrypt(totals.getFirst())).isEqualTo(2 * (N + 5));
        }
    }

    /** Older cards have 99 or 163 KiB of shared memory, and little memory makes the slices short. */
    @OnEveryDevice
    void aSmallerCardGivesTheSameTotals(Device device) {
        assumeTrue(device instanceof CudaDevice);
        for (int kibibytes : new int[] {99, 163}) {
            long memory = kibibytes == 99 ? 1 : 1L << 30;
            var scan = new ScanCase(Q6, List.of(1100, 3), _ -> ScanPrograms.lineItem(random));
            try (Stream stream = device.stream()) {
                scan.check(new CudaScanKernels((CudaDevice) device, KEYS::key, kibibytes << 10, memory), stream, KEYS);
            }
        }
    }

    /** Exact answers would hide a loss of precision, which the bound on a total's rows could not bear. */
    @OnEveryDevice
    void aRowHasTheUsualNoise(Device device) {
        long row =
                23L << QUANTITY.first() | 0xFFFFFFL << PRICE.first() | 7L << DISCOUNT.first() | 9129L << DATE.first();
        List<Total> totals = check(device, new ScanCase(Q6, List.of(16), _ -> row).placed(r -> r, _ -> 0));
        double variance = totals.stream()
                        .flatMapToDouble(total -> Arrays.stream(
                                IntegerEncoding.errors(KEYS.secret().phase(total))))
                        .map(error -> error * error)
                        .average()
                        .orElseThrow()
                / 5;
        assertThat(Math.log(variance) / Math.log(2)).isBetween(-24.7, -23.4);
    }

    private static List<Integer> blocks(Device device, List<Integer> cpu, List<Integer> gpu) {
        return device instanceof CudaDevice ? gpu : cpu;
    }

    private static List<Total> check(Device device, ScanCase scan) {
        try (Stream stream = device.stream()) {
            return scan.check(kernels(device), stream, KEYS);
        }
    }
}
