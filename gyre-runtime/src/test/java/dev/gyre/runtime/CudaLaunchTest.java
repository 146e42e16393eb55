package dev.gyre.runtime;

import static dev.gyre.runtime.ElementType.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("gpu")
class CudaLaunchTest {
    @Test
    void aKernelTakesAStructureAndMoreThan48KibOfSharedMemory() {
        int count = 8192;
        try (CudaDevice device = TestDevices.gpu();
                CudaStream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Long> words = scratch.upload(Span.of(LongStream.range(0, count).toArray()));
            Grid grid = Grid.of(1, 256).withSharedBytes(count * Long.BYTES);
            MemorySegment affine = MemorySegment.ofArray(new long[] {3, 5});
            stream.launch(TestKernels.kernel(device, "reverse"), grid, words, count, affine);
            assertThat(stream.readLongs(words))
                    .isEqualTo(LongStream.range(0, count)
                            .map(i -> 3 * (count - 1 - i) + 5)
                            .toArray());
        }
    }

    @Test
    void badLaunchesNameTheirKernelAndLeaveTheDeviceWorking() {
        try (CudaDevice device = TestDevices.gpu();
                CudaStream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            CudaKernel kernel = TestKernels.kernel(device, "write_at");
            Span<Long> word = scratch.allocate(LONG, 1);
            Grid one = Grid.of(1, 1);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> stream.launch(kernel, one, word))
                    .withMessage("kernel 'write_at' takes 2 arguments, not 1");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> stream.launch(kernel, one, word, 0))
                    .withMessage("argument 2 of kernel 'write_at' has 4 bytes, and the kernel takes 8");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> stream.launch(kernel, one, Span.of(new long[1]), 0L))
                    .withMessageContaining("upload it");
            assertThatThrownBy(() -> stream.launch(kernel, one.withSharedBytes(1 << 20), word, 0L))
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContaining("kernel 'write_at' asks for 1048576 bytes");
            assertThatThrownBy(() -> TestKernels.kernel(device, "absent")).hasMessageContaining("no kernel 'absent'");
            stream.launch(kernel, one, word, 0L);
            assertThat(stream.readLongs(word)).containsExactly(1);
        }
    }

    @Test
    void damagedModulesAreRefused() throws IOException {
        try (CudaDevice device = TestDevices.gpu();
                InputStream in = TestKernels.image().openStream()) {
            byte[] whole = in.readAllBytes();
            assertThatThrownBy(() -> device.module("half", () -> Arrays.copyOf(whole, whole.length / 2)))
                    .hasMessageContaining("half is cut short");
            assertThatThrownBy(() -> device.module("text", () -> "no PTX".getBytes(StandardCharsets.US_ASCII)))
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContaining("loading text");
        }
    }

    /** A fatal error costs a process its GPU, so another process has it. */
    @Test
    void afterAFatalErrorEveryUseSaysSo(@TempDir Path folder) throws Exception {
        try (CudaDevice device = TestDevices.gpu()) {
            TestKernels.kernel(device, "write_at");
        }
        assertThat(ChildJvm.run(folder, Fault.class, "--enable-native-access=ALL-UNNAMED"))
                .hasSize(5)
                .allSatisfy(line -> assertThat(line)
                        .contains("unusable until the process restarts", "ILLEGAL_ADDRESS", "in kernel 'write_at'"));
    }

    /** Writes far outside a span, and prints what each later use throws. The span is not called a leak. */
    static final class Fault {
        private Fault() {}

        public static void main(String[] arguments) {
            try (Device device = Devices.open("cuda", DeviceOptions.defaults().withTracking(true))) {
                Stream stream = device.stream();
                Span<Long> word = device.memory().allocate(LONG, 1, stream);
                TestKernels.writeAt(stream, word, 1L << 40);
                for (Runnable use : List.<Runnable>of(
                        stream::synchronize,
                        () -> stream.zero(word),
                        () -> device.memory().allocate(LONG, 1),
                        device::stream,
                        () -> TestKernels.writeAt(stream, word, 0))) {
                    try {
                        use.run();
                    } catch (DeviceException e) {
                        System.out.println(e.getMessage());
                    }
                }
            }
        }
    }
}
