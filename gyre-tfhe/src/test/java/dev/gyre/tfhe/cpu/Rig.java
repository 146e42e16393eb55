package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;

import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.LookupTable;
import java.util.function.Function;

/** CPU kernels on a device of their own, called with arrays. */
final class Rig implements AutoCloseable {
    static final LookupTable SHUFFLE = LookupTable.of(m -> (7 * m + 3) % 16);

    final HostDevice device;
    final CpuKernels kernels;
    final Stream stream;
    final Scratch scratch;

    Rig(int threads, Function<HostDevice, CpuKernels> kernels) {
        device = HostDevice.open(DeviceOptions.defaults().withThreads(threads));
        this.kernels = kernels.apply(device);
        stream = device.stream();
        scratch = stream.scratch();
    }

    static Rig withLanes(int lanes) {
        return new Rig(2, device -> CpuKernels.withLanes(device, lanes));
    }

    long[] run(TestKeys keys, long[] blocks, Layer layer) {
        Span<Long> span = scratch.upload(Span.of(blocks));
        kernels.run(stream, keys.evaluation(), span, layer);
        return stream.readLongs(span);
    }

    int[] keyswitch(KeyswitchKey key, long[] blocks) {
        long words = blocks.length / BLOCK_WORDS * (key.outputDimension() + 1L);
        Span<Integer> out = scratch.allocate(ElementType.INT, words);
        kernels.keyswitch(stream, key, scratch.upload(Span.of(blocks)), out);
        return stream.readInts(out);
    }

    long[] rotate(BootstrapKey key, int[] switched, LookupTable table) {
        long words = switched.length / (key.inputDimension() + 1) * (long) BLOCK_WORDS;
        Span<Long> out = scratch.allocate(ElementType.LONG, words);
        kernels.rotate(stream, key, scratch.upload(Span.of(switched)), table, out);
        return stream.readLongs(out);
    }

    @Override
    public void close() {
        scratch.close();
        stream.close();
        device.close();
    }
}
