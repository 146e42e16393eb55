package dev.gyre.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;

/** A stream of a GPU. It does not synchronise with CUDA's default stream. */
public final class CudaStream extends Stream {
    private static final int NON_BLOCKING = 1;

    private final CudaDevice device;
    private final CudaContext context;
    private final long handle;

    /** Events not yet seen to pass, oldest first. */
    private final Queue<CudaEvent> events = new ArrayDeque<>();

    /** The number of each kernel's latest launch, and of the latest launch known to have finished. */
    private final Map<String, Long> latestLaunch = new ConcurrentHashMap<>();

    private final AtomicLong finished = new AtomicLong();
    private long launches;

    CudaStream(CudaDevice device) {
        super(device);
        this.device = device;
        context = device.context;
        Long spare = device.spareStreams.poll();
        handle = spare != null ? spare : CudaDriver.result(out -> context.call("cuStreamCreate", out, NON_BLOCKING));
    }

    @Override
    public CudaDevice device() {
        return device;
    }

    /**
     * Queues a kernel; an empty grid queues nothing. The arguments' number and sizes are checked against the kernel's.
     *
     * @param arguments a {@link Span} of this device's own or pinned memory for a pointer; a {@code Byte}, {@code
     *     Short}, {@code Integer}, {@code Long}, {@code Float} or {@code Double}; or a {@link MemorySegment} with the
     *     bytes of a structure passed by value
     * @throws DeviceException if the driver refuses the launch, naming the kernel
     */
    public void launch(CudaKernel kernel, Grid grid, Object... arguments) {
        requireOpen();
        if (!device.equals(kernel.device())) {
            throw new IllegalArgumentException(kernel + " was loaded on another device");
        }
        for (Object argument : arguments) {
            if (argument instanceof Span<?> span) {
                uses(span);
                if (!reaches(span)) {
                    throw new IllegalArgumentException(kernel + " cannot reach " + span + ": upload it");
                }
            }
        }
        try (Arena arena = Arena.ofConfined()) {
            long pointers = kernel.pack(arguments, arena).address();
            if (grid.isEmpty()) {
                return;
            }
            long function = kernel.prepare(grid);
            synchronized (this) {
                requireOpen();
                int status = context.status(
                        "cuLaunchKernel",
                        function,
                        grid.blocksX(),
                        grid.blocksY(),
                        grid.blocksZ(),
                        grid.threadsX(),
                        grid.threadsY(),
                        grid.threadsZ(),
                        grid.sharedBytes(),
                        handle,
                        pointers,
                        0);
                if (status != CudaDriver.SUCCESS) {
                    context.check("launching " + kernel + " with " + grid, status);
                }
                latestLaunch.put(kernel.name(), ++launches);
            }
        }
    }

    /** The {@code CUstream}, for another CUDA library. See {@link #callLibrary}. */
    public long handle() {
        requireOpen();
        return handle;
    }

    /**
     * Makes a call into another CUDA library that queues work here, with the device's context current and the stream
     * kept open, and returns its status. Declare the spans that it touches with {@link #uses}.
     */
    public synchronized int callLibrary(String name, IntSupplier nativeCall) {
        requireOpen();
        latestLaunch.put(name, ++launches);
        return context.bound(nativeCall);
    }

    @Override
    public void await(Event event) {
        requireOpen();
        if (!device.equals(event.device())) {
            event.synchronize();
        }
        follow(event);
    }

    @Override
    public void synchronize() {
        record().synchronize();
    }

    List<String> unfinishedKernels() {
        return latestLaunch.entrySet().stream()
                .filter(launch -> launch.getValue() > finished.get())
                .map(Map.Entry::getKey)
                .toList();
    }

    private boolean reaches(Span<?> span) {
        return span.kind() != MemoryKind.HOST && device.equals(span.slab.device());
    }

    @Override
    boolean copiesDirectly(Span<?> source, Span<?> target) {
        return reaches(source) && reaches(target) && !(source.isHostAccessible() && target.isHostAccessible());
    }

    @Override
    synchronized void enqueueCopy(Span<Byte> source, Span<Byte> target) {
        requireOpen();
        context.call("cuMemcpyAsync", target.rawAddress(), source.rawAddress(), source.count(), handle);
    }

    @Override
    void enqueueFill(Span<Byte> target, MemorySegment pattern) {
        if (target.isHostAccessible()) {
            mark().awaitPassing();
            repeat(pattern, target.rawSegment());
        } else {
            fillDevice(target, pattern);
        }
    }

    private synchronized void fillDevice(Span<Byte> target, MemorySegment pattern) {
        requireOpen();
        long address = target.rawAddress();
        long size = pattern.byteSize();
        if (size == 1) {
            context.call("cuMemsetD8Async", address, pattern.get(JAVA_BYTE, 0) & 0xFF, target.count(), handle);
            return;
        }
        // The driver sets at most 32 bits at a time: write a wider pattern once, then double it.
        for (long at = 0; at < size; at += Integer.BYTES) {
            long word = Integer.toUnsignedLong(pattern.get(JAVA_INT, at));
            context.call(
                    "cuMemsetD32Async", address + at, word, size == Integer.BYTES ? target.count() / size : 1, handle);
        }
        for (long done = size; size > Integer.BYTES && done < target.count(); done *= 2) {
            long bytes = Math.min(done, target.count() - done);
            enqueueCopy(target.slice(0, bytes), target.slice(done, bytes));
        }
    }

    @Override
    Event enqueueEvent() {
        if (events.size() >= 16) {
            while (!events.isEmpty() && events.element().hasPassed()) {
                events.remove();
            }
        }
        long behind = launches;
        CudaEvent event = new CudaEvent(device, handle, () -> finished.accumulateAndGet(behind, Math::max));
        events.add(event);
        return event;
    }

    @Override
    void follow(Event event) {
        if (event instanceof CudaEvent own && device.equals(own.device())) {
            synchronized (this) {
                requireOpen();
                own.holdBack(handle);
            }
        } else {
            event.awaitPassing();
        }
    }

    @Override
    void destroy() {
        events.forEach(Event::awaitPassing);
        events.clear();
        device.spareStreams.add(handle);
    }
}
