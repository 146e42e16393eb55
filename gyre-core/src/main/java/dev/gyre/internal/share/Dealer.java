package dev.gyre.internal.share;

import dev.gyre.container.KeyId;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyEntry;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.PublicMaterial;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.internal.scan.ScanningKey;
import dev.gyre.tfhe.share.Replication;
import dev.gyre.tfhe.share.SecretPiece;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes all the keys of an owner in shares. */
public final class Dealer {
    /** It refers to no whole secret. */
    public record Deal(ServerMaterial server, PublicMaterial open, List<ShareSecret> shares) {}

    private Dealer() {}

    /** Takes new secrets, which the caller then drops. Their id is not used. */
    public static Deal deal(Replication sharing, OwnerSecrets fresh) {
        List<KeyPair> pairs =
                Stream.generate(Dealer::keyPair).limit(1L + sharing.parties()).toList();
        Committee committee =
                Committee.of(sharing, pairs.stream().map(KeyPair::getPublic).toList());
        List<Signer> signers = IntStream.range(0, pairs.size())
                .mapToObj(
                        i -> new Signer(committee, i, pairs.get(i).getPrivate().getEncoded()))
                .toList();
        KeyId id = committee.id(fresh.id().parameters());
        OwnerSecrets owner = fresh.isSimulated() ? OwnerSecrets.simulated(id) : new OwnerSecrets(id, fresh.keys());
        List<SecretPiece> pieces = ThresholdScheme.split(owner, sharing);
        List<KeyEntry> entries = List.of(
                KeyEntry.generate(BootstrapKeys.KIND, owner),
                KeyEntry.generate(ScanningKey.KIND, owner),
                ThresholdScheme.serverKey(owner),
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

    private static KeyPair keyPair() {
        try {
            return KeyPairGenerator.getInstance(Committee.ALGORITHM).generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime lacks " + Committee.ALGORITHM, e);
        }
    }
}
