package dev.gyre.server.http;

import dev.gyre.sql.query.Query;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Ends connections whose client has stopped sending or reading. The JDK's server can only limit a whole request's time,
 * which would cut off long uploads. So each wait for the network is timed, and an interrupt closes its socket.
 */
final class StallWatch {
    static final Duration LONGEST = Duration.ofMinutes(1);

    /** A read or write that failed because the client has gone. */
    static final class Disconnected extends IOException {
        Disconnected(IOException cause) {
            super(cause);
        }
    }

    private final Map<Thread, Instant> waiting = new ConcurrentHashMap<>();

    /** This thread starts to wait for the network. */
    void begin() {
        waiting.put(Thread.currentThread(), Instant.now());
    }

    /** No interrupt from here reaches this thread afterwards, where it could close a file. */
    void end() {
        waiting.remove(Thread.currentThread());
        Thread.interrupted();
    }

    void interruptStalled(Instant now) {
        for (Thread thread : waiting.keySet()) {
            waiting.computeIfPresent(thread, (_, since) -> {
                if (since.plus(LONGEST).isBefore(now)) {
                    thread.interrupt();
                }
                return since;
            });
        }
    }

    <T> T timed(Query.Io<T> transfer) throws Disconnected {
        begin();
        try {
            return transfer.call();
        } catch (IOException e) {
            throw new Disconnected(e);
        } finally {
            end();
        }
    }
}
