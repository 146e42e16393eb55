package dev.gyre.sql.query.answer;

import dev.gyre.sql.query.answer.Slots.SortKey;
import dev.gyre.sql.query.client.Accumulator;
import dev.gyre.sql.query.client.ClientOperator.Fold;
import dev.gyre.sql.query.client.ClientOperator.Over;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Reducer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Groups slots by keys that the server knows. An encrypted key of a table is one: it has a slot for each value that it could have. */
record SlotGroups(SlotColumns columns, SlotOrder order) {
    private static final Fold ANY = new Fold(Reducer.MAX, Over.ALL_VALUES);

    Slots group(Slots rows, int keyCount, List<Fold> folds) {
        int count = rows.count();
        List<Expr> keys = rows.columns().subList(0, keyCount);
        if (keys.stream().anyMatch(Expr::secret)) {
            throw Unfinishable.because("group by a value that it computed from a subquery's encrypted rows");
        }
        List<List<Integer>> groups = keys.isEmpty()
                ? List.of(IntStream.range(0, count).boxed().toList())
                : order.runs(keys.stream().map(SortKey::ascending).toList(), count);
        // A group of one slot is as live as that slot, so its values need no mask.
        Expr counts = keyCount > 0 && groups.size() == count ? columns.exprs.truth(true) : rows.live();
        SlotArithmetic arithmetic = new SlotArithmetic(columns, count);
        List<Expr> values = new ArrayList<>(List.of(keys.isEmpty() ? columns.exprs.truth(true) : rows.live()));
        List<Fold> plain = new ArrayList<>(List.of(ANY));
        Map<Integer, Expr> distinct = new HashMap<>();
        for (Fold fold : folds) {
            Expr value = rows.columns().get(keyCount + values.size() - 1);
            Expr masked = arithmetic.onlyIf(counts, value);
            if (masked.secret() && fold.reducer() == Reducer.COLLECT) {
                throw Unfinishable.because(
                        "compute a percentile, MODE or a list of texts over rows that it cannot see");
            }
            boolean apart = masked.secret() && fold.over() != Over.ALL_VALUES;
            if (apart) {
                distinct.put(values.size(), overDistinct(rows, keys, value, fold, groups));
            }
            values.add(apart ? columns.exprs.constant(null) : masked);
            plain.add(fold);
        }
        List<Expr> folded = new ArrayList<>(fold(values, plain, count, groups));
        distinct.forEach(folded::set);
        List<Expr> all = new ArrayList<>(columns.take(keys, count, firsts(groups)));
        all.addAll(folded.subList(1, folded.size()));
        Expr always = columns.exprs.truth(true);
        return Slots.of(
                columns,
                groups.size(),
                keys.isEmpty() ? always : new SlotArithmetic(columns, groups.size()).both(folded.getFirst(), always),
                all,
                IntStream.range(0, keyCount).boxed().toList());
    }

    /** Finds whether each value occurs in each group, and folds those that do. */
    private Expr overDistinct(Slots rows, List<Expr> keys, Expr value, Fold fold, List<List<Integer>> groups) {
        if (value.secret()) {
            throw Unfinishable.because("aggregate the DISTINCT values of a subquery's encrypted column");
        }
        int count = rows.count();
        List<List<Integer>> finer = order.runs(
                Stream.concat(keys.stream(), Stream.of(value))
                        .map(SortKey::ascending)
                        .toList(),
                count);
        Expr occurs = fold(List.of(rows.live()), List.of(ANY), count, finer).getFirst();
        Expr term =
                fold.over() == Over.DISTINCT_VALUES ? value : columns.exprs.unlessNull(value, columns.exprs.number(1));
        Expr terms = columns.take(List.of(term), count, firsts(finer)).getFirst();
        Map<Integer, Integer> places = new HashMap<>();
        finer.forEach(slots -> places.put(slots.getFirst(), places.size()));
        return fold(
                        List.of(new SlotArithmetic(columns, finer.size()).onlyIf(occurs, terms)),
                        List.of(new Fold(fold.reducer(), Over.ALL_VALUES)),
                        finer.size(),
                        groups.stream()
                                .map(slots -> slots.stream()
                                        .filter(places::containsKey)
                                        .map(places::get)
                                        .toList())
                                .toList())
                .getFirst();
    }

    /** Each column with a slot for each group. */
    private List<Expr> fold(List<Expr> values, List<Fold> folds, int count, List<List<Integer>> groups) {
        List<Integer> secret = IntStream.range(0, values.size())
                .filter(i -> values.get(i).secret())
                .boxed()
                .toList();
        Iterator<Expr> encrypted = inPairs(
                        secret.stream().map(values::get).toList(),
                        secret.stream().map(i -> folds.get(i).reducer()).toList(),
                        count,
                        groups)
                .iterator();
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i).secret()
                        ? encrypted.next()
                        : inTheClear(values.get(i), folds.get(i), count, groups))
                .toList();
    }

    private Expr inTheClear(Expr column, Fold fold, int count, List<List<Integer>> groups) {
        List<@Nullable Object> values = columns.values(column, count), results = new ArrayList<>();
        for (List<Integer> slots : groups) {
            Accumulator accumulator = new Accumulator(fold);
            slots.forEach(slot -> accumulator.add(values.get(slot)));
            results.add(accumulator.result());
        }
        return columns.clear(results);
    }

    /** Halves every group, until each is one slot. */
    private List<Expr> inPairs(List<Expr> values, List<Reducer> reducers, int count, List<List<Integer>> groups) {
        if (groups.stream().allMatch(slots -> slots.size() <= 1)) {
            return columns.take(values, count, firsts(groups));
        }
        List<Integer> left = new ArrayList<>(), right = new ArrayList<>();
        List<List<Integer>> halved = new ArrayList<>();
        for (List<Integer> slots : groups) {
            int first = left.size();
            for (int i = 0; i < slots.size(); i += 2) {
                left.add(slots.get(i));
                right.add(i + 1 < slots.size() ? slots.get(i + 1) : SlotColumns.NONE);
            }
            halved.add(IntStream.range(first, left.size()).boxed().toList());
        }
        List<Expr> a = columns.take(values, count, left), b = columns.take(values, count, right);
        SlotArithmetic arithmetic = new SlotArithmetic(columns, left.size());
        List<Expr> merged = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            Op op = switch (reducers.get(i)) {
                case MIN -> Op.LEAST;
                case MAX -> Op.GREATEST;
                default -> Op.ADD;
            };
            merged.add(arithmetic.call(
                    Op.COALESCE,
                    arithmetic.call(op, a.get(i), b.get(i)),
                    arithmetic.call(Op.COALESCE, a.get(i), b.get(i))));
        }
        return inPairs(merged, reducers, left.size(), halved);
    }

    private static List<Integer> firsts(List<List<Integer>> groups) {
        return groups.stream()
                .map(slots -> slots.isEmpty() ? SlotColumns.NONE : slots.getFirst())
                .toList();
    }
}
