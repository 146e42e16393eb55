package dev.gyre.spi;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.Progress;
import dev.gyre.internal.Access;
import dev.gyre.internal.wash.WashJob;
import dev.gyre.internal.wash.WashingKey;
import dev.gyre.tfhe.wash.Washer;

/** Washing, for the modules above: it gives ciphertexts that tell their key's holder the values, and nothing else. */
public final class Washing {
    private Washing() {}

    /** Throws the refusal, with its remedies, unless the engine's key can wash. */
    public static void require(Engine engine) {
        Access.scheduler(engine).key().require(WashingKey.KIND);
    }

    /** What {@link #wash} takes. */
    public static long bootstraps(Ciphertext values) {
        return bootstraps(values.rows() * values.type().blocks());
    }

    /** The same, for so many blocks. */
    public static long bootstraps(long blocks) {
        return blocks * Washer.BOOTSTRAPS;
    }

    public static Ciphertext wash(Engine engine, Ciphertext values, Progress progress) {
        return Access.ciphertext(WashJob.run(Access.scheduler(engine), Access.column(values), progress));
    }
}
