package dev.gyre.internal.circuit;

import java.util.Comparator;

/** A multiple of {@code rows} rows of a source, from row {@code offset} on. One row applies to every row. */
public record Summand(int coefficient, Source source, long offset, long rows) {
    /** Summands that are equal in this order read the same blocks. */
    static final Comparator<Summand> ORDER = Comparator.<Summand>comparingInt(summand -> summand.source.id)
            .thenComparingLong(Summand::offset)
            .thenComparingLong(Summand::rows);

    /** Whether this reads every row of its source. */
    public boolean isWhole() {
        return rows == source.buffer().rows();
    }

    Summand withCoefficient(int replacement) {
        return new Summand(replacement, source, offset, rows);
    }
}
