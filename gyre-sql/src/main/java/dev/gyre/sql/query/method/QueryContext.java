package dev.gyre.sql.query.method;

import dev.gyre.sql.table.Schema;

/**
 * All that a method knows beside the plan when it is compiled.
 *
 * @param rows the whole table's
 * @param scans into how many equal shares the statement's chance of a wrong total is cut: one for each fragment
 * @param publicKey whether any of the table's files was encrypted under the public key
 * @param constants those that a prepared query hides
 * @param secretTotals whether a total would give away a model's weights, or the rows of a joined table that are other people's
 */
public record QueryContext(
        Schema schema,
        long rows,
        int scans,
        boolean publicKey,
        Delivery delivery,
        HiddenConstants constants,
        boolean secretTotals,
        PartnerSpread spread) {
    public QueryContext(
            Schema schema, long rows, int scans, boolean publicKey, Delivery delivery, HiddenConstants constants) {
        this(schema, rows, scans, publicKey, delivery, constants, false, PartnerSpread.UNKNOWN);
    }

    public QueryContext withSecretTotals() {
        return new QueryContext(schema, rows, scans, publicKey, delivery, constants, true, spread);
    }

    /** For each of two scans that share a fragment's chance of a wrong total. */
    public QueryContext forTwoScans() {
        return new QueryContext(schema, rows, 2 * scans, publicKey, delivery, constants, secretTotals, spread);
    }

    public QueryContext with(PartnerSpread spread) {
        return new QueryContext(schema, rows, scans, publicKey, delivery, constants, secretTotals, spread);
    }

    /** Whether totals must become blocks: they would show other people's rows, or the result is to take another form. */
    public boolean blocksOnly() {
        return publicKey || secretTotals || !delivery.allowsTotals();
    }
}
