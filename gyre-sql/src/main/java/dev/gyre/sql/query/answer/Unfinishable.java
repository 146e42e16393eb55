package dev.gyre.sql.query.answer;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.Remedy;
import java.util.List;

/** The refusals of what the server cannot finish. */
final class Unfinishable {
    /** The most blocks that one step may hold, which is 2 GiB. */
    private static final long MAX_BLOCKS = 1 << 17;

    private Unfinishable() {}

    /** @param what a phrase that can follow "the server cannot" */
    static GyreException because(String what) {
        return refusal(ErrorCode.NOT_SUPPORTED, what);
    }

    static void requireRoom(long slots, List<IntType> columns) {
        long blocks = Math.max(1, columns.stream().mapToLong(IntType::blocks).sum());
        if (slots > MAX_BLOCKS / blocks) {
            throw refusal(
                    ErrorCode.LIMIT_EXCEEDED,
                    "finish " + slots + " rows or groups of " + blocks + " blocks each: the limit is " + MAX_BLOCKS
                            + " blocks in all");
        }
    }

    static GyreException refusal(ErrorCode code, String what) {
        return new GyreException(
                code,
                "a result over a table under a public key holds the answer alone, and the server cannot " + what,
                Remedy.of("let the key holder see more and finish the query", Remedy.Setting.REVEAL, "rows"));
    }
}
