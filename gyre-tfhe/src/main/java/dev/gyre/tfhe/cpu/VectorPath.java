package dev.gyre.tfhe.cpu;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import jdk.incubator.vector.DoubleVector;

/**
 * Decides whether the vector kernels run, and has the JIT compile them first.
 *
 * <p>Until C2 has compiled it, Vector API code boxes every vector, and is far slower than the scalar path. So work
 * starts on the scalar path while a background thread drills the kernels, and moves over once none of them allocates.
 */
final class VectorPath {
    private static final Map<Integer, VectorPath> FORCED = new ConcurrentHashMap<>();

    private final Layout layout;
    private final CompletableFuture<Boolean> compiled = new CompletableFuture<>();
    private final boolean forced;

    private VectorPath(int lanes, boolean forced) {
        this.layout = new Layout(lanes);
        this.forced = forced;
    }

    /** The widest path that this JVM has. The first call starts its warm-up, or warns that there is none. */
    static VectorPath best() {
        return Best.PATH;
    }

    /** A path of one width, which is used whether compiled or not. It returns once warm, where the hardware has it. */
    static VectorPath forced(int lanes) {
        VectorPath path = FORCED.computeIfAbsent(lanes, _ -> {
            VectorPath fresh = new VectorPath(lanes, true);
            if (lanes > 1 && lanes <= Hardware.lanes() && hasOptimiser()) fresh.startWarmUp();
            else fresh.compiled.complete(false);
            return fresh;
        });
        path.await();
        return path;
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

    private void startWarmUp() {
        Thread.ofPlatform().name("gyre-jit-warm-up").daemon().start(() -> {
            try {
                if (WarmUp.compile(new VectorCore(layout).drills())) compiled.complete(true);
                else giveUp("the JIT did not compile the vector kernels", "Use HotSpot's C2, on a processor with FMA");
            } catch (InterruptedException | RuntimeException | LinkageError e) {
                if (e.getCause() instanceof IllegalCallerException) {
                    giveUp("native access is denied", "Start Java with --enable-native-access=" + moduleName());
                } else {
                    giveUp("the vector kernels failed to start (" + e + ")", "Use the HotSpot JVM of JDK 25");
                }
            } finally {
                compiled.complete(false);
            }
        });
    }

    private void giveUp(String cause, String remedy) {
        System.getLogger("dev.gyre.tfhe.cpu")
                .log(
                        System.Logger.Level.WARNING,
                        "Gyre computes several times slower on this CPU, because %s. %s.".formatted(cause, remedy));
        compiled.complete(false);
    }

    private static String moduleName() {
        Module module = VectorPath.class.getModule();
        return module.isNamed() ? module.getName() : "ALL-UNNAMED";
    }

    /** HotSpot names these two modes when it runs without C2. */
    private static boolean hasOptimiser() {
        String mode = System.getProperty("java.vm.info", "");
        return !mode.contains("interpreted mode") && !mode.contains("emulated-client");
    }

    private static final class Best {
        static final VectorPath PATH = choose();

        private static VectorPath choose() {
            VectorPath scalar = cold(1);
            if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
                scalar.giveUp(
                        "the Vector API is off",
                        "Start Java with --add-modules jdk.incubator.vector --enable-native-access=" + moduleName());
            } else if (!hasOptimiser()) {
                scalar.giveUp("the C2 compiler is off", "Start Java without -Xint and -XX:TieredStopAtLevel");
            } else if (Hardware.lanes() < 2) {
                scalar.giveUp("the JVM has no 128-bit vectors", "Remove any -XX:MaxVectorSize or -XX:UseSSE option");
            } else {
                VectorPath vector = cold(Math.min(Hardware.lanes(), 8));
                vector.startWarmUp();
                return vector;
            }
            return scalar;
        }
    }

    /** A class of its own, so that it is never loaded without the Vector API. */
    private static final class Hardware {
        static int lanes() {
            return DoubleVector.SPECIES_PREFERRED.length();
        }
    }
}
