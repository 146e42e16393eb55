package dev.gyre.internal.circuit;

/** Consecutive blocks that have no address yet: {@code rows} rows of {@code stride} blocks. Compares by identity. */
public final class BlockArray {
    private final long rows;
    private final int stride;

    public BlockArray(long rows, int stride) {
        this.rows = rows;
        this.stride = stride;
    }

    public long rows() {
        return rows;
    }

    public int stride() {
        return stride;
    }

    public long blocks() {
        return Math.multiplyExact(rows, stride);
    }
}
