package dev.gyre.sql.query.answer;

import dev.gyre.Ciphertext;
import dev.gyre.sql.query.answer.Slots.SortKey;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Values;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts slots in order: in the clear as far as that settles it, and otherwise by a {@link PackedSort}. */
record SlotOrder(SlotColumns columns, SlotRunner runner) {
    /** Slots {@code from} to {@code to}, exclusive, once the rows are in this order and all empty slots are behind them. */
    Slots sort(Slots slots, List<SortKey> keys, int from, int to) {
        int count = slots.count();
        List<SortKey> all = new ArrayList<>(keys);
        all.addFirst(new SortKey(slots.live(), new ClientOperator.Order(true, true)));
        List<SortKey> numbers = numbers(all, count);
        if (from == to || numbers.stream().noneMatch(key -> key.value().secret())) {
            return take(slots, inClearOrder(all, count).subList(from, to));
        }
        List<Expr> contents = slots.contents().stream()
                .map(new SlotArithmetic(columns, count)::labelled)
                .toList();
        List<Expr> parts = Stream.concat(numbers.stream().map(SortKey::value), columns.parts(contents).stream())
                .distinct()
                .toList();
        List<Boolean> descending =
                numbers.stream().map(key -> key.order().descending()).toList();
        Iterator<Ciphertext> values = PackedSort.sort(columns.encrypted(parts, count), descending, from, to, runner)
                .iterator();
        Map<Expr, Expr> sorted = new HashMap<>();
        parts.forEach(part -> sorted.put(part, columns.secret(values.next(), part.range())));
        return slots.moved(
                to - from,
                contents.stream()
                        .map(column -> columns.rebuild(
                                column, columns.exprs.truth(true), part -> Objects.requireNonNull(sorted.get(part))))
                        .toList());
    }

    Slots take(Slots slots, List<Integer> from) {
        return slots.moved(from.size(), columns.take(slots.contents(), slots.count(), from));
    }

    /** The slots in the order of the keys that come before any secret one. Ties stay as they were. */
    List<Integer> inClearOrder(List<SortKey> keys, int count) {
        return runs(keys.stream().takeWhile(key -> !key.value().secret()).toList(), count).stream()
                .flatMap(List::stream)
                .toList();
    }

    /** Whether the order depends on nothing secret. */
    boolean isClear(List<SortKey> keys, int count) {
        List<SortKey> clear =
                keys.stream().takeWhile(key -> !key.value().secret()).toList();
        return clear.size() == keys.size() || runs(clear, count).size() == count;
    }

    /** The slots that have equal values of some clear keys, in the order of those. */
    List<List<Integer>> runs(List<SortKey> keys, int count) {
        Comparator<Integer> order = (_, _) -> 0;
        for (SortKey key : keys) {
            List<@Nullable Object> values = columns.values(key.value(), count);
            order = order.thenComparing((a, b) -> compare(values.get(a), values.get(b), key.order()));
        }
        Map<Integer, List<Integer>> runs = new TreeMap<>(order);
        for (int slot = 0; slot < count; slot++) {
            runs.computeIfAbsent(slot, _ -> new ArrayList<>()).add(slot);
        }
        return List.copyOf(runs.values());
    }

    private static int compare(@Nullable Object a, @Nullable Object b, ClientOperator.Order order) {
        if (a == null || b == null) {
            return Boolean.compare(a == null, b == null) * (order.nullsFirst() ? -1 : 1);
        }
        return order.descending() ? Values.compare(b, a) : Values.compare(a, b);
    }

    /** The same order by numbers that cannot be NULL. Clear keys become ranks, and keys that can break no tie are left out. */
    private List<SortKey> numbers(List<SortKey> keys, int count) {
        Exprs exprs = columns.exprs;
        List<SortKey> numbers = new ArrayList<>();
        for (int next = 0; next < keys.size(); next++) {
            List<SortKey> clear = keys.stream()
                    .skip(next)
                    .takeWhile(key -> !key.value().secret())
                    .toList();
            List<List<Integer>> runs = runs(clear, count);
            BigInteger[] ranks = new BigInteger[count];
            for (int rank = 0; rank < runs.size(); rank++) {
                for (int slot : runs.get(rank)) {
                    ranks[slot] = BigInteger.valueOf(rank);
                }
            }
            numbers.add(SortKey.ascending(columns.clear(Arrays.asList(ranks))));
            next += clear.size();
            if (runs.size() == count || next == keys.size()) {
                break;
            }
            ClientOperator.Order order = keys.get(next).order();
            Expr value =
                    new SlotArithmetic(columns, count).labelled(keys.get(next).value());
            Expr number = switch (value.op()) {
                case LABEL -> value.operand(0);
                case FRACTION -> new Quotients(exprs).ordered(value);
                default -> value;
            };
            numbers.add(new SortKey(exprs.isPresent(number), new ClientOperator.Order(!order.nullsFirst(), true)));
            numbers.add(new SortKey(exprs.call(Op.COALESCE, number, exprs.number(0)), order));
        }
        Set<Expr> seen = new HashSet<>();
        numbers.removeIf(key -> key.value().isConstant() || !seen.add(key.value()));
        return numbers;
    }
}
