package dev.gyre.sql.query.run;

import dev.gyre.Cost;
import dev.gyre.Engine;
import dev.gyre.Program;
import dev.gyre.sql.table.TableFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What each of a query's steps costs on one engine, over all its runs. Bootstraps and layers add up; memory is the most
 * that a step takes at once.
 *
 * @param delivery the bootstraps that the {@link Delivery} adds
 */
public record Bill(List<Words> lookups, Cost rows, Cost merges, long mergeRuns, long delivery) {
    private static final Cost NOTHING = new Cost(0, 0, 0);

    /** The search for some literals among so many entries, over all files. */
    public record Words(int column, List<String> literals, long entries, Cost cost) {}

    public static Bill of(Steps steps, Survey survey, List<TableFile> files, Engine engine) {
        List<Words> lookups = new ArrayList<>();
        for (Lookup lookup : steps.lookups()) {
            Map<Integer, Long> sizes = survey.splits().stream()
                    .map(Split::file)
                    .distinct()
                    .map(file -> files.get(file).dictionarySize(lookup.column()))
                    .collect(Collectors.groupingBy(size -> size, Collectors.counting()));
            lookups.add(new Words(
                    lookup.column(), lookup.literals(), Survey.rows(sizes), cost(lookup.program(), sizes, engine)));
        }
        Map<Integer, Long> runs = new HashMap<>();
        survey.partitions()
                .forEach((size, count) -> steps.runs(size, engine).forEach(run -> runs.merge(run, count, Long::sum)));
        Cost rows = cost(steps.rows().program(), runs, engine);
        long sideBySide = Overlap.of(engine).peak(Survey.count(runs), rows.peakMemory());
        Map<Integer, Long> merges = new HashMap<>(survey.merges());
        long cuts = Survey.count(runs) - Survey.count(survey.partitions());
        if (steps.plan().aggregates() && cuts > 0) {
            merges.merge(steps.plan().secretGroups(), cuts, Long::sum);
        }
        long resultRows =
                steps.plan().aggregates() ? survey.partials() * steps.plan().secretGroups() : survey.rows();
        return new Bill(
                lookups,
                new Cost(rows.bootstraps(), rows.layers(), sideBySide),
                cost(steps.merger().program(), merges, engine),
                Survey.count(merges),
                Math.multiplyExact(resultRows, steps.deliveryBootstraps(engine)));
    }

    public Cost total() {
        return lookups.stream().map(Words::cost).reduce(plus(plus(rows, merges), new Cost(delivery, 0, 0)), Bill::plus);
    }

    /** @param runs for each row count, how often the program runs on so many */
    private static Cost cost(@Nullable Program program, Map<Integer, Long> runs, Engine engine) {
        return program == null
                ? NOTHING
                : runs.entrySet().stream()
                        .map(run -> times(engine.cost(program, run.getKey()), run.getValue()))
                        .reduce(NOTHING, Bill::plus);
    }

    private static Cost plus(Cost a, Cost b) {
        return new Cost(
                Math.addExact(a.bootstraps(), b.bootstraps()),
                Math.addExact(a.layers(), b.layers()),
                Math.max(a.peakMemory(), b.peakMemory()));
    }

    private static Cost times(Cost cost, long count) {
        return new Cost(
                Math.multiplyExact(cost.bootstraps(), count),
                Math.multiplyExact(cost.layers(), count),
                cost.peakMemory());
    }
}
