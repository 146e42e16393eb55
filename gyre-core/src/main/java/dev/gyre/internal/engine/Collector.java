package dev.gyre.internal.engine;

import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Thunk;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Takes a chunk's results off the device, in one of the forms of {@link BlockData}. */
@FunctionalInterface
public interface Collector {
    /** Takes blocks as they are. */
    Collector EXPANDED = Collector::download;

    /** A thunk that hands the {@code count} blocks of a buffer to {@code sink}, in order. */
    Thunk collect(Site site, Buffer<Long> blocks, long count, Consumer<BlockData> sink);

    private static Thunk download(Site site, Buffer<Long> blocks, long count, Consumer<BlockData> sink) {
        int words = site.evaluator().blockWords();
        // Arrays of 32 MB, which any collector can place.
        long step = (1 << 22) / words;
        List<Thunk> downloads = new ArrayList<>();
        for (long first = 0; first < count; first += step) {
            downloads.add(Thunk.download(
                    blocks.slice(first * words, Math.min(step, count - first) * words),
                    (_, bytes) -> sink.accept(
                            new ExpandedBlocks(MemorySegment.ofArray(bytes.toArray(ValueLayout.JAVA_LONG)), words))));
        }
        return Thunk.sequence(downloads);
    }
}
