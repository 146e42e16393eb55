package dev.gyre.tfhe;

import dev.gyre.tfhe.ring.SecretPolynomial;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * A key with which anyone can encrypt blocks under a secret z of d bits: a polynomial A, and B = A rev(z) + noise,
 * where rev reverses the order of coefficients. Reversal turns the top coefficient of a product into an inner product,
 * so one ring encryption carries d LWE ciphertexts.
 */
public final class CompactPublicKey {
    private final long[] a;
    private final long[] b;
    private final TUniform noise;

    /** A key from its 2d words: A, then B. */
    public CompactPublicKey(long[] words, TUniform noise) {
        int d = words.length / 2;
        CompactBlocks.checkDimension(d);
        if (words.length != 2 * d) {
            throw new IllegalArgumentException(words.length + " words are not the two polynomials of a public key");
        }
        this.a = Arrays.copyOf(words, d);
        this.b = Arrays.copyOfRange(words, d, 2 * d);
        this.noise = noise;
    }

    /** A key from its stored form: one row, whose mask is A and whose body is B. */
    public static CompactPublicKey expand(SeededRows seeded, TUniform noise) {
        seeded.requireCount(1, "public key");
        if (seeded.shape().k() != 1) {
            throw new IllegalArgumentException("a public key has one mask polynomial, not " + seeded.shape());
        }
        return new CompactPublicKey(seeded.expand(0, 1), noise);
    }

    /** The stored form of a new key for {@code secret}. */
    public static SeededRows generate(BinarySecret secret, TUniform noise, SecretRandom random) {
        int d = secret.length();
        long[] reversed = new long[d];
        Arrays.setAll(reversed, j -> secret.bit(d - 1 - j));
        GlweSecret key = new GlweSecret(BinarySecret.of(reversed), new GlweShape(1, d));
        return SeededRows.encrypt(key, random.maskSeed(), random.noise(noise, d));
    }

    public int dimension() {
        return a.length;
    }

    /** A, then B. */
    public long[] words() {
        return LongStream.concat(Arrays.stream(a), Arrays.stream(b)).toArray();
    }

    public TUniform noise() {
        return noise;
    }

    /** The key as a GLWE ciphertext of zero under z itself: the mask A(1/X), then the body rev(B). */
    public long[] encryptionOfZero() {
        int d = dimension();
        long[] words = new long[2 * d];
        for (int j = 0; j < d; j++) {
            words[j] = j == 0 ? a[0] : -a[d - j];
            words[d + j] = b[d - 1 - j];
        }
        return words;
    }

    /** One block for each value, made on all cores. */
    public CompactBlocks encrypt(byte[] values, SecretRandom random) {
        int d = dimension();
        long[] masks = random.noise(noise, Math.toIntExact(CompactBlocks.maskWords(d, values.length)));
        long[] bodies = random.noise(noise, values.length);
        var streams = random.fork();
        Pieces.forEach(values.length, d, (from, to) -> {
            BinarySecret bits = BinarySecret.unpack(streams.apply(from).nextBytes(Math.ceilDiv(d, 8)), d);
            SecretPolynomial r = new SecretPolynomial(d, j -> bits.bit(d - 1 - j));
            r.multiplyAdd(a, 0, masks, from);
            long[] product = new long[d];
            r.multiplyAdd(b, 0, product, 0);
            for (int i = from; i < to; i++) {
                bodies[i] += product[d - 1 - (i - from)] + Encoding.encode(values[i]);
            }
        });
        return new CompactBlocks(d, masks, bodies);
    }
}
