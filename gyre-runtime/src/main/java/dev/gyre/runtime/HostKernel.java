package dev.gyre.runtime;

/** Java code that a {@link HostStream} runs when it reaches it. It must not wait for its own stream. */
@FunctionalInterface
public interface HostKernel {
    void run(Workers workers);
}
