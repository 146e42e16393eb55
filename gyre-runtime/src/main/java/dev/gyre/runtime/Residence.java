package dev.gyre.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** What a {@link DeviceCache.Loader} builds its value with. It is valid until the loader returns. */
public final class Residence {
    private final Stream stream;
    private final Scratch memory;
    private final LongConsumer heap;

    Residence(Stream stream, Scratch memory, LongConsumer heap) {
        this.stream = stream;
        this.memory = memory;
        this.heap = heap;
    }

    /** A stream for this load alone. The cache waits for it before anyone sees the value. */
    public Stream stream() {
        return stream;
    }

    /** Device memory that is freed when the value is evicted, or if the load fails. */
    public <T> Span<T> allocate(ElementType<T> type, long count) {
        return memory.allocate(type, count);
    }

    /** As {@link #allocate}, once for each of a host device's {@linkplain HostDevice#nodes() nodes}, in that node's memory. */
    public <T> List<Span<T>> allocateOnEachNode(ElementType<T> type, long count) {
        if (!(stream.device() instanceof HostDevice host)) {
            return List.of(allocate(type, count));
        }
        List<Span<T>> copies = new ArrayList<>();
        for (int node = 0; node < host.nodes(); node++) {
            copies.add(allocate(type, count));
            host.placement.move(copies.getLast().segment(), node);
        }
        return List.copyOf(copies);
    }

    /** As {@link #allocate}, holding what {@code source}, in host memory, holds now. */
    public <T> Span<T> upload(Span<T> source) {
        return memory.upload(source);
    }

    /** Declares, before they are allocated, bytes of the Java heap that the value will hold. Others may be evicted. */
    public void chargeHeap(long bytes) {
        if (bytes < 0 || bytes >= Sizes.MAX) {
            throw new IllegalArgumentException(bytes + " bytes is not a possible size");
        }
        heap.accept(bytes);
    }
}
