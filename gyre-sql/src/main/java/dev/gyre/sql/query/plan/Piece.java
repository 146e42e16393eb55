package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Formula;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Some of the key holder's tree.
 *
 * @param ids the column id of each value of its rows; -1 for one that nothing reads again
 * @param rows a guess at how many it gives
 */
record Piece(ClientOperator operator, List<Integer> ids, double rows, int depth) {
    Piece then(ClientOperator next, List<Integer> nextIds) {
        return new Piece(next, nextIds, rows, depth + 1);
    }

    Piece withRows(double guess) {
        return new Piece(operator, ids, Math.max(1, guess), depth);
    }

    /** Its ids, and then these. */
    List<Integer> idsAnd(Collection<Integer> more) {
        return Stream.concat(ids.stream(), more.stream()).toList();
    }

    /** Expressions as code over rows that have these columns. */
    static Formula formula(List<Expr> values, List<Integer> ids) {
        Map<Integer, Integer> places = new HashMap<>();
        IntStream.range(0, ids.size()).forEach(place -> places.putIfAbsent(ids.get(place), place));
        return Formula.of(values, id -> Objects.requireNonNull(places.get(id), "a column that the rows lack"));
    }
}
