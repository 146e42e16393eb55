package dev.gyre.internal.schedule;

import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Thunk;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Takes a chunk's results off the device, in one of the forms of {@link BlockData}. */
@FunctionalInterface
public interface Collector {
    /** Takes blocks as they are. */
    Collector EXPANDED = Collector::download;

    /** A thunk that hands the {@code count} blocks of a buffer to {@code sink}, in order. */
    Thunk collect(DeviceContext device, Buffer<Long> blocks, long count, Consumer<BlockData> sink);

    /** The kinds of key that it uses. */
    default Set<KeyKind<?>> keys() {
        return Set.of();
    }

    /** The most device memory that collecting so many blocks takes. */
    default long bytes(long blocks) {
        return 0;
    }

    private static Thunk download(DeviceContext device, Buffer<Long> blocks, long count, Consumer<BlockData> sink) {
        int words = device.evaluator().blockWords();
        // 32 MB of pinned memory at a time.
        long step = (1L << 22) / words;
        List<Thunk> downloads = new ArrayList<>();
        for (long first = 0; first < count; first += step) {
            downloads.add(Thunk.download(
                    blocks.slice(first * words, Math.min(step, count - first) * words),
                    (_, bytes) -> toHeap(bytes, words).forEach(sink)));
        }
        return Thunk.sequence(downloads);
    }

    /** Touching fresh heap is slower than the bus, so all cores copy, 2 MB at a time. */
    private static List<ExpandedBlocks> toHeap(MemorySegment bytes, int words) {
        long piece = (1L << 18) / words * words * Long.BYTES;
        return LongStream.range(0, Math.ceilDiv(bytes.byteSize(), piece))
                .parallel()
                .mapToObj(i -> bytes.asSlice(i * piece, Math.min(piece, bytes.byteSize() - i * piece)))
                .map(part -> new ExpandedBlocks(MemorySegment.ofArray(part.toArray(ValueLayout.JAVA_LONG)), words))
                .toList();
    }
}
