package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.PAIR;
import static dev.gyre.tfhe.cpu.Layout.PITCH;
import static dev.gyre.tfhe.cpu.Layout.POINTS;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;

import dev.gyre.tfhe.ring.Fft;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.ScanKey.Keyswitches;
import java.util.Arrays;

/** One thread's splits of the nodes of expansion trees. A node is a cell: the plain spectra of its mask and its body. */
final class Splitter {
    private final ScanCells cells;
    private final ScanSpectra key;
    private final long zero, phases, digits, mask, images;

    /** {@code first} is the thread's first cell. */
    Splitter(ScanCells cells, ScanSpectra key, long first) {
        this.cells = cells;
        this.key = key;
        zero = cells.cell(ScanMemory.ZERO);
        phases = cells.cell(ScanMemory.PHASES);
        digits = cells.cell(first + ScanMemory.DIGITS);
        mask = cells.cell(first + ScanMemory.SUMS);
        images = cells.cell(first + ScanMemory.SUMS + 1);
    }

    /** Writes the two halves of a ciphertext under the large secret to two cells, under the scan's secret. */
    void root(HostTransform ring, long[] words, long children) {
        Keyswitches root = ScanKey.ROOT;
        double[] x = new double[N];
        Arrays.setAll(x, j -> words[j] * (0x1p-64 / N * HostTransform.TURN));
        cells.write(x, mask);
        for (int j = 0; j < N; j++) x[j] = words[N + j / 2 + j % 2 * POINTS] * (0x1p-64 / N);
        Fft.forward(x);
        long body = images + 2 * SPECTRA, odd = images + SPECTRA;
        cells.writeSpectrum(x, body);
        decompose(ring, root);
        Pointwise points = ring.points();
        var automorphism = key.automorphism(root.exponent(1));
        for (int q = 0; q < 4; q++) {
            long at = q * PAIR;
            for (int level = 0; level < root.levels(); level++) {
                long digit = digits + level * SPECTRA;
                ring.forward(digit, q);
                for (int image = 0; image < 2; image++) {
                    long sum = (image == 0 ? children : images) + at, row = key.cell(root.row(image, level)) + at;
                    points.multiplyAdd(sum, level == 0 ? zero : sum, digit + at, row);
                    points.multiplyAdd(sum + PITCH, level == 0 ? body + at : sum + PITCH, digit + at, row + PITCH);
                }
            }
            points.permute(odd, images + at, automorphism.moves()[q], automorphism.conjugate());
        }
        for (long at = 0; at < SPECTRA; at += PITCH) {
            long even = children + at, quarter = at / PAIR * PAIR;
            points.multiplyAdd(even + SPECTRA, zero, even, cells.monomial(-1) + quarter);
            points.multiplyAdd(even + SPECTRA, even + SPECTRA, odd + at, cells.monomial(N - 1) + quarter);
            points.multiplyAdd(even, even, odd + at, cells.monomial(0) + quarter);
        }
    }

    /** Writes the four children of a node of so many rows to four cells, in the order of their rows. */
    void split(HostTransform ring, long node, int rows, long children) {
        Keyswitches stage = ScanKey.STAGES.get(ScanKey.STAGES.size() - Integer.numberOfTrailingZeros(rows) / 2);
        Pointwise points = ring.points();
        for (int q = 0; q < 4; q++) {
            points.multiplyAdd(digits + q * PAIR, zero, node + q * PAIR, phases + q * PAIR);
            ring.backward(digits, q);
        }
        ring.accumulate(mask, zero, digits);
        decompose(ring, stage);
        for (int q = 0; q < 4; q++) {
            for (int level = 0; level < stage.levels(); level++) ring.forward(digits + level * SPECTRA, q);
            points.keyswitch(images, node + q * PAIR + PITCH, digits + q * PAIR, key.stage(stage, q), stage.levels());
            for (int image = 0; image < 3; image++) {
                var automorphism = key.automorphism(stage.exponent(image));
                points.permute(
                        children + (image + 1) * SPECTRA,
                        images + image * PAIR,
                        automorphism.moves()[q],
                        automorphism.conjugate());
            }
        }
        int stride = stage.stride();
        long one = cells.monomial(-stride), two = cells.monomial(-2 * stride), three = cells.monomial(-3 * stride);
        for (long at = 0; at < SPECTRA; at += PAIR) {
            points.children(children + at, node + at, one + at, two + at, three + at);
        }
    }

    private void decompose(HostTransform ring, Keyswitches keys) {
        for (int level = 0; level < keys.levels(); level++) {
            ring.digits(digits + level * SPECTRA, mask, level * keys.bits(), (level + 1) * keys.bits(), 1);
        }
    }
}
