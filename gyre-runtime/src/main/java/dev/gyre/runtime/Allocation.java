package dev.gyre.runtime;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A block that a pool gave out, and the streams whose work may touch it. A free is ordered behind all of them. */
final class Allocation {
    final Pool pool;

    /** It may stand for other memory once this is freed. */
    final MemoryBlock block;

    /** The stream on which earlier owners' work may still be queued, if the block was reused in stream order. */
    private final @Nullable Stream inherited;

    /** Nearly every allocation has one user, which costs no lock and no list. */
    @Nullable
    Stream first;

    @Nullable
    List<Stream> others;

    /** Written under the pool's lock. */
    boolean freed;

    Allocation(Pool pool, MemoryBlock block, @Nullable Stream first, @Nullable Stream inherited) {
        this.pool = pool;
        this.block = block;
        this.first = first;
        this.inherited = inherited;
    }

    /** Call under the pool's lock. */
    void markFreed(Span<?> span) {
        if (freed) {
            throw new IllegalStateException(span + " was already freed");
        }
        freed = true;
    }

    void usedOn(Stream stream) {
        if (stream.equals(first)) {
            return;
        }
        synchronized (this) {
            if (users().contains(stream)) {
                return;
            }
            if (inherited != null) {
                stream.follow(inherited.mark());
            }
            if (first == null) {
                first = stream;
                return;
            }
            List<Stream> more = new ArrayList<>(others == null ? List.of() : others);
            more.removeIf(Stream::isRetired);
            more.add(stream);
            others = more;
        }
    }

    List<Stream> users() {
        List<Stream> all = new ArrayList<>(others == null ? List.of() : others);
        if (first != null) {
            all.addFirst(first);
        }
        return all;
    }
}
