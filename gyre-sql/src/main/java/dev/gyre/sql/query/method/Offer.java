package dev.gyre.sql.query.method;

import dev.gyre.sql.query.plan.QueryPlan;

/** A method's answer to a plan. */
public sealed interface Offer {
    /**
     * The method computes all of the plan's secret columns, or some of its aggregates.
     *
     * @param plan the one that was asked for, or one that gives the same answer and has the same clear filter and keys
     * @param rest why it leaves the other secret columns to bootstraps; empty if there are none
     */
    record Served(QueryPlan plan, Method<?> method, String rest) implements Offer {}

    /** The method cannot serve. The reason completes "a scan cannot run this query: " */
    record Refused(String reason) implements Offer {}
}
