package dev.gyre.sql.query.run;

import dev.gyre.Engine;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Remedy;
import dev.gyre.spi.Scans;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.bootstrap.BootstrapMethod;
import dev.gyre.sql.query.method.Delivery;
import dev.gyre.sql.query.method.HiddenConstants;
import dev.gyre.sql.query.method.Offer;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.plan.Fragment;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.plan.RowTravel;
import dev.gyre.sql.query.scan.ScanMethod;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Plans a query for each method that could serve, prices the plans on an engine, and takes the cheapest. The methods
 * have plans of their own, since a scan can make many more groups at the server.
 */
public final class MethodChoice {
    /** The most groups that a scan's encrypted keys may make: 65,536 values, and room for their NULLs. */
    public static final int SCAN_GROUPS = 1 << 17;

    /** The most work, in bootstraps, that is spent so that a row need not travel. */
    static final long WORK_A_ROW = 2;

    /** Groups that take more bootstraps a row than this are worth avoiding. */
    private static final long DEAR_A_ROW = 1_000;

    /** The most groups that bootstraps make in the place of rows. */
    private static final int FEW_GROUPS = 64;

    // So much more work, and so many more bytes, do not count against partial aggregates.
    private static final long SMALL_WORK = 1 << 12;
    static final long SMALL_BYTES = 1 << 20;

    private record Planned(QueryPlan plan, RowCounts counts) {}

    private final Fragment fragment;
    private final int fragments;
    private final Table table;
    private final QueryOptions options;
    private final long splitRows;
    private final HiddenConstants constants;
    private final Map<Integer, Planned> plans = new HashMap<>();

    /**
     * Makes the likelier plan at once, and reads the clear columns that it needs.
     *
     * @param fragments how many the statement has
     * @param splitRows the most rows in a split, if the methods would take more
     */
    public MethodChoice(
            Fragment fragment,
            int fragments,
            HiddenConstants constants,
            Table table,
            QueryOptions options,
            long splitRows)
            throws IOException {
        this.fragment = fragment;
        this.fragments = fragments;
        this.table = table;
        this.constants = constants;
        this.options = options;
        this.splitRows = splitRows;
        boolean mayScan = options.method() != QueryMethod.BOOTSTRAP
                && table.files().stream().allMatch(TableFile::hasPlanes);
        if (fragment.columns() == null) {
            planned(mayScan ? SCAN_GROUPS : QueryPlan.MAX_SECRET_GROUPS);
        }
    }

    /** The scan's answer to a plan, on a table of planes and with a key that can scan. */
    public static Offer scan(QueryPlan plan, QueryContext context) {
        return ModelScans.scores(plan).isEmpty() ? ScanMethod.offer(plan, context) : ModelScans.offer(plan, context);
    }

    public PricedPlan choose(Engine engine, Delivery delivery) throws IOException {
        boolean publicKey = table.files().stream().anyMatch(TableFile::underPublicKey);
        QueryContext context = new QueryContext(table.schema(), table.rows(), fragments, publicKey, delivery, constants)
                .with(new PartnerSample(table));
        if (constants.maxRows() > 0) {
            if (options.method() == QueryMethod.BOOTSTRAP) {
                throw noLookup("bootstraps were asked for");
            }
            Scans.require(engine);
            Planned planned = planned(SCAN_GROUPS);
            return price(
                    PhysicalPlan.byScan(planned.plan(), requireLookup(planned.plan(), context, table), context),
                    planned,
                    engine);
        }

        Supplier<QueryPlan> columns = fragment.columns();
        Supplier<GyreException> refusal = fragment.ifRowsTravel();
        PricedPlan priced = columns == null || refusal != null
                ? orRows(cheapest(context, engine), context, engine)
                : partialOrRows(context, engine);
        if (refusal != null && (priced.rowsSent() > 0 || (columns != null && priced.groups() > priced.rows() / 2))) {
            throw refusal.get();
        }
        return priced;
    }

