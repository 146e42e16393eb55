package dev.gyre.spi;

import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.HiddenBits;
import dev.gyre.tfhe.scan.ScanBatch;
import java.util.List;
import java.util.Objects;

/**
 * Rows for a scan, such as a row group's. It takes the array over.
 *
 * @param planes one for each plane of the program. All hold these rows, from the start of a stripe.
 * @param placements a slot and a shift for each row, as in {@link ScanBatch}
 * @param hidden the query's constants, which are the same for all the rows of one scan
 */
@SuppressWarnings("ArrayRecordComponent")
public record ScanRows(int rows, List<Source> planes, int[] placements, HiddenBits hidden) {
    /** One of the planes of a column, which may be stored or clear. */
    public record Source(Planes planes, int index) {
        public Source {
            Objects.checkIndex(index, planes.count());
        }
    }

    public ScanRows {
        planes = List.copyOf(planes);
        if (placements.length != 2L * rows
                || planes.stream()
                        .map(Source::planes)
                        .anyMatch(column -> column.firstRow() != 0 || column.rows() != rows)) {
            throw new IllegalArgumentException("the planes and placements are not those of " + rows + " rows");
        }
    }
}
