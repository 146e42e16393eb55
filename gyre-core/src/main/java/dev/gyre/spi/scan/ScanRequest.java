package dev.gyre.spi.scan;

import java.util.List;

/**
 * What a scan is to compute: some sums over the rows that pass a filter, for each combination of the keys' cells.
 *
 * @param rows how many the whole table has, with those that joins repeat
 * @param scans at least as many as the statement has. They share its chance of a wrong total equally
 * @param rowsInTotal the most rows that the caller would put in one total
 * @param rowByRow whether each row takes a place of its own in a total, so that a field holds one row's value
 * @param publicPlanes whether the table was encrypted with a public key
 * @param asBlocks whether totals are turned into blocks
 */
public record ScanRequest(
        RowCondition filter,
        List<GroupingKey> keys,
        List<Sum> sums,
        long rows,
        int scans,
        int rowsInTotal,
        boolean rowByRow,
        boolean publicPlanes,
        boolean asBlocks,
        ScanJoins joins) {
    /** A measure, with further keys of its own. A count by a column's value gives that column's least and greatest. */
    public record Sum(RowMeasure measure, List<GroupingKey> keys) {}
}
