package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PowerSumsTest {
    @Test
    void anyFewTotalsComeBackWhereverTheyStand() {
        Random random = new Random(1);
        BigInteger small = BigInteger.valueOf(319_489);
        // Among them are multiples of the modulus's factors, and -1.
        List<BigInteger> integers = List.of(
                BigInteger.ONE,
                small,
                IntegerEncoding.MODULUS.divide(small),
                BigInteger.ONE.shiftLeft(N),
                new BigInteger(N, random));
        for (List<Integer> places : List.of(
                List.of(0, 1, 2, 3, 4), List.of(7, N - 1, N, N + 7, 2 * N - 1), List.of(99), List.<Integer>of())) {
            List<Total> totals = new ArrayList<>(Collections.nCopies(PowerSums.MAX_TOTALS, total(BigInteger.ZERO)));
            for (int i = 0; i < places.size(); i++) totals.set(places.get(i), total(integers.get(i)));

            List<BigInteger> sums = PowerSums.of(totals, 10).stream()
                    .map(sum -> IntegerEncoding.decode(
                            Total.fromBytes(sum.shortened().toBytes()).body()))
                    .toList();

            assertThat(PowerSums.locate(sums, totals.size())).isEqualTo(places);
            assertThat(PowerSums.solve(sums, places)).isEqualTo(integers.subList(0, places.size()));
        }
    }

    private static Total total(BigInteger integer) {
        int[] words = new int[Total.WORDS];
        System.arraycopy(IntegerEncoding.encode(integer), 0, words, N, N);
        return Total.of(words, 0);
    }
}
