package dev.gyre.tfhe.scan;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Residence;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cuda.KernelImages;

/**
 * A scan key on a GPU, in the order and at the scales that scan_expand.cu and scan_rows.cu read.
 *
 * @param spectra two for each of the key's rows
 * @param twiddles the transform's table
 */
record CudaScanKey(Span<Double> spectra, Span<Double> twiddles) {

    /** Doubles in the spectra of a ciphertext. */
    static final int NODE = 2 * N;

    private static final int TWIDDLES = 2 * 8 * (128 + 16);

    static final long BYTES = DOUBLE.bytes((ScanKey.SQUARE + 1L) * NODE + TWIDDLES);

    static CudaScanKey load(ScanKey key, Residence residence) {
        double[] natural = key.spectra(), ordered = new double[(ScanKey.SQUARE + 1) * NODE];
        for (ScanKey.Keyswitches split : ScanKey.SPLITS) {
            for (int level = 0; level < split.levels(); level++) {
                double scale = Math.scalb(1.0, split.bits() * (level + 1));
                for (int image = 0; image < split.images(); image++) {
                    int to = split.firstRow() + level * split.images() + image;
                    reorder(natural, split.row(image, level), split.exponent(image), scale, ordered, to);
                }
            }
        }
        reorder(natural, ScanKey.SQUARE, 1, 1, ordered, ScanKey.SQUARE);
        CudaStream stream = (CudaStream) residence.stream();
        Span<Double> twiddles = residence.allocate(DOUBLE, TWIDDLES);
        stream.launch(KernelImages.kernel(stream.device(), "scan_expand", "scan_twiddles"), Grid.of(1, 128), twiddles);
        return new CudaScanKey(residence.upload(Span.of(ordered)), twiddles);
    }

    /** Ciphertexts' spectra, from the order of {@link ScanKey#spectra} to that of leaves. */
    static double[] asLeaves(double[] natural) {
        double[] ordered = new double[natural.length];
        for (int row = 0; row < natural.length / NODE; row++) reorder(natural, row, 1, 1, ordered, row);
        return ordered;
    }

    Span<Double> of(ScanKey.Keyswitches split) {
        return spectra.slice((long) split.firstRow() * NODE, (long) (split.endRow() - split.firstRow()) * NODE);
    }

    Span<Double> square() {
        return spectra.slice((long) ScanKey.SQUARE * NODE, NODE);
    }

    /** Puts at each point's place the value at that point to the power {@code exponent}, or at its conjugate. */
    private static void reorder(double[] natural, int row, int exponent, double scale, double[] ordered, int toRow) {
        for (int k = 0; k < N / 2; k++) {
            int point = (4 * k + 1) * exponent % (2 * N);
            int from = row * NODE + 2 * ((point % 4 == 1 ? point : 2 * N - point) / 4);
            int to = toRow * NODE + 2 * (64 * (k % 16) + 8 * (k / 128) + k / 16 % 8);
            for (int half = 0; half < NODE; half += N) {
                ordered[to + half] = scale * natural[from + half];
                ordered[to + half + 1] = scale * natural[from + half + 1];
            }
        }
    }
}
