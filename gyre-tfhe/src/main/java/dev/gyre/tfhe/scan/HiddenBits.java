package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.tfhe.SeededRows;
import java.lang.foreign.ValueLayout;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The bits of a query's constants, which the key holder encrypted under the scan's secret. Each is the same in every
 * row, so it is a leaf as it stands, with no expansion. It is immutable.
 *
 * <p>A bit has two ciphertexts of a constant polynomial: at the scale 2^-26, and then at 2^-13. Any gadget's leaf is one
 * of them times at most 2^12, which leaves a variance of 2^-71.6 a coefficient: a hundredth of an expanded leaf's.
 */
public final class HiddenBits {
    public static final HiddenBits NONE = new HiddenBits(List.of());

    /** The ciphertexts of one bit. */
    public static final int ROWS = 2;

    private static final int COARSE_SCALE = 13;

    /** A bit at one of a gadget's scales. */
    public record Scaled(int bit, int scale) {}

    private record Place(SeededRows rows, int first) {}

    private final List<Place> places = new ArrayList<>();
    private final Map<List<Scaled>, double[]> spectra = new ConcurrentHashMap<>();

    /** The bits of these lists, numbered end to end. */
    public HiddenBits(List<SeededRows> lists) {
        for (SeededRows rows : lists) {
            if (!rows.shape().equals(ScanKey.SHAPE) || rows.count() % ROWS != 0) {
                throw new IllegalArgumentException(rows.count() + " rows of " + rows.shape() + " are not hidden bits");
            }
            for (int row = 0; row < rows.count(); row += ROWS) places.add(new Place(rows, row));
        }
    }

    /** The noiseless phases of a number's low bits, in two's complement. They are the bodies under a simulated key. */
    public static long[] plaintexts(BigInteger value, int bits) {
        long[] phases = new long[bits * ROWS * N];
        for (int bit = 0; bit < bits; bit++) {
            long set = value.testBit(bit) ? 1 : 0;
            phases[bit * ROWS * N] = set << (Long.SIZE - Gadget.MAX_SCALE);
            phases[(bit * ROWS + 1) * N] = set << (Long.SIZE - COARSE_SCALE);
        }
        return phases;
    }

    public int count() {
        return places.size();
    }

    /** The spectra of some leaves, laid out as {@link ScanKey#spectra} are. They are kept, so do not change them. */
    public double[] spectra(List<Scaled> leaves) {
        return spectra.computeIfAbsent(leaves, _ -> ScanKey.spectra(leaves.size(), leaf -> words(leaves.get(leaf))));
    }

    /** A bit under a simulated key. */
    boolean simulated(int bit) {
        Place place = places.get(bit);
        return place.rows().bodies().getAtIndex(ValueLayout.JAVA_LONG, (long) place.first() * N) != 0;
    }

    private long[] words(Scaled leaf) {
        boolean coarse = leaf.scale() <= COARSE_SCALE;
        Place place = places.get(leaf.bit());
        long[] words = place.rows().expand(place.first() + (coarse ? 1 : 0), 1);
        Arrays.setAll(words, j -> words[j] << ((coarse ? COARSE_SCALE : Gadget.MAX_SCALE) - leaf.scale()));
        return words;
    }
}
