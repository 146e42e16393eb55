package dev.gyre.internal.compile;

import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Hands out runs of block numbers, best fit first, from a span that grows as needed. */
final class Arena {
    private record Gap(long first, long size) {
        long end() {
            return first + size;
        }
    }

    private final NavigableMap<Long, Gap> byAddress = new TreeMap<>();
    private final NavigableSet<Gap> bySize =
            new TreeSet<>(Comparator.comparingLong(Gap::size).thenComparingLong(Gap::first));
    private long size;

    /** The size that the span has grown to. */
    long size() {
        return size;
    }

    long allocate(long blocks) {
        Gap gap = bySize.ceiling(new Gap(0, blocks));
        if (gap == null) {
            Map.Entry<Long, Gap> last = byAddress.lastEntry();
            gap = last != null && last.getValue().end() == size ? last.getValue() : new Gap(size, 0);
            size = Math.addExact(gap.first(), blocks);
        }
        remove(gap);
        add(gap.first() + blocks, gap.end());
        return gap.first();
    }

    void free(long first, long blocks) {
        long start = first;
        long end = first + blocks;
        Map.Entry<Long, Gap> before = byAddress.lowerEntry(first);
        if (before != null && before.getValue().end() == first) {
            start = before.getKey();
            remove(before.getValue());
        }
        Gap after = byAddress.get(end);
        if (after != null) {
            end = after.end();
            remove(after);
        }
        add(start, end);
    }

    private void add(long first, long end) {
        if (end > first) {
            Gap gap = new Gap(first, end - first);
            byAddress.put(first, gap);
            bySize.add(gap);
        }
    }

    private void remove(Gap gap) {
        byAddress.remove(gap.first());
        bySize.remove(gap);
    }
}
