package dev.gyre.tfhe.cpu;

/**
 * The Vector API kernels for one vector width. The build generates the implementations from src/generator/java.
 *
 * <p>Every {@code long} that names data is a raw address, and nothing is checked.
 */
interface Passes extends Pointwise {
    /** As {@code data}, makes a kernel return at once. The JIT counts such a call, which is all that it is for. */
    long IDLE = 0;

    static long unless(boolean idle, long data) {
        return idle ? IDLE : data;
    }

    static Passes of(Layout layout) {
        return switch (layout.lanes()) {
            case 2 -> new Passes2();
            case 4 -> new Passes4();
            case 8 -> new Passes8();
            default -> throw new IllegalArgumentException("no vector kernels for " + layout);
        };
    }

    /**
     * The first forward pass, on the digits of a polynomial plus its rotation.
     *
     * @param from where the rotation starts in the polynomial's negacyclic sequence, in bytes
     * @param signs what to multiply the rotation by: {@link Twiddles#minusRotation} or its like
     * @param constants {@link Twiddles#outer}
     */
    void decompose(long data, long from, long signs, long spectrum, long constants);

    /** The first forward pass, into the spectrum {@code data}, on round(x scale base) - base round(x scale). */
    void digits(long data, long polynomial, long constants, double scale, double base);

    /** The last backward pass, added to a base modulo one turn. It renews the polynomial's wrap-around vector. */
    void accumulate(long data, long base, long spectrum, long constants);

    /** A forward pass over one quarter of a spectrum, in place. */
    void forward(int pass, long data, long twiddles);

    /** The inverse of {@link #forward}, but for a constant factor that is in the key. */
    void backward(int pass, long data, long twiddles);

    /** Multiplies a pair of quarters by the same quarter of a GGSW, in place. */
    void multiply(long data, long key);

    /**
     * Multiplies one slot of both spectra by the sum over u of X^powers[u] times GGSW u of a group, in place.
     *
     * @param root {@link Layout#root} of the slot
     * @param steps {@link Twiddles#laneSteps}
     */
    void multiplyGroup(long data, long key, int[] powers, int root, long steps);

    /** Subtracts, from {@code bytes} bytes of 32-bit words, four rows that lie {@code distance} apart, times digits. */
    void subtractRows(long data, long bytes, long key, long distance, int d0, int d1, int d2, int d3);
}
