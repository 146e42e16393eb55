package dev.gyre.internal.forms;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.internal.data.CastBlocks;
import dev.gyre.internal.data.ClearBlocks;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.data.PackedBlocks;
import dev.gyre.internal.data.PublicBlocks;
import dev.gyre.internal.data.SeededBlocks;
import dev.gyre.internal.key.CompressionKey;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.Keystream;
import dev.gyre.tfhe.Pieces;
import dev.gyre.tfhe.pack.PackingSecret;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The phases of runs of blocks under an owner's secrets: each ciphertext's body, less its mask times the secret. */
final class Phases {
    private static final int BLOCKS_A_TASK = 64;

    private Phases() {}

    static long[] encode(byte[] values) {
        return IntStream.range(0, values.length)
                .mapToLong(i -> Encoding.encode(values[i]))
                .toArray();
    }

    static long[] clear(ClearBlocks run, OwnerSecrets owner) {
        return encode(run.values());
    }

    static long[] seeded(SeededBlocks run, OwnerSecrets owner) {
        long[] phases = run.bodies().toArray(ValueLayout.JAVA_LONG);
        BinarySecret secret = owner.keys().large();
        Pieces.forEach(phases.length, BLOCKS_A_TASK, (from, to) -> {
            Keystream masks = run.seed().stream((run.firstBlock() + from) * secret.length());
            long[] mask = new long[secret.length()];
            for (int i = from; i < to; i++) {
                masks.nextWords(mask, 0, mask.length);
                phases[i] -= secret.dot(mask, 0);
            }
        });
        return phases;
    }

    static long[] expanded(ExpandedBlocks run, OwnerSecrets owner) {
        long[] phases = new long[run.count()];
        BinarySecret secret = owner.keys().large();
        Pieces.forEach(phases.length, BLOCKS_A_TASK, (from, to) -> {
            for (int i = from; i < to; i++) {
                phases[i] = secret.phase(run.words(), (long) i * run.blockWords());
            }
        });
        return phases;
    }

    /** A simulated key's packs have zero masks, which any secret opens. */
    static long[] packed(PackedBlocks run, OwnerSecrets owner) {
        PackingSecret secret = CompressionKey.secret(owner);
        return run.packs().parallelStream()
                .map(secret::phases)
                .flatMapToLong(Arrays::stream)
                .toArray();
    }

    static long[] compact(PublicBlocks run, OwnerSecrets owner) {
        return run.list().phases(owner.keys().large());
    }

    static long[] cast(CastBlocks run, OwnerSecrets owner) {
        BinarySecret secret =
                run.origin().dedicated() ? owner.dedicated() : owner.keys().large();
        if (secret == null) {
            throw new GyreException(
                    ErrorCode.WRONG_KEY,
                    "the ciphertext was made with a dedicated public key, but this client key has none:"
                            + " use keys and data of the same owner");
        }
        return run.list().phases(secret);
    }
}
