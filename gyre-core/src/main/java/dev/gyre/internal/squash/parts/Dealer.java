package dev.gyre.internal.squash.parts;

import dev.gyre.container.KeyId;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyEntry;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.PublicMaterial;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.scan.ScanningKey;
import dev.gyre.internal.share.Committee;
import dev.gyre.internal.share.Signer;
import dev.gyre.internal.share.SigningKey;
import dev.gyre.internal.squash.SquashingKey;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.share.Replication;
import dev.gyre.tfhe.share.SecretPiece;
import java.util.List;
import java.util.stream.IntStream;

/** Makes all the keys of an owner in shares. */
public final class Dealer {
    /** It refers to no whole secret. */
    public record Deal(ServerMaterial server, PublicMaterial open, List<ShareSecret> shares) {}

    private Dealer() {}

    /** Takes new secrets, which the caller then drops. Their id is not used. */
    public static Deal deal(Replication sharing, OwnerSecrets fresh) {
        List<Signer> signers = Signer.generate(sharing);
        KeyId id = signers.getFirst().committee().id(fresh.id().parameters());
        OwnerSecrets owner = fresh.isSimulated() ? OwnerSecrets.simulated(id) : new OwnerSecrets(id, fresh.keys());
        List<SecretPiece> pieces = owner.isSimulated()
                ? sharing.split(0, _ -> 0, SecretRandom.create())
                : SquashingKey.secret(owner).split(sharing, SecretRandom.create());
        List<KeyEntry> entries = List.of(
                KeyEntry.generate(BootstrapKeys.KIND, owner),
                KeyEntry.generate(ScanningKey.KIND, owner),
                KeyEntry.generate(SquashingKey.KIND, owner),
                KeyEntry.of(SigningKey.KIND, signers.get(Committee.SERVER)));
        return new Deal(
                new ServerMaterial(id, owner.parameters(), entries),
                PublicMaterial.generate(owner),
                IntStream.rangeClosed(1, sharing.parties())
                        .mapToObj(party -> new ShareSecret(
                                id,
                                signers.get(party),
                                sharing.heldBy(party).stream().map(pieces::get).toList()))
                        .toList());
    }
}
