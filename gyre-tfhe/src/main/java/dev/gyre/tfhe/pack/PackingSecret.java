package dev.gyre.tfhe.pack;

import dev.gyre.tfhe.BinarySecret;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.GlweSecret;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import java.util.Arrays;

/** The secret that packs are encrypted under. Its owner reads them directly, with no bootstrap. */
public final class PackingSecret {
    private final GlweSecret secret;

    public PackingSecret(BinarySecret bits) {
        secret = new GlweSecret(bits, Pack.SHAPE);
    }

    public static PackingSecret generate(SecretRandom random) {
        return new PackingSecret(BinarySecret.generate(Pack.SHAPE.maskWords(), random));
    }

    /** A new key that packs the blocks of {@code owner}. */
    public PackingKey packingKey(SecretKeys owner, SecretRandom random) {
        long[] noise = random.noise(Pack.NOISE, PackingKey.ROWS * Pack.CAPACITY);
        return new PackingKey(
                KeyswitchKey.encryptRows(owner.large(), secret, Pack.DECOMPOSITION, random.maskSeed(), noise));
    }

    /** A new key that bootstraps packed values back into blocks of {@code owner}. */
    public BootstrapKey decompressionKey(SecretKeys owner, SecretRandom random) {
        Parameters p = owner.parameters();
        return BootstrapKey.generate(secret.bits(), owner.glwe(), p.bootstrap(), p.groupSize(), p.glweNoise(), random);
    }

    /** Plaintext plus noise of each of a pack's blocks. */
    public long[] phases(Pack pack) {
        long[] glwe =
                Arrays.stream(pack.glwe()).mapToLong(half -> (long) half << 32).toArray();
        return Arrays.copyOf(secret.phase(glwe), pack.count());
    }

    GlweSecret secret() {
        return secret;
    }
}
