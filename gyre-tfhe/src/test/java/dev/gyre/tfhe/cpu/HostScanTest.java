package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.ring.Ring.N;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.scan.Gadget;
import dev.gyre.tfhe.scan.ScanCase;
import dev.gyre.tfhe.scan.ScanKernels;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.ScanPrograms;
import dev.gyre.tfhe.scan.ScanTestKeys;
import dev.gyre.tfhe.scan.Total;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only the host's scan kernels have: vector widths, a scalar path that reads their layouts, and threads. */
class HostScanTest {
    private static final ScanTestKeys KEYS = ScanTestKeys.SHARED;

    private final SplittableRandom random = new SplittableRandom(2);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void theScalarPathReadsEveryLayout(int lanes) {
        try (HostDevice device = HostDevice.open();
                Stream stream = device.stream()) {
            scan(5, 6).check(new HostScanKernels(device, KEYS::key, () -> VectorPath.cold(lanes)), stream, KEYS);
        }
    }

    @Tag("full")
    @ParameterizedTest
    @ValueSource(ints = {2, 4, 8})
    void everyWidthIsRight(int lanes) {
        try (HostDevice device = HostDevice.open();
                Stream stream = device.stream()) {
            scan(3, 4).check(HostScanKernels.withLanes(device, KEYS.key(), lanes), stream, KEYS);
        }
    }

    /** These threads cut the trees at nodes of 64, 16 and 4 rows. */
    @Test
    void theBitsDoNotDependOnTheThreads() {
        HostScanKernels.awaitFullSpeed();
        ScanCase scan = scan(4, 150);
        List<int[][]> results = List.of(1, 2, 7).stream()
                .map(threads -> {
                    try (HostDevice device =
                                    HostDevice.open(DeviceOptions.defaults().withThreads(threads));
                            Stream stream = device.stream()) {
                        return scan.check(HostScanKernels.of(device, KEYS::key), stream, KEYS).stream()
                                .map(Total::words)
                                .toArray(int[][]::new);
                    }
                })
                .toList();
        assertThat(results).allSatisfy(words -> assertThat(words).isDeepEqualTo(results.getFirst()));
    }

    /** With so many leaves a block's nodes at the cut take more than one window. */
    @Test
    @Tag("full")
    void manyLeavesTakeBoundedMemory() {
        HostScanKernels.awaitFullSpeed();
        ScanProgram program = ScanPrograms.random(random, 60);
        try (HostDevice device = HostDevice.open(DeviceOptions.defaults().withThreads(7));
                Stream stream = device.stream()) {
            var memory = ScanMemory.of(program, new ScanSchedule(program), 7, N);
            assertThat(memory.window() * memory.span()).isLessThan(N);
            ScanKernels kernels = HostScanKernels.of(device, KEYS::key);
            assertThat(kernels.scratchBytes(program, 1L << 40)).isEqualTo(kernels.scratchBytes(program, N));
            new ScanCase(program, List.of(N), _ -> random.nextLong())
                    .placed(row -> row == 3 || row == 70 || row == N - 1 ? row % 3 : -1, _ -> 0)
                    .check(kernels, stream, KEYS);
        }
    }

    @Test
    void aPlacementOutsideTheTotalsIsRefused() {
        try (HostDevice device = HostDevice.open();
                Stream stream = device.stream()) {
            var scan = new ScanCase(ScanPrograms.q6(Gadget.of(9, 18), Gadget.of(13, 26)), List.of(2), _ -> 0)
                    .placed(_ -> 0, _ -> N);
            assertThatThrownBy(() -> scan.check(HostScanKernels.of(device, KEYS::key), stream, KEYS))
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContaining("no row goes to slot 0 of 1 at 2048");
        }
    }

    private ScanCase scan(int products, int rows) {
        return new ScanCase(ScanPrograms.random(random, products), List.of(rows), _ -> random.nextLong())
                .placed(row -> row / 20, _ -> random.nextInt(N));
    }
}
