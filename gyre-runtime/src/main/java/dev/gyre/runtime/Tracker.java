package dev.gyre.runtime;

import static dev.gyre.runtime.ElementType.BYTE;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A pool's tracking mode. Guards in device memory are written and read back in stream order, so that tracking neither
 * makes a free wait nor hides a race by holding memory back.
 */
final class Tracker {
    static final int GUARD = Sizes.ALIGNMENT;
    private static final byte PATTERN = (byte) 0xA5;
    private static final MemorySegment INTACT =
            MemorySegment.ofArray(new byte[2 * GUARD]).fill(PATTERN);

    private static final class Entry {
        final Span<?> span;
        final Span<Byte> front;
        final Span<Byte> back;
        final Throwable site = new Throwable();
        volatile boolean excused;

        Entry(Span<?> span, MemoryBlock block) {
            this.span = span;
            long end = span.offset + span.bytes();
            front = new Span<>(BYTE, block.slab, block.offset, GUARD, null, false);
            back = new Span<>(BYTE, block.slab, end, block.offset + block.bytes - end, null, false);
        }

        String describe(String fault) {
            return Arrays.stream(site.getStackTrace())
                    .dropWhile(frame -> frame.getClassName().matches("dev\\.gyre\\.runtime\\.(Tracker|Pool)(\\$.*)?"))
                    .limit(8)
                    .map(frame -> "\n    at " + frame)
                    .collect(Collectors.joining("", fault + ": " + span + ", allocated", ""));
        }
    }

    /** Both guards of a freed span, on their way to the host. */
    private record Readback(Entry entry, Span<Byte> copy, Event arrived) {}

    private final Device device;
    private final Map<Allocation, Entry> live = new ConcurrentHashMap<>();
    private final Queue<Readback> readbacks = new ConcurrentLinkedQueue<>();
    private final Queue<String> overruns = new ConcurrentLinkedQueue<>();

    Tracker(Device device) {
        this.device = device;
    }

    void allocated(Span<?> span, Allocation allocation, @Nullable Stream stream) {
        Entry entry = new Entry(span, allocation.block);
        if (stream != null) {
            writeGuards(entry, stream);
        } else if (span.isHostAccessible()) {
            entry.front.rawSegment().fill(PATTERN);
            entry.back.rawSegment().fill(PATTERN);
        } else {
            try (Stream own = device.stream()) {
                writeGuards(entry, own);
            }
        }
        live.put(allocation, entry);
    }

    private static void writeGuards(Entry entry, Stream stream) {
        stream.enqueueFill(entry.front, INTACT.asSlice(0, 1));
        stream.enqueueFill(entry.back, INTACT.asSlice(0, 1));
    }

    void freed(Allocation allocation) {
        Entry entry = live.remove(allocation);
        if (entry == null) {
            return;
        }
        List<Stream> users = allocation.users();
        users.removeIf(Stream::isRetired);
        if (entry.span.isHostAccessible() && (users.isEmpty() || entry.span.kind() != MemoryKind.DEVICE)) {
            inspect(entry, entry.front.rawSegment(), entry.back.rawSegment());
        } else {
            try {
                readBack(entry, allocation, users);
            } catch (DeviceException | IllegalStateException unreadable) {
                // The device has failed or is closing. The guards are lost, and the free must still succeed.
                return;
            }
        }
        for (Readback next; (next = readbacks.peek()) != null && next.arrived().hasPassed(); ) {
            finish(next);
        }
    }

    private void readBack(Entry entry, Allocation allocation, List<Stream> users) {
        Stream stream = users.size() == 1 ? users.getFirst() : device.serviceStream();
        if (users.size() != 1) {
            users.forEach(user -> stream.follow(user.mark()));
            allocation.usedOn(stream);
        }
        Span<Byte> copy = device.serviceMemory().allocate(BYTE, GUARD + entry.back.count());
        stream.enqueueCopy(entry.front, copy.slice(0, GUARD));
        stream.enqueueCopy(entry.back, copy.slice(GUARD, entry.back.count()));
        readbacks.add(new Readback(entry, copy, stream.mark()));
    }

    private void finish(Readback readback) {
        if (readbacks.remove(readback)) {
            MemorySegment copy = readback.copy().rawSegment();
            if (device.isHealthy()) {
                inspect(readback.entry(), copy.asSlice(0, GUARD), copy.asSlice(GUARD));
            }
            device.serviceMemory().free(readback.copy());
        }
    }

    private void inspect(Entry entry, MemorySegment front, MemorySegment back) {
        if (front.mismatch(INTACT.asSlice(0, GUARD)) >= 0) {
            overruns.add(entry.describe("write before the start"));
        }
        if (back.mismatch(INTACT.asSlice(0, back.byteSize())) >= 0) {
            overruns.add(entry.describe("write past the end"));
        }
    }

    void excuseLiveSpans() {
        live.values().forEach(entry -> entry.excused = true);
    }

    List<String> leaks() {
        return live.values().stream()
                .filter(entry -> !entry.excused)
                .map(entry -> entry.describe("leak"))
                .toList();
    }

    List<String> overruns() {
        for (Readback next; (next = readbacks.peek()) != null; ) {
            next.arrived().awaitPassing();
            finish(next);
        }
        List<String> found = new ArrayList<>();
        for (String next; (next = overruns.poll()) != null; ) {
            found.add(next);
        }
        return found;
    }

    String report() {
        List<String> faults = new ArrayList<>(overruns());
        faults.addAll(leaks());
        return String.join("\n", faults);
    }
}
