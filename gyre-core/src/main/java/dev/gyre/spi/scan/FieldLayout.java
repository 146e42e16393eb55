package dev.gyre.spi.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import java.util.List;

/**
 * Where the sums lie in a set of totals. Each total is one integer, and a sum is a field of its bits.
 *
 * @param fields one for each of the request's sums
 * @param outputs how many totals a set has
 * @param parts how many ciphertexts stand for each total, one after another. Its integer is the sum of theirs, and only
 *     that sum has fields.
 * @param span how many bits of a total the fields reach over. The rest is room for further places, each a whole copy of
 *     the layout, for rows that the server tells apart in the clear.
 * @param signed whether any sum can be negative, and so borrow from the field above. Then every field has a sign bit.
 */
public record FieldLayout(List<BitField> fields, int outputs, int parts, int span, boolean signed) {
    /** The zero bits that a field needs below it to be turned into blocks. */
    public static final int GUARD_BITS = 4;

    /** Where a sum starts. It has a stride for each of its own keys, and then for each of the request's. */
    public record BitField(int output, int offset, int width, List<Stride> strides) {}

    /** A key's cells lie so many bits apart, {@code inner} to a total, and then go on so many totals later. */
    public record Stride(int inner, int bits, int outputs) {
        /** How far a cell is from the first, counting bits through the totals end to end. */
        public int step(int cell) {
            return cell / inner * outputs * N + cell % inner * bits;
        }
    }

    public int places() {
        return N / span;
    }
}
