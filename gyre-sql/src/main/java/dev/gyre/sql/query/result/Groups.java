package dev.gyre.sql.query.result;

import dev.gyre.sql.query.expr.Values;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Folds the server's groups into the query's, which come out in the order of their keys. */
final class Groups {
    private final Finish.Grouping grouping;
    private final Map<List<@Nullable Object>, List<Accumulator>> groups;

    Groups(Finish.Grouping grouping) {
        this.grouping = grouping;
        this.groups = new TreeMap<>(
                Answer.comparator(0, Collections.nCopies(grouping.keys(), new Finish.Order(false, true))));
        if (grouping.keys() == 0) {
            group(new ArrayList<>());
        }
    }

    private List<Accumulator> group(List<@Nullable Object> key) {
        return groups.computeIfAbsent(
                key, _ -> grouping.folds().stream().map(Accumulator::new).toList());
    }

    /** @param scanned whether the server's group has rows, its keys, and a value for each fold */
    void add(List<@Nullable Object> scanned) {
        if (Values.isTrue(scanned.getFirst())) {
            int next = 1 + grouping.keys();
            for (Accumulator accumulator : group(new ArrayList<>(scanned.subList(1, next)))) {
                accumulator.add(scanned.get(next++));
            }
        }
    }

    void forEachCandidate(Consumer<List<@Nullable Object>> action) {
        groups.forEach((key, folded) -> action.accept(grouping.select()
                .evaluate(input -> input < key.size() ? key.get(input) : folded.get(input - key.size()).value)));
    }

    private static final class Accumulator {
        private final Finish.Fold fold;
        private final Set<Object> seen = new HashSet<>();
        private @Nullable Object value;

        Accumulator(Finish.Fold fold) {
            this.fold = fold;
        }

        void add(@Nullable Object next) {
            if (next != null && (fold.over() == Finish.Over.ALL_VALUES || seen.add(next))) {
                boolean counting = fold.over() == Finish.Over.ONE_FOR_EACH_DISTINCT_VALUE;
                value = fold.reducer().combine(value, counting ? BigInteger.ONE : next);
            }
        }
    }
}
