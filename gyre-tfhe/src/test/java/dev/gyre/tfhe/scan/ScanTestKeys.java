package dev.gyre.tfhe.scan;

import dev.gyre.tfhe.Parameters;
import dev.gyre.tfhe.SecretKeys;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.TestKeys;

/** An owner's keys for scans, with the real parameters, from a fixed seed. */
public record ScanTestKeys(SecretKeys owner, ScanSecret secret, ScanKey key) {
    public static final ScanTestKeys SHARED = generate(1);

    public static ScanTestKeys generate(long seed) {
        SecretRandom random = TestKeys.random(seed);
        SecretKeys owner = SecretKeys.generate(Parameters.DEFAULT, random);
        ScanSecret secret = ScanSecret.generate(random);
        return new ScanTestKeys(owner, secret, secret.scanKey(owner, random));
    }
}
