package dev.gyre.container;

import java.io.IOException;

/** A function that may fail in I/O. */
@FunctionalInterface
public interface IoFunction<T, R> {
    R apply(T value) throws IOException;
}
