package dev.gyre.internal.engine;

import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.SquashedBlocks;
import dev.gyre.internal.io.KeyId;
import dev.gyre.internal.key.SquashingKey;
import dev.gyre.runtime.Stream;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/** Squashes one column on all of an engine's devices. Each of their streams takes the next chunk when it is free. */
public final class SquashRun {
    private final BlockColumn column;
    private final Runner counter;
    private final AtomicLong nextRow = new AtomicLong();
    private final SortedMap<Long, BlockData> byFirstRow = new ConcurrentSkipListMap<>();

    private SquashRun(BlockColumn column, Progress progress) {
        this.column = column;
        counter = new Runner(progress, Math.multiplyExact(column.rows(), SquashedBlocks.pairs(column.type())));
    }

    /**
     * Checks and plans on the caller's thread, then runs on others.
     *
     * @throws GyreException if the key cannot squash or is another's, or the memory limit or the heap is too small
     */
    public static BlockColumn run(Fleet fleet, BlockColumn column, Progress progress) {
        SquashingKey key = SquashingKey.in(fleet.key());
        KeyId owner = column.requireKey(fleet.key().id(), "the ciphertext", "this engine");
        SquashedBlocks.requireNone(column, "the ciphertext");
        Compression.requireReadable(column, fleet.key(), "the ciphertext");
        SquashRun run = new SquashRun(column, progress);
        List<Callable<Void>> tasks = new ArrayList<>();
        for (Site site : fleet.sites()) {
            SquashChunks chunks = new SquashChunks(site, key.on(site.evaluator()), column.type());
            chunks.requireHeapFor(column.rows());
            long rows = chunks.mostRows();
            for (int i = 0; i < chunks.streams(); i++) {
                tasks.add(() -> {
                    run.work(chunks, rows);
                    return null;
                });
            }
        }
        return fleet.call(() -> {
            run.counter.advance(0);
            Tasks.all(tasks);
            return new BlockColumn(column.type(), owner, List.copyOf(run.byFirstRow.values()));
        });
    }

    private void work(SquashChunks chunks, long rows) throws InterruptedException {
        try (Admission.Ticket _ = Admission.await(chunks.site(), chunks.bytesWithKey(rows));
                Stream stream = chunks.site().device().stream()) {
            for (long first = nextRow.getAndAdd(rows); first < column.rows(); first = nextRow.getAndAdd(rows)) {
                BlockColumn chunk = column.slice(first, Math.min(column.rows(), first + rows));
                byFirstRow.put(first, chunks.squash(stream, chunk, counter::advance));
            }
        }
    }
}
