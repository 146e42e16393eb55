package dev.gyre.tfhe.scan;

import java.util.Arrays;
import java.util.List;

/**
 * How a product cuts an accumulator into balanced digits: digit j counts units of 2^-scales[j], and what lies below the
 * last scale is rounded away.
 *
 * @param scales 1 to {@link #MAX_LEVELS} of them, increasing, from 1 to {@link #MAX_SCALE}
 */
public record Gadget(List<Integer> scales) {
    public static final int MAX_LEVELS = 4;

    /** Planes are stored at the scale 2^-26, and can only be raised from there. */
    public static final int MAX_SCALE = 26;

    public Gadget {
        scales = List.copyOf(scales);
        boolean valid = !scales.isEmpty() && scales.size() <= MAX_LEVELS && scales.getLast() <= MAX_SCALE;
        for (int j = 0; j < scales.size(); j++) valid &= scales.get(j) > (j == 0 ? 0 : scales.get(j - 1));
        if (!valid) {
            throw new IllegalArgumentException(
                    "a gadget has 1 to " + MAX_LEVELS + " increasing scales of up to " + MAX_SCALE + ", not " + scales);
        }
    }

    public static Gadget of(int... scales) {
        return new Gadget(Arrays.stream(scales).boxed().toList());
    }

    public int levels() {
        return scales.size();
    }

    public int scale(int level) {
        return scales.get(level);
    }

    /** The width of a level's digit. */
    public int bits(int level) {
        return scale(level) - (level == 0 ? 0 : scale(level - 1));
    }
}
