package dev.gyre.tfhe.scan;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.Evaluator;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.LookupTable;
import dev.gyre.tfhe.kernel.Output;
import dev.gyre.tfhe.kernel.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Reads fields by bootstraps, on any real device, from the lowest bit up.
 *
 * <p>Coefficient j of a total is b(j) / 2 + b(j-1) / 4 + b(j-2) / 8 and so on, where b(j) is bit j of its integer. With the
 * three bits below taken off, it is close to 0 or to 1/2, and one bootstrap tells which. That gives the sign s = 1 - 2 b,
 * since a bootstrap's two halves are opposite. A last bootstrap makes a block of two signs.
 */
public record BootstrapFieldKernels(Evaluator evaluator, Supplier<ScanKey> key) implements FieldKernels {
    private static final int KNOWN_BITS = 3;

    /** A quarter of the torus, in the units of a block. */
    private static final int QUARTER = 8;

    private static final LookupTable SIGN = new LookupTable(Collections.nCopies(LookupTable.SIZE, 1), 0);
    private static final LookupTable HALVE = LookupTable.of(value -> value / 2 % 4);

    /** The most scratch that reading so many bits takes, in blocks. */
    public static long scratchBlocks(long bits) {
        return 3 * bits;
    }

    @Override
    public void read(Stream stream, List<FieldColumn> columns, Span<Long> blocks) {
        // The scratch has a coefficient for each bit, as [column][bit][row], then as many signs, then the blocks.
        long bits = columns.stream()
                .mapToLong(column -> (long) column.bits() * column.rows().size())
                .sum();
        int widest = columns.stream().mapToInt(FieldColumn::bits).max().orElse(0);
        ReturnSwitch back = new ReturnSwitch(key.get());
        IdentityHashMap<Total, int[]> switched = new IdentityHashMap<>();
        try (Scratch scratch = stream.scratch()) {
            Span<Long> work = scratch.allocate(LONG, 2 * bits * BLOCK_WORDS + blocks.count());
            for (int bit = 0; bit < widest; bit++) {
                List<Gate> gates = new ArrayList<>();
                long first = 0;
                for (FieldColumn column : columns) {
                    int rows = column.rows().size();
                    if (bit < column.bits()) {
                        long at = first + (long) bit * rows;
                        upload(
                                stream,
                                column,
                                bit,
                                total -> switched.computeIfAbsent(total, back::apply),
                                work.slice(at * BLOCK_WORDS, (long) rows * BLOCK_WORDS));
                        gates.add(sign(rows, bit, at, bits + at));
                    }
                    first += (long) column.bits() * rows;
                }
                evaluator.run(stream, work, new Layer(gates));
            }
            evaluator.run(stream, work, pairs(columns, bits, 2 * bits));
            stream.copy(work.slice(2 * bits * BLOCK_WORDS, blocks.count()), blocks);
        }
    }

    /** Takes one bit's coefficient out of each row's total, as a block. */
    private static void upload(
            Stream stream, FieldColumn column, int bit, Function<Total, int[]> switched, Span<Long> to) {
        int piece = 128;
        long[] words = new long[Math.min(piece, column.rows().size()) * BLOCK_WORDS];
        for (int first = 0; first < column.rows().size(); first += piece) {
            int at = 0;
            for (FieldColumn.Place row : column.rows()
                    .subList(first, Math.min(first + piece, column.rows().size()))) {
                int[] glwe = switched.apply(row.total());
                int j = row.offset() + bit;
                for (int i = 0; i < N; i++)
                    words[at++] = (long) (i <= j ? glwe[j - i] : -glwe[N + j - i]) << Integer.SIZE;
                words[at++] = (long) glwe[N + j] << Integer.SIZE;
            }
            stream.upload(Span.of(words).slice(0, at), to.slice((long) first * BLOCK_WORDS, at));
        }
    }

    private static Gate sign(int rows, int bit, long coefficients, long signs) {
        List<Term> terms = new ArrayList<>(List.of(new Term(1, coefficients, 1, rows)));
        // Unknown bits add from 0 to 1/16, which one unit centres. Just above the guard bits they are next to nothing.
        int constant = bit > KNOWN_BITS ? QUARTER - 1 : QUARTER;
        for (int below = 1; below <= Math.min(bit, KNOWN_BITS); below++) {
            terms.add(new Term(QUARTER >> below, signs - (long) below * rows, 1, rows));
            constant -= QUARTER >> below;
        }
        return new Gate(rows, terms, constant, SIGN, List.of(new Output(signs, 1)));
    }

    /** For the signs s and t of a block's two bits, 3 - s - 2 t is twice the block. */
    private static Layer pairs(List<FieldColumn> columns, long signs, long blocks) {
        List<Gate> gates = new ArrayList<>();
        for (FieldColumn column : columns) {
            int rows = column.rows().size();
            for (int bit = 0; bit < column.bits(); bit += 2) {
                Term low = new Term(-1, signs + (long) bit * rows, 1, rows);
                List<Output> output = List.of(new Output(blocks + bit / 2, column.blocks()));
                gates.add(
                        bit + 1 < column.bits()
                                ? new Gate(
                                        rows, List.of(low, new Term(-2, low.first() + rows, 1, rows)), 3, HALVE, output)
                                : new Gate(rows, List.of(low), 1, HALVE, output));
            }
            signs += (long) column.bits() * rows;
            blocks += column.allBlocks();
        }
        return new Layer(gates);
    }
}
