package dev.gyre.sql.query.method;

import dev.gyre.Engine;
import java.io.IOException;
import java.util.List;

/**
 * A way to compute some of a plan's secret columns, compiled for that plan. It is immutable, and equal arguments give
 * an equal method on any machine.
 *
 * <p>A method cuts a split into {@linkplain Task tasks} from its sizes alone. A query's price is the sum of those tasks'
 * costs, and running it runs the same tasks, so the two cannot drift apart.
 *
 * @param <D> a split's encrypted data in memory
 */
public interface Method<D> {
    /** The plan's columns that it computes. */
    List<Integer> columns();

    /** Whether its partials are blocks, which the server merges, and not totals, which the key holder adds up. */
    boolean givesBlocks();

    /** The most rows that it wants in a split. A split is never less than a row group. */
    long splitRows();

    /** About the bytes of the heap that each row of a split takes once it is {@linkplain #read read}. */
    long rowBytes();

    /** The searches whose outputs it reads from {@link SplitRows#codes}. Each runs once for a file. */
    default List<DictionaryLookup> lookups() {
        return List.of();
    }

    /** The work for one split. If the plan gives rows, the tasks give them in order. */
    List<Task<D>> tasks(SplitShape shape, Engine engine);

    /** Loads what a split's tasks need. Earlier splits' tasks run meanwhile. */
    D read(SplitRows split, Session session) throws IOException;

    /** Any sentences that {@code explain} should add to the method's cost. */
    default List<String> explain() {
        return List.of();
    }
}
