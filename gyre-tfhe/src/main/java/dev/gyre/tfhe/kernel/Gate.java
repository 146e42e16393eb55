package dev.gyre.tfhe.kernel;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One step of a circuit, for each of {@code rows} rows: add up the terms and {@code constant} times Δ; then bootstrap
 * the sum through {@code table} into the outputs or, without a table, store it in them.
 */
public record Gate(
        long rows, List<Term> terms, int constant, @Nullable LookupTable table, List<Output> outputs) {

    /** The absolute coefficients of what enters a bootstrap may add up to this many bootstraps' noise. */
    public static final int MAX_NOISE = 5;

    public Gate {
        terms = List.copyOf(terms);
        outputs = List.copyOf(outputs);
        if (rows < 0 || outputs.isEmpty()) {
            throw new IllegalArgumentException("a gate needs an output, and rows that are not negative: " + rows);
        }
        for (Output output : outputs) {
            if (table == null && output.offset() != 0) {
                throw new IllegalArgumentException("an output has a table offset, but its gate has no table");
            }
            if (rows > 1 && output.stride() == 0) {
                throw new IllegalArgumentException("all " + rows + " rows of a gate write block " + output.first());
            }
        }
    }

    /** Bootstraps {@code count} consecutive blocks from {@code from} into as many from {@code to}. */
    public static Gate lookup(long count, long from, LookupTable table, long to) {
        return new Gate(count, List.of(new Term(1, from, 1, count)), 0, table, List.of(new Output(to, 1)));
    }

    /** The part of this gate that is {@code count} rows from row {@code first}. */
    public Gate slice(long first, long count) {
        Objects.checkFromIndexSize(first, count, rows);
        return new Gate(
                count,
                terms.stream()
                        .filter(term -> first < term.rows())
                        .map(term ->
                                new Term(term.coefficient(), term.block(first), term.stride(), term.rows() - first))
                        .toList(),
                constant,
                table,
                outputs.stream()
                        .map(output -> new Output(output.block(first), output.stride(), output.offset()))
                        .toList());
    }

    public long bootstraps() {
        return table == null ? 0 : rows;
    }

    /** One more than the highest block that is read or written. */
    public long end() {
        long end = 0;
        for (Term term : terms) {
            end = Math.max(end, term.end(rows));
        }
        for (Output output : outputs) {
            end = Math.max(end, Addresses.end(output.first(), output.stride(), rows));
        }
        return end;
    }
}
