package dev.gyre.spark.internal;

import dev.gyre.sql.query.run.Split;
import java.io.Serializable;
import java.util.List;

/** The work that gives one file of {@link Scratch}. */
sealed interface Task extends Serializable {
    /** Whether it gives batches of the result, and not a partial aggregate. */
    boolean delivers();

    /** Computes on some of the table. */
    record Scan(List<Split> splits, boolean delivers) implements Task {}

    /** Merges the partial aggregates in the files of earlier tasks. */
    record Merge(List<String> partials, boolean delivers) implements Task {}
}
