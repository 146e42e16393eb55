package dev.gyre.sql.query.method;

import dev.gyre.IntType;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.tfhe.scan.Total;
import java.util.List;
import java.util.Map;

/**
 * What a method computed of some rows.
 *
 * <p>If the plan aggregates, each vector has a value for each secret group, for each of the row sets in turn. Any number
 * of partials may cover one partition. If the plan gives rows, there is one row set and a value for each of its rows,
 * and blocks have been {@linkplain Session#deliver delivered}.
 *
 * @param columns by the plan's column: blocks of the column's {@link #type}, or fields of the totals
 */
public record Partial(List<RowSet> rows, Map<Integer, Batch.Vector> columns, List<Total> totals) {
    /** The narrowest type that holds a range. Sums have the range of the whole table's, so that no merge can wrap. */
    public static IntType type(Range range) {
        return range.isSigned() ? IntType.signed(range.bits()) : IntType.unsigned(range.bits());
    }

    /** The type of one of a plan's secret columns. */
    public static IntType type(QueryPlan plan, int column) {
        return type(((QueryPlan.Output) plan.columns().get(column)).range());
    }
}
