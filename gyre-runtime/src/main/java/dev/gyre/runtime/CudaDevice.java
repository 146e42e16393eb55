package dev.gyre.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An NVIDIA GPU, through the driver alone. It uses the card's primary context, as the CUDA runtime and its libraries
 * do. After a fatal error, such as a kernel's bad address, every use throws a {@link DeviceException} that says so.
 */
public final class CudaDevice extends Device {
    private final CudaProperties properties;

    private final Map<String, CudaModule> modules = new ConcurrentHashMap<>();
    final CudaContext context;

    /** Handles of events that have passed, for the next recordings. */
    final Queue<Long> spareEvents = new ConcurrentLinkedQueue<>();

    /** Handles of streams that are closed and idle. Every run of a plan opens a stream, and making one is slow. */
    final Queue<Long> spareStreams = new ConcurrentLinkedQueue<>();

    private CudaDevice(int ordinal, CudaProperties properties, Numa numa) {
        super("cuda:" + ordinal, numa.near(() -> CudaProperties.busId(ordinal)));
        this.properties = properties;

        context = new CudaContext(name(), CudaProperties.handle(ordinal), this::blame);
    }

    /**
     * Opens the GPU with this number.
     *
     * @throws DeviceException if it cannot be used, saying why
     */
    static CudaDevice open(int ordinal, DeviceOptions options) {
        return open(ordinal, options, Numa.HOST);
    }

    static CudaDevice open(int ordinal, DeviceOptions options, Numa numa) {
        CudaProperties properties = CudaProperties.query(ordinal);
        properties.problem().ifPresent(problem -> {
            throw new DeviceException(problem);
        });
        CudaDevice device = new CudaDevice(ordinal, properties, numa);
        try {
            long free = CudaDriver.result(
                    out -> CudaDriver.result(total -> device.context.call("cuMemGetInfo_v2", out, total)));
            device.start(options, free / 20 * 19);
        } catch (RuntimeException e) {
            device.close();
            throw e;
        }
        return device;
    }

    /** What the card is. */
    public CudaProperties properties() {
        return properties;
    }

    @Override
    public String description() {
        return properties.description();
    }

    @Override
    public CudaStream stream() {
        return register(() -> new CudaStream(this));
    }

    /**
     * The module in a fat binary, cubin or PTX file, loaded on first use and kept until the device closes.
     *
     * @param image usually from {@link Class#getResource}
     */
    public CudaModule module(URL image) {
        return module(image.toString(), () -> {
            try (InputStream in = image.openStream()) {
                return in.readAllBytes();
            } catch (IOException e) {
                throw new DeviceException("cannot read the CUDA module " + image + ": " + e.getMessage(), e);
            }
        });
    }

    /** As {@link #module(URL)}. The image is asked for only the first time that {@code name} is. */
    public CudaModule module(String name, Supplier<byte[]> image) {
        requireHealthy();
        CudaModule known = modules.get(name);
        if (known != null && !isClosed()) {
            return known;
        }
        synchronized (modules) {
            requireOpen();
            return modules.computeIfAbsent(name, _ -> new CudaModule(this, name, image.get()));
        }
    }

    /** A kernel fails while others are queued behind it, so all that were not seen to finish are named. */
    private String blame() {
        excuseLiveSpans();
        String kernels = streams().stream()
                .flatMap(stream -> ((CudaStream) stream).unfinishedKernels().stream())
                .distinct()
                .sorted()
                .collect(Collectors.joining("' or '"));
        return kernels.isEmpty() ? "" : ", in kernel '" + kernels + "'";
    }

    @Override
    boolean isHealthy() {
        return context.isHealthy();
    }

    @Override
    void requireHealthy() {
        context.requireHealthy();
    }

    @Override
    Upstream upstream(MemoryKind kind) {
        return kind == MemoryKind.HOST ? new Upstream.Native(this, kind) : new DriverMemory(kind);
    }

    private final class DriverMemory implements Upstream {
        private static final int PORTABLE = 1;

        private final MemoryKind kind;

        DriverMemory(MemoryKind kind) {
            this.kind = kind;
        }

        @Override
        public @Nullable Slab allocate(long bytes) {
            boolean pinned = kind == MemoryKind.PINNED;
            String function = pinned ? "cuMemHostAlloc" : "cuMemAlloc_v2";
            long address = CudaDriver.result(out -> {
                int status = pinned
                        ? context.status(placement, function, out, bytes, PORTABLE)
                        : context.status(function, out, bytes);
                context.check(function, status == CudaDriver.OUT_OF_MEMORY ? CudaDriver.SUCCESS : status);
            });
            if (address == 0) {
                return null;
            }
            if (!pinned) {
                return new Slab(
                        CudaDevice.this, kind, address, bytes, null, () -> context.status("cuMemFree_v2", address));
            }
            // The arena closes first, so that a segment kept by mistake throws and cannot reach freed memory.
            Arena arena = Arena.ofShared();
            MemorySegment segment = MemorySegment.ofAddress(address)
                    .reinterpret(bytes, arena, _ -> context.status("cuMemFreeHost", address));
            return new Slab(CudaDevice.this, kind, address, bytes, segment, arena::close);
        }

        @Override
        public long capacity() {
            return kind == MemoryKind.PINNED ? Upstream.Native.PHYSICAL : properties.memory();
        }
    }

    @Override
    void destroy() {
        synchronized (modules) {
            modules.values().forEach(CudaModule::unload);
        }
        for (Long event; (event = spareEvents.poll()) != null; ) {
            context.status("cuEventDestroy_v2", event);
        }
        for (Long stream; (stream = spareStreams.poll()) != null; ) {
            context.status("cuStreamDestroy_v2", stream);
        }
        context.release();
    }
}
