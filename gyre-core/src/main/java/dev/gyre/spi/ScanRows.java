package dev.gyre.spi;

import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.HiddenBits;
import dev.gyre.tfhe.scan.JoinedLeaves;
import dev.gyre.tfhe.scan.ScanBatch;
import dev.gyre.tfhe.scan.ScanProgram;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Rows for a scan, such as a row group's. It takes the array over.
 *
 * @param planes one for each plane of the program. All hold these rows, from the start of a stripe.
 * @param placements a slot and a shift for each row, as in {@link ScanBatch}
 * @param hidden the query's constants, which are the same for all the rows of one scan
 * @param partners one for each of the program's joined tables
 */
@SuppressWarnings("ArrayRecordComponent")
public record ScanRows(int rows, List<Source> planes, int[] placements, HiddenBits hidden, List<Partners> partners) {
    /**
     * What the rows read of a joined table.
     *
     * @param groups all that table's rows, in pieces that each start a stripe. A piece has a source for each plane
     * @param rows [row][partner]: its number, counted through the pieces. A row that is left out may have any
     */
    public record Partners(List<List<Source>> groups, int[] rows) {
        private boolean fit(JoinedLeaves table, int count) {
            return rows.length == (long) count * table.partners()
                    && groups.stream()
                            .allMatch(group -> group.size() == table.planes()
                                    && hold(group, group.getFirst().planes().rows()));
        }
    }

    /** One of the planes of a column, which may be stored or clear. */
    public record Source(Planes planes, int index) {
        public Source {
            Objects.checkIndex(index, planes.count());
        }
    }

    /** Rows for a program that reads no other table. */
    public ScanRows(int rows, List<Source> planes, int[] placements, HiddenBits hidden) {
        this(rows, planes, placements, hidden, List.of());
    }

    public ScanRows {
        partners = List.copyOf(partners);
        planes = List.copyOf(planes);
        if (placements.length != 2L * rows || !hold(planes, rows)) {
            throw new IllegalArgumentException("the planes and placements are not those of " + rows + " rows");
        }
    }

    /** Whether they have the planes and the partners that a program reads. */
    public boolean fit(ScanProgram program) {
        return planes.size() == program.planes()
                && partners.size() == program.joined().size()
                && IntStream.range(0, partners.size())
                        .allMatch(table ->
                                partners.get(table).fit(program.joined().get(table), rows));
    }

    private static boolean hold(List<Source> planes, int rows) {
        return planes.stream().map(Source::planes).allMatch(column -> column.firstRow() == 0 && column.rows() == rows);
    }
}
