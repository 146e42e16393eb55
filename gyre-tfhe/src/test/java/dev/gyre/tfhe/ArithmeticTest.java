package dev.gyre.tfhe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.tfhe.ring.SecretPolynomial;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArithmeticTest {
    @Test
    void aTieInTheTopDigitDecomposesSigned() {
        long[] digits = new long[3];
        new Decomposition(17, 3).decompose(0x800000e355b0c827L, digits);
        assertThat(digits).containsExactly(44422, 909, -65536);
    }

    @ParameterizedTest
    @CsvSource({"4,4", "3,5", "4,3", "23,1", "22,1", "37,1", "21,3"})
    void digitsAreSmallAndRecomposeToTheClosestWord(int baseLog, int levels) {
        Decomposition decomposition = new Decomposition(baseLog, levels);
        long[] digits = new long[levels];
        long[] words = new SplittableRandom(1).longs(2000).toArray();
        System.arraycopy(new long[] {0, -1, Long.MIN_VALUE, Long.MAX_VALUE}, 0, words, 0, 4);
        for (long word : words) {
            decomposition.decompose(word, digits);
            long sum = 0;
            for (int j = 0; j < levels; j++) {
                assertThat(Math.abs(digits[j])).isLessThanOrEqualTo(1L << (baseLog - 1));
                sum += digits[j] * decomposition.weight(j);
            }
            assertThat(sum).isEqualTo(decomposition.round(word));
            assertThat(Math.abs(sum - word)).isLessThanOrEqualTo(decomposition.weight(0) / 2);
        }
    }

    @ParameterizedTest
    @CsvSource({"4,4", "3,5", "4,3"})
    void overAllWordsEachLevelsDigitsCancel(int baseLog, int levels) {
        Decomposition decomposition = new Decomposition(baseLog, levels);
        long[] digits = new long[levels];
        long[] sums = new long[levels];
        for (long top = 0; top < 2L << decomposition.bits(); top++) {
            decomposition.decompose(top << (63 - decomposition.bits()), digits);
            Polynomials.add(sums, 0, 1, digits);
        }
        assertThat(sums).containsOnly(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4, 256, 512, 1024, 2048})
    void productsWithSecretsAreExact(int size) {
        SplittableRandom random = new SplittableRandom(size);
        long[] ones = new long[size];
        Arrays.fill(ones, 1);
        long[] extreme = new long[size];
        Arrays.fill(extreme, 0x7fffffff80000000L); // Both limbs are -2^31.
        for (long[] bits : new long[][] {random.longs(size, -1, 2).toArray(), ones}) {
            for (long[] factor : new long[][] {random.longs(size).toArray(), extreme}) {
                long[] product = new long[size];
                new SecretPolynomial(size, j -> bits[j]).multiplyAdd(factor, 0, product, 0);
                assertThat(product).isEqualTo(Polynomials.multiply(bits, factor));
            }
        }
    }

    @Test
    void theCentredCorrectionIsHalfTheRoundingErrorsLessHalfAStep() {
        long step = 1L << 52;
        long[] lwe = {5 * step + 7, 9 * step - 101, -3, 12345};
        assertThat(ModulusSwitch.CENTRED.correction(lwe, 2048)).isEqualTo(-3 + 50 + 1 - step / 2);
        assertThat(ModulusSwitch.PLAIN.correction(lwe, 2048)).isZero();
        assertThat(ModulusSwitch.round(-3, 2048)).isZero();
    }
}
