package dev.gyre.tfhe.cuda;

import dev.gyre.runtime.Span;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.LookupTable;
import dev.gyre.tfhe.kernel.Output;
import dev.gyre.tfhe.kernel.Term;
import java.nio.LongBuffer;
import java.util.List;

/** Writes gates in the form that {@code layer.cuh} reads. */
final class GateTable {
    private static final int GATE_WORDS = 9;
    private static final int TERM_WORDS = 4;
    private static final int OUTPUT_WORDS = 3;

    /**
     * A range of the items of a table on the card. An item is one row of one gate.
     *
     * @param gates how many gates the table has
     */
    record Items(Span<Long> table, int gates, long first, int count) {
        Items slice(int from, int length) {
            return new Items(table, gates, first + from, length);
        }
    }

    private GateTable() {}

    static long items(List<Gate> gates) {
        return gates.stream().mapToLong(Gate::rows).reduce(0, Math::addExact);
    }

    static long[] encode(List<Gate> gates) {
        long words = 0;
        for (Gate gate : gates) {
            words += GATE_WORDS
                    + (long) TERM_WORDS * gate.terms().size()
                    + (long) OUTPUT_WORDS * gate.outputs().size();
        }
        long[] table = new long[Math.toIntExact(words)];
        LongBuffer heads = LongBuffer.wrap(table);
        LongBuffer parts = LongBuffer.wrap(table).position(GATE_WORDS * gates.size());
        long item = 0;
        for (Gate gate : gates) {
            heads.put(item).put(Encoding.encode(gate.constant()));
            item = Math.addExact(item, gate.rows());
            heads.put(parts.position()).put(gate.terms().size());
            for (Term term : gate.terms()) {
                parts.put(term.coefficient())
                        .put(term.first())
                        .put(term.stride())
                        .put(term.rows());
            }
            heads.put(parts.position()).put(gate.outputs().size());
            for (Output output : gate.outputs()) {
                parts.put(output.first()).put(output.stride()).put(output.offset());
            }
            LookupTable lookup = gate.table();
            if (lookup == null) {
                heads.put(0).put(0).put(0);
            } else {
                heads.put(lookup.phase()).put(eightEntries(lookup, 0)).put(eightEntries(lookup, 8));
            }
        }
        return table;
    }

    private static long eightEntries(LookupTable table, int first) {
        long bytes = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            bytes |= (table.get(first + i) & 0xFFL) << (8 * i);
        }
        return bytes;
    }
}
