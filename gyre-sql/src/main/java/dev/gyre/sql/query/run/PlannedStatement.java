package dev.gyre.sql.query.run;

import dev.gyre.Engine;
import dev.gyre.sql.query.method.Delivery;
import dev.gyre.sql.query.plan.StatementPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One way to cut a statement into fragments, with the choice of method for each. */
public record PlannedStatement(StatementPlan statement, List<MethodChoice> choices) {
    /** The bootstraps that a row of a join takes at the least. */
    private static final int LEAST_WORK = 8;

    /** Each fragment with the methods that are cheapest on an engine. */
    public List<PricedPlan> price(Engine engine, Delivery delivery) throws IOException {
        List<PricedPlan> priced = new ArrayList<>();
        for (MethodChoice choice : choices) {
            priced.add(choice.choose(engine, delivery));
        }
        return priced;
    }

    /** The most work for which a plan that sends no rows is better than these fragments. */
    public static long worth(List<PricedPlan> fragments) {
        return fragments.stream()
                .mapToLong(priced -> priced.total().work() + MethodChoice.WORK_A_ROW * priced.rowsSent())
                .sum();
    }

    /**
     * Whether joins at the server could be {@linkplain #worth worth} their work, as they can if clear filters leave few pairs.
     * Pricing them reads every key, so this guesses that each filter keeps its share of the largest table.
     */
    public static boolean joinsMayPay(List<PricedPlan> fragments) {
        if (fragments.size() < 2 || fragments.stream().allMatch(priced -> priced.rowsSent() == 0)) {
            return false;
        }
        double pairs = fragments.stream()
                .map(PlannedStatement::tableRows)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        for (PricedPlan priced : fragments) {
            pairs *= priced.rows() / Math.max(1, tableRows(priced));
        }
        return LEAST_WORK * Math.max(1, pairs) <= worth(fragments);
    }

    private static double tableRows(PricedPlan priced) {
        return (double) priced.physical().plan().table().rows();
    }
}
