package dev.gyre.runtime;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Values that are costly to put on a device, such as keys: each is loaded once, on first use, and shared by all
 * streams. When the device's memory runs short the least recently used goes, never one that is leased or that queued
 * work still needs. Values in the Java heap are kept within half the heap, and the device's limit, in the same way.
 */
public final class DeviceCache {
    /**
     * Builds a value on the calling thread.
     *
     * @param <V> the value's type
     */
    @FunctionalInterface
    public interface Loader<V> {
        V load(Residence residence);
    }

    /**
     * The cache at one instant.
     *
     * @param bytes of device memory and Java heap that the resident values hold
     * @param loads that succeeded
     */
    public record Statistics(long values, long bytes, long hits, long loads, long evictions) {}

    private record Loaded(Object value, Scratch memory, List<Span<?>> spans) {}

    /** Guarded by the cache's monitor. */
    private static final class Entry {
        final Object id;
        final CompletableFuture<Boolean> settled = new CompletableFuture<>();

        /** For each stream, the end of its latest work under a lease that is now closed. */
        final Map<Stream, Event> lastUse = new HashMap<>();

        @Nullable
        Loaded loaded;

        long heapBytes;
        int leases;

        Entry(Object id) {
            this.id = id;
        }

        long deviceBytes() {
            return loaded == null
                    ? 0
                    : loaded.spans().stream().mapToLong(Span::bytes).sum();
        }
    }

    private final Device device;

    /** Least recently used first. */
    private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

    private long hits;
    private long loads;
    private long evictions;

    DeviceCache(Device device) {
        this.device = device;
    }

    /**
     * The value known by {@code id}, for work about to be queued on {@code stream}. If it is not resident, one caller
     * loads it while the others wait. A load that throws leaves nothing behind, and the next caller tries again.
     *
     * @param id compared by {@code equals} and kept while the value is: a hash of the material, not the material
     */
    public <V> Lease<V> lease(Object id, Class<V> type, Stream stream, Loader<? extends V> loader) {
        if (!device.equals(stream.device())) {
            throw new IllegalArgumentException(
                    "the cache of " + device.name() + " cannot serve another device's stream");
        }
        while (true) {
            stream.requireOpen();
            Entry entry;
            boolean mine;
            synchronized (this) {
                mine = !entries.containsKey(id);
                entry = entries.computeIfAbsent(id, Entry::new);
                entry.leases++;
                hits += mine ? 0 : 1;
            }
            if (mine) {
                load(entry, loader);
            }
            Loaded loaded = entry.settled.join() ? entry.loaded : null;
            if (loaded != null) {
                try {
                    loaded.spans().forEach(stream::uses);
                    return new Lease<>(type.cast(loaded.value()), () -> release(entry, stream));
                } catch (RuntimeException e) {
                    release(entry, stream);
                    throw e;
                }
            }
        }
    }

    private void load(Entry entry, Loader<?> loader) {
        Scratch memory = null;
        Loaded loaded = null;
        try (Stream stream = device.stream()) {
            memory = stream.scratch();
            Object value = loader.load(new Residence(stream, memory, bytes -> chargeHeap(entry, bytes)));
            stream.synchronize();
            loaded = new Loaded(value, memory, memory.spans());
        } finally {
            synchronized (this) {
                entry.loaded = loaded;
                if (loaded == null) {
                    entries.remove(entry.id, entry);
                } else {
                    loads++;
                }
            }
            if (loaded == null && memory != null) {
                memory.close();
            }
            entry.settled.complete(loaded != null);
        }
    }

    private void release(Entry entry, Stream stream) {
        Event end = stream.mark();
        synchronized (this) {
            entry.lastUse.keySet().removeIf(Stream::isRetired);
            entry.lastUse.put(stream, end);
            entry.leases--;
            entries.get(entry.id);
        }
    }

    private void chargeHeap(Entry entry, long bytes) {
        synchronized (this) {
            entry.heapBytes += bytes;
        }
        long budget = Math.min(device.memory().limit(), Runtime.getRuntime().maxMemory() / 2);
        boolean more = true;
        while (more && heapBytes() > budget) {
            more = evictOne(other -> other.heapBytes > 0);
        }
    }

    private synchronized long heapBytes() {
        return entries.values().stream().mapToLong(entry -> entry.heapBytes).sum();
    }

    /** Evicts one value that holds device memory, and says whether there was one to evict. */
    boolean evictForMemory() {
        return evictOne(entry -> entry.deviceBytes() > 0);
    }

    private boolean evictOne(Predicate<Entry> helps) {
        while (true) {
            Map<Entry, List<Event>> candidates = new LinkedHashMap<>();
            synchronized (this) {
                entries.values().stream()
                        .filter(entry -> entry.leases == 0 && helps.test(entry))
                        .forEach(entry -> candidates.put(entry, List.copyOf(entry.lastUse.values())));
            }
            if (candidates.isEmpty()) {
                return false;
            }
            // The oldest that no queued work needs; failing that the oldest, once its work is done.
            Map.Entry<Entry, List<Event>> victim = candidates.entrySet().stream()
                    .filter(candidate -> candidate.getValue().stream().allMatch(Event::hasPassed))
                    .findFirst()
                    .orElse(candidates.entrySet().iterator().next());
            victim.getValue().forEach(Event::awaitPassing);
            Entry entry = victim.getKey();
            synchronized (this) {
                boolean usedSince = entry.leases > 0 || !victim.getValue().containsAll(entry.lastUse.values());
                if (usedSince || !entries.remove(entry.id, entry)) {
                    continue;
                }
                evictions++;
            }
            free(entry);
            return true;
        }
    }

    /** Evicts every value that is not leased, waiting for the work that needs it. */
    public void clear() {
        boolean more = true;
        while (more) {
            more = evictOne(_ -> true);
        }
    }

    /** Whether the value is on the device now. This does not count as a use. */
    public synchronized boolean isResident(Object id) {
        return entries.values().stream().anyMatch(entry -> entry.loaded != null && entry.id.equals(id));
    }

    /** The cache as it is now. */
    public synchronized Statistics statistics() {
        List<Entry> resident =
                entries.values().stream().filter(entry -> entry.loaded != null).toList();
        long bytes = resident.stream()
                .mapToLong(entry -> entry.deviceBytes() + entry.heapBytes)
                .sum();
        return new Statistics(resident.size(), bytes, hits, loads, evictions);
    }

    void close() {
        List<Entry> all;
        synchronized (this) {
            all = new ArrayList<>(entries.values());
            entries.clear();
        }
        all.forEach(entry -> entry.settled.join());
        all.forEach(DeviceCache::free);
    }

    private static void free(Entry entry) {
        if (entry.loaded != null) {
            entry.loaded.memory().close();
        }
    }
}
