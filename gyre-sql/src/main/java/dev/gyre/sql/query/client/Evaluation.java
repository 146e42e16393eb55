package dev.gyre.sql.query.client;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What operators are given when they run.
 *
 * @param parts the rows of each part of the result, from the start each time that they are asked for
 * @param outer inside a subquery, the values of the outer row that it reads; otherwise none
 * @param kept what operators keep from one run of a subquery to the next, by the operator
 */
public record Evaluation(
        IntFunction<RowStream> parts,
        Workspace workspace,
        List<@Nullable Object> outer,
        IdentityHashMap<ClientOperator, Object> kept) {
    public Evaluation(IntFunction<RowStream> parts, Workspace workspace) {
        this(parts, workspace, new ArrayList<>(), new IdentityHashMap<>());
    }

    Evaluation within(List<@Nullable Object> row) {
        return new Evaluation(parts, workspace, row, kept);
    }

    <T> T keep(ClientOperator operator, Class<T> type, Supplier<T> make) {
        Object value = kept.get(operator);
        if (value == null) {
            value = make.get();
            kept.put(operator, value);
        }
        return type.cast(value);
    }
}
