package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static dev.gyre.tfhe.scan.IntegerEncoding.MODULUS;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;

import dev.gyre.tfhe.Pieces;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Shrinks a list of totals of which few are not zero. Sum j is that of total i times 2^(i j), so it takes only shifts,
 * and has just the noise of one total of all the rows. Modulo each prime factor of 2^N + 1, 2 has the order 2 N. So
 * these are the syndromes of a Reed-Solomon code, and 2 K of them give any K totals, wherever they stand.
 */
public final class PowerSums {
    /** The most totals in a list. */
    public static final int MAX_TOTALS = 2 * N;

    /** The prime factors of 2^2048 + 1: four small ones, and what they leave. */
    private static final List<BigInteger> PRIMES =
            primes("319489", "974849", "167988556341760475137", "3560841906445833920513");

    private PowerSums() {}

    /** The first so many sums, made on all cores. */
    public static List<Total> of(List<Total> totals, int count) {
        if (totals.size() > MAX_TOTALS) throw new IllegalArgumentException(totals.size() + " totals are too many");
        int[][] sums = new int[count][Total.WORDS];
        Pieces.forEach(count, 4, (from, to) -> {
            for (int i = 0; i < totals.size(); i++) {
                int[] words = totals.get(i).words();
                for (int j = from; j < to; j++) addShifted(words, i * j % (2 * N), sums[j]);
            }
        });
        return Arrays.stream(sums).map(sum -> Total.of(sum, 0)).toList();
    }

    private static void addShifted(int[] words, int exponent, int[] sum) {
        int shift = exponent % N, sign = exponent < N ? 1 : -1;
        for (int half = 0; half < Total.WORDS; half += N) {
            for (int j = half; j < half + N - shift; j++) sum[j + shift] += sign * words[j];
            for (int j = half + N - shift; j < half + N; j++) sum[j + shift - N] -= sign * words[j];
        }
    }

    /** Which of so many totals are not zero, given their decrypted sums. It is right if at most half as many are. */
    public static List<Integer> locate(List<BigInteger> sums, int totals) {
        // An integer may be a multiple of some of the primes, but not of all.
        SortedSet<Integer> found = new TreeSet<>();
        for (BigInteger prime : PRIMES) {
            List<BigInteger> locator =
                    recurrence(sums.stream().map(sum -> sum.mod(prime)).toList(), prime);
            for (int i = 0; locator.size() > 1 && i < totals; i++) {
                if (at(locator, i).mod(prime).signum() == 0) found.add(i);
            }
        }
        return List.copyOf(found);
    }

    /** The integers of the totals at some places, if all the others are zero. It takes as many sums as places. */
    public static List<BigInteger> solve(List<BigInteger> sums, List<Integer> places) {
        // The product of z - 2^i over the places, highest power first.
        List<BigInteger> all = new ArrayList<>(List.of(ONE));
        for (int place : places) {
            all.add(ZERO);
            for (int j = all.size() - 1; j > 0; j--)
                all.set(j, reduce(all.get(j).subtract(all.get(j - 1).shiftLeft(place))));
        }
        List<BigInteger> integers = new ArrayList<>();
        for (int place : places) {
            // Without its own factor, it is zero at every other place.
            List<BigInteger> others = new ArrayList<>();
            BigInteger coefficient = ZERO, sum = ZERO;
            for (int j = 0; j < places.size(); j++) {
                coefficient = reduce(all.get(j).add(coefficient.shiftLeft(place)));
                others.add(coefficient);
                sum = sum.add(coefficient.multiply(sums.get(places.size() - 1 - j)));
            }
            integers.add(sum.multiply(at(others, place).modInverse(MODULUS)).mod(MODULUS));
        }
        return integers;
    }

    /** A polynomial, highest power first, at 2^i. */
    private static BigInteger at(List<BigInteger> polynomial, int i) {
        BigInteger value = ZERO;
        for (BigInteger coefficient : polynomial)
            value = reduce(value.shiftLeft(i).add(coefficient));
        return value;
    }

    /** A congruent number of at most N bits, found without dividing. */
    private static BigInteger reduce(BigInteger value) {
        BigInteger rest = value;
        while (rest.bitLength() > N) {
            BigInteger high = rest.shiftRight(N);
            rest = rest.subtract(high.shiftLeft(N)).subtract(high);
            if (rest.equals(MODULUS.subtract(ONE))) return ONE.negate();
        }
        return rest;
    }

    /** The shortest linear recurrence of a sequence, by Berlekamp and Massey: its polynomial, highest power first. */
    private static List<BigInteger> recurrence(List<BigInteger> sequence, BigInteger prime) {
        BigInteger[] now = new BigInteger[sequence.size() + 1];
        Arrays.setAll(now, i -> i == 0 ? ONE : ZERO);
        BigInteger[] before = now.clone();
        BigInteger inverse = ONE;
        int length = 0;
        for (int n = 0, gap = 1; n < sequence.size(); n++, gap++) {
            BigInteger miss = ZERO;
            for (int i = 0; i <= length; i++) miss = miss.add(now[i].multiply(sequence.get(n - i)));
            miss = miss.mod(prime);
            if (miss.signum() == 0) continue;
            BigInteger[] old = now.clone();
            BigInteger factor = miss.multiply(inverse).mod(prime);
            for (int i = gap; i <= n + 1; i++)
                now[i] = now[i].subtract(factor.multiply(before[i - gap])).mod(prime);
            if (2 * length <= n) {
                length = n + 1 - length;
                before = old;
                inverse = miss.modInverse(prime);
                gap = 0;
            }
        }
        return List.of(now).subList(0, length + 1);
    }

    private static List<BigInteger> primes(String... small) {
        List<BigInteger> primes =
                new ArrayList<>(Stream.of(small).map(BigInteger::new).toList());
        primes.add(primes.stream().reduce(MODULUS, BigInteger::divide));
        return List.copyOf(primes);
    }
}
