package dev.gyre.tfhe.cpu;

/**
 * Torus values as doubles, in units of the bootstrap's one digit: a turn is 2^bits. So the blind rotation never
 * converts between longs and doubles.
 */
record Digits(int bits) {
    /** Adding this rounds to an integer, and leaves it in the low bits of the mantissa. */
    static final double ROUNDER = 0x1.8p52;

    /** Added to a value, leaves its nearest integer plus half a turn in the mantissa. */
    double shift() {
        return ROUNDER + (1L << (bits - 1));
    }

    /** A bit mask that keeps the exponent of a shifted value, and the integer modulo one turn. */
    long keep() {
        return Double.doubleToRawLongBits(0x1p52) | ((1L << bits) - 1);
    }

    /** What the mask leaves of the shift. */
    double bias() {
        return 0x1p52 + (1L << (bits - 1));
    }

    double turn() {
        return (double) (1L << bits);
    }

    /** The size of a word's lowest bit. */
    double unit() {
        return Math.scalb(1.0, bits - 64);
    }

    /** The word for a value of at most half a turn either way. Half a turn itself must not saturate the cast. */
    long word(double value) {
        return (long) (value * (1L << (63 - bits))) << 1;
    }
}
