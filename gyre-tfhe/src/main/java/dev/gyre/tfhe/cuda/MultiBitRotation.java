package dev.gyre.tfhe.cuda;

import static dev.gyre.runtime.ElementType.COMPLEX;
import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.tfhe.cuda.RotationKernel.ACCUMULATOR_WORDS;

import dev.gyre.runtime.Complex;
import dev.gyre.runtime.CudaProperties;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cuda.GateTable.Items;
import java.util.List;

/**
 * Blind rotation with a multi-bit key. Two kernels take turns: {@code bundle.cu} makes every ciphertext's GGSWs for as
 * many steps as the scratch holds, and the rotation goes through those steps.
 *
 * @param kernels from the one for the smallest batches to the one for the largest
 * @param mostBundles how many GGSWs the scratch holds, or one for each ciphertext of a wave if that is more
 */
record MultiBitRotation(CudaProperties card, List<RotationKernel> kernels, int mostBundles) {
    /** 256 MiB. */
    static final int BUNDLES = 4096;

    /** With more ciphertexts than this, the bundles take longer than the rotation. */
    int width() {
        return card.multiprocessors();
    }

    private int wave() {
        return kernels.getLast().wave(card);
    }

    long scratchBytes(int n, int items) {
        long wave = Math.min(items, wave());
        long bundles = Math.min(wave * (n / FourierKey.GROUP_SIZE), Math.max(wave, mostBundles));
        return COMPLEX.bytes(bundles * FourierKey.GGSW) + INT.bytes(wave * ACCUMULATOR_WORDS);
    }

    void run(CudaStream stream, FourierKey key, Items items, Span<Integer> switched, Span<Long> blocks) {
        long words = key.n() + 1L;
        for (int first = 0; first < items.count(); first += wave()) {
            int count = Math.min(wave(), items.count() - first);
            runWave(stream, key, items.slice(first, count), switched.slice(first * words, count * words), blocks);
        }
    }

    private void runWave(CudaStream stream, FourierKey key, Items items, Span<Integer> switched, Span<Long> blocks) {
        int count = items.count();
        RotationKernel kernel = RotationKernel.choose(kernels, count, card);
        int allSteps = key.n() / FourierKey.GROUP_SIZE;
        int turns = Math.ceilDiv(allSteps, Math.max(1, mostBundles / count));
        int stepsPerTurn = Math.ceilDiv(allSteps, turns);
        try (Scratch scratch = stream.scratch()) {
            Span<Complex> bundles = scratch.allocate(COMPLEX, FourierKey.GGSW * count * stepsPerTurn);
            Span<Integer> accumulators = scratch.allocate(INT, ACCUMULATOR_WORDS * count);
            for (int firstStep = 0; firstStep < allSteps; firstStep += stepsPerTurn) {
                int steps = Math.min(stepsPerTurn, allSteps - firstStep);
                stream.launch(
                        KernelImages.kernel(stream.device(), "bundle"),
                        Grid.of(16, steps, 128),
                        switched,
                        count,
                        key.n(),
                        key.spread(),
                        firstStep,
                        bundles);
                stream.launch(
                        kernel.bundled(stream.device()),
                        kernel.grid(count),
                        items.table(),
                        items.gates(),
                        items.first(),
                        switched,
                        key.n(),
                        bundles,
                        key.baseLog(),
                        blocks,
                        firstStep,
                        steps,
                        accumulators);
            }
        }
    }
}
