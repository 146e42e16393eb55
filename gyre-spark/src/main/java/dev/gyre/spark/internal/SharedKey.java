package dev.gyre.spark.internal;

import dev.gyre.ServerKey;
import java.io.IOException;
import java.io.Serializable;

/** A task's way to the server key. Equal ones give the same key. */
public interface SharedKey extends Serializable {
    ServerKey load() throws IOException;

    /** The driver's side. */
    @FunctionalInterface
    interface Source {
        SharedKey share() throws IOException;
    }
}
