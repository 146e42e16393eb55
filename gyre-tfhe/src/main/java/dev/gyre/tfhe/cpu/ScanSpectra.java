package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.PAIR;
import static dev.gyre.tfhe.cpu.Layout.PITCH;
import static dev.gyre.tfhe.cpu.Layout.POINTS;
import static dev.gyre.tfhe.cpu.Layout.POLYNOMIAL;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.gyre.tfhe.ring.Fft;
import dev.gyre.tfhe.ring.Zeta;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.ScanKey.Keyswitches;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A scan key as the host reads it, and the automorphisms that go with it. The square's row is a cell. The rows of an
 * image are interleaved for {@link Pointwise#keyswitch}, and divided by the transform's phases, so that nodes and leaves
 * are plain spectra.
 */
final class ScanSpectra {
    private static final long ROW = 2 * POLYNOMIAL;

    static final long BYTES = ScanKey.SQUARE * ROW + SPECTRA;

    /** Each quarter of an image is one quarter of the source, in another order: see {@link Pointwise#permute}. */
    @SuppressWarnings("ArrayRecordComponent")
    record Automorphism(int[] quarters, char[][] sources, boolean conjugate) {}

    private final Layout layout;
    private final MemorySegment data;

    /** By the first row of the image. */
    private final Automorphism[] automorphisms = new Automorphism[ScanKey.SQUARE];

    ScanSpectra(ScanKey key, Layout layout, MemorySegment memory) {
        this.layout = layout;
        data = memory.asSlice(0, BYTES);
        double[] spectra = key.spectra();
        List<Keyswitches> splits = new ArrayList<>(ScanKey.STAGES);
        splits.add(ScanKey.ROOT);
        for (Keyswitches split : splits) {
            double[] target = new double[split.levels() * 2 * N];
            for (int image = 0; image < split.images(); image++) {
                automorphisms[split.row(image, 0)] = plan(split.exponent(image));
                for (int i = 0; i < 2 * split.levels(); i++) {
                    convert(spectra, (2 * split.row(image, 0) + i) * N, target, i, 2 * split.levels());
                }
                MemorySegment.copy(target, 0, data, JAVA_DOUBLE, split.row(image, 0) * ROW, target.length);
            }
        }
        for (int half = 0; half < 2; half++) {
            layout.store(pairs(spectra, 2 * ScanKey.SQUARE + half), data, ScanKey.SQUARE * ROW + half * PITCH, PAIR);
        }
    }

    /** One of some spectra that are laid out as the key's, in the order of the scalar transform. */
    static double[] pairs(double[] spectra, int index) {
        double[] pairs = new double[N];
        Arrays.setAll(pairs, i -> spectra[index * N + Fft.root(i / 2) / 4 * 2 + i % 2]);
        return pairs;
    }

    Layout layout() {
        return layout;
    }

    MemorySegment data() {
        return data;
    }

    /** The address of the square's cell. */
    long square() {
        return data.address() + ScanKey.SQUARE * ROW;
    }

    /** The address of one quarter of an image's rows. */
    long rows(Keyswitches split, int image, int quarter) {
        return data.address() + split.row(image, 0) * ROW + ROW / 4 * quarter * split.levels();
    }

    Automorphism automorphism(Keyswitches split, int image) {
        return automorphisms[split.row(image, 0)];
    }

    /** Writes the spectrum that starts at {@code first} as number {@code index} of so many that are interleaved. */
    private void convert(double[] spectra, int first, double[] target, int index, int count) {
        int lanes = layout.lanes();
        for (int point = 0; point < POINTS; point++) {
            int from = first + Fft.root(point) / 4 * 2, place = layout.place(point), lane = place & (lanes - 1);
            int to = (place - lane) * count + index * 2 * lanes + lane;
            double cos = Zeta.cos(layout.phase(point)), sin = Zeta.sin(layout.phase(point));
            target[to] = spectra[from] * cos + spectra[from + 1] * sin;
            target[to + lanes] = spectra[from + 1] * cos - spectra[from] * sin;
        }
    }

    /** The image has at z what the source has at z^t. Where t is 3 modulo 4, only the conjugate of that is stored. */
    private Automorphism plan(int t) {
        boolean conjugate = t % 4 == 3;
        int[] pointOfRoot = new int[2 * N];
        for (int point = 0; point < POINTS; point++) pointOfRoot[Fft.root(point)] = point;
        int[] quarters = new int[4];
        char[][] sources = new char[4][POINTS / 4];
        for (int point = 0; point < POINTS; point++) {
            int from = layout.place(pointOfRoot[Fft.root(point) * (conjugate ? -t : t) & (2 * N - 1)]);
            int to = layout.place(point), quarter = to / (N / 4), within = to % (N / 4);
            quarters[quarter] = from / (N / 4);
            sources[quarter][(within + within % layout.lanes()) / 2] = (char) (from % (N / 4) * Double.BYTES);
        }
        return new Automorphism(quarters, sources, conjugate);
    }
}
