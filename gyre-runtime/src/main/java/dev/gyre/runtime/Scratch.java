package dev.gyre.runtime;

import java.util.ArrayList;
import java.util.List;

/**
 * Spans that are freed together when a scope ends, however it ends. Work that uses them may still be queued then.
 *
 * {@snippet :
 * try (Scratch scratch = stream.scratch()) {
 *     Span<Long> words = scratch.allocate(ElementType.LONG, 2049);
 *     stream.fill(words, 7L);
 * }
 * }
 */
public final class Scratch implements AutoCloseable {
    private record Owned(Pool pool, Span<?> span) {}

    private final Stream stream;
    private final List<Owned> owned = new ArrayList<>();
    private boolean closed;

    Scratch(Stream stream) {
        this.stream = stream;
    }

    /** Device memory with undefined contents, for work queued on the stream from now on. */
    public <T> Span<T> allocate(ElementType<T> type, long count) {
        Pool pool = stream.device().memory();
        return own(pool, pool.allocate(type, count, stream));
    }

    /** Device memory that holds what {@code source}, in host memory, holds now. */
    public <T> Span<T> upload(Span<T> source) {
        Span<T> span = allocate(source.type(), source.count());
        stream.upload(source, span);
        return span;
    }

    /** Pinned memory with undefined contents, which the host may write at once. */
    public <T> Span<T> pinned(ElementType<T> type, long count) {
        Pool pool = stream.device().pinned();
        return own(pool, pool.allocate(type, count));
    }

    private synchronized <T> Span<T> own(Pool pool, Span<T> span) {
        if (closed) {
            pool.free(span);
            throw new IllegalStateException("the scratch scope is closed");
        }
        owned.add(new Owned(pool, span));
        return span;
    }

    synchronized List<Span<?>> spans() {
        return owned.stream().<Span<?>>map(Owned::span).toList();
    }

    /** Frees the spans without waiting, apart from any that the caller has freed already. */
    @Override
    public synchronized void close() {
        closed = true;
        while (!owned.isEmpty()) {
            Owned last = owned.removeLast();
            Allocation allocation = last.span().allocation;
            if (allocation != null && !allocation.freed) {
                last.pool().free(last.span());
            }
        }
    }
}
