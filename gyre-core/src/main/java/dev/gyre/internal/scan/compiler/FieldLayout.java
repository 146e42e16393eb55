package dev.gyre.internal.scan.compiler;

import static dev.gyre.tfhe.ring.Ring.N;

import java.math.BigInteger;
import java.util.List;

/**
 * Where the sums lie in a set of totals. Each total is one integer, and a sum is a field of its bits.
 *
 * @param fields one for each of the request's sums
 * @param outputs how many totals a set has
 * @param span how many bits of a total the fields reach over. The rest is room for further places, each a whole copy of
 *     the layout, for rows that the server tells apart in the clear.
 * @param signed whether any sum can be negative, and so borrow from the field above. Then every field has a sign bit.
 */
public record FieldLayout(List<BitField> fields, int outputs, int span, boolean signed) {
    /** The zero bits that a field needs below it to be turned into blocks. */
    public static final int GUARD_BITS = 4;

    /** Where a sum starts. It has a stride for each of its own keys, and then for each of the request's. */
    public record BitField(int output, int offset, int width, List<Stride> strides) {
        /** The field of one cell for each key, in one place of the layout. */
        public BitField at(int[] cells, int shift) {
            int total = output, bit = offset + shift;
            for (int key = 0; key < cells.length; key++) {
                Stride stride = strides.get(key);
                total += cells[key] / stride.inner() * stride.outputs();
                bit += cells[key] % stride.inner() * stride.bits();
            }
            return new BitField(total, bit, width, List.of());
        }
    }

    /** A key's cells lie so many bits apart, {@code inner} to a total, and then go on so many totals later. */
    public record Stride(int inner, int bits, int outputs) {}

    public int places() {
        return N / span;
    }

    /** A field's sum, from its total's integer, which is taken as signed if the layout is. */
    public BigInteger read(BigInteger total, BitField field) {
        BigInteger bits = total.shiftRight(field.offset())
                .and(BigInteger.ONE.shiftLeft(field.width()).subtract(BigInteger.ONE));
        if (!signed) return bits;
        // The fields below come to less than half a unit either way, so rounding undoes what they borrowed.
        if (field.offset() > 0 && total.testBit(field.offset() - 1)) bits = bits.add(BigInteger.ONE);
        return bits.bitLength() < field.width() ? bits : bits.subtract(BigInteger.ONE.shiftLeft(field.width()));
    }
}
