package dev.gyre.tfhe.kernel;

/**
 * Where a {@link Gate} writes: for row r, block number {@code first + r * stride}.
 *
 * @param offset for input m, a bootstrap writes entry {@code m + offset} of its table here, by extracting the
 *     coefficient that lies {@code offset} boxes into the accumulator; zero for a gate without a table
 */
public record Output(long first, long stride, int offset) {
    public Output {
        Addresses.end(first, stride, 0);
        if (offset < 0 || offset >= LookupTable.SIZE) {
            throw new IllegalArgumentException("table offset " + offset + " is outside 0 to 15");
        }
    }

    public Output(long first, long stride) {
        this(first, stride, 0);
    }

    public long block(long row) {
        return first + row * stride;
    }
}
