package dev.gyre.runtime.tensor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.ChildJvm;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Stream;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The CPU kernels that this machine would not choose. */
class CpuKernelsTest {
    @Test
    void aPairOfStripsGivesWhatAPlainLoopGives() {
        int strip = 2 * Panels.VECTOR_BYTES / Double.BYTES;
        int width = 3 * strip;
        SplittableRandom random = new SplittableRandom(1);
        double[] a = random.doubles((long) Panels.PAIR_ROWS * Panels.DEPTH).toArray();
        double[] b = random.doubles((long) Panels.DEPTH * width).toArray();
        double[] together = random.doubles((long) Panels.PAIR_ROWS * width).toArray();
        double[] expected = together.clone();
        VectorKernels.multiplyPair(a, 0, b, strip * Panels.DEPTH, together, strip, width, 77);
        for (int row = 0; row < Panels.PAIR_ROWS; row++) {
            for (int column = strip; column < width; column++) {
                for (int k = 0; k < 77; k++) {
                    double right = b[(column - column % strip) * Panels.DEPTH + k * strip + column % strip];
                    int at = row * width + column;
                    expected[at] = Math.fma(a[row * Panels.DEPTH + k], right, expected[at]);
                }
            }
        }
        assertThat(together).isEqualTo(expected);
    }

    @Test
    void withoutTheVectorModulePlainLoopsWorkAndOneWarningNamesTheFlag(@TempDir Path folder) throws Exception {
        assertThat(ChildJvm.run(folder, Cases.class))
                .filteredOn(line -> line.contains("--add-modules jdk.incubator.vector"))
                .hasSize(1);
    }

    @Test
    @Tag("full")
    void narrowVectorsWork(@TempDir Path folder) throws Exception {
        assertThat(ChildJvm.run(folder, Cases.class, "--add-modules=jdk.incubator.vector", "-XX:MaxVectorSize=16"))
                .contains("vectors of 16 bytes");
    }

    static final class Cases {
        private Cases() {}

        public static void main(String[] arguments) {
            try (Device device = HostDevice.open();
                    Stream stream = device.stream()) {
                LongStream.range(0, 60).forEach(seed -> RandomCase.of(seed).check(stream));
            }
            System.out.println("vectors of " + Panels.VECTOR_BYTES + " bytes");
        }
    }
}
