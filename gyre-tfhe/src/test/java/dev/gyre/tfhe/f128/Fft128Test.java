package dev.gyre.tfhe.f128;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.TestDevices;
import dev.gyre.tfhe.device.Backend;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Fft128Test {
    private static final List<PolynomialSize> SIZES = IntStream.of(256, 512, 1024, 2048, 4096)
            .mapToObj(PolynomialSize::new)
            .toList();
    private static final PolynomialSize SMALL = SIZES.getFirst();

    private final SplittableRandom random = new SplittableRandom(128);

    /** On a GPU, with shared memory and without. */
    private static List<Fft128> paths(Stream stream, PolynomialSize size) {
        Fft128 usual = Backend.of(stream.device()).fft128(stream, size);
        return stream instanceof CudaStream cuda ? List.of(usual, new CudaFft128(cuda, size, 0)) : List.of(usual);
    }

    private static long[] multiply(Stream stream, Fft128 fft, long[] integers, long[] torus) {
        try (Scratch scratch = stream.scratch()) {
            Span<Long> words = scratch.upload(Span.of(torus));
            Span<Double> factors = scratch.allocate(DOUBLE, torus.length);
            Span<Double> spectra = scratch.allocate(DOUBLE, torus.length);
            fft.forwardIntegers(scratch.upload(Span.of(integers)), factors);
            fft.forwardTorus(words, spectra);
            fft.multiply(factors, spectra);
            fft.backwardTorus(spectra, words);
            return stream.readLongs(words);
        }
    }

    /** The worst error on any path, in bits. */
    private static int productError(Stream stream, PolynomialSize size, long[] integers, long[] torus) {
        int n = size.coefficients();
        BigInteger[] exact = Exact.multiply(Exact.integers(integers), Exact.torus(torus, 0, n));
        return paths(stream, size).stream()
                .mapToInt(fft -> Exact.errorBits(Exact.torus(multiply(stream, fft, integers, torus), 0, n), exact))
                .max()
                .orElseThrow();
    }

    @OnEveryDevice
    void everyCoefficientOfAProductHasAHundredBitsRight(Device device) {
        try (Stream stream = device.stream()) {
            for (PolynomialSize size : SIZES) {
                for (int bits : new int[] {24, 64}) {
                    long[] integers = random.longs(size.coefficients())
                            .map(x -> x >> (64 - bits))
                            .toArray();
                    long[] torus = random.longs(size.torusLongs()).toArray();
                    // The root mean square of the unreduced product: 2^bits 2^128 sqrt(N) / 12.
                    double productBits = bits + 128 + Math.log(Math.sqrt(size.coefficients()) / 12) / Math.log(2);
                    assertThat(productBits - productError(stream, size, integers, torus))
                            .as("bits right for %d-bit integers and %s", bits, size)
                            .isGreaterThan(100);
                }
            }
        }
    }

    @OnEveryDevice
    void theLargestCoefficientsLoseNoPrecision(Device device) {
        try (Stream stream = device.stream()) {
            for (long extreme : new long[] {Long.MIN_VALUE, Long.MAX_VALUE}) {
                long[] integers = LongStream.range(0, 256).map(_ -> extreme).toArray();
                long[] torus = LongStream.range(0, 512)
                        .map(i -> i % 2 == 1 ? extreme : -(extreme & 1))
                        .toArray();
                assertThat(productError(stream, SMALL, integers, torus)).isLessThan(63 + 127 + 8 - 100);
            }
        }
    }

    @OnEveryDevice
    void smallProductsAndZeroAreExact(Device device) {
        try (Stream stream = device.stream()) {
            long[] integers = random.longs(256, -1 << 20, 1 << 20).toArray();
            long[] torus = new long[512];
            assertThat(productError(stream, SMALL, integers, torus)).isZero();
            for (int j = 0; j < 256; j++) {
                Words.addShifted(torus, 2 * j, random.nextLong() >> (j % 64), 0);
            }
            assertThat(productError(stream, SMALL, integers, torus)).isZero();
        }
    }

    @OnEveryDevice
    void eachOfABatchEqualsItsSingleResultAThousandTimes(Device device) {
        PolynomialSize size = new PolynomialSize(1024);
        long[] integers = random.longs(3 * 1024, -1 << 23, 1 << 23).toArray();
        long[] torus = random.longs(3 * 2048).toArray();
        try (Stream stream = device.stream()) {
            long[] singly = IntStream.range(0, 3)
                    .mapToObj(i -> multiply(
                            stream,
                            Backend.of(stream.device()).fft128(stream, size),
                            Arrays.copyOfRange(integers, i * 1024, (i + 1) * 1024),
                            Arrays.copyOfRange(torus, i * 2048, (i + 1) * 2048)))
                    .flatMapToLong(Arrays::stream)
                    .toArray();
            long inUse = device.memory().statistics().inUse();
            for (Fft128 fft : paths(stream, size)) {
                for (int call = 0; call < 1000; call++) {
                    assertThat(Arrays.mismatch(multiply(stream, fft, integers, torus), singly))
                            .isEqualTo(-1);
                }
            }
            stream.synchronize();
            assertThat(device.memory().overruns()).isEmpty();
            assertThat(device.memory().statistics().inUse()).isEqualTo(inUse);
        }
    }

    @Test
    @Tag("gpu")
    void aBatchMayPassAGridDimension() {
        int batch = 65_537;
        long[] integers = new long[batch * 256];
        long[] torus = new long[batch * 512];
        long[] expected = new long[batch * 512];
        for (int i = 0; i < batch; i++) {
            integers[i * 256 + 1] = i;
            torus[i * 512] = 3;
            expected[i * 512 + 2] = 3L * i;
        }
        try (CudaDevice device = TestDevices.gpu();
                Stream stream = device.stream()) {
            for (Fft128 fft : paths(stream, SMALL)) {
                assertThat(Arrays.mismatch(multiply(stream, fft, integers, torus), expected))
                        .isEqualTo(-1);
            }
        }
    }

    @OnEveryDevice
    void anEmptyBatchIsDoneAndARaggedOneRefused(Device device) {
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Fft128 fft = Backend.of(stream.device()).fft128(stream, SMALL);
            assertThat(multiply(stream, fft, new long[0], new long[0])).isEmpty();

            Span<Long> words = scratch.allocate(LONG, 1024);
            Span<Double> spectra = scratch.allocate(DOUBLE, 1024);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> fft.forwardTorus(words, spectra.slice(0, 512)))
                    .withMessageContaining("not one batch");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> fft.forwardIntegers(words.slice(0, 256), spectra.slice(0, 513)))
                    .withMessageContaining("not one batch");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> fft.backwardTorus(words.as(DOUBLE), words))
                    .withMessageContaining("overlap");
            if (device instanceof CudaDevice) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> fft.forwardTorus(words.slice(1, 512), spectra.slice(0, 512)))
                        .withMessageContaining("not aligned");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 128, 1000, 8192, Integer.MIN_VALUE})
    void otherSizesAreRefused(int coefficients) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new PolynomialSize(coefficients))
                .withMessageContaining("from 256 to 4096");
    }
}
