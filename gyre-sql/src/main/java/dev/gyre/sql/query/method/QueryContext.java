package dev.gyre.sql.query.method;

import dev.gyre.sql.table.Schema;

/**
 * All that a method knows beside the plan when it is compiled.
 *
 * @param rows the whole table's
 * @param publicKey whether any of the table's files was encrypted under the public key
 * @param constants those that a prepared query hides
 */
public record QueryContext(Schema schema, long rows, boolean publicKey, Delivery delivery, HiddenConstants constants) {
    /** Whether totals must become blocks: they would show other people's rows, or the result is to take another form. */
    public boolean blocksOnly() {
        return publicKey || !delivery.allowsTotals();
    }
}
