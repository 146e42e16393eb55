package dev.gyre.runtime.tensor;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.DeviceException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The cuBLAS library, version 12 or later, if it is installed. The property {@code gyre.cublas} gives its path, or is
 * {@code off}. A device gets one handle, on first use.
 */
final class Cublas {
    /** A column-major matrix, or the transpose of one, in each of a batch of products. */
    record Matrix(long address, boolean transposed, long leading, long batchStride) {}

    /** As with the driver, every argument is an integer or a pointer, so one downcall with room for all will do. */
    private static final int ARGUMENTS = 18;

    private static final class Installed {
        static final Optional<Cublas> LIBRARY = load();
    }

    private final SymbolLookup library;
    private final Map<CudaDevice, Long> handles = new HashMap<>();
    private final MethodHandle downcall = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_INT, Collections.nCopies(ARGUMENTS, JAVA_LONG).toArray(MemoryLayout[]::new)))
            .asSpreader(long[].class, ARGUMENTS);

    private Cublas(SymbolLookup library) {
        this.library = library;
    }

    static Optional<Cublas> find() {
        return "off".equals(System.getProperty("gyre.cublas")) ? Optional.empty() : Installed.LIBRARY;
    }

    private static Optional<Cublas> load() {
        String chosen = System.getProperty("gyre.cublas");
        String toolkit = System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda") + "/lib64/";
        List<String> names = chosen != null
                ? List.of(chosen)
                : List.of(
                        "libcublas.so.13", "libcublas.so.12", toolkit + "libcublas.so.13", toolkit + "libcublas.so.12");
        for (String name : names) {
            try {
                SymbolLookup library = SymbolLookup.libraryLookup(name, Arena.global());
                if (library.find("cublasDgemmStridedBatched_64").isPresent()) {
                    return Optional.of(new Cublas(library));
                }
            } catch (IllegalArgumentException | IllegalCallerException absent) {
                // Try the next name.
            }
        }
        if (chosen != null) {
            System.getLogger(Cublas.class.getPackageName())
                    .log(System.Logger.Level.WARNING, "gyre.cublas is " + chosen + ", which is not cuBLAS 12 or later");
        }
        return Optional.empty();
    }

    /** Queues {@code c = alpha a b + beta c}, where c has {@code m} rows and {@code n} columns. */
    synchronized void multiply(
            CudaStream stream,
            NumberKind arithmetic,
            long[] mnkBatch,
            Factor alpha,
            Matrix a,
            Matrix b,
            Factor beta,
            Matrix c) {
        String function = "cublas" + (arithmetic == NumberKind.F32 ? "S" : arithmetic == NumberKind.F64 ? "D" : "Z")
                + "gemmStridedBatched_64";
        long handle = handles.computeIfAbsent(stream.device(), this::create);
        call(stream, "cublasSetStream_v2", handle, stream.handle());
        try (Arena arena = Arena.ofConfined()) {
            call(
                    stream,
                    function,
                    handle,
                    a.transposed() ? 1 : 0,
                    b.transposed() ? 1 : 0,
                    mnkBatch[0],
                    mnkBatch[1],
                    mnkBatch[2],
                    arena.allocate(16, 16).copyFrom(alpha.encode(arithmetic)).address(),
                    a.address(),
                    a.leading(),
                    a.batchStride(),
                    b.address(),
                    b.leading(),
                    b.batchStride(),
                    arena.allocate(16, 16).copyFrom(beta.encode(arithmetic)).address(),
                    c.address(),
                    c.leading(),
                    c.batchStride(),
                    mnkBatch[3]);
        }
    }

    private long create(CudaDevice device) {
        // The stream is there to make calls through while the device closes, when no new one can be had.
        CudaStream own = device.stream();
        device.onClose(() -> destroy(own));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment handle = arena.allocate(JAVA_LONG);
            call(own, "cublasCreate_v2", handle.address());
            return handle.get(JAVA_LONG, 0);
        }
    }

    private synchronized void destroy(CudaStream own) {
        Long handle = handles.remove(own.device());
        try {
            if (handle != null) {
                call(own, "cublasDestroy_v2", handle);
            }
        } catch (DeviceException failed) {
            // A failed device has lost the handle along with everything else.
        }
    }

    private void call(CudaStream stream, String function, long... arguments) {
        MemorySegment address = library.findOrThrow(function);
        int status = stream.callLibrary(function, () -> invoke(address, arguments));
        if (status != 0) {
            throw new DeviceException(function + " failed on " + stream.device().name() + " with status " + status
                    + "; -Dgyre.cublas=off does without cuBLAS");
        }
    }

    private int invoke(MemorySegment function, long... arguments) {
        try {
            return (int) downcall.invokeExact(function, Arrays.copyOf(arguments, ARGUMENTS));
        } catch (Throwable e) {
            throw new DeviceException("cannot call cuBLAS", e);
        }
    }

    @Override
    public String toString() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment version = arena.allocate(JAVA_INT, 2);
            invoke(library.findOrThrow("cublasGetProperty"), 0, version.address());
            invoke(library.findOrThrow("cublasGetProperty"), 1, version.address() + Integer.BYTES);
            return "cuBLAS " + version.getAtIndex(JAVA_INT, 0) + "." + version.getAtIndex(JAVA_INT, 1);
        }
    }
}
