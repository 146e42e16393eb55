package dev.gyre.tfhe.cpu;

import dev.gyre.runtime.simd.Simd;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Decides whether the vector kernels run, and has the JIT compile them first.
 *
 * <p>Until C2 has compiled it, Vector API code boxes every vector, and is far slower than the scalar path. So work
 * starts on the scalar path while a background thread drills the kernels, and moves over once none of them allocates.
 */
final class VectorPath {
    /** The kernels that are compiled together. A JVM pays only for the kinds of work that it does. */
    enum Work {
        BOOTSTRAP,
        /** Scans and packing. */
        RING;

        /** The widest path that this JVM has. The first call starts its warm-up, or warns that there is none. */
        VectorPath best() {
            return start(widest(), false);
        }

        /** A path of one width, used whether compiled or not. It returns once warm, where the hardware has it. */
        VectorPath forced(int lanes) {
            VectorPath path = start(lanes, true);
            path.await();
            return path;
        }

        private VectorPath start(int lanes, boolean forced) {
            return STARTED.computeIfAbsent(List.of(this, lanes, forced), _ -> {
                VectorPath path = new VectorPath(lanes, forced);
                if (lanes > 1 && lanes <= Simd.lanes()) path.startWarmUp(this);
                else path.compiled.complete(false);
                return path;
            });
        }
    }

    private static final Map<List<Object>, VectorPath> STARTED = new ConcurrentHashMap<>();

    /** A warm-up takes about 4 s on two idle cores. This leaves room for a single core, or for crowded ones. */
    private static final Duration SLOW_WARM_UP = Duration.ofSeconds(20);

    private final long begun = System.nanoTime();
    private final Layout layout;
    private final CompletableFuture<Boolean> compiled = new CompletableFuture<>();
    private final boolean forced;

    private VectorPath(int lanes, boolean forced) {
        this.layout = new Layout(lanes);
        this.forced = forced;
    }

    /** The lanes of the widest path that this JVM has. If that is 1, the first call warns. */
    static int widest() {
        return Math.min(Simd.lanes(), 8);
    }

    /** A path whose warm-up has not begun: keys have its layout, and the scalar loops read them. */
    static VectorPath cold(int lanes) {
        return new VectorPath(lanes, false);
    }

    /** The layout for keys. It does not change when the vector kernels take over. */
    Layout layout() {
        return layout;
    }

    /** Whether to use the vector kernels now. */
    boolean ready() {
        return forced ? layout.lanes() > 1 : compiled.getNow(false);
    }

    /** Waits for the warm-up, and returns whether it ended with compiled vector kernels. */
    boolean await() {
        return compiled.join();
    }

    /**
     * Leaves the cores to the JIT until the warm-up has ended, or is overdue. That is for work that would
     * outlast it: the scalar path gets little done meanwhile, and slows the compiler down.
     */
    void giveWay() {
        try {
            compiled.get(begun + SLOW_WARM_UP.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException _) {
            // The work starts on the scalar path.
        }
    }

    /** {@link #await}, as the lanes that then run. */
    int awaitLanes() {
        return await() ? layout.lanes() : 1;
    }

    private void startWarmUp(Work work) {
        Thread.ofPlatform().name("gyre-jit-warm-up").daemon().start(() -> {
            try {
                var drills = work == Work.RING ? VectorTransform.of(layout).drills() : new VectorCore(layout).drills();
                if (WarmUp.compile(drills)) compiled.complete(true);
                else
                    Simd.warn(
                            "the JIT did not compile the vector kernels", "Use HotSpot's C2, on a processor with FMA");
            } catch (InterruptedException | RuntimeException | LinkageError e) {
                if (e.getCause() instanceof IllegalCallerException) {
                    Simd.warn("native access is denied", "Start Java with --enable-native-access=" + moduleName());
                } else {
                    Simd.warn("the vector kernels failed to start (" + e + ")", "Use the HotSpot JVM of JDK 25");
                }
            } finally {
                compiled.complete(false);
            }
        });
    }

    private static String moduleName() {
        Module module = VectorPath.class.getModule();
        return module.isNamed() ? module.getName() : "ALL-UNNAMED";
    }
}
