package dev.gyre.runtime.simd;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.incubator.vector.DoubleVector;

/**
 * Decides, once, whether the CPU kernels use the Vector API. It is slower than plain loops unless C2 compiles it for a
 * processor with fused multiply-add. Where it cannot be used, one warning says why.
 */
public final class Simd {
    /** Whether {@link Math#fma} is one instruction. Otherwise it computes with BigDecimal, a thousand times slower. */
    public static final boolean FMA = option("UseFMA").equals("true");

    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private Simd() {}

    /** How many doubles a vector holds, or 1 if the kernels must not use vectors. */
    public static int lanes() {
        return Decision.LANES;
    }

    /** Says that the kernels run without vectors, unless that has been said. */
    public static void warn(String cause, String remedy) {
        if (!WARNED.getAndSet(true)) {
            System.getLogger("dev.gyre")
                    .log(
                            System.Logger.Level.WARNING,
                            "Gyre computes several times slower on this CPU, because %s. %s.".formatted(cause, remedy));
        }
    }

    private static String option(String name) {
        try {
            return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .getVMOption(name)
                    .getValue();
        } catch (IllegalArgumentException notHotSpot) {
            return "";
        }
    }

    /** A class of its own, so that work on a GPU gets no warning. */
    private static final class Decision {
        static final int LANES = decide();

        private static int decide() {
            if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
                String module = Simd.class.getModule().isNamed() ? "dev.gyre.tfhe" : "ALL-UNNAMED";
                warn(
                        "the Vector API is off",
                        "Start Java with --add-modules jdk.incubator.vector --enable-native-access=" + module);
            } else if (!option("TieredStopAtLevel").equals("4")
                    || !option("UseCompiler").equals("true")) {
                warn("the C2 compiler is off", "Start HotSpot without -Xint and -XX:TieredStopAtLevel");
            } else if (!FMA) {
                warn("it has no fused multiply-add", "Use a processor that has, without -XX:-UseFMA");
            } else if (Hardware.lanes() < 2) {
                warn("the JVM has no 128-bit vectors", "Remove any -XX:MaxVectorSize or -XX:UseSSE option");
            } else {
                return Hardware.lanes();
            }
            return 1;
        }
    }

    /** A class of its own, so that it is never loaded without the Vector API. */
    private static final class Hardware {
        static int lanes() {
            return DoubleVector.SPECIES_PREFERRED.length();
        }
    }
}
