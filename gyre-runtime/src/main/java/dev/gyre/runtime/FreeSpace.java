package dev.gyre.runtime;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pool's free blocks, sorted by who may take them. It is guarded by the pool's lock, and never calls a device.
 *
 * <p>A freed block joins its stream's list, where that stream alone can take it. No event is recorded then, which is
 * what makes a free cheap. When somebody else needs the memory, the list is sealed and an event is recorded behind it;
 * once that event is done the blocks are ready for anyone.
 */
final class FreeSpace {
    /** Blocks that are safe once the work now queued on some streams is done. Nothing is added to them. */
    static final class Sealed {
        final FreeList blocks;
        final List<Stream> streams;
        private volatile @Nullable List<Event> fence;

        Sealed(FreeList blocks, List<Stream> streams) {
            this.blocks = blocks;
            this.streams = streams;
        }

        /** Call without the pool's lock. Threads may race here: any events recorded after the sealing will do. */
        List<Event> fence() {
            List<Event> events = fence;
            if (events == null) {
                events = streams.stream().map(Stream::mark).toList();
                fence = events;
            }
            return events;
        }
    }

    /**
     * What waiting for all queued work would leave.
     *
     * @param largest the longest run of free bytes
     * @param releasable the bytes of slabs with nothing in use
     */
    record Survey(long largest, long releasable) {}

    final FreeList ready = new FreeList();
    private final Map<Stream, FreeList> open = new HashMap<>();
    private final Set<Sealed> sealed = new LinkedHashSet<>();

    private @Nullable Stream lastStream;
    private FreeList lastList = ready;

    /** The list that only {@code stream} takes from. */
    FreeList of(Stream stream) {
        if (!stream.equals(lastStream)) {
            lastList = open.computeIfAbsent(stream, _ -> new FreeList());
            lastStream = stream;
        }
        return lastList;
    }

    void add(Allocation freed) {
        Stream first = freed.first;
        if (freed.others != null) {
            FreeList alone = new FreeList();
            alone.add(freed.block);
            sealed.add(new Sealed(alone, freed.users()));
        } else if (first == null || first.isRetired()) {
            ready.add(freed.block);
        } else {
            of(first).add(freed.block);
        }
    }

    /** Seals every stream's list, and returns all that is sealed. */
    List<Sealed> seal() {
        open.forEach((stream, list) -> {
            if (!list.isEmpty()) {
                sealed.add(new Sealed(list, List.of(stream)));
            }
        });
        open.clear();
        lastStream = null;
        return List.copyOf(sealed);
    }

    /** Moves the batches' blocks, unless another thread has already. */
    void unseal(List<Sealed> batches, FreeList into) {
        for (Sealed batch : batches) {
            if (sealed.remove(batch)) {
                batch.blocks.moveTo(into);
            }
        }
    }

    /** Forgets a stream whose work is all done. */
    void retire(Stream stream) {
        FreeList list = open.remove(stream);
        lastStream = null;
        if (list != null) {
            list.moveTo(ready);
        }
    }

    /** Removes the slabs that are wholly free and ready. */
    List<Slab> removeIdleSlabs() {
        List<Slab> idle = new ArrayList<>();
        for (MemoryBlock block : ready.blocks()) {
            if (block.isWholeSlab()) {
                ready.remove(block);
                idle.add(block.slab);
            }
        }
        return idle;
    }

    Survey survey() {
        List<MemoryBlock> free = ready.blocks();
        open.values().forEach(list -> free.addAll(list.blocks()));
        sealed.forEach(batch -> free.addAll(batch.blocks.blocks()));
        long largest = 0;
        long releasable = 0;
        for (MemoryBlock start : free) {
            if (start.before == null || start.before.list == null) {
                long run = 0;
                for (MemoryBlock block = start; block != null && block.list != null; block = block.after) {
                    run += block.bytes;
                }
                largest = Math.max(largest, run);
                releasable += run == start.slab.bytes() ? run : 0;
            }
        }
        return new Survey(largest, releasable);
    }
}
