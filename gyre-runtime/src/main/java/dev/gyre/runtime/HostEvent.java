package dev.gyre.runtime;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An event that a host stream completes when it reaches it. */
final class HostEvent extends Event {
    private final CompletableFuture<Optional<DeviceException>> outcome = new CompletableFuture<>();

    HostEvent(Device device) {
        super(device);
    }

    void complete(@Nullable DeviceException failure) {
        outcome.complete(Optional.ofNullable(failure));
    }

    @Override
    boolean hasPassed() {
        return outcome.isDone();
    }

    @Override
    void awaitPassing() {
        outcome.join();
    }

    @Override
    void requireSuccess() {
        DeviceException failure = outcome.join().orElse(null);
        if (failure != null) {
            // A new exception, so that the trace shows who waited and suppressed exceptions are not shared.
            throw new DeviceException(String.valueOf(failure.getMessage()), failure.getCause());
        }
    }
}
