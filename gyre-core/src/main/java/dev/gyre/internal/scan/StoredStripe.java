package dev.gyre.internal.scan;

import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.spi.ScanRows;
import dev.gyre.tfhe.plane.PlaneKernels;
import dev.gyre.tfhe.plane.Planes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The planes that a program reads of one stripe, in the stored form, which is its payload: each of their columns in turn. */
final class StoredStripe {
    /** So many neighbouring planes of a column are the program's, from plane {@code to} on. */
    private record PlaneRun(int column, int from, int to, int count) {}

    private final List<Planes> columns;
    private final List<PlaneRun> runs = new ArrayList<>();
    private final int planes;

    /** So many rows of some planes, from the start of a stripe. */
    StoredStripe(List<ScanRows.Source> sources, int first, int rows) {
        List<Planes> whole =
                sources.stream().map(ScanRows.Source::planes).distinct().toList();
        columns = whole.stream().map(column -> column.slice(first, rows)).toList();
        planes = sources.size();
        for (int plane = 0; plane < planes; plane++) {
            ScanRows.Source source = sources.get(plane);
            var run = new PlaneRun(whole.indexOf(source.planes()), source.index(), plane, 1);
            if (plane > 0
                    && runs.getLast().column == run.column
                    && runs.getLast().from + runs.getLast().count == run.from) {
                PlaneRun last = runs.removeLast();
                run = new PlaneRun(last.column, last.from, last.to, last.count + 1);
            }
            runs.add(run);
        }
    }

    /** Those that the program reads. */
    int planes() {
        return planes;
    }

    /** The planes of all its columns, used or not. */
    int storedPlanes() {
        return columns.stream().mapToInt(Planes::count).sum();
    }

    long payloadWords() {
        return columns.stream().mapToLong(Planes::payloadWords).sum();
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
