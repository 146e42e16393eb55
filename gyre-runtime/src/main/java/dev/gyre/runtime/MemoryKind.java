package dev.gyre.runtime;

/** Where memory lies. */
public enum MemoryKind {
    /** A device's own memory. The host can read it only if the device is the host. */
    DEVICE,
    /** Page-locked host memory, which its device copies to and from while it computes. */
    PINNED,
    /** Ordinary host memory. */
    HOST
}
