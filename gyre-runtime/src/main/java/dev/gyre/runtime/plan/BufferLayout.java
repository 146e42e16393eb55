package dev.gyre.runtime.plan;

import dev.gyre.runtime.plan.Liveness.Interval;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where each temporary lies in one block of memory. The largest are placed first, each at the lowest offset that is
 * clear of all that are live with it.
 *
 * @param bytes the size of the block
 */
record BufferLayout(Map<Buffer<?>, Place> places, long bytes) {
    private static final long ALIGNMENT = 256;

    /** A staged buffer's second copy lies {@code stride} bytes after its first. */
    record Place(long offset, long count, long stride) {}

    private record Item(Buffer<?> buffer, Interval live, long count, long stride, long bytes) {}

    private record Taken(long start, long end, Interval live) {}

    static BufferLayout of(Map<Buffer<?>, Interval> intervals) {
        List<Item> items = new ArrayList<>();
        intervals.forEach((buffer, live) -> {
            if (buffer.origin instanceof Buffer.Origin.Temporary(long count, boolean staged)) {
                long stride = Math.ceilDiv(buffer.type().bytes(count), ALIGNMENT) * ALIGNMENT;
                items.add(new Item(buffer, live, count, stride, add(stride, staged ? stride : 0)));
            }
        });
        items.sort(Comparator.comparingLong(Item::bytes).reversed());
        Map<Buffer<?>, Place> places = new HashMap<>();
        List<Taken> taken = new ArrayList<>();
        long total = 0;
        for (Item item : items) {
            long offset = 0;
            for (Taken other : taken) {
                if (other.live().meets(item.live()) && other.start() < add(offset, item.bytes())) {
                    offset = Math.max(offset, other.end());
                }
            }
            places.put(item.buffer(), new Place(offset, item.count(), item.stride()));
            taken.add(new Taken(offset, add(offset, item.bytes()), item.live()));
            taken.sort(Comparator.comparingLong(Taken::start));
            total = Math.max(total, offset + item.bytes());
        }
        return new BufferLayout(Map.copyOf(places), total);
    }

    private static long add(long a, long b) {
        if (a > Long.MAX_VALUE - b) {
            throw new IllegalArgumentException("the plan's temporaries need more than 2^63 bytes");
        }
        return a + b;
    }
}
