package dev.gyre.sql;

/** How the server computes a query. The answer is the same by every method. */
public enum QueryMethod {
    /** Prices the other two and takes the cheaper, or a scan for some aggregates and bootstraps for the rest. */
    AUTO,
    /**
     * Filters, groups, multiplies and sums with few bootstraps or none. It is much the faster, but does not serve every
     * query, and needs a server key and a table that were made for it.
     */
    SCAN,
    /** Computes anything, with a bootstrap for about every operation on two bits. */
    BOOTSTRAP
}
