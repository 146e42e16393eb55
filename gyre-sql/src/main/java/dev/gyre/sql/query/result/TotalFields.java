package dev.gyre.sql.query.result;

import dev.gyre.tfhe.scan.Total;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A column whose values are bit fields of a batch's totals.
 *
 * @param places where each row's value starts, counting bits through the totals end to end
 */
public record TotalFields(List<Long> places, int width, boolean signed) implements Batch.Vector {
    private static final int BITS = Total.WORDS / 2;

    /** Each row's value, given the integer that each total holds. A null is NULL, which no reducer counts. */
    List<@Nullable Object> values(List<BigInteger> totals) {
        BigInteger modulus = BigInteger.ONE.shiftLeft(width);
        List<@Nullable Object> values = new ArrayList<>();
        for (long place : places) {
            BigInteger field = totals.get((int) (place / BITS))
                    .shiftRight((int) (place % BITS))
                    .mod(modulus);
            values.add(signed && field.testBit(width - 1) ? field.subtract(modulus) : field);
        }
        return values;
    }

    /** The numbers that are stored. */
    long[] toWords() {
        return LongStream.concat(
                        LongStream.of(width, signed ? 1 : 0), places.stream().mapToLong(Long::longValue))
                .toArray();
    }

    /** Empty unless the words describe so many rows within so many totals. */
    static Optional<TotalFields> fromWords(long[] words, int rows, int totals) {
        boolean sound = words.length == 2 + rows
                && words[0] >= 1
                && words[0] <= BITS
                && Arrays.stream(words).skip(2).allMatch(place -> place >= 0 && place / BITS < totals);
        return sound
                ? Optional.of(
                        new TotalFields(Arrays.stream(words).skip(2).boxed().toList(), (int) words[0], words[1] != 0))
                : Optional.empty();
    }
}
