package dev.gyre.tfhe;

/** Where a block's value lies in its phase: from the top, a padding bit, then four value bits. */
public final class Encoding {
    /** log2 of the scale of a value. */
    public static final int DELTA_LOG = 59;

    /** How many values a table takes: those whose padding bit is clear. */
    public static final int TABLE_SIZE = 16;

    private Encoding() {}

    /** The noiseless phase of a value, which counts modulo 32. */
    public static long encode(long value) {
        return value << DELTA_LOG;
    }

    /** The value nearest to a phase, in [0, 32): the padding bit is included. */
    public static int decode(long phase) {
        return (int) ((phase + (1L << (DELTA_LOG - 1))) >>> DELTA_LOG);
    }

    /** The same, for each of many. */
    public static byte[] decode(long[] phases) {
        byte[] values = new byte[phases.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = (byte) decode(phases[i]);
        }
        return values;
    }
}
