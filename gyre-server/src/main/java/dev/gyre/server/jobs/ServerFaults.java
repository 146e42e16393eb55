package dev.gyre.server.jobs;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.runtime.DeviceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Failures that are the server's own: what its log says of them, and what a client is told. */
public final class ServerFaults {
    private static final int FRAMES = 6;

    private ServerFaults() {}

    /** A refusal stays as it is. Anything else is logged, and the client learns only that it happened. */
    public static GyreException refusal(Throwable failure, Consumer<String> log) {
        if (failure instanceof GyreException refusal) {
            return refusal;
        }
        // Another exception's message may quote a query.
        boolean harmless = failure instanceof IOException
                || failure instanceof UncheckedIOException
                || failure instanceof DeviceException
                || failure instanceof VirtualMachineError;
        log.accept("fault " + (harmless ? failure : failure.getClass().getName()) + " at "
                + Stream.of(failure.getStackTrace()).limit(FRAMES).toList());
        return new GyreException(
                ErrorCode.SERVER_FAILURE, "the server failed; its operator can find the cause in its log");
    }
}
