package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static dev.gyre.tfhe.ring.Ring.POINTS;

import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.Keystream;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Pieces;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.TUniform;
import dev.gyre.tfhe.ring.Fft;
import dev.gyre.tfhe.ring.Ring;
import dev.gyre.tfhe.ring.SecretPolynomial;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * The secret S that leaves, accumulators and totals are encrypted under: the difference of two uniform binary
 * polynomials. Its mean of zero is what lets the rows' noise add up as independent noise does.
 *
 * <p>Rounding errors are multiplied by S and S^2, so a secret is drawn again until its spectrum is flat enough. The caps
 * are on its <em>power</em> at a root, |S(z)|^2 / (N/2), whose mean is 1 and whose mean square is 2. About one secret in
 * three passes, which costs under two bits of the 3,072 of its entropy. Owners derive their secret from their client key,
 * so a change to the drawing or the caps is a change of format.
 */
public final class ScanSecret {
    /** The most power at any root. */
    public static final double MAX_POWER = 8;

    /** The most mean power over all roots, and the most mean of its square. */
    public static final double MAX_MEAN = 1.03, MAX_MEAN_SQUARE = 2.1;

    /** The upper half of the unit circle is cut into so many equal arcs. */
    public static final int ARCS = 16;

    /** The same two caps for the roots of any one arc. */
    public static final double MAX_ARC_MEAN = 1.25, MAX_ARC_MEAN_SQUARE = 3.2;

    private final long[] coefficients;
    private final SecretPolynomial polynomial;

    private ScanSecret(long[] coefficients) {
        this.coefficients = coefficients;
        polynomial = new SecretPolynomial(N, j -> coefficients[j]);
    }

    /** A generator in the same state gives the same secret, on any machine. */
    public static ScanSecret generate(SecretRandom random) {
        long[] s = new long[N];
        do {
            BinarySecret bits = BinarySecret.generate(2 * N, random);
            Arrays.setAll(s, j -> bits.bit(j) - bits.bit(N + j));
        } while (!isFlat(s));
        return new ScanSecret(s);
    }

    /** A new key that scans the planes of {@code owner}, made on all cores. */
    public ScanKey scanKey(SecretKeys owner, SecretRandom random) {
        if (!owner.parameters().glwe().equals(ScanKey.SHAPE)) {
            throw new IllegalArgumentException("scans need " + ScanKey.SHAPE + ", not "
                    + owner.parameters().glwe());
        }
        long[] large = new long[N], square = new long[N];
        Arrays.setAll(large, owner.large()::bit);
        polynomial.multiplyAdd(coefficients, 0, square, 0);

        long[] bodies = random.noise(owner.parameters().glweNoise(), ScanKey.ROWS * N);
        SecretPolynomial[] secrets = new SecretPolynomial[ScanKey.ROWS];
        addKeyswitches(ScanKey.ROOT, large, coefficients, bodies, secrets);
        for (var stage : ScanKey.STAGES) addKeyswitches(stage, coefficients, coefficients, bodies, secrets);
        addKeyswitches(ScanKey.RETURN, coefficients, large, bodies, secrets);
        add(square, 1L << (Long.SIZE - ScanKey.SQUARE_BITS), bodies, ScanKey.SQUARE);
        secrets[ScanKey.SQUARE] = polynomial;

        MaskSeed seed = random.maskSeed();
        Pieces.forEach(ScanKey.ROWS, 32, (from, to) -> {
            Keystream masks = seed.stream((long) from * N);
            long[] mask = new long[N];
            for (int row = from; row < to; row++) {
                masks.nextWords(mask, 0, N);
                secrets[row].multiplyAdd(mask, 0, bodies, row * N);
            }
        });
        return new ScanKey(new SeededRows(ScanKey.SHAPE, seed, bodies));
    }

    /** A number's low bits, in two's complement, as rows for {@link HiddenBits}. */
    public SeededRows hide(BigInteger value, int bits, TUniform noise, SecretRandom random) {
        long[] bodies = HiddenBits.plaintexts(value, bits), errors = random.noise(noise, bodies.length);
        Arrays.setAll(bodies, j -> bodies[j] + errors[j]);
        MaskSeed seed = random.maskSeed();
        Keystream masks = seed.stream(0);
        long[] mask = new long[N];
        for (int at = 0; at < bodies.length; at += N) {
            masks.nextWords(mask, 0, N);
            polynomial.multiplyAdd(mask, 0, bodies, at);
        }
        return new SeededRows(ScanKey.SHAPE, seed, bodies);
    }

    /** The integer that a total holds, from 0 to 2^N. */
    public BigInteger decrypt(Total total) {
        return IntegerEncoding.decode(phase(total));
    }

    /** A total's encoded integer, plus noise. */
    public int[] phase(Total total) {
        long[] product = new long[N];
        polynomial.multiply(total.mask(), product);
        int[] phase = total.body();
        for (int j = 0; j < N; j++) phase[j] -= (int) product[j];
        return phase;
    }

    /** The secret itself, for tests. */
    long[] reveal() {
        return coefficients.clone();
    }

    /** Each row is under the secret that its automorphism then turns into the target. */
    private static void addKeyswitches(
            ScanKey.Keyswitches keys, long[] source, long[] target, long[] bodies, SecretPolynomial[] secrets) {
        for (int image = 0; image < keys.images(); image++) {
            long[] under = Ring.substitute(target, Ring.inverse(keys.exponent(image)));
            var secret = new SecretPolynomial(N, j -> under[j]);
            for (int level = 0; level < keys.levels(); level++) {
                add(source, -1L << (Long.SIZE - keys.bits() * (level + 1)), bodies, keys.row(image, level));
                secrets[keys.row(image, level)] = secret;
            }
        }
    }

    private static void add(long[] message, long weight, long[] bodies, int row) {
        for (int j = 0; j < N; j++) bodies[row * N + j] += message[j] * weight;
    }

    private static boolean isFlat(long[] s) {
        double[] x = new double[N];
        Arrays.setAll(x, i -> s[i / 2 + i % 2 * POINTS]);
        Fft.forward(x);
        double[] means = new double[ARCS], squares = new double[ARCS];
        double peak = 0;
        for (int point = 0; point < POINTS; point++) {
            double power = (x[2 * point] * x[2 * point] + x[2 * point + 1] * x[2 * point + 1]) / POINTS;
            int arc = Math.min(Fft.root(point), 2 * N - Fft.root(point)) * ARCS / N;
            peak = Math.max(peak, power);
            means[arc] += power * ARCS / POINTS;
            squares[arc] += power * power * ARCS / POINTS;
        }
        return peak <= MAX_POWER
                && within(means, MAX_MEAN, MAX_ARC_MEAN)
                && within(squares, MAX_MEAN_SQUARE, MAX_ARC_MEAN_SQUARE);
    }

    private static boolean within(double[] arcs, double mean, double each) {
        var statistics = Arrays.stream(arcs).summaryStatistics();
        return statistics.getAverage() <= mean && statistics.getMax() <= each;
    }

    @Override
    public String toString() {
        return "ScanSecret";
    }
}
