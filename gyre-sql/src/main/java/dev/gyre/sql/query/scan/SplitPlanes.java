package dev.gyre.sql.query.scan;

import dev.gyre.spi.ScanRows;
import dev.gyre.spi.scan.ColumnBit;
import dev.gyre.spi.scan.CompiledScan;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.method.HiddenConstants;
import dev.gyre.sql.query.method.RowSet;
import dev.gyre.sql.query.method.SplitRows;
import dev.gyre.sql.query.plan.ClearJoin;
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

/**
 * The planes that a scan reads in one split: the stored ones as they are, those that it makes of clear values, and those of
 * joined tables. Where joins repeat rows, it goes through the stored rows once for each repetition, and a row's
 * <em>position</em> counts through all of those.
 */
final class SplitPlanes {
    /** A row group in one repetition, from its first position on. */
    private record Group(int first, int rows, List<ScanRows.Source> planes) {}

    /** @param partners by position, so many for {@code each} */
    @SuppressWarnings("ArrayRecordComponent")
    private record OtherTable(List<List<ScanRows.Source>> groups, int each, int[] partners) {}

    private final List<RowSet> partitions;
    private final List<Group> groups = new ArrayList<>();
    private final List<OtherTable> joined = new ArrayList<>();
    private final int rows, positions;
    private final HiddenBits hidden;
    private final boolean underPublicKey;

    /** Reads only the row groups in which some row passed the clear filter. */
    SplitPlanes(SplitRows split, ScanInputs inputs, HiddenConstants constants) throws IOException {
        hidden = constants.bits(split.split().file());
        partitions = split.partitions();
        underPublicKey = split.file().underPublicKey();
        List<Integer> sizes = split.shape().groupRows();
        rows = sizes.stream().mapToInt(Integer::intValue).sum();
        BitSet passed = new BitSet(rows);
        for (RowSet partition : partitions) {
            for (int row = 0; row < partition.size(); row++) {
                passed.set(position(partition, row));
            }
        }
        positions = Math.ceilDiv(passed.length(), rows) * rows;
        List<ColumnBit> clearBits = inputs.scan().planes().stream()
                .map(CompiledScan.Input::bit)
                .filter(ColumnBit::clear)
                .toList();
        Map<Integer, @Nullable Object[]> values = new HashMap<>();
        clearBits.forEach(bit -> values.computeIfAbsent(
                bit.column(), id -> evaluate(inputs.clearColumns().get(id))));

        for (int index = 0, row = 0; index < sizes.size(); row += sizes.get(index++)) {
            Map<Integer, ColumnPlanes> stored = new HashMap<>();
            for (int first = row, size = sizes.get(index); first < positions; first += rows) {
                if (passed.get(first, first + size).isEmpty()) {
                    continue;
                }
                Planes clear = clearPlanes(clearBits, values, first, size);
                List<ScanRows.Source> planes = new ArrayList<>();
                for (CompiledScan.Input input : inputs.scan().planes()) {
                    ColumnBit bit = input.bit();
                    if (!bit.clear() && !stored.containsKey(bit.column())) {
                        stored.put(
                                bit.column(), split.file().planes(split.split().firstGroup() + index, bit.column()));
                    }
                    planes.add(
                            bit.clear()
                                    ? new ScanRows.Source(clear, clearBits.indexOf(bit))
                                    : source(Objects.requireNonNull(stored.get(bit.column())), input));
                }
                groups.add(new Group(first, size, planes));
            }
        }
        for (ClearJoin join : inputs.joins()) {
            joined.add(
                    read(split, join, inputs.scan().joined().get(joined.size()).planes()));
        }
    }

    private int position(RowSet some, int row) {
        return some.repetition(row) * rows + some.index(row);
    }

    private static Planes clearPlanes(
            List<ColumnBit> bits, Map<Integer, @Nullable Object[]> values, int first, int size) {
        return Planes.clear(Math.max(1, bits.size()), 1, bits.isEmpty() ? 0 : size, (row, plane) -> {
            ColumnBit bit = bits.get(plane);
            Object value = Objects.requireNonNull(values.get(bit.column()))[first + row];
            return value != null
                            && (bit.bit() == ColumnBit.PRESENT
                                    || Values.number(value).testBit(bit.bit()))
                    ? 1
                    : 0;
        });
    }

    /** A row that lacks a partner reads the table's first row, and the plan ignores what it finds. */
    private OtherTable read(SplitRows split, ClearJoin join, List<CompiledScan.Input> inputs) throws IOException {
        List<List<ScanRows.Source>> sources = new ArrayList<>();
        for (CompiledScan.Input input : inputs) {
            List<ColumnPlanes> column =
                    split.joined().planes(join.source(), input.bit().column());
            for (int group = 0; group < column.size(); group++) {
                if (group == sources.size()) {
                    sources.add(new ArrayList<>());
                }
                sources.get(group).add(source(column.get(group), input));
            }
        }
        List<Integer> ids = join.partnerIds();
        int[] partners = new int[Math.multiplyExact(positions, ids.size())];
        for (RowSet partition : partitions) {
            for (int i = 0; i < ids.size(); i++) {
                int[] some = partition.partners(ids.get(i));
                for (int row = 0; row < some.length; row++) {
                    partners[position(partition, row) * ids.size() + i] = Math.max(0, some[row]);
                }
            }
        }
        return new OtherTable(sources, ids.size(), partners);
    }

    private static ScanRows.Source source(ColumnPlanes column, CompiledScan.Input input) {
        boolean flag = input.bit().bit() == ColumnBit.PRESENT;
        Planes planes = flag ? Objects.requireNonNull(column.present()) : column.values();
        return new ScanRows.Source(
                planes, (flag ? 0 : input.bit().bit()) + (input.coarse() ? planes.count() - planes.bits() : 0));
    }

    private @Nullable Object[] evaluate(Expr clear) {
        @Nullable Object[] values = new Object[positions];
        for (RowSet partition : partitions) {
            List<@Nullable Object> some = partition.values(clear);
            for (int row = 0; row < partition.size(); row++) {
                values[position(partition, row)] = some.get(row);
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
        int[] all = new int[2 * positions];
        Arrays.fill(all, ScanBatch.LEFT_OUT);
        for (Placement.Stretch stretch : placement.stretches()) {
            RowSet some = rows(stretch);
            for (int row = 0; row < some.size(); row++) {
                all[2 * position(some, row)] = stretch.slot();
                all[2 * position(some, row) + 1] = (stretch.place() + (rowByRow ? row : 0)) * span;
            }
        }
        return groups.stream()
                .map(group -> new ScanRows(
                        group.rows(),
                        group.planes(),
                        of(group, all, 2),
                        hidden,
                        joined.stream()
                                .map(table -> new ScanRows.Partners(
                                        table.groups(), of(group, table.partners(), table.each())))
                                .toList()))
                .toList();
    }

    /** A group's part of an array that has so many numbers for each position. */
    private static int[] of(Group group, int[] all, int each) {
        return Arrays.copyOfRange(all, each * group.first(), each * (group.first() + group.rows()));
    }
}
