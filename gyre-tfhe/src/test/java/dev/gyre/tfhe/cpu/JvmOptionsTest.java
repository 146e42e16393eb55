package dev.gyre.tfhe.cpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.Device;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import jdk.incubator.vector.DoubleVector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The kernels in JVMs of their own. One that cannot use vectors still gives right answers, and says once why. */
class JvmOptionsTest {
    private static final String VECTORS = "--add-modules=jdk.incubator.vector";
    private static final String ANSWER = "[5, " + Rig.SHUFFLE.get(5) + "] lanes ";

    /** HotSpot's FreqInlineSize, in bytes of bytecode. */
    private static final int LARGEST_INLINED = 325;

    /** Plain forward and backward only choose a kernel. */
    private static final Pattern KERNEL_SIZE =
            Pattern.compile("Passes\\d::(?!forward |backward )\\w+ \\((\\d+) bytes\\)");

    /** Bootstraps on two devices in turn, so that a warning for each would show. */
    static final class Child {
        public static void main(String[] arguments) {
            TestKeys keys = TestKeys.toy();
            for (int device = 0; device < 2; device++) {
                try (Rig rig = new Rig(1, CpuKernels::of)) {
                    long[] blocks = rig.run(keys, keys.encrypt(1, 5, 0), Layer.of(Gate.lookup(1, 0, Rig.SHUFFLE, 1)));
                    System.out.println(Arrays.toString(keys.decrypt(blocks)) + " lanes " + CpuKernels.awaitFullSpeed());
                }
            }
        }
    }

    /** Calls every kernel of every width often enough for C1. */
    static final class Driller {
        public static void main(String[] arguments) {
            for (int lanes = 2; lanes <= 8; lanes *= 2) {
                List<Consumer<Boolean>> kernels = new VectorCore(new Layout(lanes)).drills();
                kernels.addAll(VectorTransform.of(new Layout(lanes)).drills());
                for (Consumer<Boolean> kernel : kernels) {
                    for (int call = 0; call < 1000; call++) kernel.accept(call > 0);
                }
            }
        }
    }

    /**
     * A kernel too large for C1 to profile stays boxed for ever, but only if the JIT happens to be busy. One so small that
     * C2 inlines it into its drill can pass for compiled when it is not.
     */
    @Test
    void everyKernelSuitsBothCompilers() throws Exception {
        String log = java(
                onClassPath(Driller.class, VECTORS, "-XX:TieredStopAtLevel=3", "-Xbatch", "-XX:+PrintCompilation"));
        assertThat(log.lines().filter(line -> line.contains("cpu.Passes")))
                .anyMatch(line -> line.contains("Passes8::backward1"))
                .noneMatch(line -> line.contains("COMPILE SKIPPED"));
        assertThat(KERNEL_SIZE.matcher(log).results())
                .isNotEmpty()
                .allSatisfy(kernel -> assertThat(Integer.parseInt(kernel.group(1)))
                        .as(kernel.group())
                        .isGreaterThan(LARGEST_INLINED));
    }

    @Test
    void classPathWithoutFlags() throws Exception {
        assertScalar(onClassPath(Child.class), "--add-modules jdk.incubator.vector --enable-native-access=ALL-UNNAMED");
    }

    @Test
    @Tag("full")
    void modulePathWithoutFlags() throws Exception {
        assertScalar(onModulePath(), "--add-modules jdk.incubator.vector --enable-native-access=dev.gyre.tfhe");
    }

    @Test
    void modulePathWithTheFlagsThatTheWarningNames() throws Exception {
        int lanes = Math.min(DoubleVector.SPECIES_PREFERRED.length(), 8);
        assertThat(java(onModulePath(VECTORS, "--enable-native-access=dev.gyre.tfhe")))
                .contains(ANSWER + lanes)
                .doesNotContain("slower", "restricted");
    }

    @Test
    @Tag("full")
    void withoutC2() throws Exception {
        assertScalar(
                onClassPath(Child.class, VECTORS, "-XX:TieredStopAtLevel=1"),
                "without -Xint and -XX:TieredStopAtLevel");
    }

    @Test
    @Tag("full")
    void nativeAccessDenied() throws Exception {
        assertScalar(
                onClassPath(Child.class, VECTORS, "--illegal-native-access=deny"),
                "--enable-native-access=ALL-UNNAMED");
    }

    private static List<String> onClassPath(Class<?> main, String... options) {
        List<String> all = new ArrayList<>(List.of(options));
        all.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        return all;
    }

    private static List<String> onModulePath(String... options) throws Exception {
        List<String> all = new ArrayList<>(List.of(options));
        all.add("--module-path=" + location(CpuKernels.class) + File.pathSeparator + location(Device.class));
        all.add("--patch-module=dev.gyre.tfhe=" + location(Child.class));
        all.add("--module=dev.gyre.tfhe/" + Child.class.getName());
        return all;
    }

    private static Path location(Class<?> type) throws Exception {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    private static String java(List<String> options) throws Exception {
        List<String> command = new ArrayList<>(options);
        command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    private static void assertScalar(List<String> options, String remedy) throws Exception {
        String output = java(options);
        assertThat(output).containsOnlyOnce("several times slower").containsOnlyOnce(remedy);
        assertThat(output.lines().filter((ANSWER + 1)::equals)).as(output).hasSize(2);
    }
}
