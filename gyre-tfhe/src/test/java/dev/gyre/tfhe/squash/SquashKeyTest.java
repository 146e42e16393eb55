package dev.gyre.tfhe.squash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.gyre.tfhe.Moments;
import dev.gyre.tfhe.TUniform;
import dev.gyre.tfhe.TestKeys;
import dev.gyre.tfhe.f128.Exact;
import java.math.BigInteger;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SquashKeyTest {
    private static final int N = 2048;

    private final SquashTestKeys keys = SquashTestKeys.TOY;

    private BigInteger[] secretPolynomial(int p) {
        return Exact.integers(IntStream.range(0, N)
                .mapToLong(j -> keys.secret().bit(p * N + j))
                .toArray());
    }

    private int firstBitThatIs(int value) {
        return IntStream.range(0, 16)
                .filter(i -> keys.ordinary().secret().small().bit(i) == value)
                .findFirst()
                .orElseThrow();
    }

    @Test
    void rowsDecryptToTheirPlaintextsWithTheStatedNoise() {
        Moments noise = new Moments();
        for (int row = 0; row < 9; row++) {
            addNoise(firstBitThatIs(1), 1, row, noise);
        }
        addNoise(firstBitThatIs(0), 0, 6, noise);
        addNoise(firstBitThatIs(0), 0, 8, noise);
        double variance = new TUniform(30).variance();
        noise.assertMatches("the key's noise", variance, variance);
    }

    private void addNoise(int ggsw, int bit, int row, Moments noise) {
        long[] words = keys.key().rows().expand(ggsw * 9 + row, 1);
        BigInteger[] first = Exact.multiply(Exact.torus(words, 0, N), secretPolynomial(0));
        BigInteger[] second = Exact.multiply(Exact.torus(words, 2 * N, N), secretPolynomial(1));
        BigInteger[] body = Exact.torus(words, 4 * N, N);
        for (int j = 0; j < N; j++) {
            long factor = row % 3 < 2 ? -keys.secret().bit(row % 3 * N + j) : j == 0 ? 1 : 0;
            BigInteger plaintext = BigInteger.valueOf(bit * factor).shiftLeft(56 + 24 * (row / 3));
            BigInteger error =
                    Exact.centred(body[j].subtract(first[j]).subtract(second[j]).subtract(plaintext));
            assertThat(error.abs()).isLessThanOrEqualTo(BigInteger.ONE.shiftLeft(30));
            noise.add(error.longValueExact());
        }
    }

    @Test
    void oneThreadAndSixteenMakeTheSameKey() {
        for (int threads : new int[] {1, 16}) {
            try (ForkJoinPool pool = new ForkJoinPool(threads)) {
                SquashKey again = pool.submit(() -> SquashTestKeys.of(TestKeys.toy()))
                        .join()
                        .key();
                assertThat(again.hash()).isEqualTo(keys.key().hash());
            }
        }
    }

    @Test
    void theBodiesOfARealKeyHaveThePublishedSize() {
        assertThat(SquashKey.bodyLongs(918) * Long.BYTES).isEqualTo(270_729_216);
    }

    @Test
    void tooFewBodiesAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new SquashKey(2, keys.key().rows().seed(), new long[9 * 2 * N]))
                .withMessageContaining("squashing key has 9 rows");
    }
}
