package dev.gyre.sql.query.method;

import dev.gyre.Cost;

/**
 * What some of a query's work takes. Memory is the most at any one time, and the rest add up.
 *
 * @param layers batches of bootstraps that run one after another
 * @param products a scan's multiplications of an accumulator by a stored bit or digit
 * @param transforms a scan's Fourier transforms, which take nearly all of its time
 * @param memoryBytes on a device, without the keys
 * @param resultBytes about what it adds to the result file
 */
public record QueryCost(
        long bootstraps, long layers, long products, long transforms, long memoryBytes, long resultBytes) {
    public static final QueryCost NONE = new QueryCost(0, 0, 0, 0, 0, 0);

    /** The Fourier transforms in one bootstrap, which is the rate of exchange between the methods. */
    public static final long TRANSFORMS_PER_BOOTSTRAP = 3_672;

    public static QueryCost of(Cost run) {
        return new QueryCost(run.bootstraps(), run.layers(), 0, 0, run.peakMemory(), 0);
    }

    public QueryCost plus(QueryCost other) {
        return new QueryCost(
                Math.addExact(bootstraps, other.bootstraps),
                Math.addExact(layers, other.layers),
                Math.addExact(products, other.products),
                Math.addExact(transforms, other.transforms),
                Math.max(memoryBytes, other.memoryBytes),
                Math.addExact(resultBytes, other.resultBytes));
    }

    /** The bootstraps that would take as much arithmetic. Methods are compared, and progress is told, in this unit. */
    public long work() {
        return Math.addExact(bootstraps, Math.ceilDiv(transforms, TRANSFORMS_PER_BOOTSTRAP));
    }
}
