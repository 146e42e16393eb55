package dev.gyre.tfhe.cpu;

/**
 * Arithmetic on spectra and polynomials in one {@link Layout}, at addresses. Unless it says otherwise, a method works on
 * one quarter of a spectrum. A <em>pair</em> is a quarter of a mask's spectrum and, one pitch on, of its body's.
 */
interface Pointwise {
    /** data = base + u v. */
    void multiplyAdd(long data, long base, long u, long v);

    /**
     * Multiplies the phases of two pairs, {@code digits} and {@code leaf}. The part that S^2 multiplies is added to
     * {@code squareBase} and stored in {@code square}; the rest is added to the pair {@code base} and stored in {@code
     * data}, which may be {@code digits}.
     */
    void tensor(long data, long base, long square, long squareBase, long digits, long leaf);

    /**
     * Writes two pairs, end to end: for each of two nodes, (0, its body) plus the sum over levels of its digit times a
     * key's row. The key is read once for both, since it comes from far down the caches.
     *
     * @param digits a pair that holds the two nodes' digits of level 0. Each next level is one cell further.
     * @param key [slot][level][mask, body], for fewer than 16 levels
     */
    void keyswitch(long data, long body, long otherBody, long digits, long key, int levels);

    /**
     * Copies a pair with its points in another order. It may read a vector's length before and after the pair.
     *
     * @param sources for each point of the copy in turn, the offset of its real part in the source
     */
    void permute(long data, long source, char[] sources, boolean conjugate);

    /**
     * Turns the pair {@code parent} and its three images, which lie two pairs apart, into four children, a cell apart.
     * Child c is multiplied by shift number c. They are stored in the order of their rows: 0, 2, 1, 3.
     */
    void children(long data, long parent, long images, long shift1, long shift2, long shift3);

    /**
     * data = base + factor times a rotation of source, for both whole polynomials of an accumulator.
     *
     * @param from where the rotation starts in the source's negacyclic sequence, in bytes
     */
    void addRotated(long data, long base, long source, long from, double factor);
}
