package dev.gyre.tfhe.plane;

import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.cuda.KernelImages;
import dev.gyre.tfhe.kernel.Kernels;

/** Launches the kernels of planes.cu. */
final class CudaPlaneKernels extends PlaneKernels {
    /** As in planes.cu. */
    private static final int THREADS = 128;

    CudaPlaneKernels() {
        super(Kernels.BLOCK_WORDS);
    }

    @Override
    void queueExpand(Stream stream, Planes planes, Span<Long> payload, Span<Long> words, int stride) {
        CudaStream cuda = (CudaStream) stream;
        Planes.SeededMasks seeded = planes.masks() instanceof Planes.SeededMasks masks ? masks : null;
        Bits128 key = seeded == null ? Bits128.ZERO : seeded.seed().key();
        cuda.launch(
                KernelImages.kernel(cuda.device(), "planes", "expand_planes"),
                Grid.of((long) planes.stripes() * planes.count(), THREADS),
                key.low(),
                key.high(),
                seeded == null ? -1L : (long) seeded.firstStripe() * planes.count(),
                planes.storedMasks().byteSize() / Planes.WORD_BYTES,
                planes.count(),
                planes.firstRow(),
                planes.rows(),
                stride,
                payload,
                words);
    }

    @Override
    void queueExtract(Stream stream, Planes stripe, Span<Long> words, Span<Long> blocks) {
        CudaStream cuda = (CudaStream) stream;
        cuda.launch(
                KernelImages.kernel(cuda.device(), "planes", "extract_blocks"),
                Grid.of(blocks.count() / Kernels.BLOCK_WORDS, THREADS),
                stripe.bits(),
                stripe.firstRow(),
                words,
                blocks);
    }
}
