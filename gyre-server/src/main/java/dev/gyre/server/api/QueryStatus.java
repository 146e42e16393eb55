package dev.gyre.server.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a query has come.
 *
 * @param done the work that is done, of {@code total}, which is 0 until the query has been planned
 * @param notes what the user may want to know, such as why the query is slow
 * @param error why it failed
 */
public record QueryStatus(
        String id,
        State state,
        long done,
        long total,
        List<String> notes,
        @Nullable Problem error) {
    /** A query goes through the first two, to one of the others. */
    public enum State {
        QUEUED,
        RUNNING,
        DONE,
        FAILED;

        public boolean isFinal() {
            return this == DONE || this == FAILED;
        }
    }
}
