package dev.gyre.tfhe.f128;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.ChildJvm;
import dev.gyre.runtime.simd.Simd;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every path rounds alike, so all give the scalar path's very bits. A JVM has one vector width: others take a process. */
class VectorWidthTest {
    private static final PolynomialSize SIZE = new PolynomialSize(512);
    private static final String VECTORS = "--add-modules=jdk.incubator.vector --enable-native-access=ALL-UNNAMED";

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            System.out.println(fingerprint(Transform.of(SIZE)));
        }
    }

    /** Prints a product's words. */
    static final class Unfused {
        private Unfused() {}

        public static void main(String[] arguments) {
            System.out.println("fma " + Simd.FMA);
            System.out.println(Arrays.toString(product(Transform.of(SIZE))).replaceAll("[\\[\\],]", ""));
        }
    }

    private static String fingerprint(Transform fft) {
        return "fingerprint " + Arrays.hashCode(product(fft));
    }

    private static long[] product(Transform fft) {
        SplittableRandom random = new SplittableRandom(1);
        double[] factor = fft.newSpectrum();
        double[] spectrum = fft.newSpectrum();
        long[] words = random.longs(SIZE.torusLongs()).toArray();
        fft.forwardIntegers(random.longs(SIZE.coefficients(), -1 << 23, 1 << 23).toArray(), 0, factor);
        fft.forwardTorus(words, 0, spectrum);
        fft.multiply(spectrum, factor);
        fft.add(spectrum, factor);
        fft.backwardAdd(spectrum, words);
        return words;
    }

    private static String scalar() {
        return fingerprint(new Transform(SIZE, new ScalarArithmetic()));
    }

    @Test
    void theWidestVectorsAgreeWithTheScalarPath() {
        assertThat(fingerprint(new Transform(SIZE, new VectorArithmetic()))).isEqualTo(scalar());
    }

    /** The error of this product is near 2^-77, so its words agree in their top 72 bits. */
    @Test
    void withoutFusedMultiplyAddTheProductIsAsExact(@TempDir Path folder) throws IOException, InterruptedException {
        List<String> lines = ChildJvm.run(folder, Unfused.class, "--add-modules=jdk.incubator.vector", "-XX:-UseFMA");
        assertThat(lines).contains("fma false");
        long[] words = Arrays.stream(lines.getLast().split(" ", -1))
                .mapToLong(Long::parseLong)
                .toArray();
        long[] expected = product(Transform.scalar(SIZE));
        for (int at = 0; at < expected.length; at += 2) {
            Words.subtract(words, at, expected[at], expected[at + 1]);
            assertThat(words[at + 1]).isEqualTo(words[at] >> 63);
            assertThat(words[at]).isBetween(-1L << 56, 1L << 56);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {VECTORS + " -XX:MaxVectorSize=16", VECTORS + " -XX:MaxVectorSize=32", "-Dno.vector.api"})
    void soDoOtherJvms(String flags, @TempDir Path folder) throws IOException, InterruptedException {
        assertThat(ChildJvm.run(folder, Child.class, flags.split(" ", -1))).contains(scalar());
    }
}
