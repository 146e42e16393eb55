package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static dev.gyre.tfhe.scan.IntegerEncoding.MODULUS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TotalTest {
    private final Random random = new Random(1);

    @Test
    void noisyPhasesAddAndDecodeToTheirIntegers() {
        var edges = Stream.of(0, 1, -1, -2, 2).map(BigInteger::valueOf);
        var values = Stream.concat(
                        edges, Stream.generate(() -> new BigInteger(N, random)).limit(20))
                .toList();
        for (BigInteger a : values) {
            for (BigInteger b : values) {
                int[] phase = IntegerEncoding.encode(a), other = IntegerEncoding.encode(b);
                for (int j = 0; j < N; j++) phase[j] += other[j] + (int) (random.nextDouble(-0.16, 0.16) * 0x1p32);
                assertEquals(a.add(b).mod(MODULUS), IntegerEncoding.decode(phase));
            }
            double[] errors = IntegerEncoding.errors(IntegerEncoding.encode(a));
            assertTrue(Arrays.stream(errors).allMatch(e -> Math.abs(e) < 0x1p-30));
        }
        assertEquals(BigInteger.valueOf(-5), IntegerEncoding.signed(MODULUS.subtract(BigInteger.valueOf(5))));
        assertArrayEquals(
                new int[] {1 << 31, 3 << 30, 3 << 29}, Arrays.copyOf(IntegerEncoding.encode(BigInteger.valueOf(3)), 3));
    }

    @Test
    void theStoredFormRoundsEachWordToItsTopBits() {
        int[] words = random.ints(Total.WORDS).toArray();
        words[7] = -1;
        int[] rounded =
                Arrays.stream(words).map(w -> (w + (1 << 17)) & -(1 << 18)).toArray();
        assertArrayEquals(rounded, Total.fromBytes(Total.of(words, 0).toBytes()).words());
        assertThrows(IllegalArgumentException.class, () -> Total.fromBytes(new byte[Total.STORED_BYTES - 1]));
    }
}
