package dev.gyre.runtime.tensor;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** Decides once whether the CPU kernels use the Vector API, which is slower than plain loops unless C2 compiles it. */
final class Simd {
    static final boolean ENABLED = isUsable();

    /** The size of a vector, or of the pieces that the plain loops take. */
    static final int BYTES = ENABLED ? VectorKernels.vectorBytes() : 64;

    private Simd() {}

    private static boolean isUsable() {
        String remedy;
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            remedy = "start Java with --add-modules jdk.incubator.vector";
        } else if (!option("TieredStopAtLevel").equals("4")
                || !option("UseCompiler").equals("true")) {
            remedy = "use a HotSpot JVM with its C2 compiler on, without -Xint or -XX:TieredStopAtLevel";
        } else if (!option("UseFMA").equals("true")) {
            remedy = "use a processor with fused multiply-add";
        } else {
            return true;
        }
        System.getLogger(Simd.class.getPackageName())
                .log(
                        System.Logger.Level.WARNING,
                        "Tensor contraction on the CPU is several times slower than it could be: " + remedy);
        return false;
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
}
