package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.ring.Ring;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScanKeyTest {
    private static final ScanTestKeys KEYS = ScanTestKeys.SHARED;
    private static final long[] SECRET = KEYS.secret().reveal();
    private static final long[] LARGE =
            IntStream.range(0, N).mapToLong(KEYS.owner().large()::bit).toArray();

    @Test
    void rowsEncryptTheirMessagesWithTheFullNoise() {
        checkRows(ScanKey.ROOT, LARGE, SECRET);
        for (var stage : ScanKey.STAGES) checkRows(stage, SECRET, SECRET);
        checkRows(ScanKey.RETURN, SECRET, LARGE);
        checkRow(ScanKey.SQUARE, 1, SECRET, times(SECRET, SECRET), 1L << 37);
        assertThat(ScanKey.ROWS).isEqualTo(209);
    }

    @Test
    void aSeedAlwaysGivesTheSameSecret() {
        assertThat(Arrays.hashCode(ScanSecret.generate(TestKeys.random(7)).reveal()))
                .isEqualTo(402221313);
    }

    @Test
    void secretsAreBalancedAndFlat() {
        for (int seed = 0; seed < 20; seed++) {
            long[] s = ScanSecret.generate(TestKeys.random(seed)).reveal();
            assertThat(Arrays.stream(s).sum()).isBetween(-150L, 150L);
            assertThat(norm(s) / 1024).isBetween(0.9, ScanSecret.MAX_MEAN);
            assertThat(norm(times(s, s)) / 1024 / 1024).isBetween(1.4, ScanSecret.MAX_MEAN_SQUARE);
        }
    }

    /** Against Horner's rule in 40 digits. */
    @Test
    void spectraAreRoundedOnce() {
        var digits = new MathContext(40);
        BigDecimal cos = BigDecimal.ZERO, re = BigDecimal.ONE, im = BigDecimal.ZERO;
        for (int n = 2; n < N; n *= 2)
            cos = cos.add(BigDecimal.ONE).divide(BigDecimal.TWO).sqrt(digits);
        BigDecimal[] zeta = {cos, BigDecimal.ONE.subtract(cos.pow(2)).sqrt(digits)}, root = {re, im};
        double[] spectra = KEYS.key().spectra();
        long[] words = KEYS.key().words(ScanKey.SQUARE);
        for (int exponent = 1; exponent < 2 * N; exponent++) {
            root = times(root, zeta, digits);
            if (exponent % (4 * 37) != 1) continue;
            BigDecimal[] value = {BigDecimal.ZERO, BigDecimal.ZERO};
            for (int j = N - 1; j >= 0; j--) {
                value = times(value, root, digits);
                value[0] = value[0].add(BigDecimal.valueOf(words[N + j]));
            }
            int at = (2 * ScanKey.SQUARE + 1) * N + exponent / 4 * 2;
            assertThat(Arrays.copyOfRange(spectra, at, at + 2))
                    .containsExactly(value[0].doubleValue() * 0x1p-64, value[1].doubleValue() * 0x1p-64);
        }
    }

    private static void checkRows(ScanKey.Keyswitches keys, long[] source, long[] target) {
        for (int image = 0; image < keys.images(); image++) {
            for (int level : new int[] {0, keys.levels() - 1}) {
                long weight = -1L << (64 - keys.bits() * (level + 1));
                checkRow(keys.row(image, level), keys.exponent(image), target, source, weight);
            }
        }
    }

    private static void checkRow(int row, int exponent, long[] secret, long[] message, long weight) {
        long[] words = KEYS.key().words(row), expected = Ring.substitute(message, exponent);
        long[] product = times(Ring.substitute(words, exponent), secret);
        long[] noise = Ring.substitute(Arrays.copyOfRange(words, N, 2 * N), exponent);
        for (int j = 0; j < N; j++) noise[j] -= product[j] + expected[j] * weight;
        assertThat(norm(noise) / N / (0x1p34 / 3)).as("row %d", row).isBetween(0.9, 1.1);
    }

    private static long[] times(long[] p, long[] q) {
        long[] product = new long[N];
        for (int i = 0; i < N; i++) {
            for (int j = 0; q[i] != 0 && j < N; j++) product[(i + j) % N] += (i + j < N ? q[i] : -q[i]) * p[j];
        }
        return product;
    }

    private static BigDecimal[] times(BigDecimal[] x, BigDecimal[] y, MathContext digits) {
        return new BigDecimal[] {
            x[0].multiply(y[0]).subtract(x[1].multiply(y[1]), digits),
            x[0].multiply(y[1]).add(x[1].multiply(y[0]), digits)
        };
    }

    private static double norm(long[] p) {
        return Arrays.stream(p).mapToDouble(x -> (double) x * x).sum();
    }
}
