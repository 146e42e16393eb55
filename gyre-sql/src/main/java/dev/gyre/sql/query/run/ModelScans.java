package dev.gyre.sql.query.run;

import dev.gyre.sql.query.bootstrap.BootstrapMethod;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.method.Offer;
import dev.gyre.sql.query.method.QueryContext;
import dev.gyre.sql.query.method.ScannedValues;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.scan.ScanMethod;
import dev.gyre.sql.query.scan.ScoreScan;
import java.util.List;

/** How scans serve a plan that calls a model. Its result is always blocks, since a total's noise is linear in the weights. */
final class ModelScans {
    private ModelScans() {}

    /** The plan's scores that depend on encrypted columns. */
    static List<Expr> scores(QueryPlan plan) {
        return Expr.inOrder(plan.expressions()).stream()
                .filter(node -> node.op() == Op.SCORE && node.secret())
                .toList();
    }

    /** One scan for all, if the scores are only added up. Otherwise a scan gives each row's scores, and bootstraps do the rest. */
    static Offer offer(QueryPlan plan, QueryContext context) {
        Offer whole = ScanMethod.offer(plan, context.withSecretTotals());
        if ((whole instanceof Offer.Served served && served.rest().isEmpty())
                || plan.secretGroups() > QueryPlan.MAX_SECRET_GROUPS) {
            return whole;
        }
        List<ScannedValues> scans = ScoreScan.of(plan, context);
        return scans.isEmpty()
                ? new Offer.Refused("it cannot compute the model's scores from these arguments")
                : new Offer.Served(
                        plan, new BootstrapMethod(plan, PhysicalPlan.secretColumns(plan), context, scans), "");
    }

    /** Bootstraps alone would take at least so many a row: one for each operation in a score. */
    static long leastBootstraps(QueryPlan plan) {
        return Expr.inOrder(scores(plan)).stream()
                .filter(node -> node.secret()
                        && List.of(Op.IF, Op.LESS, Op.ADD, Op.MULTIPLY).contains(node.op()))
                .count();
    }
}
