package dev.gyre.internal.squash;

import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.tfhe.squash.SquashSecret;
import java.lang.foreign.MemorySegment;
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
        long[] ciphertext = new long[run.ciphertextLongs()];
        MemorySegment buffer = MemorySegment.ofArray(ciphertext);
        long[] phases = new long[Math.toIntExact(run.words().byteSize() / buffer.byteSize())];
        for (int i = 0; i < phases.length; i++) {
            buffer.copyFrom(run.words().asSlice(i * buffer.byteSize(), buffer.byteSize()));
            phases[i] = phase.applyAsLong(ciphertext);
        }
        return phases;
    }
}
