package dev.gyre.internal.schedule;

import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.CastBlocks;
import dev.gyre.internal.data.Casting;
import dev.gyre.internal.data.LoadContext;
import dev.gyre.internal.data.LoadableBlocks;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;

/**
 * Takes a chunk of some columns to their places among a device's blocks: one upload of their stored forms end to end, then
 * each form's own expansion on the device.
 *
 * @param columns for the first row of a chunk, what that chunk needs
 */
public record ColumnUpload(DeviceContext device, LongFunction<List<PlacedColumn>> columns) {
    /** A column, and the number of the block that it is to start at. */
    public record PlacedColumn(BlockColumn column, long firstBlock) {}

    /** A run of blocks, with the word where its payload starts and the word where its blocks will. */
    private record PlacedRun(LoadableBlocks data, long from, long to) {}

    /** Takes a range's chunks of one column, of which a row is {@code valuesARow} values, to the start of the blocks. */
    public static ColumnUpload of(DeviceContext device, BlockColumn column, long valuesARow, ChunkRange range) {
        return new ColumnUpload(
                device,
                first -> List.of(new PlacedColumn(
                        column.slice(first * valuesARow, (first + range.chunkRows()) * valuesARow), 0)));
    }

    /** A buffer for the payloads. If there are several chunks it is staged, so that one uploads while another computes. */
    public static Buffer<Long> payloads(List<ChunkRange> ranges, ToLongFunction<ChunkRange> words) {
        long most = ranges.stream().mapToLong(words).max().orElseThrow();
        return ranges.size() > 1 || ranges.getFirst().chunks() > 1
                ? Buffer.staged("payloads", LONG, most)
                : Buffer.temporary("payloads", LONG, most);
    }

    /** The size of the largest payload among a range's chunks. */
    public long payloadWords(ChunkRange range) {
        return range.firstRows().map(this::payloadWords).max().orElse(0);
    }

    public long payloadWords(long firstRow) {
        List<PlacedRun> runs = runs(firstRow);
        return runs.isEmpty()
                ? 0
                : runs.getLast().from() + payloadWords(runs.getLast().data());
    }

    public Thunk thunk(Scalar firstRow, Buffer<Long> payloads, Buffer<Long> blocks) {
        Buffer<Long> used = payloads.slice(Scalar.of(0), Scalar.computed(frame -> payloadWords(frame.value(firstRow))));
        Thunk upload = Thunk.upload(used, (frame, bytes) -> {
            for (PlacedRun run : runs(frame.value(firstRow))) {
                long size = payloadWords(run.data()) * Long.BYTES;
                run.data().writePayload(bytes.asSlice(run.from() * Long.BYTES, size), words());
            }
        });
        Thunk expand = Thunk.kernel("expand", List.of(payloads, blocks), frame -> {
            for (List<PlacedRun> group : groups(runs(frame.value(firstRow)))) {
                expand(group, device.on(frame.stream()), frame.span(payloads), frame.span(blocks));
            }
        });
        return Thunk.sequence(upload, expand);
    }

    /** Each run by itself, except for neighbours that share their bootstraps. */
    private List<List<PlacedRun>> groups(List<PlacedRun> runs) {
        List<List<PlacedRun>> groups = new ArrayList<>();
        PlacedRun previous = null;
        for (PlacedRun run : runs) {
            if (previous == null || end(previous) != run.to() || !Casting.together(previous.data(), run.data())) {
                groups.add(new ArrayList<>());
            }
            groups.getLast().add(run);
            previous = run;
        }
        return groups;
    }

    private void expand(List<PlacedRun> group, LoadContext place, Span<Long> payloads, Span<Long> blocks) {
        PlacedRun first = group.getFirst();
        PlacedRun last = group.getLast();
        Span<Long> from = payloads.slice(first.from(), last.from() + payloadWords(last.data()) - first.from());
        Span<Long> to = blocks.slice(first.to(), end(last) - first.to());
        if (group.size() == 1) {
            first.data().expand(place, from, to);
        } else {
            Casting.expand(
                    place, group.stream().map(run -> (CastBlocks) run.data()).toList(), from, to);
        }
    }

    private long end(PlacedRun run) {
        return run.to() + (long) run.data().count() * words();
    }

    private List<PlacedRun> runs(long firstRow) {
        List<PlacedRun> runs = new ArrayList<>();
        long from = 0;
        for (PlacedColumn placed : columns.apply(firstRow)) {
            long to = placed.firstBlock() * words();
            for (LoadableBlocks data : placed.column().loadable()) {
                runs.add(new PlacedRun(data, from, to));
                from += payloadWords(data);
                to += (long) data.count() * words();
            }
        }
        return runs;
    }

    private long payloadWords(LoadableBlocks data) {
        return data.payloadWords(words());
    }

    private int words() {
        return device.evaluator().blockWords();
    }
}
