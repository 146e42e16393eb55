package dev.gyre.internal.data;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * Between values and the digits that blocks hold. Digit b of a value is bits 2b and 2b + 1 of its two's complement, cut
 * to the type's width.
 */
public final class ValueDigits {
    private ValueDigits() {}

    /** Checks that each value fits the type, and hands the digits of as many rows as fit a run to {@code form}. */
    public static List<BlockData> encode(
            IntType type, int rows, IntFunction<BigInteger> values, Function<byte[], BlockData> form) {
        int blocks = type.blocks();
        int step = BlockData.MAX_COUNT / blocks;
        List<BlockData> pieces = new ArrayList<>();
        for (long first = 0; first < rows; first += step) {
            int count = (int) Math.min(step, rows - first);
            byte[] digits = new byte[count * blocks];
            for (int i = 0; i < count; i++) {
                int row = (int) first + i;
                BigInteger value = values.apply(row);
                if (!type.contains(value)) {
                    throw new GyreException(
                            ErrorCode.OUT_OF_RANGE,
                            "the value at index %d, %s, does not fit %s, which holds %s to %s"
                                    .formatted(row, value, type, type.min(), type.max()));
                }
                for (int bit = 0; bit < type.bits(); bit++) {
                    digits[i * blocks + bit / 2] |= (byte) (value.testBit(bit) ? 1 << (bit % 2) : 0);
                }
            }
            pieces.add(form.apply(digits));
        }
        return pieces;
    }

    /** The value whose digits start at {@code offset}. A digit that is too large shows damage or a wrong key. */
    static BigInteger decode(IntType type, byte[] digits, int offset) {
        int blocks = type.blocks();
        byte[] magnitude = new byte[Math.ceilDiv(blocks, 4)];
        for (int b = 0; b < blocks; b++) {
            int digit = digits[offset + b];
            if (digit >> Math.min(2, type.bits() - 2 * b) != 0) {
                throw new GyreException(
                        ErrorCode.WRONG_KEY,
                        "the ciphertext does not decrypt to a value of type " + type
                                + ": it was made under another key, or has been altered");
            }
            magnitude[magnitude.length - 1 - b / 4] |= (byte) (digit << (2 * (b % 4)));
        }
        return type.wrap(new BigInteger(1, magnitude));
    }
}
