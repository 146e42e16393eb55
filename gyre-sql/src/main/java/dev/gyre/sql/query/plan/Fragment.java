package dev.gyre.sql.query.plan;

import java.util.function.IntFunction;

/**
 * A piece of a statement that the server computes on one table. It gives one part of the result.
 *
 * @param table its place among the statement's tables
 * @param planner gives a plan in which encrypted keys make at most so many groups. All its plans give the same rows
 */
public record Fragment(int table, IntFunction<QueryPlan> planner) {}
