package dev.gyre.internal.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.TUniform;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.plane.PlaneCipher;
import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.IntegerEncoding;
import dev.gyre.tfhe.scan.ScanCase;
import dev.gyre.tfhe.scan.ScanKernels;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.ScanTestKeys;
import dev.gyre.tfhe.scan.Total;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * A program on rows that are all alike, whose totals' true errors are set against the bound. If it reads a joined table, all
 * the rows of a total have one partner.
 *
 * @param row bit p is in plane p
 * @param needs the sources without any one of which the bound must be too small for this trial
 * @param hidden hidden bit i is bit i of this
 */
record NoiseTrial(
        String name,
        ScanProgram program,
        long row,
        boolean publicPlanes,
        int repeats,
        Set<NoiseSource> needs,
        long hidden) {
    /**
     * The measured over the bound, which holds where both are at most 1.
     *
     * @param variance of the mean square of all that is read, beyond the bias
     * @param worst of the mean square of the worst single digit or coefficient, beyond what chance allows
     */
    record Ratios(double variance, double worst) {
        boolean hold() {
            return variance <= 1 && worst <= 1;
        }
    }

    /** The errors of some totals of so many rows: for each total, of its digits and of its coefficients, and whether it is wrong. */
    record Errors(long rows, List<double[]> digits, List<double[]> coefficients, BitSet wrong) {
        Ratios against(ScanNoise bound) {
            List<double[]> totals = bound.setting().asBlocks() ? coefficients : digits;
            double all = 0, worst = 0;
            int count = totals.size();
            for (int j = 0; j < N; j++) {
                double sum = 0;
                for (double[] errors : totals) {
                    sum += Math.pow(Math.max(0, Math.abs(errors[j]) - bound.bias() * rows), 2);
                }
                all += sum;
                worst = Math.max(worst, sum);
            }
            // A sum of k squared Gaussians passes k + 2 sqrt(k x) + 2 x with a chance under e^-x.
            double x = Math.log(N * 1e3);
            // Each total has one draw of the noise that its rows share.
            double variance = bound.inStep()
                    ? bound.variance() * rows * rows * (1 + x / count)
                    : (bound.variance() + bound.shared() * x / count) * rows;
            return new Ratios(
                    all / N / count / variance, worst / (count + 2 * Math.sqrt(count * x) + 2 * x) / variance);
        }
    }

    NoiseTrial(String name, ScanProgram program, long row, NoiseSource... needs) {
        this(name, program, row, false, 1, Set.of(needs));
    }

    NoiseTrial(String name, ScanProgram program, long row, boolean publicPlanes, int repeats, Set<NoiseSource> needs) {
        this(name, program, row, publicPlanes, repeats, needs, 0);
    }

    NoiseTrial withHidden(long bits) {
        return new NoiseTrial(name, program, row, publicPlanes, repeats, needs, bits);
    }

    /** The bound for a table of millions of rows, without some sources. */
    ScanNoise bound(boolean asBlocks, NoiseSource... without) {
        Set<NoiseSource> sources = EnumSet.allOf(NoiseSource.class);
        sources.removeAll(List.of(without));
        return ScanNoise.of(
                program, new ScanNoise.Setting(publicPlanes, Set.of(), Set.of(), repeats, 1 << 23, asBlocks), sources);
    }

    /** Makes so many totals, each of {@code stored} rows. */
    Errors measure(ScanKernels kernels, Stream stream, ScanTestKeys keys, int stored, int totals) {
        int rows = stored * totals;
        List<Integer> blocks = new ArrayList<>();
        for (int left = rows; left > 0; left -= N) blocks.add(Math.min(left, N));
        BigInteger expected = rows(List.of(1), 1, 1)
                .expected()
                .getFirst()
                .multiply(BigInteger.valueOf((long) stored * repeats))
                .mod(IntegerEncoding.MODULUS);
        int[] exact = IntegerEncoding.encode(expected);
        Errors errors = new Errors((long) stored * repeats, new ArrayList<>(), new ArrayList<>(), new BitSet());
        ScanCase scan = rows(blocks, stored, totals);
        for (Total total : scan.run(kernels, stream, keys, encrypt(keys, rows), repeats)) {
            BigInteger found = keys.secret().decrypt(Total.fromBytes(total.toBytes()));
            errors.wrong.set(errors.digits.size(), !found.equals(expected));
            int[] phase = keys.secret().phase(total);
            double[] coefficients = new double[N];
            for (int j = 0; j < N; j++) coefficients[j] = (phase[j] - exact[j]) * 0x1p-32;
            errors.digits.add(IntegerEncoding.errors(phase));
            errors.coefficients.add(coefficients);
        }
        return errors;
    }

    private ScanCase rows(List<Integer> blocks, int stored, int totals) {
        ScanCase scan =
                new ScanCase(program, blocks, _ -> row).withHidden(hidden).placed(r -> r / stored, _ -> 0);
        program.joined().forEach(table -> scan.joining(totals, _ -> row, i -> i / table.partners() / stored));
        return scan;
    }

    private long[] encrypt(ScanTestKeys keys, int rows) {
        SecretRandom random = TestKeys.random(name.hashCode());
        Planes.Source source = (_, bit) -> row >>> bit & 1;
        TUniform noise = keys.owner().parameters().glweNoise();
        int bits = program.planes();
        Planes planes = publicPlanes
                ? PlaneCipher.encrypt(
                        CompactPublicKey.expand(
                                CompactPublicKey.generate(keys.owner().large(), noise, random), noise),
                        bits,
                        rows,
                        source,
                        random)
                : PlaneCipher.encrypt(keys.owner(), bits, rows, source, random);
        long[] words = new long[planes.stripes() * bits * Planes.WORDS];
        for (int plane = 0; plane < planes.stripes() * bits; plane++) {
            Span<Long> target = Span.of(words).slice((long) plane * Planes.WORDS, Planes.WORDS);
            planes.expand(plane / bits, plane % bits, target.segment());
        }
        return words;
    }
}
