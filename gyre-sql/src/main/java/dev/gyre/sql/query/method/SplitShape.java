package dev.gyre.sql.query.method;

import java.util.List;

/**
 * A split's sizes, which are all that its cost depends on. A <em>partition</em> is the rows of a split that pass the
 * clear filter and have equal clear keys.
 *
 * @param groupRows the rows that each row group stores
 * @param partitions the rows of each partition, in the order of their first rows; none is empty
 */
public record SplitShape(int file, List<Integer> groupRows, List<Integer> partitions) {}
