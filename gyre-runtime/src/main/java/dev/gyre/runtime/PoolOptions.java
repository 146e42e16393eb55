package dev.gyre.runtime;

/**
 * How a pool grows.
 *
 * @param initial the bytes to reserve at once: a multiple of 256
 * @param limit the most bytes that the pool ever reserves; it is rounded down to a multiple of 256
 * @param tracking whether to record where each span was allocated, and put guard bytes on both sides of it
 */
public record PoolOptions(long initial, long limit, boolean tracking) {
    public PoolOptions {
        if (initial < 0 || initial > limit) {
            throw new IllegalArgumentException("a pool cannot start at " + initial + " bytes with a limit of " + limit);
        }
        if (initial % Sizes.ALIGNMENT != 0) {
            throw new IllegalArgumentException("a pool's initial size must be a multiple of 256, not " + initial);
        }
    }
}
