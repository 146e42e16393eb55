package dev.gyre.tfhe;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Sixteen public bytes, read as a little-endian number: an AES key of a mask seed, or a counter. */
public record Bits128(long low, long high) {
    public static final Bits128 ZERO = new Bits128(0, 0);

    /** The 16 bytes that start at {@code offset}. */
    public static Bits128 of(byte[] bytes, int offset) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes, offset, 16).order(ByteOrder.LITTLE_ENDIAN);
        return new Bits128(buffer.getLong(), buffer.getLong());
    }

    public byte[] bytes() {
        return ByteBuffer.allocate(16)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(low)
                .putLong(high)
                .array();
    }

    /** The sum modulo 2^128. */
    public Bits128 plus(Bits128 other) {
        long sum = low + other.low;
        return new Bits128(sum, high + other.high + (Long.compareUnsigned(sum, low) < 0 ? 1 : 0));
    }
}
