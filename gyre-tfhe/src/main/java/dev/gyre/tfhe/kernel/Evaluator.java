package dev.gyre.tfhe.kernel;

import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import java.util.function.Supplier;

/**
 * What runs layers on one device: real {@link Kernels} with one owner's keys, or the simulated ones. In either, a
 * block's last word is its body, and a block whose other words are zero is a clear value with no noise.
 */
public sealed interface Evaluator permits Evaluator.Real, SimulatedKernels {
    int blockWords();

    /** See {@link Kernels#width}. */
    long width();

    /** See {@link Kernels#keyBytes}. */
    long keyBytes();

    /** See {@link Kernels#scratchBytes}. */
    long scratchBytes(long bootstraps);

    /** See {@link Kernels#hold}. */
    Kernels.Hold hold(Stream stream);

    /** See {@link Kernels#expand}. */
    void expand(Stream stream, MaskSeed seed, long firstBlock, Span<Long> bodies, Span<Long> blocks);

    void run(Stream stream, Span<Long> blocks, Layer layer);

    record Real(Kernels kernels, Parameters parameters, Supplier<EvaluationKeys> keys) implements Evaluator {
        @Override
        public int blockWords() {
            return Kernels.BLOCK_WORDS;
        }

        @Override
        public long width() {
            return kernels.width(parameters);
        }

        @Override
        public long keyBytes() {
            return kernels.keyBytes(parameters);
        }

        @Override
        public long scratchBytes(long bootstraps) {
            return kernels.scratchBytes(parameters, bootstraps);
        }

        @Override
        public Kernels.Hold hold(Stream stream) {
            return kernels.hold(stream, keys.get());
        }

        @Override
        public void expand(Stream stream, MaskSeed seed, long firstBlock, Span<Long> bodies, Span<Long> blocks) {
            kernels.expand(stream, seed, firstBlock, bodies, blocks);
        }

        @Override
        public void run(Stream stream, Span<Long> blocks, Layer layer) {
            kernels.run(stream, keys.get(), blocks, layer);
        }
    }
}
