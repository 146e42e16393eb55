package dev.gyre.sql.query;

import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.query.answer.AnswerAlone;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.model.Models;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.plan.StatementPlan;
import dev.gyre.sql.query.run.PhysicalPlan;
import dev.gyre.sql.query.run.PricedPlan;
import dev.gyre.sql.table.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a query will do, and what that costs in all.
 *
 * @param steps a sentence for each, in order
 * @param method "scan", "bootstrap" or "both"
 * @param rows those of the tables, once for each time that one is read
 * @param rowsSent how many of those go to the key holder one by one
 */
public record Explanation(List<String> steps, String method, long rows, long rowsSent, QueryCost cost) {
    private static final int LITERALS_SHOWN = 5;

    static Explanation of(
            StatementPlan statement,
            List<PricedPlan> fragments,
            @Nullable AnswerAlone alone,
            List<NamedTable> tables,
            QueryMethod asked,
            Models models) {
        // This refuses what a run would.
        statement.client(
                fragments.stream().map(priced -> priced.physical().plan()).toList());
        List<String> steps = new ArrayList<>(models.explain());
        List<String> finishing = new ArrayList<>();
        Set<Boolean> scans = new HashSet<>();
        long rows = 0, sent = 0;
        QueryCost cost = QueryCost.NONE;
        for (int i = 0; i < fragments.size(); i++) {
            PricedPlan priced = fragments.get(i);
            NamedTable named = tables.get(statement.fragments().get(i).table());
            String prefix = fragments.size() > 1 ? named.names().getFirst() + ": " : "";
            steps(priced, named.table(), alone == null).forEach(step -> steps.add(prefix + step));
            finishing.addAll(priced.physical().plan().finishing());
            priced.methods().forEach((method, work) -> {
                if (work.work() > 0) {
                    scans.add(priced.physical().isScan(method));
                }
            });
            rows += named.table().rows();
            sent += alone == null ? priced.rowsSent() : 0;
            cost = cost.plus(priced.total());
        }
        finishing.addAll(statement.finishing());
        String last = finishing.isEmpty()
                ? "compute the answer"
                : finishing.stream().distinct().collect(Collectors.joining(", "));
        if (alone == null) {
            steps.add("At decryption: " + last);
        } else {
            steps.add("Under encryption, " + last + ": " + price(alone.finishing()));
            if (alone.washing() > 0) {
                steps.add("Wash the result's noise: " + count(alone.washing(), "bootstrap"));
            }
            steps.add("The result holds the answer alone, with room for " + count(alone.slots(), "row"));
            cost = new QueryCost(
                            cost.bootstraps(), cost.layers(), cost.products(), cost.transforms(), cost.memoryBytes(), 0)
                    .plus(alone.cost());
        }
        boolean scanned = asked == QueryMethod.SCAN
                || fragments.stream().anyMatch(priced -> priced.physical().scans());
        return new Explanation(
                List.copyOf(steps), scans.size() > 1 ? "both" : scanned ? "scan" : "bootstrap", rows, sent, cost);
    }

