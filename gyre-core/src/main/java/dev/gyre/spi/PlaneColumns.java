package dev.gyre.spi;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.EncryptionKey;
import dev.gyre.IntType;
import dev.gyre.PublicKey;
import dev.gyre.internal.Access;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.CastBlocks;
import dev.gyre.internal.data.PlaneBlocks;
import dev.gyre.internal.data.PublicBlocks;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.plane.PlaneCipher;
import dev.gyre.tfhe.plane.Planes;
import java.util.List;
import java.util.Optional;

/** Ciphertexts that are stored as bit planes. Programs take them as they take any others. */
public final class PlaneColumns {
    private PlaneColumns() {}

    /** Every key can make planes, but for an imported public key that has a secret of its own. */
    public static boolean canEncrypt(EncryptionKey key) {
        return !(key instanceof PublicKey open && Access.material(open).dedicated());
    }

    /** Encrypts as many rows as one run of blocks holds. */
    public static Ciphertext encrypt(EncryptionKey key, IntType type, int rows, Planes.Source bits) {
        if (!canEncrypt(key) || (long) rows * type.blocks() > BlockData.MAX_COUNT) {
            throw new IllegalArgumentException(key + " cannot make one run of planes of " + rows + " " + type);
        }
        Planes planes = switch (key) {
            case ClientKey client -> {
                OwnerSecrets owner = Access.secrets(client);
                yield owner.isSimulated()
                        ? Planes.clear(type.bits(), 1, rows, bits)
                        : PlaneCipher.encrypt(owner.keys(), type.bits(), rows, bits, SecretRandom.create());
            }
            case PublicKey open -> {
                CompactPublicKey real = Access.material(open).expanded();
                yield real == null
                        ? Planes.clear(type.bits(), 2, rows, bits)
                        : PlaneCipher.encrypt(real, type.bits(), rows, bits, SecretRandom.create());
            }
        };
        return Access.ciphertext(new BlockColumn(type, Keys.id(key), List.of(new PlaneBlocks(planes))));
    }

    /** The planes, if the values are one run of them. */
    public static Optional<Planes> planes(Ciphertext values) {
        List<BlockData> pieces = Access.column(values).pieces();
        return pieces.size() == 1 && pieces.getFirst() instanceof PlaneBlocks(Planes planes)
                ? Optional.of(planes)
                : Optional.empty();
    }

    /** Whether any of the values is in the form that a public key gives to blocks. */
    public static boolean hasPublicBlocks(Ciphertext values) {
        return Access.column(values).pieces().stream()
                .anyMatch(piece -> piece instanceof PublicBlocks || piece instanceof CastBlocks);
    }
}
