package dev.gyre.internal.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.container.KeyId;
import dev.gyre.container.KeyWitness;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.security.GeneralSecurityException;
import javax.crypto.KDF;
import javax.crypto.spec.HKDFParameterSpec;
import org.jspecify.annotations.Nullable;

/** The inside of a client key. A simulated one has no secrets: blocks under it stay in the clear. */
public final class OwnerSecrets {
    private static final int DERIVED_BYTES = 32;

    /** It never changes: stored ids depend on it. */
    private static final String FINGERPRINT_LABEL = "gyre key fingerprint 1";

    private final KeyId id;
    private final @Nullable SecretKeys keys;
    private final @Nullable BinarySecret dedicated;
    private final boolean newerThanFormatOne;

    public OwnerSecrets(KeyId id, SecretKeys keys) {
        this(id, keys, null, false);
    }

    private OwnerSecrets(
            KeyId id, @Nullable SecretKeys keys, @Nullable BinarySecret dedicated, boolean newerThanFormatOne) {
        this.newerThanFormatOne = newerThanFormatOne;
        this.id = id;
        this.keys = keys;
        this.dedicated = dedicated;
    }

    /** Secrets that TFHE-rs made. Their id is the same each time that they are read. */
    public static OwnerSecrets imported(SecretKeys keys, @Nullable BinarySecret dedicated) {
        byte[] hash = derive(keys.large().revealPacked(), FINGERPRINT_LABEL);
        return new OwnerSecrets(KeyId.ofImportedClient(hash, keys.parameters().name()), keys, dedicated, false);
    }

    public static OwnerSecrets generate(Parameters parameters) {
        return new OwnerSecrets(
                KeyId.random(parameters.name()), SecretKeys.generate(parameters, SecretRandom.create()), null, true);
    }

    public static OwnerSecrets simulated() {
        return simulated(KeyId.random(KnownParameters.SIMULATED));
    }

    public static OwnerSecrets simulated(KeyId id) {
        return new OwnerSecrets(id, null, null, false);
    }

    public KeyId id() {
        return id;
    }

    /** Whether the key was made after release 0.1, which therefore cannot have used it. */
    public boolean isNewerThanFormatOne() {
        return newerThanFormatOne;
    }

    public boolean isSimulated() {
        return keys == null;
    }

    /** The secrets of a key that is not simulated. */
    public SecretKeys keys() {
        if (keys == null) {
            throw new IllegalStateException("a simulated key has no secrets");
        }
        return keys;
    }

    /** The secret of an imported key's public key, if that has one of its own. */
    public @Nullable BinarySecret dedicated() {
        return dedicated;
    }

    /** A simulated key stands for a key of the default parameters. */
    public Parameters parameters() {
        return keys == null ? Parameters.DEFAULT : keys.parameters();
    }

    /** Refuses {@code what} unless its key is this one, or an imported server key that was made from this one. */
    public void requireOwns(KeyId key, String what) {
        key.require(id, what, "this client key");
        KeyWitness witness = key.witness();
        if (witness != null && keys != null && !witness.belongsTo(keys)) {
            throw key.mismatch(id, what, "this client key");
        }
    }

    /** Secret bytes for another purpose, always the same for one key and label: HKDF-SHA-256 of the large secret. */
    public byte[] derive(String label) {
        return derive(
                keys == null ? id.toString().getBytes(UTF_8) : keys.large().revealPacked(), label);
    }

    private static byte[] derive(byte[] secret, String label) {
        try {
            return KDF.getInstance("HKDF-SHA256")
                    .deriveData(HKDFParameterSpec.ofExtract()
                            .addIKM(secret)
                            .thenExpand(label.getBytes(UTF_8), DERIVED_BYTES));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime lacks HKDF-SHA256", e);
        }
    }

    /** The small secret and the large one. An imported key adds a flag and, if that is set, its dedicated secret. Last, whether the key is new. */
    public void write(SectionWriter out) throws IOException {
        if (keys == null) {
            throw new IllegalStateException("a simulated key cannot be saved");
        }
        out.writeRaw(MemorySegment.ofArray(keys.small().revealPacked()));
        out.writeRaw(MemorySegment.ofArray(keys.large().revealPacked()));
        if (id.imported()) {
            out.writeBoolean(dedicated != null);
        }
        if (dedicated != null) {
            out.writeRaw(MemorySegment.ofArray(dedicated.revealPacked()));
        }
        out.writeBoolean(newerThanFormatOne);
    }

    public static OwnerSecrets read(SectionReader in) throws IOException {
        Parameters parameters = KnownParameters.of(in.key(), in.fileName());
        BinarySecret small = readSecret(in, "the small secret", parameters.lweDimension());
        BinarySecret large =
                readSecret(in, "the large secret", parameters.glwe().maskWords());
        BinarySecret dedicated = in.key().imported() && in.readBoolean("whether there is a dedicated secret")
                ? readSecret(in, "the dedicated secret", large.length())
                : null;
        boolean isNew = in.version() > 1 && in.readBoolean("whether the key is new");
        return new OwnerSecrets(in.key(), new SecretKeys(parameters, small, large), dedicated, isNew);
    }

    private static BinarySecret readSecret(SectionReader in, String field, int bits) throws IOException {
        byte[] packed = new byte[Math.ceilDiv(bits, Byte.SIZE)];
        in.readRaw(field, MemorySegment.ofArray(packed));
        try {
            return BinarySecret.unpack(packed, bits);
        } catch (IllegalArgumentException e) {
            throw in.damaged(field + " is bad: " + e.getMessage());
        }
    }

    @Override
    public String toString() {
        return "the secrets of key " + id;
    }
}
