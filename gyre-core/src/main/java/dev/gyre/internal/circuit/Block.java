package dev.gyre.internal.circuit;

import java.util.ArrayList;
import java.util.List;

/**
 * One small integer for every row, as a linear combination of sources. Nothing is computed until it enters a bootstrap
 * or is stored, so sums, differences and multiples are free, and only add noise.
 *
 * @param summands in a fixed order, so that equal combinations are equal records
 * @param lo no row's value is less
 * @param hi no row's value is greater
 */
public record Block(List<Summand> summands, int constant, int lo, int hi) {
    public static final Block ZERO = of(0);
    public static final Block ONE = of(1);

    public Block {
        if (lo > hi) {
            throw new IllegalStateException("a block's range is empty: " + lo + " to " + hi);
        }
        if (summands.isEmpty()) {
            lo = constant;
            hi = constant;
        } else if (lo == hi) {
            summands = List.of();
            constant = lo;
        }
    }

    public static Block of(int constant) {
        return new Block(List.of(), constant, constant, constant);
    }

    public static Block of(Source source) {
        return new Block(List.of(new Summand(1, source, 0, source.buffer().rows())), 0, 0, source.max());
    }

    public boolean isConstant() {
        return summands.isEmpty();
    }

    /** The size of the range, less one. */
    public int spread() {
        return hi - lo;
    }

    /**
     * The noise at worst, in bootstraps' worth. Coefficients add in absolute value, not in squares, because two inputs
     * or two rows may be copies of one ciphertext.
     */
    public int noise() {
        int noise = 0;
        for (Summand summand : summands) {
            noise += Math.abs(summand.coefficient());
        }
        return noise;
    }

    /** The rows that differ: 1 for a value that is the same in all. */
    public long rows() {
        long rows = 1;
        for (Summand summand : summands) {
            rows = Math.max(rows, summand.rows());
        }
        return rows;
    }

    /** The first layer after which this is known. */
    public int depth() {
        int depth = 0;
        for (Summand summand : summands) {
            depth = Math.max(depth, summand.source().depth());
        }
        return depth;
    }

    public Block plus(int addend) {
        return new Block(summands, constant + addend, lo + addend, hi + addend);
    }

    public Block plus(Block other) {
        long rows = rows();
        long otherRows = other.rows();
        if (rows != otherRows && rows != 1 && otherRows != 1) {
            throw new IllegalStateException("blocks of " + rows + " and " + otherRows + " rows are added");
        }
        List<Summand> all = new ArrayList<>(summands);
        all.addAll(other.summands);
        return collect(all, constant + other.constant, lo + other.lo, hi + other.hi);
    }

    public Block times(int factor) {
        if (factor == 1) {
            return this;
        }
        List<Summand> scaled = summands.stream()
                .map(summand -> summand.withCoefficient(factor * summand.coefficient()))
                .toList();
        return new Block(
                scaled, factor * constant, Math.min(factor * lo, factor * hi), Math.max(factor * lo, factor * hi));
    }

    /** {@code minuend} − this. */
    public Block from(int minuend) {
        return times(-1).plus(minuend);
    }

    /**
     * This block with a narrower range, which the caller has proved for all inputs: for example that b + c·(a − b) is
     * a or b. The simulated kernels catch a wrong claim as an overflow.
     */
    public Block within(int min, int max) {
        return new Block(summands, constant, Math.max(lo, min), Math.min(hi, max));
    }

    /** {@code count} rows from row {@code first}, as rows 0 and up. */
    public Block slice(long first, long count) {
        List<Summand> sliced = new ArrayList<>();
        for (Summand s : summands) {
            if (s.rows() > 1 && first + count > s.rows()) {
                throw new IllegalStateException("rows to " + (first + count) + " are taken of " + s.rows());
            }
            sliced.add(s.rows() == 1 ? s : new Summand(s.coefficient(), s.source(), s.offset() + first, count));
        }
        return collect(sliced, constant, lo, hi);
    }

    /** Merges summands that read the same blocks. What cancels no longer widens the range. */
    private static Block collect(List<Summand> summands, int constant, int lo, int hi) {
        summands.sort(Summand.ORDER);
        List<Summand> merged = new ArrayList<>();
        for (Summand summand : summands) {
            int coefficient = summand.coefficient();
            if (!merged.isEmpty() && Summand.ORDER.compare(merged.getLast(), summand) == 0) {
                coefficient += merged.removeLast().coefficient();
            }
            if (coefficient != 0) {
                merged.add(summand.withCoefficient(coefficient));
            }
        }
        int least = constant;
        int most = constant;
        for (Summand summand : merged) {
            least += Math.min(0, summand.coefficient() * summand.source().max());
            most += Math.max(0, summand.coefficient() * summand.source().max());
        }
        return new Block(List.copyOf(merged), constant, Math.max(lo, least), Math.min(hi, most));
    }
}
