package dev.gyre.internal.schedule;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * Which device takes which rows of a workload, and in what chunks. It depends on sizes alone, never on what else is
 * running, so that a cost is what a run counts.
 */
public record Partition(Workload work, List<Assignment> assignments) {
    /** One device's rows: full chunks, and perhaps a shorter one. */
    public record Assignment(DeviceContext device, List<ChunkRange> ranges) {
        /** The sum, over the chunks, of a function of their length. */
        public long sum(LongUnaryOperator ofChunk) {
            return ranges.stream()
                    .mapToLong(range -> Math.multiplyExact(range.chunks(), ofChunk.applyAsLong(range.chunkRows())))
                    .reduce(0, Math::addExact);
        }
    }

    /**
     * Gives each device rows in proportion to its width, in chunks that fit.
     *
     * @throws GyreException if the server key lacks a kind that the work needs, or the memory limit is too small
     */
    public static Partition spread(Workload work, long rows, List<DeviceContext> devices) {
        work.keys().forEach(devices.getFirst().key()::require);
        long widthLeft = devices.stream().mapToLong(work::width).sum();
        List<Assignment> assignments = new ArrayList<>();
        long first = 0;
        for (DeviceContext device : devices) {
            long width = work.width(device);
            long left = rows - first;
            long count = left / widthLeft * width + Math.ceilDiv(left % widthLeft * width, widthLeft);
            if (count > 0) {
                assignments.add(assign(work, device, first, count));
            }
            first += count;
            widthLeft -= width;
        }
        return new Partition(work, assignments);
    }

    /** All rows as one chunk, for work that cannot be cut. It throws as {@link #spread} does. */
    public static Partition whole(Workload work, long rows, DeviceContext device) {
        work.keys().forEach(device.key()::require);
        long bytes = work.bytes(device, rows);
        if (bytes > room(work, device)) {
            throw tooLittleMemory(
                    work, device, bytes, rows > 1 ? "a step that needs all " + rows + " rows at once" : "this");
        }
        return new Partition(work, List.of(new Assignment(device, List.of(new ChunkRange(0, rows, 1)))));
    }

    public long chunks() {
        return assignments.stream().mapToLong(each -> each.sum(_ -> 1)).sum();
    }

    /** In the workload's own units. */
    public long cost() {
        return assignments.stream().mapToLong(this::cost).reduce(0, Math::addExact);
    }

    long cost(Assignment assignment) {
        return assignment.sum(rows -> work.cost(assignment.device(), rows));
    }

    /** The most memory on any one device, beside the keys. */
    public long peakBytes() {
        return assignments.stream()
                .mapToLong(each -> work.bytes(each.device(), each.ranges()))
                .max()
                .orElse(0);
    }

    /**
     * The memory that chunks are cut to. A thirty-second of the limit stays unplanned, for the slabs that the pool's
     * small spans keep.
     */
    public static long budget(Workload work, DeviceContext device) {
        return Math.min(room(work, device) - device.capacity().limit() / 32, work.chunkBytes(device));
    }

    /** Memory is close to proportional to a chunk's length, so a few of these guesses find a length that fits. */
    public static long shorter(Workload work, DeviceContext device, long chunkRows, long bytes) {
        long width = work.width(device);
        long guess = (long) (chunkRows * Math.min(0.9, 0.98 * budget(work, device) / bytes));
        return Math.max(work.shortestChunk(), guess > width ? guess - guess % width : guess);
    }

    private static Assignment assign(Workload work, DeviceContext device, long first, long rows) {
        long chunk = Math.min(rows, work.longestChunk(device));
        while (true) {
            List<ChunkRange> ranges = new ArrayList<>(List.of(new ChunkRange(first, chunk, rows / chunk)));
            long rest = rows % chunk;
            if (rest > 0) {
                ranges.add(new ChunkRange(first + rows - rest, rest, 1));
            }
            long bytes = work.bytes(device, ranges);
            boolean shortest = chunk <= work.shortestChunk();
            if (bytes <= (shortest ? room(work, device) : budget(work, device))) {
                return new Assignment(device, List.copyOf(ranges));
            }
            if (shortest) {
                throw tooLittleMemory(
                        work, device, bytes, "even " + (chunk == 1 ? "one row" : chunk + " rows") + " at a time");
            }
            chunk = shorter(work, device, chunk, bytes);
        }
    }

    private static long room(Workload work, DeviceContext device) {
        return device.capacity().limit() - device.keyBytes(work.keys());
    }

    private static GyreException tooLittleMemory(Workload work, DeviceContext device, long bytes, String what) {
        long keys = device.keyBytes(work.keys());
        return new GyreException(
                ErrorCode.OUT_OF_MEMORY,
                "the memory limit of %d MiB is too small for %s: it takes %d MiB, of which the keys are %d MiB"
                        .formatted(
                                device.capacity().limit() >> 20,
                                what,
                                Math.ceilDiv(bytes + keys, 1 << 20),
                                Math.ceilDiv(keys, 1 << 20)),
                Remedy.of("allow more", Remedy.Setting.MEMORY));
    }
}
