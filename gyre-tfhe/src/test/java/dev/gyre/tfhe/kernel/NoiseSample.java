package dev.gyre.tfhe.kernel;

import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;

import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.ModulusSwitch;
import dev.gyre.tfhe.Moments;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.Pieces;
import dev.gyre.tfhe.Reference;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.TestKeys;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The errors that a device's kernels make on the worst input allowed: five times one bootstrapped block.
 *
 * @param bootstrap of the bootstrapped blocks
 * @param keyswitch what the keyswitch adds to five times such a block
 * @param total of the position that the next blind rotation would turn to, from the centre of its box
 */
record NoiseSample(Moments bootstrap, Moments keyswitch, Moments total) {
    private static final int N = 2048;
    private static final int BATCH = 4224;

    /** Only so many bootstrapped blocks, of 16 KB each, are opened. The total needs none of them. */
    private static final int MOST_DOWNLOADED = 1 << 17;

    private static final LookupTable LOW_BITS = LookupTable.of(m -> m % 4);

    /**
     * Takes a sample.
     *
     * @param key the keyswitch key to measure
     * @param uses how many keyswitches each bootstrapped block serves. A fresh encryption of zero, whose noise is 2^-32
     *     of the block's, gives each a new mask.
     */
    static NoiseSample take(Rig rig, TestKeys keys, KeyswitchKey key, int bootstraps, int uses) {
        NoiseSample sample = new NoiseSample(new Moments(), new Moments(), new Moments());
        SecretRandom random = TestKeys.random(bootstraps);
        SplittableRandom inputs = new SplittableRandom(bootstraps);
        for (int done = 0; done < bootstraps; done += BATCH) {
            byte[] values = new byte[Math.min(BATCH, bootstraps - done)];
            IntStream.range(0, values.length).forEach(i -> values[i] = (byte) inputs.nextInt(16));
            sample.addBatch(rig, keys, key, values, uses, random);
        }
        return sample;
    }

    private void addBatch(Rig rig, TestKeys keys, KeyswitchKey key, byte[] values, int uses, SecretRandom random) {
        int count = values.length;
        long words = (long) count * BLOCK_WORDS;
        try (Scratch scratch = rig.stream().scratch()) {
            // Three runs of blocks: fresh ones, bootstrapped ones, and what enters the keyswitch.
            Span<Long> blocks = scratch.allocate(ElementType.LONG, 3 * words);
            Span<Integer> switched = scratch.allocate(ElementType.INT, count * (key.outputDimension() + 1L));
            expand(rig, keys.secret().encrypt(values, random), blocks.slice(0, words));
            rig.kernels()
                    .run(rig.stream(), keys.evaluation(), blocks, Layer.of(Gate.lookup(count, 0, LOW_BITS, count)));
            long[] phases = bootstrap.count() < MOST_DOWNLOADED
                    ? phases(keys, rig.stream().readLongs(blocks.slice(words, words)))
                    : new long[0];
            for (int i = 0; i < phases.length; i++) {
                bootstrap.add(phases[i] - Encoding.encode(LOW_BITS.get(values[i])));
            }
            for (int use = 0; use < uses; use++) {
                if (use > 0) {
                    expand(rig, keys.secret().encrypt(new byte[count], random), blocks.slice(0, words));
                }
                List<Term> terms =
                        List.of(new Term(Gate.MAX_NOISE, count, 1, count), new Term(1, 0, 1, use > 0 ? count : 0));
                Gate worst = new Gate(count, terms, 0, null, List.of(new Output(2L * count, 1)));
                rig.kernels().run(rig.stream(), keys.evaluation(), blocks, Layer.of(worst));
                rig.kernels().keyswitch(rig.stream(), key, blocks.slice(2 * words, words), switched);
                addSwitched(keys, key.modulusSwitch(), rig.stream().readInts(switched), values, phases);
            }
        }
    }

    private static long[] phases(TestKeys keys, long[] blocks) {
        return IntStream.range(0, blocks.length / BLOCK_WORDS)
                .parallel()
                .mapToLong(i -> keys.secret().large().phase(blocks, i * BLOCK_WORDS))
                .toArray();
    }

    private void addSwitched(TestKeys keys, ModulusSwitch modulusSwitch, int[] switched, byte[] values, long[] phases) {
        Parameters p = keys.parameters();
        long step = 1L << ModulusSwitch.stepLog(N);
        Pieces.forEach(values.length, 64, (from, to) -> {
            for (int i = from; i < to; i++) {
                long[] lwe = Rig.widen(switched, p.lweDimension(), i);
                if (i < phases.length) {
                    long uncorrected = keys.secret().small().phase(lwe, 0) - modulusSwitch.correction(lwe, N);
                    keyswitch.add(uncorrected - Gate.MAX_NOISE * phases[i]);
                }
                long position = Reference.position(keys.secret().small(), p.groupSize(), lwe, N);
                // A box is positions -64 to 63 around its value, so its centre lies half a step down.
                total.add(
                        position * step + step / 2 - Encoding.encode((long) Gate.MAX_NOISE * LOW_BITS.get(values[i])));
            }
        });
    }

    private static void expand(Rig rig, SeededRows seeded, Span<Long> blocks) {
        try (Scratch scratch = rig.stream().scratch()) {
            Span<Long> bodies = scratch.upload(Span.of(seeded.bodies().toArray(ValueLayout.JAVA_LONG)));
            rig.kernels().expand(rig.stream(), seeded.seed(), 0, bodies, blocks);
        }
    }
}
