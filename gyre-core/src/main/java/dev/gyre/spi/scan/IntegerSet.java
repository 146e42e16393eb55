package dev.gyre.spi.scan;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A union of intervals.
 *
 * @param outer whether the integers below every edge are members
 * @param edges in increasing order, each integer that differs in membership from the one before it
 */
record IntegerSet(boolean outer, List<BigInteger> edges) {
    static IntegerSet below(BigInteger bound) {
        return new IntegerSet(true, List.of(bound));
    }

    static IntegerSet only(BigInteger value) {
        return new IntegerSet(false, List.of(value, value.add(BigInteger.ONE)));
    }

    boolean contains(BigInteger value) {
        return outer ^ (edgesUpTo(value) % 2 == 1);
    }

    /** Whether it holds all of a range or none. */
    boolean isUniform(BigInteger min, BigInteger max) {
        return edgesUpTo(min) == edgesUpTo(max);
    }

    IntegerSet complement() {
        return new IntegerSet(!outer, edges);
    }

    IntegerSet intersect(IntegerSet other) {
        List<BigInteger> merged = new ArrayList<>();
        boolean here = outer, there = other.outer;
        for (int i = 0, j = 0; i < edges.size() || j < other.edges.size(); ) {
            int order = i == edges.size()
                    ? 1
                    : j == other.edges.size() ? -1 : edges.get(i).compareTo(other.edges.get(j));
            BigInteger edge = order <= 0 ? edges.get(i) : other.edges.get(j);
            boolean before = here && there;
            if (order <= 0) {
                here = !here;
                i++;
            }
            if (order >= 0) {
                there = !there;
                j++;
            }
            if (before != (here && there)) merged.add(edge);
        }
        return new IntegerSet(outer && other.outer, merged);
    }

    private int edgesUpTo(BigInteger value) {
        int at = Collections.binarySearch(edges, value);
        return at >= 0 ? at + 1 : -at - 1;
    }
}
