package dev.gyre.container;

/** What every file says of itself. */
public record Header(FileKind kind, int version, KeyId key) {
    /** How masks are drawn from a seed, unless the seed itself says otherwise. */
    public static final String SEED_EXPANSION = "AES-128-CTR";

    /** The same, under an imported key. Then a flag follows in the header, and if it is set the key's witness. */
    static final String IMPORTED_SEED_EXPANSION = "TFHE-rs's AES-128";

    public String seedExpansion() {
        return key.imported() ? IMPORTED_SEED_EXPANSION : SEED_EXPANSION;
    }
}
