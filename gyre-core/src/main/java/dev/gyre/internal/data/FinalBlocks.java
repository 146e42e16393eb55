package dev.gyre.internal.data;

/** A form that can be stored and decrypted, but not computed on. */
public non-sealed interface FinalBlocks extends BlockData {
    /** What messages call values in this form, as in "the ciphertext is ...". */
    String name();

    /** What the form is, in a few words. */
    String description();
}
