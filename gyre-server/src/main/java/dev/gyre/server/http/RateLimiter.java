package dev.gyre.server.http;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.server.store.ServiceLimits;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Each token's requests: so many a second, and so many open at once. A contributor cannot use up the owner's. */
final class RateLimiter {
    private static final long SECOND = 1_000_000_000;

    private static final class Use {
        /** The time at which all requests so far would have been served, had they come evenly. */
        long due = System.nanoTime();

        int open;
    }

    private final int rate;
    private final Map<String, Use> uses = new HashMap<>();

    RateLimiter(int rate) {
        this.rate = rate;
    }

    /** Admits a request, which the caller must {@link #leave}, or refuses it. */
    synchronized void enter(String token) {
        Use use = uses.computeIfAbsent(token, _ -> new Use());
        long now = System.nanoTime();
        long ahead = Math.max(0, use.due - now) + SECOND / rate;
        if (ahead > SECOND) {
            throw new GyreException(
                    ErrorCode.BUSY, "the limit on a token's requests is " + rate + " a second; slow down");
        }
        if (use.open >= ServiceLimits.OPEN_REQUESTS) {
            throw new GyreException(
                    ErrorCode.BUSY, "the limit on a token's open requests is " + ServiceLimits.OPEN_REQUESTS);
        }
        use.due = now + ahead;
        use.open++;
    }

    synchronized void leave(String token) {
        Objects.requireNonNull(uses.get(token)).open--;
    }

    /** Forgets the tokens that are at rest. */
    synchronized void trim() {
        uses.values().removeIf(use -> use.open == 0 && use.due - System.nanoTime() < 0);
    }
}
