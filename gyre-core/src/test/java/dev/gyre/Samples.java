package dev.gyre;

import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Values to test integers with. */
final class Samples {
    private Samples() {}

    static Stream<IntType> types(int... widths) {
        return IntStream.of(widths).boxed().flatMap(bits -> Stream.of(IntType.unsigned(bits), IntType.signed(bits)));
    }

    static List<BigInteger> all(IntType type) {
        return LongStream.rangeClosed(type.min().longValueExact(), type.max().longValueExact())
                .mapToObj(BigInteger::valueOf)
                .toList();
    }

    static List<BigInteger> edges(IntType type) {
        BigInteger half = BigInteger.ONE.shiftLeft(type.bits() / 2);
        return Stream.of(BigInteger.ZERO, type.min(), type.max(), half, BigInteger.valueOf(type.bits()))
                .flatMap(value -> Stream.of(value.subtract(BigInteger.ONE), value, value.add(BigInteger.ONE)))
                .map(value -> Operation.wrap(type, value))
                .distinct()
                .toList();
    }

    /** Uniform values alone would almost never give a long carry, a small shift or a large quotient. */
    static BigInteger random(IntType type, Random random) {
        BigInteger any = new BigInteger(type.bits(), random);
        BigInteger run = BigInteger.ONE
                .shiftLeft(random.nextInt(type.bits() + 1))
                .subtract(BigInteger.ONE.shiftLeft(random.nextInt(type.bits())));
        BigInteger value = switch (random.nextInt(6)) {
            case 0 -> any.shiftRight(random.nextInt(type.bits()));
            case 1 -> any.or(run);
            case 2 -> run;
            case 3 -> BigInteger.valueOf(random.nextInt(type.bits() + 2));
            default -> any;
        };
        return Operation.wrap(type, random.nextInt(4) == 0 ? value.not() : value);
    }

    static List<BigInteger> random(IntType type, int count, Random random) {
        return Stream.generate(() -> random(type, random)).limit(count).toList();
    }

    /** Adds every pair of an x and a y to the columns a and b. */
    static void addPairs(List<BigInteger> xs, List<BigInteger> ys, List<BigInteger> a, List<BigInteger> b) {
        for (BigInteger x : xs) {
            for (BigInteger y : ys) {
                a.add(x);
                b.add(y);
            }
        }
    }

    static long[] longs(long... values) {
        return values;
    }
}
