package dev.gyre.tfhe.kernel;

/** Checked arithmetic on strided runs of blocks. */
final class Addresses {
    private Addresses() {}

    /** One more than the highest block of the run, or zero if it is empty. */
    static long end(long first, long stride, long rows) {
        if (first < 0 || stride < 0 || rows < 0) {
            throw new IllegalArgumentException(
                    "negative block address: first " + first + ", stride " + stride + ", rows " + rows);
        }
        return rows == 0 ? 0 : Math.addExact(Math.addExact(first, Math.multiplyExact(rows - 1, stride)), 1);
    }
}
