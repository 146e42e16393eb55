package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.sql.query.syntax.Position;
import java.util.function.Function;
import java.util.stream.Stream;

/** Says that the server cannot compute a part of a query. The planner then leaves that to the key holder, or refuses. */
final class BeyondServer extends RuntimeException {
    private final transient Function<Remedy[], GyreException> refusal;

    /**
     * The message is the problem alone.
     *
     * @param advice how to change the query so that the server can compute it
     */
    BeyondServer(Position at, ErrorCode code, String problem, String advice, Remedy... remedies) {
        super(problem);
        this.refusal = more -> at.error(
                code,
                problem + "; " + advice,
                Stream.concat(Stream.of(remedies), Stream.of(more)).toArray(Remedy[]::new));
    }

    GyreException refusal(Remedy... more) {
        return refusal.apply(more);
    }
}
