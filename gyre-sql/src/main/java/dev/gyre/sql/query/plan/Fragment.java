package dev.gyre.sql.query.plan;

import dev.gyre.GyreException;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a statement that the server computes on one table. It gives one part of the result. All its plans give the
 * key holder the same rows.
 *
 * @param table its place among the statement's tables
 * @param underPublicKey whether that table is, or one whose encrypted columns it joins
 * @param planner gives a plan in which encrypted keys make at most so many groups. For 0 it sends the rows, if it may
 * @param columns if its aggregates only stand in for rows that a join or a subquery needs: the plan that sends those, if they may travel
 * @param ifRowsTravel the refusal of a plan whose groups are about as many as its rows; null if that is allowed
 */
public record Fragment(
        int table,
        boolean underPublicKey,
        IntFunction<QueryPlan> planner,
        @Nullable Supplier<QueryPlan> columns,
        @Nullable Supplier<GyreException> ifRowsTravel) {}
