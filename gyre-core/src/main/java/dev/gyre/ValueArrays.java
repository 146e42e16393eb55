package dev.gyre;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Between the Java forms of clear values. */
final class ValueArrays {
    private ValueArrays() {}

    /** The same names in the same order, unmodifiable. */
    static <A, B> Map<String, B> mapValues(Map<String, A> map, Function<A, B> function) {
        Map<String, B> mapped = new LinkedHashMap<>();
        map.forEach((name, value) -> mapped.put(name, function.apply(value)));
        return Collections.unmodifiableMap(mapped);
    }

    static List<BigInteger> fromLongs(long[] values) {
        return Arrays.stream(values).mapToObj(BigInteger::valueOf).toList();
    }

    static List<BigInteger> fromBooleans(boolean[] values) {
        return IntStream.range(0, values.length)
                .mapToObj(row -> values[row] ? BigInteger.ONE : BigInteger.ZERO)
                .toList();
    }

    /** Throws rather than truncates; {@code twin} is the method to name as the way out. */
    static long[] toLongs(List<BigInteger> values, String twin) {
        long[] longs = new long[values.size()];
        for (int row = 0; row < longs.length; row++) {
            if (values.get(row).bitLength() >= Long.SIZE) {
                throw new GyreException(
                        ErrorCode.OUT_OF_RANGE, "the value at index " + row + " does not fit a long: use " + twin);
            }
            longs[row] = values.get(row).longValue();
        }
        return longs;
    }
}
