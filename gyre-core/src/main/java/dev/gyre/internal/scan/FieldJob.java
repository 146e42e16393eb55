package dev.gyre.internal.scan;

import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.IntType;
import dev.gyre.Progress;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.schedule.ChunkRange;
import dev.gyre.internal.schedule.Collector;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.internal.schedule.Job;
import dev.gyre.internal.schedule.Scheduler;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.scan.BootstrapFieldKernels;
import dev.gyre.tfhe.scan.FieldColumn;
import dev.gyre.tfhe.scan.FieldKernels;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Turns fields of a scan's totals into encrypted integers. All columns go together, so that they share their layers. */
public record FieldJob(List<FieldColumn> columns) implements Job<FieldJob.ColumnBlocks> {
    /** Some rows of one column. */
    public record ColumnBlocks(int column, BlockData blocks) {}

    /** Checks, plans and runs. The columns have equally many rows. */
    public static List<BlockColumn> run(Scheduler scheduler, List<FieldColumn> columns, Progress progress) {
        if (columns.isEmpty()) return List.of();
        int rows = columns.getFirst().rows().size();
        if (columns.stream().anyMatch(column -> column.rows().size() != rows)) {
            throw new IllegalArgumentException("columns of fields must have equally many rows");
        }
        scheduler.key().require(ScanningKey.KIND);
        FieldJob job = new FieldJob(columns);
        long blockBytes = LONG.bytes(scheduler.devices().getFirst().evaluator().blockWords());
        Scheduler.requireHeap(rows, job.blocks() * blockBytes, "rows of totals", "scan");
        List<ColumnBlocks> pieces = scheduler.run(job, rows, progress);
        return IntStream.range(0, columns.size())
                .mapToObj(index -> new BlockColumn(
                        IntType.unsigned(columns.get(index).bits()),
                        scheduler.key().id(),
                        pieces.stream()
                                .filter(piece -> piece.column() == index)
                                .map(ColumnBlocks::blocks)
                                .toList()))
                .toList();
    }

    /** The scan's key is used on the host alone. */
    @Override
    public Set<KeyKind<?>> keys() {
        return Set.of(BootstrapKeys.KIND);
    }

    @Override
    public long bytes(DeviceContext device, long rows) {
        long bits = rows * sum(bitsEach -> bitsEach);
        return (BootstrapFieldKernels.scratchBlocks(bits) + rows * blocks()) * Kernels.BLOCK_BYTES
                + device.scratchBytes(bits);
    }

    @Override
    public long cost(DeviceContext device, long rows) {
        return rows * sum(FieldKernels::bootstraps);
    }

    /** A layer has one bootstrap for each row of each column. */
    @Override
    public long width(DeviceContext device) {
        return Math.ceilDiv(device.capacity().width(), columns.size());
    }

    @Override
    public Thunk thunks(DeviceContext device, List<ChunkRange> ranges, Consumer<ColumnBlocks> sink) {
        FieldKernels kernels =
                device.backend().fields(device.evaluator(), device.key().key(ScanningKey.KIND));
        long words = device.evaluator().blockWords();
        Buffer<Long> all = Buffer.temporary("fields", LONG, ranges.getFirst().chunkRows() * blocks() * words);
        return ChunkRange.loops(ranges, (range, firstRow) -> {
            int rows = (int) range.chunkRows();
            Buffer<Long> blocks = all.slice(0, rows * blocks() * words);
            List<Thunk> body = new ArrayList<>();
            body.add(Thunk.kernel("fields", List.of(blocks), frame -> {
                int first = (int) frame.value(firstRow);
                List<FieldColumn> chunk = columns.stream()
                        .map(column -> column.slice(first, rows))
                        .toList();
                kernels.read(frame.stream(), chunk, frame.span(blocks));
            }));
            body.add(Thunk.progress(Scalar.of(cost(device, rows))));
            long first = 0;
            for (int i = 0; i < columns.size(); i++) {
                int column = i;
                long count = (long) rows * columns.get(i).blocks();
                body.add(Collector.EXPANDED.collect(
                        device,
                        blocks.slice(first * words, count * words),
                        count,
                        data -> sink.accept(new ColumnBlocks(column, data))));
                first += count;
            }
            return Thunk.sequence(body);
        });
    }

    /** In a row. */
    private long blocks() {
        return columns.stream().mapToLong(FieldColumn::blocks).sum();
    }

    private long sum(IntToLongFunction ofBits) {
        return columns.stream().mapToInt(FieldColumn::bits).mapToLong(ofBits).sum();
    }
}
