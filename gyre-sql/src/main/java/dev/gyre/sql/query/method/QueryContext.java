package dev.gyre.sql.query.method;

import dev.gyre.sql.table.Schema;

/**
 * All that a method knows beside the plan when it is compiled.
 *
 * @param rows the whole table's
 * @param scans the statement's fragments, each of which may be one scan
 * @param publicKey whether any of the table's files was encrypted under the public key
 * @param constants those that a prepared query hides
 * @param model whether the plan calls a model, whose weights a total would give away
 */
public record QueryContext(
        Schema schema,
        long rows,
        int scans,
        boolean publicKey,
        Delivery delivery,
        HiddenConstants constants,
        boolean model) {
    public QueryContext(
            Schema schema, long rows, int scans, boolean publicKey, Delivery delivery, HiddenConstants constants) {
        this(schema, rows, scans, publicKey, delivery, constants, false);
    }

    public QueryContext withModel() {
        return new QueryContext(schema, rows, scans, publicKey, delivery, constants, true);
    }

    /** Whether totals must become blocks: they would show other people's rows, or the result is to take another form. */
    public boolean blocksOnly() {
        return publicKey || model || !delivery.allowsTotals();
    }
}