    /**
     * Groups are made for every value that a key could have. If they are far larger than the rows, and the rows may travel, they
     * do. Rows tell more than groups that are only dear, so those give way only if rows were asked for.
     */
    private PricedPlan orRows(PricedPlan groups, QueryContext context, Engine engine) throws IOException {
        QueryPlan plan = groups.physical().plan();
        long bytes = groups.total().resultBytes() - SMALL_BYTES;
        boolean large = bytes > 0 && plan.secretGroups() > groups.rows();
        boolean dear = plan.aggregates() && groups.total().bootstraps() > DEAR_A_ROW * groups.rows() + SMALL_WORK;
        if (options.method() != QueryMethod.AUTO
                || !(large || dear)
                || !RowTravel.of(options).allows(plan.table())
                || !ModelScans.scores(plan).isEmpty()
                || planned(0).plan().aggregates()) {
            return groups;
        }
        PricedPlan rows = rows(context, engine);
        if (rows.total().work() > groups.total().work()) {
            return groups;
        }
        if ((large && rows.total().resultBytes() < bytes) || (dear && options.revealRows())) {
            return rows;
        }
        if (dear) {
            options.notes()
                    .accept(new QueryOptions.Note(
                            "this query's groups take more than " + DEAR_A_ROW + " bootstraps a row",
                            List.of(Remedy.of(
                                    "send the rows, for the key holder to group", Remedy.Setting.REVEAL, "rows"))));
        }
        return groups;
    }

    /** The plan that it chose or, if that has partial aggregates, the one that sends the rows in their place. */
    PricedPlan withoutPartials(PricedPlan chosen, Engine engine) throws IOException {
        return fragment.columns() == null ? chosen : rows(chosen.physical().context(), engine);
    }

    private PricedPlan rows(QueryContext context, Engine engine) throws IOException {
        Planned planned = planned(0);
        return price(PhysicalPlan.byBootstraps(planned.plan(), context), planned, engine);
    }

    /** Partial aggregates stand in for rows only if they are far fewer, and neither much dearer nor much larger. */
    private PricedPlan partialOrRows(QueryContext context, Engine engine) throws IOException {
        PricedPlan rows = rows(context, engine);
        boolean scans = options.method() != QueryMethod.BOOTSTRAP;
        try {
            Planned planned = planned(Math.clamp(rows.rows() / 2, 1, scans ? SCAN_GROUPS : FEW_GROUPS));
            QueryPlan plan = planned.plan();
            PhysicalPlan physical = null;
            if (plan.aggregates() && (!scans || PhysicalPlan.secretColumns(plan).isEmpty())) {
                physical = PhysicalPlan.byBootstraps(plan, context);
            } else if (plan.aggregates()
                    && tooOldToScan(engine).isEmpty()
                    && scan(plan, context) instanceof Offer.Served served
                    && served.rest().isEmpty()) {
                physical = PhysicalPlan.byScan(plan, served, context);
            }
            PricedPlan partial = physical == null ? rows : price(physical, planned, engine);
            boolean worthwhile = partial.rowsSent() == 0
                    && partial.groups() <= rows.rows() / 2
                    && partial.total().work() <= rows.total().work() + WORK_A_ROW * rows.rows() + SMALL_WORK
                    && partial.total().resultBytes() <= rows.total().resultBytes() + SMALL_BYTES;
            return worthwhile ? partial : rows;
        } catch (GyreException _) {
            // The groups are beyond one of the server's limits.
            return rows;
        }
    }

    private PricedPlan cheapest(QueryContext context, Engine engine) throws IOException {
        if (options.method() == QueryMethod.BOOTSTRAP) {
            return byBootstraps(context, engine);
        }
        Optional<GyreException> tooOld = tooOldToScan(engine);
        if (tooOld.isPresent()) {
            return withoutScan(tooOld.get(), context, engine);
        }
        Planned planned = planned(SCAN_GROUPS);
        QueryPlan plan = planned.plan();
        if (BootstrapMethod.onlyCopies(plan, PhysicalPlan.secretColumns(plan))) {
            return price(PhysicalPlan.byBootstraps(plan, context), planned, engine);
        }
        boolean forced = options.method() == QueryMethod.SCAN;
        Offer offer = scan(plan, context);
        if (offer instanceof Offer.Served part
                && !part.rest().isEmpty()
                && (forced || part.plan().secretGroups() > QueryPlan.MAX_SECRET_GROUPS)) {
            offer = new Offer.Refused(part.rest());
        }
        return switch (offer) {
            case Offer.Refused(String reason)
            when forced ->
                throw new GyreException(
                        ErrorCode.NOT_SUPPORTED,
                        "a scan cannot run this query: " + reason,
                        Remedy.of("use bootstraps where they are needed", Remedy.Setting.METHOD, "auto"));
            case Offer.Refused _ -> byBootstraps(context, engine);
            case Offer.Served served -> {
                PhysicalPlan scan = PhysicalPlan.byScan(plan, served, context);
                yield forced ? price(scan, planned, engine) : cheaper(scan, planned, engine);
            }
        };
    }

