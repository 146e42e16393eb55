package dev.gyre.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * What a {@link Span} holds. Elements are stored in the machine's byte order.
 *
 * @param <T> the Java type of one element
 */
public final class ElementType<T> {
    public static final ElementType<Byte> BYTE = new ElementType<>("byte", 1);
    public static final ElementType<Integer> INT = new ElementType<>("int", 4);
    public static final ElementType<Long> LONG = new ElementType<>("long", 8);
    public static final ElementType<Float> FLOAT = new ElementType<>("float", 4);
    public static final ElementType<Double> DOUBLE = new ElementType<>("double", 8);
    public static final ElementType<Complex> COMPLEX = new ElementType<>("complex", 16);

    private final String name;
    private final int bytes;

    private ElementType(String name, int bytes) {
        this.name = name;
        this.bytes = bytes;
    }

    /** The size of one element. */
    public int bytes() {
        return bytes;
    }

    /**
     * The size of {@code count} elements.
     *
     * @throws IllegalArgumentException if the count is negative, or the size reaches 2^62 bytes
     */
    public long bytes(long count) {
        if (count < 0 || count >= Sizes.MAX >> Integer.numberOfTrailingZeros(bytes)) {
            throw new IllegalArgumentException(count + " elements of type " + name + " is not a possible size");
        }
        return count * bytes;
    }

    /** The bytes of one value. */
    MemorySegment encode(T value) {
        MemorySegment out = MemorySegment.ofArray(new long[2]).asSlice(0, bytes);
        switch (value) {
            case Byte v -> out.set(JAVA_BYTE, 0, v);
            case Integer v -> out.set(JAVA_INT_UNALIGNED, 0, v);
            case Long v -> out.set(JAVA_LONG_UNALIGNED, 0, v);
            case Float v -> out.set(JAVA_FLOAT_UNALIGNED, 0, v);
            case Double v -> out.set(JAVA_DOUBLE_UNALIGNED, 0, v);
            case Complex v -> {
                out.set(JAVA_DOUBLE_UNALIGNED, 0, v.re());
                out.set(JAVA_DOUBLE_UNALIGNED, 8, v.im());
            }
            default -> throw new IllegalArgumentException(value + " is not of type " + name);
        }
        return out;
    }

    @Override
    public String toString() {
        return name;
    }
}
