package dev.gyre.sql.query.run;

import dev.gyre.Cost;
import dev.gyre.Program;
import dev.gyre.sql.table.TableFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** What each of a query's steps costs, over all its runs. Bootstraps and layers add up; memory is the largest run's. */
public record Bill(List<Words> lookups, Cost rows, long mergeCount, Cost merges) {
    private static final Cost NOTHING = new Cost(0, 0, 0);

    /** The search for some literals among so many entries, over all files. */
    public record Words(int column, List<String> literals, long entries, Cost cost) {}

    /** @param price a program's cost on so many rows */
    public static Bill of(Steps steps, Survey survey, List<TableFile> files, BiFunction<Program, Long, Cost> price) {
        List<Words> lookups = new ArrayList<>();
        for (Lookup lookup : steps.lookups()) {
            List<Long> sizes = survey.splits().stream()
                    .map(Split::file)
                    .distinct()
                    .map(file -> (long) files.get(file).dictionarySize(lookup.column()))
                    .toList();
            Cost cost = sizes.stream()
                    .map(size -> price.apply(lookup.program(), size))
                    .reduce(NOTHING, Bill::plus);
            lookups.add(
                    new Words(lookup.column(), lookup.literals(), sizes.stream().reduce(0L, Long::sum), cost));
        }
        Program program = steps.rows().program();
        Cost rows = program == null
                ? NOTHING
                : survey.runs().entrySet().stream()
                        .map(run -> times(price.apply(program, (long) run.getKey()), run.getValue()))
                        .reduce(NOTHING, Bill::plus);
        Program merge = steps.merger().program();
        long count = survey.runCount() - survey.partials();
        return merge == null || count == 0
                ? new Bill(lookups, rows, 0, NOTHING)
                : new Bill(
                        lookups,
                        rows,
                        count,
                        times(price.apply(merge, (long) steps.plan().secretGroups()), count));
    }

    public Cost total() {
        return lookups.stream().map(Words::cost).reduce(plus(rows, merges), Bill::plus);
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
