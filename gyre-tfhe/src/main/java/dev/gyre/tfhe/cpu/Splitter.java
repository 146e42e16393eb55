package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.PAIR;
import static dev.gyre.tfhe.cpu.Layout.PITCH;
import static dev.gyre.tfhe.cpu.Layout.POINTS;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;

import dev.gyre.tfhe.ring.Fft;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.ScanKey.Keyswitches;

/**
 * One thread's splits of the nodes of expansion trees. A node is a cell: the plain spectra of its mask and its body.
 * Each call splits the same node of two trees, which share their reading of the key, or of one tree alone.
 */
final class Splitter {
    private final ScanCells cells;
    private final ScanSpectra key;
    private final long zero, phases, digits, mask, sums, images;

    /** {@code first} is the thread's first cell. */
    Splitter(ScanCells cells, ScanSpectra key, long first) {
        this.cells = cells;
        this.key = key;
        zero = cells.cell(ScanMemory.ZERO);
        phases = cells.cell(ScanMemory.PHASES);
        digits = cells.cell(first + ScanMemory.DIGITS);
        mask = cells.cell(first + ScanMemory.SUMS);
        // Four quarters for the two nodes' sums, and then as many for each image.
        sums = cells.cell(first + ScanMemory.SUMS + 1);
        images = sums + 2 * PAIR;
    }

    /** Writes the two halves of each ciphertext under the large secret to two cells, under the scan's secret. */
    void root(HostTransform ring, long[][] roots, long[] children) {
        Keyswitches root = ScanKey.ROOT;
        long[] bodies = new long[children.length];
        double[] x = new double[N];
        for (int tree = 0; tree < children.length; tree++) {
            long[] words = roots[tree];
            for (int j = 0; j < N; j++) x[j] = words[N + j / 2 + j % 2 * POINTS] * (0x1p-64 / N);
            Fft.forward(x);
            bodies[tree] = sums + 2 * SPECTRA + tree * PITCH;
            cells.writeSpectrum(x, bodies[tree]);
            for (int j = 0; j < N; j++) x[j] = words[j] * (0x1p-64 / N * HostTransform.TURN);
            cells.write(x, mask);
            decompose(ring, root, tree, children.length);
        }
        Pointwise points = ring.points();
        long one = cells.monomial(0), down = cells.monomial(-1), minusDown = cells.monomial(N - 1);
        for (int q = 0; q < 4; q++) {
            images(points, root, q, bodies[0], bodies[bodies.length - 1]);
            for (int i = 0; i < 2 * children.length; i++) {
                long at = q * PAIR, to = children[i / 2] + at + i % 2 * PITCH;
                long same = images + i * PITCH, other = same + 2 * PAIR;
                points.multiplyAdd(to, same, other, one + at);
                points.multiplyAdd(to + SPECTRA, zero, same, down + at);
                points.multiplyAdd(to + SPECTRA, to + SPECTRA, other, minusDown + at);
            }
        }
    }

    /** Writes the four children of each node of so many rows to four cells, in the order of their rows. */
    void split(HostTransform ring, long[] nodes, int rows, long[] children) {
        Keyswitches stage = ScanKey.STAGES.get(ScanKey.STAGES.size() - Integer.numberOfTrailingZeros(rows) / 2);
        Pointwise points = ring.points();
        for (int tree = 0; tree < nodes.length; tree++) {
            long spectrum = digits + tree * PITCH;
            for (int q = 0; q < 4; q++) {
                points.multiplyAdd(spectrum + q * PAIR, zero, nodes[tree] + q * PAIR, phases + q * PAIR);
                ring.backward(spectrum, q);
            }
            ring.accumulate(mask, zero, spectrum);
            decompose(ring, stage, tree, nodes.length);
        }
        int stride = stage.stride();
        long one = cells.monomial(-stride), two = cells.monomial(-2 * stride), three = cells.monomial(-3 * stride);
        for (int q = 0; q < 4; q++) {
            images(points, stage, q, nodes[0] + PITCH, nodes[nodes.length - 1] + PITCH);
            long at = q * PAIR;
            for (int tree = 0; tree < nodes.length; tree++) {
                points.children(
                        children[tree] + at, nodes[tree] + at, images + tree * PAIR, one + at, two + at, three + at);
            }
        }
    }

    /** The spectra of the digits of {@link #mask}. A lone tree's stand in for the other's too, which is then ignored. */
    private void decompose(HostTransform ring, Keyswitches keys, int tree, int trees) {
        for (int level = 0; level < keys.levels(); level++) {
            long spectrum = digits + level * SPECTRA + tree * PITCH;
            ring.digits(spectrum, mask, level * keys.bits(), (level + 1) * keys.bits(), 1);
            for (int q = 0; q < 4; q++) {
                ring.forward(spectrum, q);
                if (trees == 1) cells.copy(spectrum + q * PAIR, spectrum + q * PAIR + PITCH, Layout.QUARTER);
            }
        }
    }

    /** One quarter of every image of both trees. */
    private void images(Pointwise points, Keyswitches keys, int quarter, long body, long otherBody) {
        for (int image = 0; image < keys.images(); image++) {
            var automorphism = key.automorphism(keys, image);
            int source = automorphism.quarters()[quarter];
            long at = source * PAIR;
            points.keyswitch(
                    sums, body + at, otherBody + at, digits + at, key.rows(keys, image, source), keys.levels());
            for (long tree = 0; tree <= PAIR; tree += PAIR) {
                long to = images + 2 * PAIR * image + tree;
                points.permute(to, sums + tree, automorphism.sources()[quarter], automorphism.conjugate());
            }
        }
    }
}
