package dev.gyre.cli;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** What a command does when the process is told to end, as by Ctrl-C or systemd. Closing takes that back. */
final class UntilStopped implements AutoCloseable {
    private static final long GRACE_SECONDS = 10;

    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread hook;

    /** Runs the action, and then gives the command a little time to get to {@link #close}. */
    UntilStopped(Runnable action) {
        hook = new Thread(() -> {
            action.run();
            try {
                boolean _ = closed.await(GRACE_SECONDS, TimeUnit.SECONDS);
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        });
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Interrupts this thread, which ends its {@link #listen}. */
    static UntilStopped interrupting() {
        return new UntilStopped(Thread.currentThread()::interrupt);
    }

    /** Says where something listens, and returns when this thread is interrupted. */
    static void listen(URI url, Terminal terminal) throws IOException {
        terminal.print(List.of("Listening on " + url));
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException _) {
            // The caller now closes what it has opened, which an interrupt would hinder.
        }
    }

    @Override
    public void close() {
        closed.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException _) {
            // It is running.
        }
    }
}
