package dev.gyre.tfhe.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.List;
import jdk.incubator.vector.DoubleVector;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A boxed vector changes no result and costs a factor of twenty, so only a test of allocation can find it. */
class WarmCallTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void aWarmBatchAllocatesNothing(int lanes) throws InterruptedException {
        assumeTrue(lanes <= DoubleVector.SPECIES_PREFERRED.length(), "this processor only emulates that width");
        VectorPath path = VectorPath.Work.BOOTSTRAP.forced(lanes);
        assertThat(path.await()).as("vector kernels compiled").isEqualTo(lanes > 1);
        // The classes that other tests have loaded since, for other widths, may have cost a kernel its compiled code.
        if (lanes > 1)
            assertThat(WarmUp.compile(new VectorCore(path.layout()).drills())).isTrue();
        GateRows rows = GateRows.withTables(Layer.of(Gate.lookup(2, 0, Rig.SHUFFLE, 2)));
        try (Rig rig = Rig.withLanes(lanes)) {
            ResidentKeys resident = new ResidentKeys(rig.device, path.layout());
            for (TestKeys keys : List.of(TestKeys.toy(), TestKeys.toyMultiBit())) {
                try (var switchKey =
                                resident.lease(rig.stream, keys.evaluation().keyswitch());
                        var key = resident.lease(rig.stream, keys.evaluation().bootstrap())) {
                    long[] blocks = keys.encrypt(1, 5, 9, 0, 0);
                    MemorySegment data = MemorySegment.ofArray(blocks);
                    Workspace workspace = new Workspace(path);
                    // The least of a few calls: the first makes buffers, and the JVM may load a class during any.
                    long least = Long.MAX_VALUE;
                    for (int call = 0; call < 10 && least > 0; call++) {
                        long before = THREADS.getCurrentThreadAllocatedBytes();
                        workspace.bootstrap(rows, 0, 2, data, switchKey.value()[0], key.value()[0]);
                        least = Math.min(least, THREADS.getCurrentThreadAllocatedBytes() - before);
                    }
                    assertThat(least).as("bytes allocated with %s", keys).isZero();
                    assertThat(keys.decrypt(blocks)).containsExactly(5, 9, Rig.SHUFFLE.get(5), Rig.SHUFFLE.get(9));
                }
            }
        }
    }
}
