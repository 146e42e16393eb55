package dev.gyre.runtime;

/**
 * The shape of a CUDA launch.
 *
 * @param sharedBytes dynamic shared memory for each block
 */
public record Grid(
        long blocksX, long blocksY, long blocksZ, int threadsX, int threadsY, int threadsZ, int sharedBytes) {
    /** Refuses what no GPU can launch: over 2^31 - 1 blocks in x or 65,535 in y or z, or over 1,024 threads a block. */
    public Grid {
        requireWithin("blocks in x", blocksX, 0, Integer.MAX_VALUE);
        requireWithin("blocks in y", blocksY, 0, 65_535);
        requireWithin("blocks in z", blocksZ, 0, 65_535);
        requireWithin("threads in x", threadsX, 1, 1024);
        requireWithin("threads in y", threadsY, 1, 1024);
        requireWithin("threads in z", threadsZ, 1, 64);
        requireWithin("threads in a block", (long) threadsX * threadsY * threadsZ, 1, 1024);
        requireWithin("bytes of shared memory", sharedBytes, 0, Integer.MAX_VALUE);
    }

    private static void requireWithin(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException("a launch has " + least + " to " + most + " " + what + ", not " + value);
        }
    }

    /** A row of blocks, each of so many threads. */
    public static Grid of(long blocks, int threads) {
        return new Grid(blocks, 1, 1, threads, 1, 1, 0);
    }

    /** A rectangle of blocks, each of so many threads. */
    public static Grid of(long blocksX, long blocksY, int threads) {
        return new Grid(blocksX, blocksY, 1, threads, 1, 1, 0);
    }

    /** Enough blocks to give each of {@code items} a thread. */
    public static Grid covering(long items, int threads) {
        requireWithin("items", items, 0, Long.MAX_VALUE);
        requireWithin("threads in a block", threads, 1, 1024);
        return of(Math.ceilDiv(items, threads), threads);
    }

    /** With dynamic shared memory. The launch opts in to more than 48 KiB by itself. */
    public Grid withSharedBytes(int bytes) {
        return new Grid(blocksX, blocksY, blocksZ, threadsX, threadsY, threadsZ, bytes);
    }

    boolean isEmpty() {
        return blocksX == 0 || blocksY == 0 || blocksZ == 0;
    }
}
