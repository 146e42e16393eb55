package dev.gyre.internal.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static java.util.Objects.requireNonNull;

import dev.gyre.runtime.Span;
import dev.gyre.spi.ScanRows;
import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.JoinedLeaves;
import dev.gyre.tfhe.scan.ScanBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One stripe of a scan's rows, with the stripes of joined tables in which their partners lie. */
final class StoredBlock {
    /** @param rows as in {@link ScanBatch.Partners}, counted through these stripes */
    @SuppressWarnings("ArrayRecordComponent")
    private record Reached(List<StoredStripe> stripes, int[] rows) {}

    private final StoredStripe own;
    private final List<Reached> joined = new ArrayList<>();
    private final int[] placements;
    private final int first, rows;
    private final int[] slots;

    private StoredBlock(ScanRows all, List<JoinedStripes> tables, int first, int rows, int slots) {
        this.own = new StoredStripe(all.planes(), first, rows);
        this.placements = all.placements();
        this.first = first;
        this.rows = rows;
        // Every placement is checked here, since a GPU would not.
        int[] used = new int[rows];
        int count = 0;
        for (int at = 2 * first; at < 2 * (first + rows); at += 2) {
            if (ScanBatch.places(placements[at], placements[at + 1], slots)
                    && (count == 0 || used[count - 1] != placements[at])) {
                used[count++] = placements[at];
            }
        }
        this.slots = Arrays.stream(used, 0, count).sorted().distinct().toArray();
        tables.forEach(table -> joined.add(reach(table)));
    }

    /** The stripes that have a placed row, each without the rows after its last such. */
    static List<StoredBlock> of(ScanRows rows, List<JoinedLeaves> read, int slots) {
        List<JoinedStripes> tables = IntStream.range(0, read.size())
                .mapToObj(table -> new JoinedStripes(
                        rows.partners().get(table), read.get(table).partners()))
                .toList();
        List<StoredBlock> blocks = new ArrayList<>();
        for (int from = 0; from < rows.rows(); from += N) {
            int to = Math.min(from + N, rows.rows());
            while (to > from && rows.placements()[2 * to - 2] == ScanBatch.LEFT_OUT) to--;
            if (to > from) blocks.add(new StoredBlock(rows, tables, from, to - from, slots));
        }
        return blocks;
    }

    private Reached reach(JoinedStripes table) {
        int[] partners = Arrays.copyOfRange(table.partners.rows(), first * table.each, (first + rows) * table.each);
        Map<Integer, Integer> places = new TreeMap<>();
        for (int i = 0; i < partners.length; i++) {
            if (placements[2 * (first + i / table.each)] == ScanBatch.LEFT_OUT) {
                partners[i] = ScanBatch.LEFT_OUT;
                continue;
            }
            int start = table.stripeOf(partners[i]);
            partners[i] += N * places.computeIfAbsent(start, _ -> places.size()) - start;
        }
        StoredStripe[] stripes = new StoredStripe[places.size()];
        places.forEach((start, place) -> stripes[place] = table.stripe(start));
        return new Reached(List.of(stripes), partners);
    }

    int rows() {
        return rows;
    }

    /** The slots that any row goes to. */
    IntStream slots() {
        return Arrays.stream(slots);
    }

    StoredStripe own() {
        return own;
    }

    /** The stripes of each joined table in turn. */
    Stream<StoredStripe> joined() {
        return joined.stream().flatMap(table -> table.stripes().stream());
    }

    /** The planes of all its stripes' columns, used or not. */
    int storedPlanes() {
        return own.storedPlanes()
                + joined().mapToInt(StoredStripe::storedPlanes).reduce(0, Math::addExact);
    }

    int joinedPlanes() {
        return joined().mapToInt(StoredStripe::planes).reduce(0, Math::addExact);
    }

    /** What the kernels need of its partners, if the planes of its {@link #joined} stripes are at the start of these. */
    List<ScanBatch.Partners> partners(Span<Long> planes) {
        List<ScanBatch.Partners> partners = new ArrayList<>();
        long at = 0;
        for (Reached table : joined) {
            long words = (long) Planes.WORDS
                    * table.stripes().stream().mapToInt(StoredStripe::planes).sum();
            partners.add(new ScanBatch.Partners(planes.slice(at, words), table.rows()));
            at += words;
        }
        return partners;
    }

    /** The placements, with each slot replaced by its index in an increasing array. */
    int[] placements(int[] among) {
        int[] renumbered = Arrays.copyOfRange(placements, 2 * first, 2 * (first + rows));
        for (int at = 0; at < renumbered.length; at += 2) {
            if (renumbered[at] != ScanBatch.LEFT_OUT) renumbered[at] = Arrays.binarySearch(among, renumbered[at]);
        }
        return renumbered;
    }

    /** A joined table's stripes, by the numbers of their first rows. Blocks share them. */
    private static final class JoinedStripes {
        final ScanRows.Partners partners;
        final int each;
        private final TreeMap<Integer, List<ScanRows.Source>> groups = new TreeMap<>();
        private final Map<Integer, StoredStripe> stripes = new TreeMap<>();
        private int rows;

        JoinedStripes(ScanRows.Partners partners, int each) {
            this.partners = partners;
            this.each = each;
            for (List<ScanRows.Source> group : partners.groups()) {
                groups.put(rows, group);
                rows = Math.addExact(rows, group.getFirst().planes().rows());
            }
        }

        int stripeOf(int row) {
            int group = requireNonNull(groups.floorKey(Objects.checkIndex(row, rows)));
            return group + (row - group) / N * N;
        }

        StoredStripe stripe(int start) {
            return stripes.computeIfAbsent(start, _ -> {
                Map.Entry<Integer, List<ScanRows.Source>> group = requireNonNull(groups.floorEntry(start));
                int first = start - group.getKey(),
                        all = group.getValue().getFirst().planes().rows();
                return new StoredStripe(group.getValue(), first, Math.min(N, all - first));
            });
        }
    }
}
