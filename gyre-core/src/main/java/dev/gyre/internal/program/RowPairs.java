package dev.gyre.internal.program;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * One round of a network: pairs of rows, of which no two share a row. Which rows meet depends on their number alone, and
 * so tells nothing of the values. The count comes from a formula, so that any number of rows can be priced at once.
 *
 * @param starts whether a row is the first of a pair
 * @param partner the second row of the pair that a row starts
 * @param keepsBoth false if only the first row takes a new value
 */
record RowPairs(long count, LongPredicate starts, LongUnaryOperator partner, boolean keepsBoth) {
    long[] firsts(long rows) {
        return LongStream.range(0, rows).filter(starts).toArray();
    }

    /**
     * Rounds that leave the best {@code k} rows first and in order, if each pair puts its better row first. Groups of k
     * are sorted, and then meet in a tournament: about n log² k / 4 comparisons, and for k ≥ n a whole sort.
     */
    static List<RowPairs> best(long rows, long most) {
        long k = Math.min(rows, most);
        List<RowPairs> rounds = new ArrayList<>();
        if (k > 0) {
            sortGroups(rows, k, rounds);
            for (long apart = k; apart < rows; apart *= 2) {
                mergeGroups(rows, k, apart, rounds);
            }
        }
        rounds.removeIf(round -> round.count() == 0);
        return rounds;
    }

    /** Batcher's merge exchange, which sorts any length. Rows that the last group lacks count as the worst, and never move. */
    private static void sortGroups(long rows, long k, List<RowPairs> rounds) {
        long half = Long.highestOneBit(k - 1);
        for (long p = half; p > 0; p /= 2) {
            rounds.add(exchange(rows, k, p, false, p));
            for (long q = half; q > p; q /= 2) {
                rounds.add(exchange(rows, k, p, true, q - p));
            }
        }
    }

    private static RowPairs exchange(long rows, long k, long bit, boolean set, long distance) {
        return new RowPairs(
                rows / k * below(k - distance, bit, set) + below(rows % k - distance, bit, set),
                row -> ((row % k & bit) != 0) == set && row % k + distance < k && row + distance < rows,
                row -> row + distance,
                true);
    }

    /**
     * Against another group backwards, the better of each pair are the best k of both. They fall and then rise, so a
     * bitonic merge sorts them. Its places count from the group's end: the missing ones are then the best, and never move.
     */
    private static void mergeGroups(long rows, long k, long apart, List<RowPairs> rounds) {
        long period = 2 * apart;
        long matches = Math.ceilDiv(rows - apart, period);
        long lastRival = (matches - 1) * period + apart;
        LongPredicate plays = row -> row % period < k && row / period < matches;
        LongUnaryOperator fromEnd = row -> k - 1 - row % period;
        LongUnaryOperator rival = row -> row - row % period + apart + fromEnd.applyAsLong(row);
        rounds.add(new RowPairs(
                (matches - 1) * k + Math.min(k, rows - lastRival),
                plays.and(row -> rival.applyAsLong(row) < rows),
                rival,
                false));
        for (long step = Long.highestOneBit(k - 1); step > 0; step /= 2) {
            long distance = step;
            rounds.add(new RowPairs(
                    matches * below(k, distance, true),
                    plays.and(row -> (fromEnd.applyAsLong(row) & distance) != 0),
                    row -> row + distance,
                    true));
        }
    }

    /**
     * A round of Brent and Kung's prefix sum, in which a row adds the one that lies {@code distance} before it. On the way
     * up, both hold the sum of so many rows. On the way down, the earlier holds a finished prefix.
     */
    static RowPairs sums(long rows, long distance, boolean up) {
        long first = (up ? 2 : 3) * distance - 1;
        return new RowPairs(
                Math.max(0, Math.ceilDiv(rows - first, 2 * distance)),
                row -> row >= first && (row - first) % (2 * distance) == 0,
                row -> row - distance,
                false);
    }

    /** How many numbers from 0 below {@code end} have a bit set, or clear. */
    private static long below(long end, long bit, boolean set) {
        long numbers = Math.max(0, end);
        long clear = numbers / (2 * bit) * bit + Math.min(bit, numbers % (2 * bit));
        return set ? numbers - clear : clear;
    }
}
