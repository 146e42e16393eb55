package dev.gyre.sql.query.method;

import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.QueryPlan;

/**
 * An estimate of what a scan pays for reading a joined table. It is little if neighbouring rows have the same partners, or
 * neighbouring ones, and much if partners are scattered over a large table. Prices depend on it, and results never do.
 */
@FunctionalInterface
public interface PartnerSpread {
    /** For where the rows are not at hand. */
    PartnerSpread UNKNOWN = (_, join, _) -> join.partnerIds().size();

    /**
     * What one leaf of all a row's partners in a join costs, in leaves of the row's own.
     *
     * @param firstRows whether only the first row of each partition is scanned
     */
    double leaves(QueryPlan plan, ClearJoin join, boolean firstRows);
}
