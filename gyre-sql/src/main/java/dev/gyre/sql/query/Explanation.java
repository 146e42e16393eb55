package dev.gyre.sql.query;

import dev.gyre.Cost;
import dev.gyre.sql.query.plan.Plan;
import dev.gyre.sql.query.result.Finish;
import dev.gyre.sql.query.run.Bill;
import dev.gyre.sql.query.run.Survey;
import dev.gyre.sql.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * What a query will do, and what that costs in all.
 *
 * @param steps a sentence for each, in order
 * @param rows the table's
 * @param memoryBytes the most that the device needs at once, beside its keys
 */
public record Explanation(List<String> steps, long rows, long bootstraps, long layers, long memoryBytes) {
    private static final int LITERALS_SHOWN = 5;

    static Explanation of(Plan plan, Table table, Survey survey, Bill bill) {
        List<String> steps = new ArrayList<>();
        if (!plan.clearFilter().isTrue() || survey.rows() < table.rows()) {
            steps.add(String.format(
                    Locale.ROOT,
                    "Keep %,d of %s, by clear columns or LIMIT: no bootstraps",
                    survey.rows(),
                    count(table.rows(), "row")));
        }
        for (Bill.Words words : bill.lookups()) {
            steps.add(String.format(
                    Locale.ROOT,
                    "Look up %s in the encrypted dictionary of %s, %,d entries: %s",
                    literals(words.literals()),
                    table.schema().column(words.column()).name(),
                    words.entries(),
                    price(words.cost())));
        }
        double perRow = (double) bill.rows().bootstraps() / Math.max(1, survey.rows());
        steps.add(String.format(Locale.ROOT, "%s: %s (%.1f a row)", rowStep(plan, survey), price(bill.rows()), perRow));
        if (bill.merges().bootstraps() > 0) {
            steps.add(String.format(
                    Locale.ROOT,
                    "Merge partial aggregates, %s: %s",
                    count(bill.mergeRuns(), "time"),
                    price(bill.merges())));
        }
        if (bill.delivery() > 0) {
            steps.add("Convert the result: " + count(bill.delivery(), "bootstrap"));
        }
        steps.add("At decryption: " + String.join(", ", finishing(plan)));
        Cost total = bill.total();
        return new Explanation(
                List.copyOf(steps), table.rows(), total.bootstraps(), total.layers(), total.peakMemory());
    }

    private static String rowStep(Plan plan, Survey survey) {
        boolean filters = plan.secretFilter().secret();
        String rows = count(survey.rows(), "row");
        if (!plan.aggregates()) {
            return "Compute " + rows + (filters ? ", and blank those that fail the encrypted filter" : "");
        }
        boolean keyed = plan.columns().stream().anyMatch(column -> !(column instanceof Plan.Measure));
        return (filters ? "Filter and aggregate " : "Aggregate ")
                + rows
                + (keyed ? " into " + count(survey.partials() * plan.secretGroups(), "possible group") : "");
    }

    private static List<String> finishing(Plan plan) {
        Finish finish = plan.finish();
        List<String> steps = new ArrayList<>();
        steps.add(plan.aggregates() ? "finish the aggregates and any HAVING" : "drop blanked rows");
        if (finish.distinct()) {
            steps.add("DISTINCT");
        }
        if (!finish.order().isEmpty()) {
            steps.add("ORDER BY");
        }
        if (finish.offset() > 0 || finish.limit() < Long.MAX_VALUE) {
            steps.add("LIMIT");
        }
        return steps;
    }

    private static String literals(List<String> literals) {
        return literals.size() > LITERALS_SHOWN
                ? count(literals.size(), "literal")
                : literals.stream()
                        .map(text -> "'" + text.replace("'", "''") + "'")
                        .collect(Collectors.joining(", "));
    }

    private static String price(Cost cost) {
        return cost.bootstraps() == 0
                ? "no bootstraps"
                : count(cost.bootstraps(), "bootstrap") + " in " + count(cost.layers(), "layer");
    }

    private static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }
}
