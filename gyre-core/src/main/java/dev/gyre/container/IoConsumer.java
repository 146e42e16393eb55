package dev.gyre.container;

import java.io.IOException;

/** A consumer that may fail in I/O. */
@FunctionalInterface
public interface IoConsumer<T> {
    void accept(T value) throws IOException;
}
