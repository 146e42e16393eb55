package dev.gyre.runtime;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The NVIDIA driver library, loaded and initialised once.
 *
 * <p>Every function used takes at most eleven integers or pointers and returns a status. The 64-bit calling conventions
 * that CUDA runs on give each such argument a register or an 8-byte slot, and ignore extra ones, so one downcall handle
 * serves them all. Linking one for each signature would add to every start.
 */
final class CudaDriver {
    static final int SUCCESS = 0;
    static final int INVALID_VALUE = 1;
    static final int OUT_OF_MEMORY = 2;
    static final int NO_DEVICE = 100;
    static final int NO_BINARY_FOR_GPU = 209;
    static final int UNSUPPORTED_PTX_VERSION = 222;
    static final int NOT_FOUND = 500;
    static final int NOT_READY = 600;

    private static final int ARGUMENTS = 11;

    /** CUDA 12.4 added cuFuncGetParamInfo, without which a launch's arguments cannot be checked. */
    private static final int OLDEST_VERSION = 12_040;

    /** The newest card that the build has machine code for. The driver compiles PTX for later ones. */
    private static final int NEWEST_BUILT_CAPABILITY = 90;

    /** There is no GPU to speak of, which is no news to a caller who would take the CPU as well. */
    static final class NoGpu extends DeviceException {
        NoGpu(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    private static final class Downcall {
        static final MethodHandle HANDLE = Linker.nativeLinker()
                .downcallHandle(FunctionDescriptor.of(
                        JAVA_INT, Collections.nCopies(ARGUMENTS, JAVA_LONG).toArray(MemoryLayout[]::new)));
    }

    private static @Nullable CudaDriver loaded;

    private final SymbolLookup library;
    private final Map<String, MemorySegment> functions = new ConcurrentHashMap<>();

    /** The CUDA version that compiled the kernels, as 1000 * major + 10 * minor, or 0 if there are none. */
    private final int builtWith;

    CudaDriver(SymbolLookup library, int builtWith) {
        this.library = library;
        this.builtWith = builtWith;
    }

    /** Puts another driver in place of the real one, for tests, and returns the one before. */
    static synchronized @Nullable CudaDriver replace(@Nullable CudaDriver driver) {
        CudaDriver before = loaded;
        loaded = driver;
        return before;
    }

    /** The driver, or a {@link DeviceException} that says why there is none to use. */
    static synchronized CudaDriver get() {
        if (loaded == null) {
            CudaDriver driver = new CudaDriver(lookUp(), toolkitVersion());
            driver.initialise();
            loaded = driver;
        }
        return loaded;
    }

    /** {@code scripts/build-kernels} leaves it beside the kernels. */
    static int toolkitVersion() {
        try (InputStream in = CudaDriver.class.getResourceAsStream("/META-INF/cuda/toolkit-version")) {
            return in == null ? 0 : Integer.parseInt(new String(in.readAllBytes(), US_ASCII).strip());
        } catch (IOException e) {
            throw new DeviceException("cannot read which CUDA version built the kernels: " + e.getMessage(), e);
        }
    }

    private static SymbolLookup lookUp() {
        String name = System.getProperty("os.name").startsWith("Windows") ? "nvcuda.dll" : "libcuda.so.1";
        try {
            return SymbolLookup.libraryLookup(name, Arena.global());
        } catch (IllegalArgumentException e) {
            throw new NoGpu(
                    "the NVIDIA driver (" + name
                            + ") was not found: install it, or in a container pass the GPU through",
                    e);
        } catch (IllegalCallerException e) {
            throw new NoGpu(
                    "native access is denied: run Java with --enable-native-access=dev.gyre.runtime"
                            + " (ALL-UNNAMED on the class path)",
                    e);
        }
    }

    private void initialise() {
        int status = call("cuInit", 0);
        if (status == NO_DEVICE) {
            String visible = System.getenv("CUDA_VISIBLE_DEVICES");
            throw new NoGpu(
                    "the NVIDIA driver sees no GPU"
                            + (visible == null ? "" : "; CUDA_VISIBLE_DEVICES is '" + visible + "'"),
                    null);
        }
        check("starting the NVIDIA driver", status);
    }

    /**
     * Why this driver is too old for a card, if it is. Machine code loads on any driver of the toolkit's major version,
     * but PTX needs one as new as the toolkit.
     */
    Optional<String> problem(int computeCapability) {
        int forKernels = computeCapability > NEWEST_BUILT_CAPABILITY ? builtWith : builtWith / 1000 * 1000;
        int needed = Math.max(OLDEST_VERSION, forKernels);
        if (version() >= needed) {
            return Optional.empty();
        }
        return Optional.of("the NVIDIA driver supports CUDA " + versionName() + ", and this build needs " + name(needed)
                + " or later: update the driver"
                + (version() < OLDEST_VERSION ? "" : ", or build Gyre with the nvcc of CUDA " + versionName()));
    }

    int deviceCount() {
        int count = (int) result(out -> check("counting GPUs", call("cuDeviceGetCount", out)));
        if (count == 0) {
            throw new NoGpu("the NVIDIA driver sees no GPU", null);
        }
        return count;
    }

    private int version() {
        return (int) result(out -> check("asking for the driver's version", call("cuDriverGetVersion", out)));
    }

    /** The newest CUDA that the driver supports. */
    String versionName() {
        return name(version());
    }

    private static String name(int version) {
        return version / 1000 + "." + version % 1000 / 10;
    }

    /** What a call writes through the pointer that it is given; an {@code int} comes in the low half. */
    static long result(LongConsumer call) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment out = arena.allocate(JAVA_LONG);
            call.accept(out.address());
            return out.get(JAVA_LONG, 0);
        }
    }

    MemorySegment function(String name) {
        MemorySegment known = functions.get(name);
        return known != null
                ? known
                : functions.computeIfAbsent(
                        name,
                        _ -> library.find(name)
                                .orElseThrow(
                                        () -> new DeviceException("the NVIDIA driver lacks " + name + ": update it")));
    }

    int call(String name, long... arguments) {
        return call(function(name), arguments);
    }

    static int call(MemorySegment function, long... arguments) {
        long[] a = Arrays.copyOf(arguments, ARGUMENTS);
        try {
            return (int) Downcall.HANDLE.invokeExact(
                    function, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("a downcall threw a checked exception", e);
        }
    }

    void check(String action, int status) {
        if (status != SUCCESS) {
            throw new DeviceException(action + " failed: " + describe(status));
        }
    }

    String describe(int status) {
        return text("cuGetErrorString", status) + " (" + text("cuGetErrorName", status) + ")";
    }

    private String text(String function, int status) {
        long address = result(out -> call(function, status, out));
        return address == 0
                ? "error " + status
                : MemorySegment.ofAddress(address)
                        .reinterpret(Integer.MAX_VALUE)
                        .getString(0);
    }

    /**
     * Whether the status is one of those after which the context, and so the process's use of the GPU, is lost: each
     * that {@code cuda.h} says needs a new process, and those of a driver or a card that has failed.
     */
    static boolean isFatal(int status) {
        return switch (status) {
            case 4, 214, 220, 226, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911, 999 -> true;
            default -> false;
        };
    }
}
