package dev.gyre.internal.share;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.container.KeyId;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.key.KeyEntry;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.squash.SquashedBlocks;
import dev.gyre.internal.squash.SquashingKey;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.share.Replication;
import dev.gyre.tfhe.share.SecretPiece;
import dev.gyre.tfhe.squash.SquashSecret;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * All that shares take from squashing: the secret that is split, the key that brings results under it, and their
 * ciphertexts. The rest of this package works on any LWE ciphertexts of 128-bit words with room for the flooding.
 */
final class ThresholdScheme {
    private ThresholdScheme() {}

    /** The words in a piece of the secret. */
    static int length(KeyId key) {
        return KnownParameters.isSimulated(key) ? 0 : SquashSecret.BITS;
    }

    static List<SecretPiece> split(OwnerSecrets owner, Replication sharing) {
        return owner.isSimulated()
                ? sharing.split(0, _ -> 0, SecretRandom.create())
                : SquashingKey.secret(owner).split(sharing, SecretRandom.create());
    }

    /** What a server needs to make results that shares can decrypt. */
    static KeyEntry serverKey(OwnerSecrets owner) {
        return KeyEntry.generate(SquashingKey.KIND, owner);
    }

    /** Each is a new array: its mask, and then its body. */
    static Stream<long[]> ciphertexts(BlockData run, String result) {
        if (run instanceof SquashedBlocks squashed) {
            return IntStream.range(0, squashed.ciphertexts()).mapToObj(squashed::ciphertext);
        }
        throw new GyreException(
                ErrorCode.DAMAGED_FILE, result + " holds values that are not squashed, which shares cannot decrypt");
    }
}
