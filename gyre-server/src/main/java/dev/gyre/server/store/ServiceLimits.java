package dev.gyre.server.store;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.time.Duration;
import java.util.Locale;

/**
 * What a server allows. A request beyond any of these is refused.
 *
 * @param uploadBytes the size of one key or table file
 * @param ownerBytes all that one owner keeps on the disk: keys, tables, requests and results
 * @param rate the requests a second of one token. It may save up one second's worth
 * @param queue the queries of one owner that wait or run
 * @param workers the queries that run at once. One owner gets at most half of them
 * @param queryTime how long one query may run
 */
public record ServiceLimits(long uploadBytes, long ownerBytes, int rate, int queue, int workers, Duration queryTime) {
    public static final ServiceLimits DEFAULTS =
            new ServiceLimits(64L << 30, 1L << 40, 1_000, 64, 4, Duration.ofDays(1));

    /** Of one owner. */
    public static final int KEYS = 8;

    /** Of one owner. */
    public static final int TABLES = 1_000;

    /** Of one table. */
    public static final int FILES = 1_000;

    /** Of one owner, contributors' included. */
    public static final int TOKENS = 1_000;

    /** Of a table's name. */
    public static final int NAME_LENGTH = 128;

    /** Of one token, at once. */
    public static final int OPEN_REQUESTS = 128;

    /** Of a prepared query. */
    public static final long PREPARED_BYTES = 256L << 20;

    /** Of a query as text. */
    public static final long SQL_BYTES = 256L << 10;

    /** The finished queries that one owner may leave behind. The oldest give way. */
    public static final int KEPT_RESULTS = 256;

    /** How long a finished query is kept, if its owner does not delete it. */
    public static final Duration RESULT_TIME = Duration.ofDays(1);

    public ServiceLimits {
        if (uploadBytes < 1 || ownerBytes < 1 || rate < 1 || queue < 1 || workers < 1 || !queryTime.isPositive()) {
            throw new GyreException("each of a server's limits must be positive");
        }
    }

    static GyreException exceeded(String what, long limit) {
        return new GyreException(
                ErrorCode.LIMIT_EXCEEDED, String.format(Locale.ROOT, "the limit on %s is %,d", what, limit));
    }
}
