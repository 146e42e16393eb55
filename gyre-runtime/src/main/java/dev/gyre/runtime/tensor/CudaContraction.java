package dev.gyre.runtime.tensor;

import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.Grid;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Launches the kernels of contraction.cu. */
final class CudaContraction {
    private static final @Nullable URL IMAGE = CudaContraction.class.getResource("/META-INF/cuda/contraction.fatbin");
    private static final int THREADS = 256;

    /** The kernels loop over their work, so any size fits a grid. */
    private static final long MOST_BLOCKS = 1 << 20;

    private CudaContraction() {}

    static void enqueue(CudaStream stream, BoundContraction job) {
        Nest nest = job.nest();
        int tile = job.arithmetic() == NumberKind.F32 ? 128 : 64;
        long tiles = nest.batch().size()
                * Math.ceilDiv(nest.m().size(), tile)
                * Math.ceilDiv(nest.n().size(), tile);
        stream.launch(
                kernel(stream, "contract", job.a(), job.b(), job.c()),
                Grid.of(Math.min(tiles, MOST_BLOCKS), THREADS),
                encode(List.of(nest.batch(), nest.m(), nest.n(), nest.k())),
                job.alpha().encode(job.arithmetic()),
                job.a().pointer(),
                job.b().pointer(),
                job.beta().encode(job.arithmetic()),
                job.c().pointer());
    }

    /** Copies {@code from}, which has the loops' strides for A, to {@code to}, which has those for B. */
    static void permute(CudaStream stream, Axes loops, BoundContraction.Tensor from, BoundContraction.Tensor to) {
        Axes none = new Axes(List.of());
        stream.launch(
                kernel(stream, "permute", from, to),
                Grid.of(Math.min(Math.ceilDiv(loops.size(), THREADS), MOST_BLOCKS), THREADS),
                encode(List.of(loops, none, none, none)),
                from.pointer(),
                to.pointer());
    }

    private static CudaKernel kernel(CudaStream stream, String family, BoundContraction.Tensor... tensors) {
        if (IMAGE == null) {
            throw new DeviceException("this build has no GPU kernels: install the CUDA toolkit and build again");
        }
        String types = Arrays.stream(tensors)
                .map(tensor -> "_" + tensor.arithmetic().suffix)
                .collect(Collectors.joining());
        return stream.device().module(IMAGE).kernel(family + types);
    }

    /** The kernels' {@code struct Nest}: four sizes, five starts, then the loops. */
    private static MemorySegment encode(List<Axes> groups) {
        long[] words = new long[9 + 4 * Labels.MOST];
        int loops = 0;
        for (int g = 0; g < groups.size(); g++) {
            for (Axis axis : groups.get(g).list()) {
                System.arraycopy(
                        new long[] {axis.extent(), axis.a(), axis.b(), axis.c()}, 0, words, 9 + 4 * loops++, 4);
            }
            words[g] = groups.get(g).size();
            words[5 + g] = loops;
        }
        return MemorySegment.ofArray(words);
    }
}
