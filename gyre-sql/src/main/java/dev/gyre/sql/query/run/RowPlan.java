package dev.gyre.sql.query.run;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.plan.StatementPlan;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * A statement's fragments as they are if rows may travel, and the rules by which a plan with the server's joins takes their place.
 * Pricing that plan reads every key, so each rule has a cheap test of whether that is worth doing.
 *
 * @param rowBytes the size of the result, with rows in the place of any partial aggregates
 */
public record RowPlan(List<PricedPlan> fragments, long rowBytes) {
    /** More sums than these for each clear group would take a scan hundreds of products a row. */
    private static final long MAX_CELLS = 1 << 14;

    /** Pricing goes through every repetition that a row could have, so those must be few, for each row or in all. */
    private static final long MAX_REPEATS = 16, FEW_PAIRS = 1 << 20;

    /** The most further work, in bootstraps for each row that is read, of scans that send no rows. */
    private static final long SCAN_WORK_A_ROW = 2;

    /** The bootstraps that a row of a join takes at the least. */
    private static final int LEAST_WORK = 8;

    /** Whether rows travel, other than as one grouping's many groups. */
    public boolean mayGainFromScans() {
        boolean oneGrouping =
                fragments.size() == 1 && fragments.getFirst().physical().plan().aggregates();
        return !oneGrouping && sum(fragments, PricedPlan::rowsSent) > 0;
    }

    /** Whether a statement with the server's joins is all groupings, of a size that scans could make at a fair price. */
    public static boolean suitsScans(StatementPlan statement) {
        return statement.fragments().stream()
                .map(fragment -> fragment.planner().apply(MethodChoice.SCAN_GROUPS))
                .allMatch(plan -> plan.aggregates()
                        && hasFewCells(plan)
                        && (ClearJoin.repeats(plan.joins()) <= MAX_REPEATS
                                || plan.table().rows() <= FEW_PAIRS));
    }

    /** A scan keeps apart the values of its encrypted keys, and the codes of the text that it tests. */
    private static boolean hasFewCells(QueryPlan plan) {
        Catalog table = plan.table();
        double cells = Expr.inOrder(plan.expressions()).stream()
                .filter(node -> node.op() == Op.EQUAL
                        && node.secret()
                        && node.operand(0).text())
                .map(test -> test.operand(0))
                .filter(text -> plan.columns().stream().noneMatch(column -> column.value() == text))
                .map(Expr::input)
                .distinct()
                .mapToDouble(table::dictionarySize)
                .reduce(plan.secretGroups(), (a, b) -> a * b);
        return cells <= Math.clamp(table.rows() / 2, QueryPlan.MAX_SECRET_GROUPS, MAX_CELLS);
    }

    /** Whether these scans send no rows, for little more work, in a result that is not much larger. */
    public boolean losesToScans(List<PricedPlan> scans) {
        return sum(scans, PricedPlan::rowsSent) == 0
                && work(scans) <= work(fragments) + SCAN_WORK_A_ROW * sum(fragments, PricedPlan::rows)
                && isSmall(scans);
    }

    /** Whether clear filters leave so few pairs that even bootstraps may pay. It guesses that each keeps its share of the largest table. */
    public boolean leavesFewPairs() {
        if (fragments.size() < 2 || sum(fragments, PricedPlan::rowsSent) == 0) {
            return false;
        }
        double pairs = fragments.stream().mapToDouble(RowPlan::tableRows).max().orElseThrow();
        for (PricedPlan priced : fragments) {
            pairs *= priced.rows() / Math.max(1, tableRows(priced));
        }
        return LEAST_WORK * Math.max(1, pairs) <= worth();
    }

    /** Whether these fragments are worth their work, which includes what the server does after them. */
    public boolean losesToFewPairs(List<PricedPlan> joined, long work) {
        return work <= worth() && isSmall(joined);
    }

    private long worth() {
        return work(fragments) + MethodChoice.WORK_A_ROW * sum(fragments, PricedPlan::rowsSent);
    }

    private boolean isSmall(List<PricedPlan> other) {
        return sum(other, priced -> priced.total().resultBytes()) <= 2 * rowBytes + MethodChoice.SMALL_BYTES;
    }

    private static long work(List<PricedPlan> plans) {
        return sum(plans, priced -> priced.total().work());
    }

    private static long sum(List<PricedPlan> plans, ToLongFunction<PricedPlan> figure) {
        return plans.stream().mapToLong(figure).sum();
    }

    private static double tableRows(PricedPlan priced) {
        return (double) priced.physical().plan().table().rows();
    }
}
