package dev.gyre.sql.query.client;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.expr.Values;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Adds the value of a subquery to each row. The subquery runs once for each different binding, as far as memory keeps the
 * answers. It finds the rows that go with a binding through a {@link HashJoin}, so a run takes no longer than they do.
 *
 * @param binding the places in a row of the values that the subquery reads, through its {@link ClientOperator.Outer}
 * @param exists whether the value says if the subquery has rows. Otherwise it is the first of its only row, or NULL
 */
public record Apply(ClientOperator source, ClientOperator subquery, List<Integer> binding, boolean exists)
        implements ClientOperator {
    private record Answers(Map<List<@Nullable Object>, List<@Nullable Object>> known, Workspace.Lease lease) {}

    @Override
    public List<ClientOperator> sources() {
        return List.of(source, subquery);
    }

    @Override
    public boolean correlated() {
        return source.correlated();
    }

    @Override
    public int width() {
        return source.width() + 1;
    }

    @Override
    public RowStream rows(Evaluation evaluation) {
        Answers answers = evaluation.keep(
                this,
                Answers.class,
                () -> new Answers(new HashMap<>(), evaluation.workspace().lastingLease()));
        return source.rows(evaluation).map(row -> {
            List<@Nullable Object> outer = RowStream.pick(row, binding);
            List<@Nullable Object> answer = answers.known().get(outer);
            if (answer == null) {
                answer = Collections.singletonList(
                        evaluation.workspace().briefly(() -> value(subquery.rows(evaluation.within(outer)))));
                if (!answers.lease().add(outer)) {
                    answers.known().clear();
                    answers.lease().release();
                }
                answers.known().put(outer, answer);
            }
            return RowStream.join(row, answer);
        });
    }

    private @Nullable Object value(RowStream rows) {
        List<@Nullable Object> first = rows.next();
        if (exists) {
            return Values.of(first != null);
        }
        if (first != null && rows.next() != null) {
            throw new GyreException(
                    ErrorCode.INVALID_VALUE,
                    "a subquery that is used as a value gave more than one row; use IN, an aggregate or LIMIT 1");
        }
        return first == null ? null : first.getFirst();
    }
}
