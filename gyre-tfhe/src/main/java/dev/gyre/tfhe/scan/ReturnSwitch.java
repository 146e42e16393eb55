package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static dev.gyre.tfhe.ring.Ring.POINTS;
import static dev.gyre.tfhe.scan.ScanKey.RETURN;

import dev.gyre.tfhe.ring.Fft;

/** Takes totals from the scan's secret back to the large one. A total costs ten transforms, so the host does it. */
final class ReturnSwitch {
    /** The key's spectra, as [level][mask, body]. */
    private final double[][][] spectra = new double[RETURN.levels()][2][N];

    ReturnSwitch(ScanKey key) {
        for (int level = 0; level < RETURN.levels(); level++) {
            long[] words = key.words(RETURN.row(0, level));
            for (int half = 0; half < 2; half++) {
                for (int j = 0; j < N; j++) spectra[level][half][paired(j)] = 0x1p-64 * words[half * N + j];
                Fft.forward(spectra[level][half]);
            }
        }
    }

    /** The mask and then the body of a ciphertext with the same phase under the large secret. */
    int[] apply(Total total) {
        int[] words = total.words();
        double[][] sums = new double[2][N];
        double[] digits = new double[N];
        for (int level = 0; level < RETURN.levels(); level++) {
            for (int j = 0; j < N; j++) {
                int unit = Integer.SIZE - RETURN.bits() * (level + 1);
                int digit = (int) Math.rint(Math.scalb((double) words[j], -unit));
                digits[paired(j)] = digit;
                words[j] -= digit << unit;
            }
            Fft.forward(digits);
            for (int half = 0; half < 2; half++) {
                double[] key = spectra[level][half];
                for (int re = 0, im = 1; re < N; re += 2, im += 2) {
                    sums[half][re] += digits[re] * key[re] - digits[im] * key[im];
                    sums[half][im] += digits[re] * key[im] + digits[im] * key[re];
                }
            }
        }
        for (int half = 0; half < 2; half++) {
            Fft.backward(sums[half]);
            for (int j = 0; j < N; j++)
                words[half * N + j] += (int) Math.round(sums[half][paired(j)] * 0x1p32 / POINTS);
        }
        return words;
    }

    /** Where the transform wants a coefficient. */
    private static int paired(int coefficient) {
        return 2 * (coefficient % POINTS) + coefficient / POINTS;
    }
}
