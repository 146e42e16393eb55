package dev.gyre.runtime;

import static dev.gyre.runtime.Sizes.format;

import java.util.OptionalLong;

/** A pool could not meet a request. It goes on working. */
public final class OutOfDeviceMemoryException extends DeviceException {
    /** Why the request failed. */
    public enum Reason {
        /** It is larger than the pool can ever be. */
        TOO_LARGE,
        /** Too little is free, in the pool or in the system. */
        EXHAUSTED,
        /** Enough is free, but not in one piece. */
        FRAGMENTED
    }

    private final Reason reason;
    private final long requested;
    private final transient PoolStatistics statistics;
    private final long helpfulLimit;

    private OutOfDeviceMemoryException(
            String message, Reason reason, long requested, PoolStatistics statistics, long helpfulLimit) {
        super(message);
        this.reason = reason;
        this.requested = requested;
        this.statistics = statistics;
        this.helpfulLimit = helpfulLimit;
    }

    /**
     * @param held the bytes of the slabs that cannot be given back
     * @param capacity the most that the system could give
     */
    static OutOfDeviceMemoryException of(String pool, long requested, PoolStatistics now, long held, long capacity) {
        long needed = held + requested;
        boolean systemRefused = needed <= now.limit();
        Reason reason = requested > now.limit()
                ? Reason.TOO_LARGE
                : (systemRefused ? held : now.limit()) - now.inUse() >= requested
                        ? Reason.FRAGMENTED
                        : Reason.EXHAUSTED;
        String why = switch (reason) {
            case TOO_LARGE -> "the request is larger than the pool can ever be";
            case EXHAUSTED -> systemRefused ? "the system has no more memory to give" : "the pool is exhausted";
            case FRAGMENTED -> "the pool is fragmented";
        };
        long helpful = !systemRefused && needed <= capacity ? needed : 0;
        String message =
                "out of memory in %s: %s (requested %s, in use %s, peak demand %s, largest free block %s, limit %s)"
                        .formatted(
                                pool,
                                why,
                                format(requested),
                                format(now.inUse()),
                                format(now.peakDemand()),
                                format(now.largestFree()),
                                format(now.limit()));
        String advice = helpful > 0 ? "; a memory limit of at least " + helpful + " bytes would fit it" : "";
        return new OutOfDeviceMemoryException(message + advice, reason, requested, now, helpful);
    }

    /** Why the request failed. */
    public Reason reason() {
        return reason;
    }

    /** The bytes that were asked for, as the pool counts them. */
    public long requested() {
        return requested;
    }

    /** The pool when it refused. */
    public PoolStatistics statistics() {
        return statistics;
    }

    /** The least limit under which the request would have been met, if the machine has that much. */
    public OptionalLong helpfulLimit() {
        return helpfulLimit > 0 ? OptionalLong.of(helpfulLimit) : OptionalLong.empty();
    }
}
