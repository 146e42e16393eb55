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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A scan key as the host reads it, and the automorphisms that go with it. The root's rows and the square's are a cell
 * each, and a stage's rows are interleaved for {@link Pointwise#keyswitch}. The keyswitches' rows are divided by the
 * transform's phases, so that nodes and leaves are plain spectra.
 */
final class ScanSpectra {
    static final long BYTES = ScanKey.SQUARE * SPECTRA + SPECTRA;

    /** Where an automorphism takes the points of each quarter: see {@link Pointwise#permute}. */
    @SuppressWarnings("ArrayRecordComponent")
    record Automorphism(int[][] moves, boolean conjugate) {}

    private final Layout layout;
    private final MemorySegment data;
    private final Map<Integer, Automorphism> automorphisms = new HashMap<>();

    ScanSpectra(ScanKey key, Layout layout, MemorySegment memory) {
        this.layout = layout;
        data = memory.asSlice(0, BYTES);
        double[] spectra = key.spectra();
        List<Keyswitches> splits = new ArrayList<>(ScanKey.STAGES);
        splits.add(ScanKey.ROOT);
        for (Keyswitches split : splits) {
            double[] target = new double[(int) ((split.endRow() - split.firstRow()) * SPECTRA / Double.BYTES)];
            for (int image = 0; image < split.images(); image++) {
                automorphisms.put(split.exponent(image), plan(split.exponent(image)));
                for (int i = 0; i < 2 * split.levels(); i++) convert(spectra, split, image, i / 2, i % 2, target);
            }
            MemorySegment.copy(target, 0, data, JAVA_DOUBLE, split.firstRow() * SPECTRA, target.length);
        }
        for (int half = 0; half < 2; half++) {
            int first = (2 * ScanKey.SQUARE + half) * N;
            double[] pairs = new double[N];
            Arrays.setAll(pairs, i -> spectra[first + Fft.root(i / 2) / 4 * 2 + i % 2]);
            layout.store(pairs, data, ScanKey.SQUARE * SPECTRA + half * PITCH, PAIR);
        }
    }

    Layout layout() {
        return layout;
    }

    MemorySegment data() {
        return data;
    }

    /** The address of the cell of a row of the root, or of the square. */
    long cell(int row) {
        return data.address() + row * SPECTRA;
    }

    /** The address of one quarter of a stage's rows. */
    long stage(Keyswitches stage, int quarter) {
        return cell(stage.firstRow()) + quarter * (POLYNOMIAL / 4) * 6 * stage.levels();
    }

    Automorphism automorphism(int exponent) {
        return Objects.requireNonNull(automorphisms.get(exponent));
    }

    private void convert(double[] spectra, Keyswitches split, int image, int level, int half, double[] target) {
        int lanes = layout.lanes(), row = split.row(image, level);
        int cell = (int) (((row - split.firstRow()) * SPECTRA + half * PITCH) / Double.BYTES);
        boolean root = split.equals(ScanKey.ROOT);
        for (int point = 0; point < POINTS; point++) {
            int from = (2 * row + half) * N + Fft.root(point) / 4 * 2,
                    place = layout.place(point),
                    lane = place % lanes;
            int to = root
                    ? cell + layout.offset(point) / Double.BYTES
                    : (place - lane) * 6 * split.levels() + (6 * level + 2 * image + half) * 2 * lanes + lane;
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
        int[][] moves = new int[4][POINTS / 4];
        for (int point = 0; point < POINTS; point++) {
            int source = pointOfRoot[Fft.root(point) * (conjugate ? -t : t) & (2 * N - 1)];
            int place = layout.place(source), index = (place + place % layout.lanes()) / 2;
            moves[index / (POINTS / 4)][index % (POINTS / 4)] =
                    layout.offset(source) % (int) PAIR << 16 | layout.offset(point);
        }
        return new Automorphism(moves, conjugate);
    }
}
