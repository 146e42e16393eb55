package dev.gyre.spi.scan;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What joins add to a scan's rows. A <em>partner</em> is a row of a joined table that a row reads, and any number of rows
 * may share one.
 *
 * @param columns the encrypted columns that are partners', by the ids that the request gives them
 * @param repeats how often one stored row of the scan's own table may enter one total
 * @param ownBit any stored, encrypted bit of that table, which keeps rows with one partner from sharing their noise.
 *     Without one, a total holds far fewer rows
 */
public record ScanJoins(
        List<Other> tables,
        Map<Integer, PartnerColumn> columns,
        int repeats,
        @Nullable ColumnBit ownBit) {
    public static final ScanJoins NONE = new ScanJoins(List.of(), Map.of(), 1, null);

    /**
     * A joined table.
     *
     * @param partners how many each row has there
     * @param publicPlanes whether all of it was encrypted with a public key, and not all with the client key
     */
    public record Other(int partners, boolean publicPlanes) {}

    /**
     * A column of one of a row's partners.
     *
     * @param table its place among the tables
     * @param stored the caller's number for the column in that table
     */
    public record PartnerColumn(int table, int partner, int stored) {}

    /** The column of a bit, if it is a partner's. */
    @Nullable
    PartnerColumn of(ColumnBit bit) {
        return bit.clear() ? null : columns.get(bit.column());
    }
}
