package dev.gyre.tfhe.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.cpu.CpuKernels;
import dev.gyre.tfhe.cuda.CudaKernels;
import dev.gyre.tfhe.cuda.RotationKernel;
import dev.gyre.tfhe.device.Backend;
import java.util.function.Consumer;

/** A device's real kernels and a stream, called with arrays. */
public record Rig(String name, Kernels kernels, Stream stream) implements AutoCloseable {
    /**
     * The kernels that the product uses on a device, at their full speed. On the CPU that keeps all work on one path, so
     * that the bits of a result depend on the vector width alone.
     */
    public static Rig on(Device device) {
        if (device instanceof HostDevice) {
            assertThat(CpuKernels.awaitFullSpeed() > 1)
                    .as("vector kernels compiled")
                    .isEqualTo(CpuKernels.hasVectors());
        }
        return new Rig(device.name(), Backend.of(device).kernels(), device.stream());
    }

    /** Runs a check on those kernels and, on a GPU, on each rotation kernel by itself. */
    public static void forEach(Device device, Consumer<Rig> check) {
        on(device).checkAndClose(check);
        for (RotationKernel kernel : RotationKernel.values()) {
            if (device instanceof CudaDevice cuda && kernel.runsOn(cuda.properties())) {
                new Rig(cuda.name() + " " + kernel, CudaKernels.with(cuda, kernel), cuda.stream()).checkAndClose(check);
            }
        }
    }

    private void checkAndClose(Consumer<Rig> check) {
        try (stream) {
            check.accept(this);
        } catch (AssertionError e) {
            throw new AssertionError("on " + name + ": " + e.getMessage(), e);
        }
    }

    public boolean isGpu() {
        return kernels.device() instanceof CudaDevice;
    }

    public int[] keyswitch(KeyswitchKey key, long[] blocks) {
        try (Scratch scratch = stream.scratch()) {
            long count = blocks.length / Kernels.BLOCK_WORDS;
            Span<Integer> switched = scratch.allocate(ElementType.INT, count * (key.outputDimension() + 1));
            kernels.keyswitch(stream, key, scratch.upload(Span.of(blocks)), switched);
            return stream.readInts(switched);
        }
    }

    public long[] rotate(BootstrapKey key, int[] switched, LookupTable table) {
        return blocks(switched.length / (key.inputDimension() + 1), blocks -> {
            try (Scratch scratch = stream.scratch()) {
                kernels.rotate(stream, key, scratch.upload(Span.of(switched)), table, blocks);
            }
        });
    }

    /** The words of {@code count} blocks, after {@code writer} has queued work on them. */
    public long[] blocks(long count, Consumer<Span<Long>> writer) {
        try (Scratch scratch = stream.scratch()) {
            Span<Long> blocks = scratch.allocate(ElementType.LONG, count * Kernels.BLOCK_WORDS);
            writer.accept(blocks);
            return stream.readLongs(blocks);
        }
    }

    /** The words of {@code blocks} after a layer has run on them. */
    public static long[] run(Evaluator evaluator, Stream stream, long[] blocks, Layer layer) {
        try (Scratch scratch = stream.scratch()) {
            Span<Long> span = scratch.upload(Span.of(blocks));
            evaluator.run(stream, span, layer);
            return stream.readLongs(span);
        }
    }

    /** Ciphertext {@code index} of a keyswitch's output, as 64-bit words. */
    public static long[] widen(int[] switched, int dimension, int index) {
        long[] lwe = new long[dimension + 1];
        for (int i = 0; i <= dimension; i++) {
            lwe[i] = (long) switched[index * (dimension + 1) + i] << 32;
        }
        return lwe;
    }

    @Override
    public void close() {
        stream.close();
    }
}
