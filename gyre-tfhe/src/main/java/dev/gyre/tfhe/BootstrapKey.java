package dev.gyre.tfhe;

import java.util.function.Supplier;

/**
 * The key of a blind rotation: GGSW encryptions of what the small secret's bits are.
 *
 * <p>A classical key (group size 1) has a GGSW for each bit. A multi-bit key has 2^g for each group
 * of g bits: number u encrypts 1 if the group spells u, first bit most significant, and else 0.
 *
 * <p>Row {@code (i * levels + j) * (k + 1) + p} belongs to GGSW i. With m its bit times the weight
 * of level j, the row is a GLWE encryption of -m times secret polynomial p, or of m if p = k.
 */
public final class BootstrapKey {
    private static final int MAX_GROUP_SIZE = 4;

    private final int inputDimension;
    private final Decomposition decomposition;
    private final int groupSize;
    private final SeededRows rows;
    private final Supplier<ContentHash> hash;

    /** A key from its stored parts. */
    public BootstrapKey(int inputDimension, Decomposition decomposition, int groupSize, SeededRows rows) {
        rows.requireCount(rowCount(inputDimension, rows.shape(), decomposition, groupSize), "bootstrap key");
        this.inputDimension = inputDimension;
        this.decomposition = decomposition;
        this.groupSize = groupSize;
        this.rows = rows;
        long[] numbers = {decomposition.baseLog(), decomposition.levels(), groupSize};
        hash = new Lazy<>(() -> ContentHash.of("bootstrap", rows, numbers));
    }

    public static BootstrapKey generate(
            BinarySecret from,
            GlweSecret to,
            Decomposition decomposition,
            int groupSize,
            TUniform noise,
            SecretRandom random) {
        long rows = rowCount(from.length(), to.shape(), decomposition, groupSize);
        long[] errors = random.noise(noise, Math.toIntExact(rows * to.shape().polynomialSize()));
        return encrypt(from, to, decomposition, groupSize, random.maskSeed(), errors);
    }

    /** Takes over {@code noise}, which has a sample for every body word. */
    static BootstrapKey encrypt(
            BinarySecret from, GlweSecret to, Decomposition decomposition, int groupSize, MaskSeed seed, long[] noise) {
        GlweShape shape = to.shape();
        int levels = decomposition.levels();
        for (int i = 0; i < noise.length / shape.words(); i++) {
            long scaled = ggswBit(from, groupSize, i / levels) * decomposition.weight(i % levels);
            addPlaintexts(scaled, to.bits(), noise, i * shape.words());
        }
        return new BootstrapKey(from.length(), decomposition, groupSize, SeededRows.encrypt(to, seed, noise));
    }

    /** The bodies of one level's k + 1 rows lie end to end, as do the secret's k polynomials. */
    private static void addPlaintexts(long scaled, BinarySecret secret, long[] bodies, int at) {
        for (int c = 0; c < secret.length(); c++) {
            bodies[at + c] -= scaled * secret.bit(c);
        }
        bodies[at + secret.length()] += scaled;
    }

    /** The secret bit that GGSW number {@code ggsw} encrypts. */
    public static long ggswBit(BinarySecret secret, int groupSize, int ggsw) {
        if (groupSize == 1) {
            return secret.bit(ggsw);
        }
        long matches = 1;
        for (int b = 0; b < groupSize; b++) {
            long spelt = (ggsw >> (groupSize - 1 - b)) & 1;
            matches &= ~(spelt ^ secret.bit((ggsw >> groupSize) * groupSize + b));
        }
        return matches;
    }

    /** How many rows a key with these parameters has. */
    public static long rowCount(int inputDimension, GlweShape shape, Decomposition decomposition, int groupSize) {
        checkGroups(inputDimension, groupSize);
        long ggsws = groupSize == 1 ? inputDimension : (long) (inputDimension / groupSize) << groupSize;
        return ggsws * decomposition.levels() * (shape.k() + 1);
    }

    static void checkGroups(int dimension, int groupSize) {
        if (dimension < 1 || groupSize < 1 || groupSize > MAX_GROUP_SIZE || dimension % groupSize != 0) {
            throw new IllegalArgumentException(
                    "a secret of " + dimension + " bits cannot be taken in groups of " + groupSize);
        }
    }

    /** n, the length of the small secret. */
    public int inputDimension() {
        return inputDimension;
    }

    public GlweShape shape() {
        return rows.shape();
    }

    public Decomposition decomposition() {
        return decomposition;
    }

    public int groupSize() {
        return groupSize;
    }

    public int rowsPerGgsw() {
        return decomposition.levels() * (shape().k() + 1);
    }

    public int ggswCount() {
        return rows.count() / rowsPerGgsw();
    }

    /** The rows of one GGSW, expanded and end to end. */
    public long[] ggsw(int index) {
        return rows.expand(index * rowsPerGgsw(), rowsPerGgsw());
    }

    public SeededRows rows() {
        return rows;
    }

    public ContentHash hash() {
        return hash.get();
    }
}