    /** The scan of a small lookup, which no other method can stand in for. */
    public static Offer.Served requireLookup(QueryPlan plan, QueryContext context, Table table) {
        if (!table.files().stream().allMatch(TableFile::hasPlanes)) {
            throw noLookup("the table is in the format of release 0.1");
        }
        return switch (scan(plan, context)) {
            case Offer.Served served -> served;
            case Offer.Refused(String reason) -> throw noLookup(reason);
        };
    }

    private static GyreException noLookup(String reason) {
        return new GyreException(
                ErrorCode.NOT_SUPPORTED, "a scan cannot run this query, and a small lookup needs one: " + reason);
    }

    /** Why the table or the key cannot take any scan. */
    private Optional<GyreException> tooOldToScan(Engine engine) {
        Remedy[] newKey = Scans.available(engine)
                ? new Remedy[0]
                : new Remedy[] {Remedy.of("make a server key that can", Remedy.Setting.SERVER_KEY)};
        Optional<TableFile> old =
                table.files().stream().filter(file -> !file.hasPlanes()).findFirst();
        if (old.isPresent()) {
            return Optional.of(new GyreException(
                    ErrorCode.NOT_SUPPORTED,
                    old.get().name()
                            + " is in the format of release 0.1, which cannot be scanned; its owner can encrypt its rows again"
                            + (newKey.length == 0 ? "" : ". Nor can the server key scan"),
                    newKey));
        }
        return newKey.length == 0
                ? Optional.empty()
                : Optional.of(new GyreException(ErrorCode.MISSING_KEY, "the server key cannot scan", newKey));
    }

    /** Takes bootstraps, and says how to get a scan if one would have served. */
    private PricedPlan withoutScan(GyreException tooOld, QueryContext context, Engine engine) throws IOException {
        if (options.method() == QueryMethod.SCAN) {
            throw tooOld;
        }
        PricedPlan priced = byBootstraps(context, engine);
        if (priced.total().bootstraps() > 0 && scan(priced.physical().plan(), context) instanceof Offer.Served) {
            options.notes()
                    .accept(new QueryOptions.Note(
                            "this query takes bootstraps, though a scan would be much faster: " + tooOld.reason(),
                            tooOld.remedies()));
        }
        return priced;
    }

    private PricedPlan cheaper(PhysicalPlan physical, Planned planned, Engine engine) throws IOException {
        PricedPlan scan;
        try {
            scan = price(physical, planned, engine);
        } catch (GyreException _) {
            return byBootstraps(physical.context(), engine);
        }
        // Pricing bootstraps compiles their circuit, which can take longer than the whole scan. The least of all
        // aggregates, a count of a stored boolean, takes more than a bootstrap for every four rows of each group.
        if (scan.total().work()
                <= scan.rows() * planned.plan().secretGroups() / 4
                        + scan.rows() * ModelScans.leastBootstraps(planned.plan())) {
            return scan;
        }
        try {
            PricedPlan bootstraps = byBootstraps(physical.context(), engine);
            return bootstraps.total().work() < scan.total().work() ? bootstraps : scan;
        } catch (GyreException _) {
            // The query is beyond one of the limits of bootstraps.
            return scan;
        }
    }

    private PricedPlan byBootstraps(QueryContext context, Engine engine) throws IOException {
        Planned planned = planned(QueryPlan.MAX_SECRET_GROUPS);
        if (planned.plan().secretGroups() > QueryPlan.MAX_SECRET_GROUPS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "this query was prepared with " + planned.plan().secretGroups()
                            + " groups, which only a scan can make",
                    Remedy.of("prepare it for bootstraps", Remedy.Setting.METHOD, "bootstrap"));
        }
        return price(PhysicalPlan.byBootstraps(planned.plan(), context), planned, engine);
    }

    private Planned planned(int maxGroups) throws IOException {
        Planned planned = plans.get(maxGroups);
        if (planned == null) {
            QueryPlan plan = fragment.planner().apply(maxGroups);
            try {
                planned = new Planned(plan, new RowCounts(plan, table.files()));
            } catch (GyreException e) {
                // Clear keys that make too many groups are grouped by the key holder, unless the rows are other
                // people's.
                if (maxGroups == 0
                        || e.code() != ErrorCode.LIMIT_EXCEEDED
                        || !plan.aggregates()
                        || !RowTravel.of(options).allows(plan.table())) {
                    throw e;
                }
                planned = planned(0);
            }
            plans.put(maxGroups, planned);
        }
        return planned;
    }

    private PricedPlan price(PhysicalPlan physical, Planned planned, Engine engine) {
        return new PricedPlan(physical, planned.counts(), table.files(), splitRows, engine);
    }
}
