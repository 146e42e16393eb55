package dev.gyre.tfhe;

import java.lang.foreign.MemorySegment;
import java.util.function.IntToLongFunction;

/**
 * The owner's secrets, and encryption and decryption of blocks under them. A block's value counts
 * modulo 32; decryption returns it with the padding bit, in [0, 32).
 *
 * @param small what the keyswitch leads to
 * @param large what blocks are encrypted under
 */
public record SecretKeys(Parameters parameters, BinarySecret small, BinarySecret large) {
    public SecretKeys {
        if (small.length() != parameters.lweDimension()
                || large.length() != parameters.glwe().maskWords()) {
            throw new IllegalArgumentException(
                    "the secret keys do not have the lengths of the parameters '" + parameters.name() + "'");
        }
    }

    public static SecretKeys generate(Parameters parameters, SecretRandom random) {
        return new SecretKeys(
                parameters,
                BinarySecret.generate(parameters.lweDimension(), random),
                BinarySecret.generate(parameters.glwe().maskWords(), random));
    }

    /** New evaluation keys, made on all cores. */
    public EvaluationKeys evaluationKeys(SecretRandom random) {
        Parameters p = parameters;
        return new EvaluationKeys(
                p,
                KeyswitchKey.generate(large, small, p.keyswitch(), p.modulusSwitch(), p.lweNoise(), random),
                BootstrapKey.generate(small, glwe(), p.bootstrap(), p.groupSize(), p.glweNoise(), random));
    }

    /** The large secret as a GLWE key. */
    public GlweSecret glwe() {
        return new GlweSecret(large, parameters.glwe());
    }

    /** One block for each value, under a new seed, made on all cores. */
    public SeededRows encrypt(byte[] values, SecretRandom random) {
        return encrypt(values.length, i -> Encoding.encode(values[i]), random);
    }

    /** The same, for plaintexts that are already scaled to 64 bits. */
    public SeededRows encrypt(int count, IntToLongFunction plaintexts, SecretRandom random) {
        long[] phases = random.noise(parameters.glweNoise(), count);
        for (int i = 0; i < count; i++) {
            phases[i] += plaintexts.applyAsLong(i);
        }
        return SeededRows.encrypt(GlweSecret.lwe(large), random.maskSeed(), phases);
    }

    /** The values of seeded blocks. */
    public byte[] decrypt(SeededRows blocks) {
        return Encoding.decode(blocks.phases(GlweSecret.lwe(large)));
    }

    /** The values of the expanded blocks that fill a segment. */
    public byte[] decrypt(MemorySegment blocks) {
        long words = parameters.blockWords();
        if (blocks.byteSize() % (words * Long.BYTES) != 0) {
            throw new IllegalArgumentException(blocks.byteSize() + " bytes are not whole blocks");
        }
        byte[] values = new byte[Math.toIntExact(blocks.byteSize() / (words * Long.BYTES))];
        for (int i = 0; i < values.length; i++) {
            values[i] = (byte) Encoding.decode(large.phase(blocks, i * words));
        }
        return values;
    }
}
