package dev.gyre.sql.query.scan;

import dev.gyre.spi.ScanRows;
import dev.gyre.spi.scan.ColumnBit;
import dev.gyre.spi.scan.CompiledScan;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.method.HiddenConstants;
import dev.gyre.sql.query.method.RowSet;
import dev.gyre.sql.query.method.SplitRows;
import dev.gyre.sql.table.ColumnPlanes;
import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.HiddenBits;
import dev.gyre.tfhe.scan.ScanBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The planes that a scan reads in one split: the stored ones as they are, and those that it makes of clear values. */
final class SplitPlanes {
    private record Group(int first, int rows, List<ScanRows.Source> planes) {}

    private final List<RowSet> partitions;
    private final List<Group> groups = new ArrayList<>();
    private final int rows;
    private final HiddenBits hidden;
    private final boolean underPublicKey;

    /** Reads only the row groups in which some row passed the clear filter. */
    SplitPlanes(SplitRows split, List<CompiledScan.Input> inputs, List<Expr> clearColumns, HiddenConstants constants)
            throws IOException {
        hidden = constants.bits(split.split().file());
        partitions = split.partitions();
        underPublicKey = split.file().underPublicKey();
        List<Integer> sizes = split.shape().groupRows();
        rows = sizes.stream().mapToInt(Integer::intValue).sum();
        BitSet passed = new BitSet(rows);
        for (RowSet partition : partitions) {
            for (int row = 0; row < partition.size(); row++) {
                passed.set(partition.index(row));
            }
        }
        List<ColumnBit> clearBits = inputs.stream()
                .map(CompiledScan.Input::bit)
                .filter(ColumnBit::clear)
                .toList();
        Map<Integer, @Nullable Object[]> values = new HashMap<>();
        clearBits.forEach(bit -> values.computeIfAbsent(bit.column(), id -> evaluate(clearColumns.get(id))));

        for (int index = 0, first = 0; index < sizes.size(); first += sizes.get(index++)) {
            int start = first, size = sizes.get(index);
            if (passed.get(first, first + size).isEmpty()) {
                continue;
            }
            Planes clear =
                    Planes.clear(Math.max(1, clearBits.size()), 1, clearBits.isEmpty() ? 0 : size, (row, plane) -> {
                        ColumnBit bit = clearBits.get(plane);
                        Object value = Objects.requireNonNull(values.get(bit.column()))[start + row];
                        return value != null
                                        && (bit.bit() == ColumnBit.PRESENT
                                                || Values.number(value).testBit(bit.bit()))
                                ? 1
                                : 0;
                    });
            Map<Integer, ColumnPlanes> stored = new HashMap<>();
            List<ScanRows.Source> planes = new ArrayList<>();
            for (CompiledScan.Input input : inputs) {
                ColumnBit bit = input.bit();
                if (!bit.clear() && !stored.containsKey(bit.column())) {
                    stored.put(bit.column(), split.file().planes(split.split().firstGroup() + index, bit.column()));
                }
                planes.add(
                        bit.clear()
                                ? new ScanRows.Source(clear, clearBits.indexOf(bit))
                                : source(Objects.requireNonNull(stored.get(bit.column())), input));
            }
            groups.add(new Group(first, size, planes));
        }
    }

    private static ScanRows.Source source(ColumnPlanes column, CompiledScan.Input input) {
        boolean flag = input.bit().bit() == ColumnBit.PRESENT;
        Planes planes = flag ? Objects.requireNonNull(column.present()) : column.values();
        return new ScanRows.Source(
                planes, (flag ? 0 : input.bit().bit()) + (input.coarse() ? planes.count() - planes.bits() : 0));
    }

    private @Nullable Object[] evaluate(Expr clear) {
        @Nullable Object[] values = new Object[rows];
        for (RowSet partition : partitions) {
            List<@Nullable Object> some = partition.values(clear);
            for (int row = 0; row < partition.size(); row++) {
                values[partition.index(row)] = some.get(row);
            }
        }
        return values;
    }

    boolean underPublicKey() {
        return underPublicKey;
    }

    RowSet rows(Placement.Stretch stretch) {
        return partitions.get(stretch.partition()).slice(stretch.from(), stretch.to());
    }

    /** All of a placement's rows, if they are of one partition. */
    RowSet rows(Placement placement) {
        Placement.Stretch first = placement.stretches().getFirst();
        return partitions
                .get(first.partition())
                .slice(first.from(), placement.stretches().getLast().to());
    }

    /**
     * The planes with each row's slot and shift.
     *
     * @param span the bits from one place to the next
     */
    List<ScanRows> placed(Placement placement, int span, boolean rowByRow) {
        int[] all = new int[2 * rows];
        Arrays.fill(all, ScanBatch.LEFT_OUT);
        for (Placement.Stretch stretch : placement.stretches()) {
            RowSet some = rows(stretch);
            for (int row = 0; row < some.size(); row++) {
                all[2 * some.index(row)] = stretch.slot();
                all[2 * some.index(row) + 1] = (stretch.place() + (rowByRow ? row : 0)) * span;
            }
        }
        return groups.stream()
                .map(group -> new ScanRows(
                        group.rows(),
                        group.planes(),
                        Arrays.copyOfRange(all, 2 * group.first(), 2 * (group.first() + group.rows())),
                        hidden))
                .toList();
    }
}
