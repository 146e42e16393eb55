package dev.gyre.tfhe;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keys from fixed seeds, made once a JVM and shared by all tests. */
public record TestKeys(SecretKeys secret, EvaluationKeys evaluation) {
    /** Insecure: the default set with n = 16. It runs the same kernels 50 times faster. */
    public static final Parameters TOY = withDimension(Parameters.DEFAULT, "toy", 16);

    /** Insecure: the multi-bit set with n = 16. */
    public static final Parameters TOY_MULTI_BIT = withDimension(Parameters.MULTI_BIT, "toy-latency", 16);

    private static final Map<Parameters, TestKeys> SHARED = new ConcurrentHashMap<>();

    public static TestKeys toy() {
        return of(TOY);
    }

    public static TestKeys toyMultiBit() {
        return of(TOY_MULTI_BIT);
    }

    public static TestKeys real() {
        return of(Parameters.DEFAULT);
    }

    public static TestKeys realMultiBit() {
        return of(Parameters.MULTI_BIT);
    }

    /** The shared keys of a parameter set. */
    public static TestKeys of(Parameters parameters) {
        return SHARED.computeIfAbsent(parameters, p -> generate(p, -p.name().hashCode()));
    }

    /** Keys of a test's own, such as a second owner's. */
    public static TestKeys generate(Parameters parameters, long seed) {
        SecretRandom random = random(seed);
        SecretKeys secret = SecretKeys.generate(parameters, random);
        return new TestKeys(secret, secret.evaluationKeys(random));
    }

    /** A generator that gives the same output in every run. */
    public static SecretRandom random(long seed) {
        return SecretRandom.fromSeed(ByteBuffer.allocate(32).putLong(seed).array());
    }

    /** An insecure variant of a parameter set. */
    public static Parameters withDimension(Parameters p, String name, int lweDimension) {
        return new Parameters(
                name,
                lweDimension,
                p.lweNoise(),
                p.glwe(),
                p.glweNoise(),
                p.bootstrap(),
                p.keyswitch(),
                p.modulusSwitch(),
                p.groupSize());
    }

    public Parameters parameters() {
        return secret.parameters();
    }

    /** Expanded blocks, end to end. */
    public long[] encrypt(long seed, int... values) {
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < values.length; i++) {
            bytes[i] = (byte) values[i];
        }
        return secret.encrypt(bytes, random(seed)).expand(0, values.length);
    }

    /** The values, in [0, 32), of expanded blocks. */
    public int[] decrypt(long[] blocks) {
        byte[] bytes = secret.decrypt(MemorySegment.ofArray(blocks));
        int[] values = new int[bytes.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = bytes[i];
        }
        return values;
    }

    @Override
    public String toString() {
        return parameters().name();
    }
}
