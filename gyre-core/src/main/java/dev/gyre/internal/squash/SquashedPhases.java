package dev.gyre.internal.squash;

import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.tfhe.squash.SquashSecret;
import java.util.Arrays;
import java.util.function.ToLongFunction;

/** The top 64 bits of the phases of squashed ciphertexts. */
public final class SquashedPhases {
    private SquashedPhases() {}

    public static long[] real(SquashedBlocks run, OwnerSecrets owner) {
        SquashSecret secret = SquashingKey.secret(owner);
        return each(run, ciphertext -> secret.phase(ciphertext, 0)[1]);
    }

    /** A simulated ciphertext is its body alone. */
    public static long[] simulated(SquashedBlocks run, OwnerSecrets owner) {
        return each(run, ciphertext -> ciphertext[ciphertext.length - 1]);
    }

    private static long[] each(SquashedBlocks run, ToLongFunction<long[]> phase) {
        long[] phases = new long[run.ciphertexts()];
        Arrays.setAll(phases, i -> phase.applyAsLong(run.ciphertext(i)));
        return phases;
    }
}
