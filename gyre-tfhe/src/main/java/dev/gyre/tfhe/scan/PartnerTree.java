package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The branches of a joined table's expansion that lead to some of its rows. Depth 0 has the stripes' roots, and depth
 * {@link #DEPTH} the leaves. A node's number is that of its first row, divided by the rows under it.
 */
public final class PartnerTree {
    public static final int DEPTH = ScanKey.SPLITS.size();

    /** The keyswitch levels that one leaf takes where a whole stripe is expanded. */
    private static final double LEVELS_A_LEAF =
            new PartnerTree(IntStream.range(0, N).toArray(), 0, N).levels() / (double) N;

    /** For each depth, the numbers of its nodes, in order. */
    private final int[][] nodes = new int[DEPTH + 1][];

    /** The tree for the rows at the indexes from {@code from} to before {@code to}. Negative ones are passed over. */
    public PartnerTree(int[] rows, int from, int to) {
        nodes[DEPTH] =
                Arrays.stream(rows, from, to).filter(row -> row >= 0).sorted().toArray();
        nodes[DEPTH] = distinct(nodes[DEPTH], 1);
        for (int depth = DEPTH - 1; depth >= 0; depth--) nodes[depth] = distinct(nodes[depth + 1], radix(depth));
    }

    /** How many children a node of a depth has. */
    static int radix(int depth) {
        return depth == 0 ? 2 : 4;
    }

    static int rowsUnder(int depth) {
        return depth == DEPTH ? 1 : N / ScanKey.SPLITS.get(depth).stride();
    }

    public int count(int depth) {
        return nodes[depth].length;
    }

    public int node(int depth, int index) {
        return nodes[depth][index];
    }

    /** How many of its rows come before this one. */
    public int rowsBefore(int row) {
        int found = Arrays.binarySearch(nodes[DEPTH], row);
        return found < 0 ? ~found : found;
    }

    /** Where a node lies among all the children of the depth above, wanted or not. */
    int amongChildren(int depth, int node) {
        int radix = radix(depth - 1);
        return Arrays.binarySearch(nodes[depth - 1], node / radix) * radix + node % radix;
    }

    /** It takes as long to expand as so many leaves of a whole stripe do. */
    public double cost() {
        return levels() / LEVELS_A_LEAF;
    }

    private long levels() {
        long levels = 0;
        for (int depth = 0; depth < DEPTH; depth++) {
            levels += (long) count(depth) * ScanKey.SPLITS.get(depth).levels();
        }
        return levels;
    }

    private static int[] distinct(int[] sorted, int divisor) {
        int[] quotients = new int[sorted.length];
        int count = 0;
        for (int value : sorted) {
            if (count == 0 || quotients[count - 1] != value / divisor) quotients[count++] = value / divisor;
        }
        return Arrays.copyOf(quotients, count);
    }
}
