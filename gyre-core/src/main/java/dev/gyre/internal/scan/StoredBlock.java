package dev.gyre.internal.scan;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.spi.ScanRows;
import dev.gyre.tfhe.plane.PlaneKernels;
import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.ScanBatch;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One stripe of a scan's rows, in the stored form, which is its payload: each of its columns in turn. */
final class StoredBlock {
    /** So many neighbouring planes of a column are the program's, from plane {@code to} on. */
    private record PlaneRun(int column, int from, int to, int count) {}

    private final List<Planes> columns;
    private final List<PlaneRun> runs;
    private final int[] placements;
    private final int first, rows;
    private final int[] slots;

    private StoredBlock(List<Planes> columns, List<PlaneRun> runs, int[] placements, int first, int rows, int slots) {
        this.columns = columns.stream().map(column -> column.slice(first, rows)).toList();
        this.runs = runs;
        this.placements = placements;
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
    }

    /** The stripes that have a placed row, each without the rows after its last such. */
    static List<StoredBlock> of(ScanRows rows, int slots) {
        List<Planes> columns =
                rows.planes().stream().map(ScanRows.Source::planes).distinct().toList();
        List<PlaneRun> runs = new ArrayList<>();
        for (int plane = 0; plane < rows.planes().size(); plane++) {
            ScanRows.Source source = rows.planes().get(plane);
            var run = new PlaneRun(columns.indexOf(source.planes()), source.index(), plane, 1);
            if (plane > 0
                    && runs.getLast().column == run.column
                    && runs.getLast().from + runs.getLast().count == run.from) {
                PlaneRun last = runs.removeLast();
                run = new PlaneRun(last.column, last.from, last.to, last.count + 1);
            }
            runs.add(run);
        }
        List<StoredBlock> blocks = new ArrayList<>();
        for (int from = 0; from < rows.rows(); from += N) {
            int to = Math.min(from + N, rows.rows());
            while (to > from && rows.placements()[2 * to - 2] == ScanBatch.LEFT_OUT) to--;
            if (to > from) blocks.add(new StoredBlock(columns, runs, rows.placements(), from, to - from, slots));
        }
        return blocks;
    }

    int rows() {
        return rows;
    }

    /** The slots that any row goes to. */
    IntStream slots() {
        return Arrays.stream(slots);
    }

    /** The planes of all its columns, used or not. */
    int storedPlanes() {
        return columns.stream().mapToInt(Planes::count).sum();
    }

    long payloadWords() {
        return columns.stream().mapToLong(Planes::payloadWords).sum();
    }

    /** The placements, with each slot replaced by its index in an increasing array. */
    int[] placements(int[] among) {
        int[] renumbered = Arrays.copyOfRange(placements, 2 * first, 2 * (first + rows));
        for (int at = 0; at < renumbered.length; at += 2) {
            if (renumbered[at] != ScanBatch.LEFT_OUT) renumbered[at] = Arrays.binarySearch(among, renumbered[at]);
        }
        return renumbered;
    }

    void writePayload(MemorySegment target) {
        long word = 0;
        for (Planes column : columns) {
            column.writePayload(target.asSlice(LONG.bytes(word)));
            word += column.payloadWords();
        }
    }

    /** Queues making the program's planes from the payload. A column that is used whole and in order needs no copy. */
    void expand(PlaneKernels kernels, Stream stream, Span<Long> payload, Span<Long> planes) {
        long word = 0;
        for (int c = 0; c < columns.size(); c++) {
            int index = c, count = columns.get(c).count();
            List<PlaneRun> own =
                    runs.stream().filter(run -> run.column == index).toList();
            Span<Long> stored = payload.slice(word, columns.get(c).payloadWords());
            word += stored.count();
            if (own.size() == 1 && own.getFirst().count == count) {
                kernels.expand(stream, columns.get(c), stored, some(planes, own.getFirst().to, count), count);
                continue;
            }
            try (Scratch scratch = stream.scratch()) {
                Span<Long> whole = scratch.allocate(LONG, (long) count * Planes.WORDS);
                kernels.expand(stream, columns.get(c), stored, whole, count);
                own.forEach(run -> stream.copy(some(whole, run.from, run.count), some(planes, run.to, run.count)));
            }
        }
    }

    private static Span<Long> some(Span<Long> planes, long first, long count) {
        return planes.slice(first * Planes.WORDS, count * Planes.WORDS);
    }
}
