package dev.gyre.internal.io;

/** What every file says of itself. */
public record Header(FileKind kind, int version, KeyId key) {
    /** How masks are drawn from a seed, unless the seed itself says otherwise. */
    public static final String SEED_EXPANSION = "AES-128-CTR";
}
