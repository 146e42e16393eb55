package dev.gyre.runtime;

import static dev.gyre.runtime.ElementType.BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Random operations on a pool, against a model that is only a sorted map of the live spans. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PoolModelTest {
    private static final long LIMIT = 4 << 20;

    private final SplittableRandom random = new SplittableRandom(200_000);
    private final List<Span<Byte>> live = new ArrayList<>();

    /** From each live span's address to its end. */
    private final TreeMap<Long, Long> taken = new TreeMap<>();

    private long inUse;
    private long peak;
    private long allocations;

    private static long rounded(long bytes) {
        return Math.ceilDiv(bytes, 256) * 256;
    }

    /** Mostly small, and now and then a good part of the pool. */
    private long randomSize() {
        return random.nextLong(1, 2L << random.nextInt(8, random.nextInt(40) == 0 ? 20 : 16));
    }

    /** The pool fills and drains in waves. */
    private boolean allocatesAt(int step) {
        return live.isEmpty() || random.nextInt(100) < (step / 2000 % 2 == 0 ? 58 : 42);
    }

    private void add(Span<Byte> span) {
        long start = span.address();
        long end = start + rounded(span.count());
        Map.Entry<Long, Long> below = taken.lowerEntry(end);
        assertEquals(0, start % 256, "alignment");
        assertTrue(below == null || below.getValue() <= start, "two live spans overlap");
        taken.put(start, end);
        live.add(span);
        inUse += end - start;
        peak = Math.max(peak, inUse);
        allocations++;
    }

    private void freeOne(Pool pool) {
        Collections.swap(live, random.nextInt(live.size()), live.size() - 1);
        Span<Byte> span = live.removeLast();
        inUse -= taken.remove(span.address()) - span.address();
        pool.free(span);
    }

    private PoolStatistics checkAccounts(Pool pool) {
        PoolStatistics now = pool.statistics();
        assertEquals(inUse, now.inUse(), "bytes in use");
        assertEquals(peak, now.peakInUse(), "peak");
        assertEquals(allocations, now.allocations(), "allocations");
        assertEquals(allocations - live.size(), now.frees(), "frees");
        assertTrue(inUse <= now.reserved() && now.reserved() <= LIMIT, "bytes reserved");
        return now;
    }

    private void finishWithTheWholePool(Pool pool) {
        while (!live.isEmpty()) {
            freeOne(pool);
        }
        add(pool.allocate(BYTE, LIMIT));
        checkAccounts(pool);
    }

    /** The sizes of the smallest gap between live spans that holds a request, or 0, and of the largest gap. */
    private record Gaps(long best, long largest) {}

    private Gaps gaps(long bytes) {
        long best = 0;
        long largest = 0;
        long end = taken.firstKey();
        for (Map.Entry<Long, Long> span : taken.entrySet()) {
            long gap = span.getKey() - end;
            best = gap >= bytes && (best == 0 || gap < best) ? gap : best;
            largest = Math.max(largest, gap);
            end = span.getValue();
        }
        return new Gaps(best, largest);
    }

    @Test
    void twoHundredThousandOperationsAreBestFitWithExactAccounts() {
        try (Device device = HostDevice.open();
                Pool pool = device.newPool(MemoryKind.DEVICE, new PoolOptions(LIMIT, LIMIT, false))) {
            add(pool.allocate(BYTE, LIMIT));
            long base = taken.firstKey();
            freeOne(pool);
            taken.put(base - 1, base);
            taken.put(base + LIMIT, base + LIMIT + 1);
            int refusals = 0;
            for (int step = 0; step < 200_000; step++) {
                long bytes = randomSize();
                Gaps gaps = gaps(rounded(bytes));
                assertEquals(gaps.largest(), checkAccounts(pool).largestFree(), "largest free block");
                if (!allocatesAt(step)) {
                    freeOne(pool);
                } else if (gaps.best() == 0) {
                    assertThatThrownBy(() -> pool.allocate(BYTE, bytes)).isInstanceOf(OutOfDeviceMemoryException.class);
                    refusals++;
                } else {
                    Span<Byte> span = pool.allocate(BYTE, bytes);
                    long gap = taken.higherKey(span.address())
                            - taken.floorEntry(span.address()).getValue();
                    assertEquals(gaps.best(), gap, "size of the gap chosen");
                    add(span);
                }
            }
            assertThat(refusals).isGreaterThan(100);
            finishWithTheWholePool(pool);
        }
    }

    @OnEveryDevice
    void streamsGrowthAndTrimmingKeepTheAccounts(Device device) {
        List<Stream> streams = new ArrayList<>(List.of(device.stream(), device.stream(), device.stream()));
        try (Pool pool = device.newPool(MemoryKind.DEVICE, new PoolOptions(0, LIMIT, false))) {
            for (int step = 0; step < 20_000; step++) {
                int which = random.nextInt(streams.size());
                int action = random.nextInt(200);
                if (action == 0) {
                    long before = pool.statistics().reserved();
                    assertEquals(before - pool.trim(), pool.statistics().reserved());
                } else if (action == 1) {
                    streams.set(which, device.stream()).close();
                } else if (action < 20 && !live.isEmpty()) {
                    streams.get(which).zero(live.get(random.nextInt(live.size())));
                } else if (allocatesAt(step)) {
                    long bytes = randomSize();
                    try {
                        add(action < 50 ? pool.allocate(BYTE, bytes) : pool.allocate(BYTE, bytes, streams.get(which)));
                    } catch (OutOfDeviceMemoryException e) {
                        assertThat(e.statistics().largestFree()).isLessThan(rounded(bytes));
                        assertThat(e.statistics().reserved() + rounded(bytes)).isGreaterThan(LIMIT);
                    }
                } else {
                    freeOne(pool);
                }
                checkAccounts(pool);
            }
            finishWithTheWholePool(pool);
        }
    }
}
