package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import java.util.List;

/**
 * Unsigned numbers of one width, each of which is some neighbouring bits of a total's integer. The {@link #GUARD_BITS}
 * below each must be zero, and the integer must not be negative.
 */
public record FieldColumn(int bits, List<FieldColumn.Place> rows) {
    public static final int GUARD_BITS = 4;

    /** A field, by the number of its lowest bit. */
    public record Place(Total total, int offset) {}

    public FieldColumn {
        rows = List.copyOf(rows);
        for (Place row : rows) {
            if (bits < 1 || row.offset() < GUARD_BITS || row.offset() > N - bits) {
                throw new IllegalArgumentException("no field has " + bits + " bits from bit " + row.offset());
            }
        }
    }

    /** Blocks in each number. */
    public int blocks() {
        return Math.ceilDiv(bits, 2);
    }

    /** Blocks in all of them. */
    public long allBlocks() {
        return (long) blocks() * rows.size();
    }

    public FieldColumn slice(int first, int count) {
        return new FieldColumn(bits, rows.subList(first, first + count));
    }
}
