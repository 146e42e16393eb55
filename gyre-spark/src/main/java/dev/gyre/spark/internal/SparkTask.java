package dev.gyre.spark.internal;

import dev.gyre.sql.query.method.Split;
import java.io.Serializable;
import java.util.List;

/** The work that gives one file of {@link ScratchFolder}. */
sealed interface SparkTask extends Serializable {
    /** Whether it gives batches of the result, and not a partial aggregate. */
    boolean delivers();

    /** Computes on some of the table. */
    record Scan(List<Split> splits, boolean delivers) implements SparkTask {}

    /** Merges the partial aggregates in the files of earlier tasks. */
    record Merge(List<String> partials, boolean delivers) implements SparkTask {}
}
