package dev.gyre.tfhe.kernel;

/**
 * One summand of a {@link Gate}: for row r, {@code coefficient} times block number {@code first + r * stride}. A stride
 * of zero gives every row the same block. From row {@code rows} on the term is absent, and counts as zero.
 */
public record Term(int coefficient, long first, long stride, long rows) {
    public Term {
        Addresses.end(first, stride, rows);
    }

    public long block(long row) {
        return first + row * stride;
    }

    /** One more than the highest block read by a gate of {@code gateRows} rows. */
    long end(long gateRows) {
        return Addresses.end(first, stride, Math.min(rows, gateRows));
    }
}
