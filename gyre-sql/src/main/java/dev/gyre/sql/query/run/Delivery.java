package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.Progress;
import dev.gyre.sql.query.result.Batch;
import java.util.Map;

/**
 * The form in which encrypted values leave the server. Every ciphertext of a result file has come through exactly one of
 * {@link #compute} and {@link #finish}, and nothing is computed on it afterwards. Several threads call at once.
 */
public interface Delivery {
    /** Values leave as they are. */
    Delivery PLAIN = new Delivery() {};

    /** The most blocks that one run gives for the result, which is 256 MiB as the device holds them. */
    long BATCH_BLOCKS = 16_384;

    /** Refuses an engine whose key cannot give this form. It is called before any work. */
    default void check(Engine engine) {}

    /** What this form comes to with an engine's key. The other methods are called on that. */
    default Delivery on(Engine engine) {
        return this;
    }

    /** Runs a program whose outputs are rows of the result. */
    default Map<String, Ciphertext> compute(
            Engine engine, Program program, Map<String, Ciphertext> inputs, Progress progress) {
        return engine.run(program, inputs, progress);
    }

    /** Takes values that are already there: merged aggregates, or a table's column that is still seeded. */
    default Ciphertext finish(Engine engine, Ciphertext values, Progress progress) {
        return values;
    }

    /** What this form adds to the bootstraps for each value of the result. */
    default long bootstraps(IntType type) {
        return 0;
    }

    /** The most rows to deliver at once, if each has so many blocks that are computed, and so many that are copied. */
    default long batchRows(long computedBlocks, long copiedBlocks) {
        return computedBlocks == 0 ? Batch.MAX_ROWS : Math.max(1, BATCH_BLOCKS / computedBlocks);
    }
}
