package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.ring.Ring;
import java.math.BigInteger;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class ScanProgramTest {
    private static final Gadget GADGET = Gadget.of(9, 18);
    private static final List<Selector> BIT = List.of(new Selector(List.of(0, 1), 0, false));
    private static final List<Leaf> LEAVES = List.of(Leaf.of(0, 17), Leaf.of(0, 8));

    /** -1 where the bit is clear, and 8 where it is set. */
    private static final ScanStep CHOOSE = new ScanStep.Product(
            0, LinearForm.of(LinearForm.ONE, 0, true), LinearForm.of(LinearForm.ONE, 3, false), BIT, GADGET);

    private static final ScanStep EMIT = new ScanStep.Emit(0, LinearForm.of(0));

    @Test
    void simulatedRowsGoWhereTheirPlacementsSay() {
        int[] totals = simulate(new ScanProgram(1, LEAVES, 1, 1, List.of(CHOOSE, EMIT)));
        assertEquals(BigInteger.valueOf(8 - 16), value(totals, 0));
        assertEquals(BigInteger.valueOf(-4), value(totals, 1), "8 times 2^(N-1) wraps round");
    }

    @Test
    void theSimulationRefusesLeavesAtTheWrongScale() {
        var program = new ScanProgram(1, List.of(Leaf.of(0, 16), Leaf.of(0, 8)), 1, 1, List.of(CHOOSE, EMIT));
        var e = assertThrows(DeviceException.class, () -> simulate(program));
        assertTrue(String.valueOf(e.getMessage()).contains("unsound scan"));
    }

    @Test
    void malformedProgramsAreRefused() {
        refused("before it is written", () -> new ScanProgram(1, LEAVES, 1, 1, List.of(EMIT, CHOOSE)));
        refused("plane 0", () -> new ScanProgram(0, LEAVES, 1, 1, List.of(CHOOSE)));
        refused("register 0", () -> new ScanProgram(1, LEAVES, 0, 1, List.of(CHOOSE)));
        refused("leaf 1", () -> new ScanProgram(1, LEAVES.subList(0, 1), 1, 1, List.of(CHOOSE)));
        refused("uses leaf 0", () -> new ScanProgram(1, LEAVES, 1, 1, List.of()));
        refused("output 1", () -> new ScanProgram(0, List.of(), 0, 1, List.of(new ScanStep.Emit(1, LinearForm.ZERO))));
        refused("each level", () -> new ScanStep.Product(0, LinearForm.ZERO, LinearForm.ZERO, BIT, Gadget.of(9)));
        refused("shift", () -> LinearForm.of(0, N, false));
        refused("increasing", () -> Gadget.of(9, 9));
        refused("increasing", () -> Gadget.of(27));
    }

    private static int[] simulate(ScanProgram program) {
        long[] plane = new long[2 * N];
        for (int row : new int[] {0, 2, 3}) plane[N + Ring.reversed(row)] = 1L << 38;
        int[] placements = {0, 0, 0, 4, ScanBatch.LEFT_OUT, 0, 1, N - 1}, totals = new int[2 * Total.WORDS];
        try (HostDevice device = HostDevice.open();
                Stream stream = device.stream()) {
            var batch = new ScanBatch(program, List.of(4), Span.of(plane), Span.of(placements), Span.of(totals));
            new SimulatedScanKernels().run(stream, batch);
            stream.synchronize();
        }
        return totals;
    }

    private static BigInteger value(int[] totals, int index) {
        return IntegerEncoding.signed(
                IntegerEncoding.decode(Total.of(totals, index).body()));
    }

    private static void refused(String cause, Executable make) {
        String message = String.valueOf(
                assertThrows(IllegalArgumentException.class, make).getMessage());
        assertTrue(message.contains(cause), message);
    }
}
