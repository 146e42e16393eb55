package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.runtime.Span;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A program, and the device memory that one launch of it works on. The sizes agree.
 *
 * @param rows how many rows each block has, from 1 to N
 * @param planes [block][plane][mask, body][N]. Row r is at the coefficient whose index is r's 11 bits reversed. The
 *     body may hold anything where there is no row.
 * @param placements [row][slot, shift], for the rows of all the blocks with no gaps. A row's values go to its slot's
 *     totals, times 2^shift with a shift below N. The slot {@link #LEFT_OUT} drops the row.
 * @param totals [slot][output][mask, body][N], which the rows are added to
 * @param hidden those that the program's selectors name
 * @param partners for each block, one for each of the program's joined tables
 */
public record ScanBatch(
        ScanProgram program,
        List<Integer> rows,
        Span<Long> planes,
        Span<Integer> placements,
        Span<Integer> totals,
        HiddenBits hidden,
        List<Partners> partners) {
    public static final int LEFT_OUT = -1;

    /**
     * What one block's rows read of a joined table.
     *
     * @param planes [stripe][plane][mask, body][N]
     * @param rows [row][partner]: N times its stripe, plus its row there. Only a row that is left out has {@link #LEFT_OUT}
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Partners(Span<Long> planes, int[] rows) {
        /** The branches that lead to the partners of the block's rows from {@code from} to before {@code to}. */
        public PartnerTree tree(int from, int to, JoinedLeaves table) {
            return new PartnerTree(rows, from * table.partners(), to * table.partners());
        }

        private void check(int count, JoinedLeaves table) {
            long stripes = planes.count() / PLANE_WORDS / table.planes();
            if (rows.length != count * table.partners() || Arrays.stream(rows).anyMatch(row -> row >= stripes * N)) {
                throw new IllegalArgumentException("the partners of " + count + " rows do not lie in " + planes);
            }
        }
    }

    /** Words in a plane. */
    public static final int PLANE_WORDS = 2 * N;

    public ScanBatch {
        rows = List.copyOf(rows);
        program.hiddenLeaves().forEach(leaf -> Objects.checkIndex(leaf.bit(), hidden.count()));
        partners = List.copyOf(partners);
        int tables = program.joined().size();
        if (partners.size() != rows.size() * tables) {
            throw new IllegalArgumentException("each block needs its partners in " + tables + " tables");
        }
        for (int i = 0; i < partners.size(); i++) {
            partners.get(i).check(rows.get(i / tables), program.joined().get(i % tables));
        }
        long sum = 0;
        for (int count : rows) {
            if (count < 1 || count > N) throw new IllegalArgumentException("no block has " + count + " rows");
            sum += count;
        }
        if (planes.count() != Math.multiplyExact((long) rows.size() * program.planes(), PLANE_WORDS)
                || placements.count() != 2 * sum
                || totals.count() % ((long) program.outputs() * Total.WORDS) != 0) {
            throw new IllegalArgumentException(
                    "%s, %s and %s do not fit %d rows in %d blocks, with %d planes and %d outputs"
                            .formatted(
                                    planes, placements, totals, sum, rows.size(), program.planes(), program.outputs()));
        }
    }

    /** A batch of a program that reads no hidden bits and no other table. */
    public ScanBatch(
            ScanProgram program,
            List<Integer> rows,
            Span<Long> planes,
            Span<Integer> placements,
            Span<Integer> totals) {
        this(program, rows, planes, placements, totals, HiddenBits.NONE, List.of());
    }

    public List<Partners> partnersOf(int block) {
        int tables = program.joined().size();
        return partners.subList(block * tables, (block + 1) * tables);
    }

    public long slots() {
        return totals.count() / Total.WORDS / program.outputs();
    }

    /** The index of a plane's first word. */
    public long planeAt(int block, int plane) {
        return ((long) block * program.planes() + plane) * PLANE_WORDS;
    }

    /** The index of a total's first word. */
    public long totalAt(int slot, int output) {
        return ((long) slot * program.outputs() + output) * Total.WORDS;
    }

    /** Whether a row with this placement counts. A placement that lies outside the totals is an error. */
    public boolean places(int slot, int shift) {
        return places(slot, shift, slots());
    }

    /** The same, for so many slots. */
    public static boolean places(int slot, int shift, long slots) {
        if (slot == LEFT_OUT) return false;
        if (slot < 0 || slot >= slots || shift < 0 || shift >= N) {
            throw new IllegalArgumentException("no row goes to slot " + slot + " of " + slots + " at " + shift);
        }
        return true;
    }

    public List<Span<?>> spans() {
        return Stream.<Span<?>>concat(
                        Stream.of(planes, placements, totals), partners.stream().map(Partners::planes))
                .toList();
    }
}