    private static List<String> steps(PricedPlan priced, Table table, boolean sends) {
        PhysicalPlan physical = priced.physical();
        QueryPlan plan = physical.plan();
        List<String> steps = new ArrayList<>();
        plan.joins().forEach(join -> steps.add(joinStep(join)));
        if (ClearJoin.repeats(plan.joins()) > 1) {
            steps.add("Keep " + count(priced.rows(), "joined row") + ", by clear columns or LIMIT: no bootstraps");
        } else if (!plan.clearFilter().isTrue() || priced.rows() < table.rows()) {
            steps.add(String.format(
                    Locale.ROOT,
                    "Keep %,d of %s, by clear columns or LIMIT: no bootstraps",
                    priced.rows(),
                    count(table.rows(), "row")));
        }
        partnerStep(plan).ifPresent(steps::add);
        priced.lookups()
                .forEach((lookup, cost) -> steps.add(String.format(
                        Locale.ROOT,
                        "Look up %s in the encrypted dictionary of %s, %,d entries: %s",
                        literals(lookup.literals()),
                        plan.table().column(lookup.column()).name(),
                        priced.files().stream()
                                .mapToLong(file -> lookup.entries(table.files().get(file)))
                                .sum(),
                        price(cost))));
        boolean both = priced.methods().size() > 1;
        priced.methods().forEach((method, cost) -> {
            boolean scan = physical.isScan(method);
            steps.add(String.format(
                    Locale.ROOT,
                    "%s%s%s: %s (%.1f a row)",
                    rowStep(plan, priced),
                    scan ? ", by a scan" : both ? ", by bootstraps" : "",
                    both ? " for " + count(method.columns().size(), "aggregate") : "",
                    scan
                            ? (cost.bootstraps() > 0 ? price(cost) + ", and " : "") + count(cost.products(), "product")
                            : price(cost),
                    (double) (scan ? cost.products() : cost.bootstraps()) / Math.max(1, priced.rows())));
            steps.addAll(method.explain());
        });
        if (priced.methods().isEmpty()) {
            steps.add(rowStep(plan, priced) + ": no bootstraps");
        }
        if (priced.merges().bootstraps() > 0) {
            steps.add("Merge partial aggregates, " + count(priced.mergeRuns(), "time") + ": " + price(priced.merges()));
        }
        if (priced.delivery().bootstraps() > 0) {
            steps.add("Convert the result: " + count(priced.delivery().bootstraps(), "bootstrap"));
        }
        if (physical.washes()) {
            steps.add("Wash what was computed, which the counts above include");
        }
        if (sends && priced.rowsSent() > 0 && !physical.isLookup()) {
            steps.add("Send " + count(priced.rowsSent(), "row") + " to the key holder"
                    + (plan.aggregates() ? ", as the groups are about as many as the rows" : "") + ": about "
                    + count(priced.total().resultBytes(), "byte"));
        }
        return steps;
    }

    private static String joinStep(ClearJoin join) {
        ClearJoin.Source other = join.source();
        long rows =
                join.partners().rows().values().stream().mapToLong(List::size).sum() / other.width();
        return "Join with " + count(rows, "row") + " of " + other.name()
                + (join.keys().isEmpty() ? ", in every pair" : ", on clear keys")
                + (other.encrypted() ? ", and gather their encrypted columns" : "") + ": no bootstraps";
    }

    private static Optional<String> partnerStep(QueryPlan plan) {
        Catalog table = plan.table();
        List<Integer> uniform = plan.uniformColumns().stream()
                .map(column -> plan.columns().get(column).value())
                .filter(value -> value.op() == Op.INPUT)
                .map(Expr::input)
                .toList();
        if (uniform.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of("Group by the joined rows of "
                + names(uniform.stream()
                        .map(id -> Objects.requireNonNull(table.joined().get(id))
                                .source()
                                .name()))
                + ", which is free, and send "
                + names(uniform.stream().map(id -> table.column(id).name()))
                + " once for each group");
    }

    private static String names(Stream<String> names) {
        return names.distinct().collect(Collectors.joining(", "));
    }

    private static String rowStep(QueryPlan plan, PricedPlan priced) {
        boolean filters = plan.secretFilter().secret();
        String rows = count(priced.rows(), "row");
        if (!plan.aggregates()) {
            return "Compute " + rows + (filters ? ", and blank those that fail the encrypted filter" : "");
        }
        boolean keyed = plan.columns().stream().anyMatch(column -> !(column instanceof QueryPlan.Measure));
        return (filters ? "Filter and aggregate " : "Aggregate ")
                + rows
                + (keyed ? " into " + count(priced.groups(), "possible group") : "");
    }

    private static String literals(List<String> literals) {
        return literals.size() > LITERALS_SHOWN
                ? count(literals.size(), "literal")
                : literals.stream()
                        .map(text -> "'" + text.replace("'", "''") + "'")
                        .collect(Collectors.joining(", "));
    }

    private static String price(QueryCost cost) {
        return cost.bootstraps() == 0
                ? "no bootstraps"
                : count(cost.bootstraps(), "bootstrap") + " in " + count(cost.layers(), "layer");
    }

    private static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }
}
