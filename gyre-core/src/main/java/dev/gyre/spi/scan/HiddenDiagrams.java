package dev.gyre.spi.scan;

import dev.gyre.spi.scan.ProductGraph.Mix;
import java.math.BigInteger;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The products of conditions that read hidden constants. Their shape follows from the constants' ranges alone.
 *
 * <p>A hidden bit is one ciphertext for all rows. Times a value that is too, it would give all rows one accumulator,
 * whose errors then add up in step. So every product by a hidden bit comes after one by a bit of the row.
 */
record HiddenDiagrams(ProductGraph graph) {
    /** The test x - c, for one encrypted column and one constant, in at most two products a bit; empty for any other. */
    Optional<Mix> compare(RowCondition.Sign test, Mix no, Mix yes) {
        Map<ScanColumn, BigInteger> terms = test.sum.multiples();
        List<ScanColumn> both = terms.keySet().stream()
                .sorted(Comparator.comparing(ScanColumn::hidden))
                .toList();
        ScanColumn x = both.getFirst(), c = both.getLast();
        boolean plain = test.sum.equals(ColumnSum.of(x).minus(ColumnSum.of(c)))
                && !x.hidden()
                && !x.clear()
                && x.bits() > 0
                && c.bits() >= x.bits()
                && x.signed() == c.signed()
                && x.base().signum() == 0
                && c.base().signum() == 0;
        if (!plain) return Optional.empty();
        if (test.zero && no.equals(Mix.ZERO) && x.bits() > 2) return Optional.of(equal(x, c, yes));

        // From the lowest bit up, since a higher one overrules it. A sign bit orders the other way.
        Mix less = test.zero ? no : yes, result = test.zero ? yes : no;
        for (int bit = 0; bit < c.bits(); bit++) {
            boolean sign = c.signed() && bit == c.bits() - 1;
            result = bit < x.bits() || x.signed()
                    ? graph.order(
                            x.bit(Math.min(bit, x.bits() - 1)), c.bit(bit), sign ? no : less, result, sign ? less : no)
                    : graph.select(c.bit(bit), result, less);
        }
        return Optional.of(result);
    }

    /**
     * A value where x = c, and zero elsewhere, in one product a bit. Each bit after the lowest negates the value if it is
     * set, which the constant's parity undoes.
     */
    private Mix equal(ScanColumn x, ScanColumn c, Mix value) {
        Mix result = graph.order(x.bit(0), c.bit(0), Mix.ZERO, value, Mix.ZERO);
        for (int bit = 1; bit < c.bits(); bit++) {
            result = bit < x.bits() || x.signed()
                    ? graph.agree(x.bit(Math.min(bit, x.bits() - 1)), c.bit(bit), result)
                    : graph.select(c.bit(bit), result, Mix.ZERO);
        }
        return graph.select(c.bit(c.bits()), result, Mix.ZERO.minus(result));
    }

    /** A tree of choices by the column's bits, whose ends are choices by the hidden ones. */
    Mix member(RowCondition.Member test, Mix no, Mix yes) {
        return member(test, test.column.bits(), 0, no, own(yes, List.of(test.column)));
    }

    private Mix member(RowCondition.Member test, int bits, int value, Mix no, Mix yes) {
        if (bits == 0) return graph.select(new ColumnBit(~test.firstBit, value, false), no, yes);
        return graph.select(
                test.column.bit(bits - 1),
                member(test, bits - 1, value, no, yes),
                member(test, bits - 1, value + (1 << (bits - 1)), no, yes));
    }

    /** The same value, with a mask that differs from row to row. */
    Mix own(Mix value, Collection<ScanColumn> columns) {
        ScanColumn stored = columns.stream()
                .filter(column -> !column.hidden() && !column.clear() && column.bits() > 0)
                .findFirst()
                .orElseThrow(() -> new Unscannable("it compares a hidden constant with no stored column"));
        return value.plus(graph.ownZero(stored.bit(0)));
    }
}
