package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.tfhe.ContentHash;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.Lazy;
import dev.gyre.tfhe.Pieces;
import dev.gyre.tfhe.SeededRows;
import dev.gyre.tfhe.f128.PolynomialSize;
import dev.gyre.tfhe.f128.Transform;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The public key that scans need: a list of GLWE ciphertexts, which are the rows of its {@link Keyswitches} and one
 * more for relinearising. A ciphertext (a, b) under a secret S has the phase b - a S.
 */
public final class ScanKey {
    public static final GlweShape SHAPE = new GlweShape(1, N);

    /**
     * Splits a plane in two, and takes it from the large secret to the scan's. The plane is first divided by N. It has a
     * level more than the next stages, because the large secret's mean of 1/2 gives a block's rows one rounding error.
     */
    public static final Keyswitches ROOT = new Keyswitches(0, 3, 16, 1, List.of(1, 1 + N));

    /**
     * Each splits a node in four. Noise grows four times a stage, so the few upper nodes take many levels and the many
     * lower ones few.
     */
    public static final List<Keyswitches> STAGES = stages(new int[] {3, 3, 3, 7, 8}, new int[] {15, 15, 15, 6, 5});

    /** The split of each depth of the tree. */
    static final List<Keyswitches> SPLITS =
            Stream.concat(Stream.of(ROOT), STAGES.stream()).toList();

    /** The row that encrypts S^2 / 2^{@link #SQUARE_BITS}. Relinearising takes a single digit of that many bits. */
    public static final int SQUARE = STAGES.getLast().endRow();

    public static final int SQUARE_BITS = 27;

    /** Takes a total from the scan's secret back to the large one. */
    public static final Keyswitches RETURN = new Keyswitches(SQUARE + 1, 4, 8, 0, List.of(1));

    public static final int ROWS = RETURN.endRow();

    /**
     * Keyswitches that share one decomposition of a mask a, into balanced digits d_j of the weights 2^-(bits (j+1)).
     * Image i of (a, b) is (0, b) plus the sum of d_j times {@code row(i, j)}, with X then replaced by X^exponent(i).
     * Its phase is that automorphism of the phase of (a, b).
     *
     * @param stride of a split: a node holds every stride-th coefficient, from 0. Its child c is X^-(c stride) times
     *     the sum over u of w^-cu times image u, where w is -1 at the root and i at a stage. At a stage, image u = 0 is
     *     the node itself, and u = 1, 2, 3 are the three that have keys.
     */
    public record Keyswitches(int firstRow, int bits, int levels, int stride, List<Integer> exponents) {
        public int images() {
            return exponents.size();
        }

        public int exponent(int image) {
            return exponents.get(image);
        }

        /** Level 0 is the most significant. */
        public int row(int image, int level) {
            return firstRow + image * levels + level;
        }

        public int endRow() {
            return row(images(), 0);
        }
    }

    private final SeededRows rows;
    private final Supplier<ContentHash> hash;

    /** A key from its stored rows. */
    public ScanKey(SeededRows rows) {
        if (!rows.shape().equals(SHAPE)) {
            throw new IllegalArgumentException("a scan key's rows are " + SHAPE + ", not " + rows.shape());
        }
        rows.requireCount(ROWS, "scan key");
        this.rows = rows;
        hash = new Lazy<>(() -> ContentHash.of("scan", rows));
    }

    public SeededRows rows() {
        return rows;
    }

    public ContentHash hash() {
        return hash.get();
    }

    /** A row's mask and then its body, as 2 N words. */
    public long[] words(int row) {
        return rows.expand(row, 1);
    }

    /**
     * The spectra of all rows, made on all cores: [row][mask, body][k][real, imaginary] is the value at
     * exp(i pi (1 + 4k) / N) of the polynomial whose coefficients lie in [-1/2, 1/2). They are computed in double-doubles
     * and rounded once, because a plain transform's error would add a fifth to a leaf's noise.
     */
    public double[] spectra() {
        return spectra(ROWS, this::words);
    }

    /** The same for any ciphertexts, each given as its mask and then its body. */
    static double[] spectra(int count, IntFunction<long[]> ciphertext) {
        Transform transform = Transform.scalar(new PolynomialSize(N));
        double[] spectra = new double[count * 2 * N];
        Pieces.forEach(count, 8, (from, to) -> {
            double[] spectrum = transform.newSpectrum();
            for (int row = from; row < to; row++) {
                long[] words = ciphertext.apply(row);
                for (int at = 0; at < words.length; at += N) {
                    transform.forwardIntegers(words, at, spectrum);
                    System.arraycopy(transform.rounded(spectrum, 0x1p-64), 0, spectra, row * 2 * N + at, N);
                }
            }
        });
        return spectra;
    }

    private static List<Keyswitches> stages(int[] bits, int[] levels) {
        Keyswitches[] stages = new Keyswitches[bits.length];
        for (int depth = 0; depth < stages.length; depth++) {
            int stride = 2 << (2 * depth), step = N / (2 * stride);
            int first = (depth == 0 ? ROOT : stages[depth - 1]).endRow();
            stages[depth] = new Keyswitches(
                    first, bits[depth], levels[depth], stride, List.of(1 + step, 1 + 2 * step, 1 + 3 * step));
        }
        return List.of(stages);
    }
}
