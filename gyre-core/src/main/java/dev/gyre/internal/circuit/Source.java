package dev.gyre.internal.circuit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One block in each row of a buffer, with a value from 0 to {@link #max()} and at most one bootstrap's noise: an input,
 * a variable of a loop or branch, or the output of a bootstrap. Compares by identity.
 */
public final class Source {
    /** A bootstrap's output. The input's range starts at 0, and the table has an entry for each value in it. */
    public record Lookup(Block input, List<Integer> table) {}

    final int id;
    private final BlockArray buffer;
    private final int position;
    private final int max;
    private final @Nullable Lookup lookup;
    private final int depth;

    Source(int id, BlockArray buffer, int position, int max, @Nullable Lookup lookup) {
        this.id = id;
        this.buffer = buffer;
        this.position = position;
        this.max = max;
        this.lookup = lookup;
        depth = lookup == null ? 0 : lookup.input().depth() + 1;
    }

    public BlockArray buffer() {
        return buffer;
    }

    /** Which block of each of the buffer's rows this is. */
    public int position() {
        return position;
    }

    public int max() {
        return max;
    }

    /** How this is computed, unless it is stored by something other than a bootstrap. */
    public @Nullable Lookup lookup() {
        return lookup;
    }

    /** The length of the longest chain of bootstraps that ends here. */
    public int depth() {
        return depth;
    }
}
