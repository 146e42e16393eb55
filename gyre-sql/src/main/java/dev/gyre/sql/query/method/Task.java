package dev.gyre.sql.query.method;

import java.util.List;
import java.util.function.BiFunction;

/**
 * A part of a split's work. Several tasks compute side by side.
 *
 * @param cost includes the size of what goes straight to the result: rows and totals. It leaves out merging and
 *     delivering aggregates in blocks
 * @param merged if it gives aggregates in blocks: for each {@link RowSet} of each of its partials in turn, the place of
 *     that set's partition in the split. Merging is priced from this
 */
public record Task<D>(QueryCost cost, List<Integer> merged, BiFunction<D, Session, List<Partial>> compute) {}
