package dev.gyre.tfhe.scan;

import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import java.math.BigInteger;
import java.util.IdentityHashMap;
import java.util.List;

/** Reads the fields of simulated totals, and fails where the real kernels could misread one. */
public final class SimulatedFieldKernels implements FieldKernels {
    @Override
    public void read(Stream stream, List<FieldColumn> columns, Span<Long> blocks) {
        Span<Long> clear = Span.of(new long[Math.toIntExact(blocks.count())]);
        IdentityHashMap<Total, BigInteger> integers = new IdentityHashMap<>();
        long block = 0;
        for (FieldColumn column : columns) {
            for (FieldColumn.Place row : column.rows()) {
                BigInteger integer =
                        integers.computeIfAbsent(row.total(), total -> IntegerEncoding.decode(total.body()));
                for (int below = 1; below <= FieldColumn.GUARD_BITS; below++) {
                    if (integer.testBit(row.offset() - below)) {
                        throw new IllegalStateException(
                                "overflow into the bits below the field at bit " + row.offset());
                    }
                }
                for (int bit = 0; bit < column.bits(); bit += 2) {
                    int low = integer.testBit(row.offset() + bit) ? 1 : 0;
                    int high = bit + 1 < column.bits() && integer.testBit(row.offset() + bit + 1) ? 2 : 0;
                    SimulatedKernels.write(clear.segment(), block++, 1, low + high);
                }
            }
        }
        stream.upload(clear, blocks);
    }
}
