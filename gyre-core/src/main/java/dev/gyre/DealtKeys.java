package dev.gyre;

import dev.gyre.internal.share.Dealer;
import dev.gyre.tfhe.share.Replication;
import java.util.List;

/**
 * New keys for pooled data, with shares in place of a client key. Tables are encrypted with the public key, and a
 * threshold of the shares' holders together decrypt a query's result.
 *
 * <p>Whoever makes them, the dealer, could keep the whole key, and is trusted to hand the shares out and keep none.
 */
public final class DealtKeys {
    private final Dealer.Deal deal;

    DealtKeys(Dealer.Deal deal) {
        this.deal = deal;
    }

    /**
     * Keys that are tuned for throughput, and that any {@code threshold} of the parties can decrypt with.
     *
     * @throws GyreException unless there are 2 to 7 parties, and the threshold is from 1 to their number
     */
    public static DealtKeys generate(int threshold, int parties) {
        return generate(threshold, parties, ClientKey.Profile.THROUGHPUT);
    }

    /** The same, tuned as given. */
    public static DealtKeys generate(int threshold, int parties, ClientKey.Profile profile) {
        if (!Replication.isValid(threshold, parties)) {
            throw new GyreException(
                    "a key cannot be shared as %d of %d: it takes 2 to %d parties, and a threshold from 1 to their number"
                            .formatted(threshold, parties, Replication.MAX_PARTIES));
        }
        return new DealtKeys(Dealer.deal(
                new Replication(threshold, parties), ClientKey.generate(profile).secrets()));
    }

    /** The key for the server alone. It signs results, and a share opens whatever it has signed. */
    public ServerKey serverKey() {
        return new ServerKey(deal.server());
    }

    /** The key with which every contributor encrypts. */
    public PublicKey publicKey() {
        return new PublicKey(deal.open());
    }

    /** One for each party, in order. */
    public List<KeyShare> shares() {
        return deal.shares().stream().map(KeyShare::new).toList();
    }

    @Override
    public String toString() {
        return "DealtKeys[" + deal.server().id() + "]";
    }
}
