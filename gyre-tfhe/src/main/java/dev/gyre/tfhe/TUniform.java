package dev.gyre.tfhe;

/** Noise that is uniform on [-2^boundLog, 2^boundLog], with the two ends half as likely. */
public record TUniform(int boundLog) {
    public TUniform {
        if (boundLog < 0 || boundLog > 61) {
            throw new IllegalArgumentException("a noise bound is 2^0 to 2^61, not 2^" + boundLog);
        }
    }

    /** The next sample of a stream. */
    public long sample(Keystream stream) {
        int bits = boundLog + 2;
        long r = stream.nextLittleEndian(Math.ceilDiv(bits, 8)) & (-1L >>> (64 - bits));
        return ((r + 1) >>> 1) - (1L << boundLog);
    }

    /** The variance on a torus of length 1, for 64-bit words. */
    public double variance() {
        return Math.scalb((Math.scalb(1.0, 2 * boundLog + 1) + 1) / 6, -128);
    }
}
