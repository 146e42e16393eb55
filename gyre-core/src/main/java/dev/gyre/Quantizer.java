package dev.gyre;

import java.util.Arrays;

/**
 * Turns real numbers into whole numbers of steps, for a {@link LinearModel}.
 *
 * @param step the real number that 1 stands for
 */
public record Quantizer(double step) {
    /** Refuses a step that is not positive and finite. */
    public Quantizer {
        if (!(step > 0 && Double.isFinite(step))) {
            throw new GyreException("a step must be positive and finite, not " + step);
        }
    }

    /** The finest step with which all from {@code -magnitude} to {@code magnitude} fits so many bits, sign included. */
    public static Quantizer covering(double magnitude, int bits) {
        if (bits < 2 || bits > WideType.MAX_MESSAGE_BITS) {
            throw new GyreException("a quantised number has 2 to " + WideType.MAX_MESSAGE_BITS + " bits, not " + bits);
        }
        if (!(magnitude > 0 && Double.isFinite(magnitude))) {
            throw new GyreException("a magnitude must be positive and finite, not " + magnitude);
        }
        return new Quantizer(magnitude / (double) ((1L << (bits - 1)) - 1));
    }

    /**
     * The nearest whole number of steps; a tie goes to the even one. Nothing is clamped.
     *
     * @throws GyreException if that is no {@code long}
     */
    public long quantize(double value) {
        double steps = Math.rint(value / step);
        if (!(Math.abs(steps) < 0x1p63)) {
            throw new GyreException(ErrorCode.OUT_OF_RANGE, value + " cannot be counted in steps of " + step);
        }
        return (long) steps;
    }

    /** As {@link #quantize(double)}, for each value. */
    public long[] quantize(double[] values) {
        return Arrays.stream(values).mapToLong(this::quantize).toArray();
    }

    /** As {@link #quantize(double)}, for each value of each row. */
    public long[][] quantize(double[][] rows) {
        return Arrays.stream(rows).map(this::quantize).toArray(long[][]::new);
    }

    /** The real number that so many steps stand for. */
    public double restore(long steps) {
        return (double) steps * step;
    }

    /** The quantiser of products: that of weights times that of features restores a model's scores. */
    public Quantizer times(Quantizer other) {
        return new Quantizer(step * other.step);
    }
}
