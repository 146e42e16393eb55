package dev.gyre.internal.key;

import dev.gyre.GyreException;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.kernel.Evaluator;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import dev.gyre.tfhe.squash.RealSquasher;
import dev.gyre.tfhe.squash.SimulatedSquasher;
import dev.gyre.tfhe.squash.SquashKey;
import dev.gyre.tfhe.squash.SquashSecret;
import dev.gyre.tfhe.squash.Squasher;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of a server key that squashes noise.
 *
 * @param key absent for a simulated key
 */
public record SquashingKey(@Nullable SquashKey key) implements OptionalKey {
    static final String TAG = "squashing";

    /** It never changes: stored results depend on it. */
    private static final String SECRET_LABEL = "gyre squashing secret 1";

    /** Derived from the client key, so that any client key can ask for squashing later, and its file stays as it is. */
    public static SquashSecret secret(OwnerSecrets owner) {
        return new SquashSecret(
                BinarySecret.generate(SquashSecret.BITS, SecretRandom.fromSeed(owner.derive(SECRET_LABEL))));
    }

    public static SquashingKey generate(OwnerSecrets owner) {
        SecretKeys keys = owner.keys();
        return new SquashingKey(
                keys == null ? null : SquashKey.generate(keys.small(), secret(owner), SecretRandom.create()));
    }

    /**
     * The one in a server key.
     *
     * @throws GyreException if there is none, saying how to make it
     */
    public static SquashingKey in(ServerMaterial material) {
        return material.find(SquashingKey.class)
                .orElseThrow(
                        () -> new GyreException(
                                "this server key cannot squash noise: its owner can make one that does with"
                                        + " 'gyre keygen --squash --from client.key --out DIR', or client.serverKey(ServerKey.Feature.SQUASHING)"));
    }

    /** The kernels that go with an evaluator of the same server key. */
    public Squasher on(Evaluator evaluator) {
        return switch (evaluator) {
            case Evaluator.Real real -> new RealSquasher(real.kernels(), real.keys(), Objects.requireNonNull(key));
            case SimulatedKernels simulated -> new SimulatedSquasher(simulated.width());
        };
    }

    @Override
    public String tag() {
        return TAG;
    }

    @Override
    public void write(SectionWriter out) throws IOException {
        SeededRowsFormat.write(Objects.requireNonNull(key).rows(), out);
    }

    static SquashingKey read(SectionReader in, Parameters parameters) throws IOException {
        int n = parameters.lweDimension();
        MaskSeed seed = in.readSeed("the squashing key");
        return new SquashingKey(new SquashKey(n, seed, in.readWords("the squashing key", SquashKey.bodyLongs(n))));
    }
}
