package dev.gyre.tfhe;

import java.util.function.Supplier;

/**
 * The key that takes an LWE ciphertext from one secret to another. Row {@code i * levels + j} is an
 * LWE encryption, under the output secret, of input bit i times the weight of level j.
 */
public final class KeyswitchKey {
    private final int inputDimension;
    private final Decomposition decomposition;
    private final ModulusSwitch modulusSwitch;
    private final SeededRows rows;
    private final Supplier<ContentHash> hash;

    /** A key from its stored parts. */
    public KeyswitchKey(int inputDimension, Decomposition decomposition, ModulusSwitch modulusSwitch, SeededRows rows) {
        if (rows.shape().polynomialSize() != 1) {
            throw new IllegalArgumentException("a keyswitch key's rows are LWE, not " + rows.shape());
        }
        rows.requireCount((long) inputDimension * decomposition.levels(), "keyswitch key");
        this.inputDimension = inputDimension;
        this.decomposition = decomposition;
        this.modulusSwitch = modulusSwitch;
        this.rows = rows;
        String kind = "keyswitch/" + modulusSwitch.name();
        hash = new Lazy<>(() -> ContentHash.of(kind, rows, decomposition.baseLog(), decomposition.levels()));
    }

    public static KeyswitchKey generate(
            BinarySecret from,
            BinarySecret to,
            Decomposition decomposition,
            ModulusSwitch modulusSwitch,
            TUniform noise,
            SecretRandom random) {
        long[] errors = random.noise(noise, from.length() * decomposition.levels());
        SeededRows rows = encryptRows(from, GlweSecret.lwe(to), decomposition, random.maskSeed(), errors);
        return new KeyswitchKey(from.length(), decomposition, modulusSwitch, rows);
    }

    /**
     * The rows of a keyswitch key to LWE or to GLWE, where the plaintext is the constant term. Takes
     * over {@code noise}, which has a sample for every body word.
     */
    public static SeededRows encryptRows(
            BinarySecret from, GlweSecret to, Decomposition decomposition, MaskSeed seed, long[] noise) {
        int levels = decomposition.levels();
        for (int row = 0; row < from.length() * levels; row++) {
            noise[row * to.shape().polynomialSize()] += from.bit(row / levels) * decomposition.weight(row % levels);
        }
        return SeededRows.encrypt(to, seed, noise);
    }

    public int inputDimension() {
        return inputDimension;
    }

    /** n: an expanded row has n + 1 words. */
    public int outputDimension() {
        return rows.shape().k();
    }

    public Decomposition decomposition() {
        return decomposition;
    }

    /** The switch that follows this keyswitch, whose correction a kernel adds to the body. */
    public ModulusSwitch modulusSwitch() {
        return modulusSwitch;
    }

    /** The same rows, followed by the centred switch. */
    public KeyswitchKey centred() {
        return modulusSwitch == ModulusSwitch.CENTRED
                ? this
                : new KeyswitchKey(inputDimension, decomposition, ModulusSwitch.CENTRED, rows);
    }

    public SeededRows rows() {
        return rows;
    }

    public ContentHash hash() {
        return hash.get();
    }
}
