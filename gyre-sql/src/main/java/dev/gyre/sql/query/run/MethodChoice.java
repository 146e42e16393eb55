package dev.gyre.sql.query.run;

import dev.gyre.Engine;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.bootstrap.BootstrapMethod;
import dev.gyre.sql.query.method.Delivery;
import dev.gyre.sql.query.method.Offer;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.table.Table;

/** Prices the methods that can serve a query on one engine, and takes the cheapest. */
public final class MethodChoice {
    private final QueryPlan plan;
    private final Table table;
    private final RowCounts counts;
    private final long splitRows;
    private final QueryOptions options;
    private final Engine engine;
    private final QueryContext context;

    /** @param splitRows the most rows in a split, if the methods would take more */
    public MethodChoice(
            QueryPlan plan, Table table, RowCounts counts, long splitRows, QueryOptions options, Engine engine) {
        this.plan = plan;
        this.table = table;
        this.counts = counts;
        this.splitRows = splitRows;
        this.options = options;
        this.engine = engine;
        this.context = new QueryContext(table.schema(), table.rows(), false, Delivery.of(options, engine));
    }

    /** The scan's answer to a plan, on a table of planes and with a key that can scan. */
    static Offer scan(QueryPlan plan, QueryContext context) {
        return new Offer.Refused("this release has no scans");
    }

    public PricedPlan choose() {
        if (options.method() == QueryMethod.BOOTSTRAP
                || BootstrapMethod.onlyCopies(plan, PhysicalPlan.secretColumns(plan))) {
            return byBootstraps();
        }
        boolean forced = options.method() == QueryMethod.SCAN;
        return switch (scan(plan, context)) {
            case Offer.Refused(String reason) when forced -> throw cannotScan(reason);
            case Offer.Refused _ -> byBootstraps();
            case Offer.Served served when forced && !served.rest().isEmpty() -> throw cannotScan(served.rest());
            case Offer.Served served -> forced ? byScan(served) : cheaper(served);
        };
    }

    private PricedPlan cheaper(Offer.Served served) {
        PricedPlan scan;
        try {
            scan = byScan(served);
        } catch (GyreException e) {
            if (e.code() != ErrorCode.LIMIT_EXCEEDED) {
                throw e;
            }
            return byBootstraps();
        }
        // Pricing bootstraps compiles their circuit, which can take longer than the whole scan. The least of all
        // aggregates, a count of a stored boolean, takes more than a bootstrap for every four rows of each group.
        if (scan.total().work() <= counts.rows() * plan.secretGroups() / 4) {
            return scan;
        }
        try {
            PricedPlan bootstraps = byBootstraps();
            return bootstraps.total().work() < scan.total().work() ? bootstraps : scan;
        } catch (GyreException e) {
            if (e.code() != ErrorCode.LIMIT_EXCEEDED) {
                throw e;
            }
            return scan;
        }
    }

    private PricedPlan byScan(Offer.Served served) {
        return price(new PhysicalPlan(served.plan(), context, served.method()));
    }

    private PricedPlan byBootstraps() {
        return price(new PhysicalPlan(plan, context, null));
    }

    private PricedPlan price(PhysicalPlan physical) {
        return new PricedPlan(physical, counts, table.files(), splitRows, engine);
    }

    private static GyreException cannotScan(String reason) {
        return new GyreException(
                ErrorCode.NOT_SUPPORTED,
                "a scan cannot run this query: " + reason,
                Remedy.of("use bootstraps where they are needed", Remedy.Setting.METHOD, "auto"));
    }
}
