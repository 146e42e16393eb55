package dev.gyre.sql.query.answer;

import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.expr.Expr;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rows of an operator, in slots.
 *
 * @param live whether a slot holds a row; the others hold anything. It is true, unless it is secret
 * @param order what {@code ORDER BY} has asked for. No slot moves until that is needed
 * @param position the order in which the key holder would have had the rows that tie
 * @param groupKeys the places of the columns that are a grouping's keys, in the order of those keys
 */
record Slots(int count, Expr live, List<Expr> columns, List<SortKey> order, Expr position, List<Integer> groupKeys) {
    record SortKey(Expr value, ClientOperator.Order order) {
        static SortKey ascending(Expr value) {
            return new SortKey(value, ClientOperator.Order.ASCENDING);
        }
    }

    /** Slots that are in order as they stand. */
    static Slots of(SlotColumns all, int count, Expr live, List<Expr> columns, List<Integer> groupKeys) {
        Expr position = all.clear(
                IntStream.range(0, count).mapToObj(BigInteger::valueOf).toList());
        return new Slots(count, live, columns, List.of(), position, groupKeys);
    }

    Slots with(Expr otherLive, List<Expr> otherColumns) {
        return new Slots(count, otherLive, otherColumns, order, position, groupKeys);
    }

    /** All that must move with a slot. */
    List<Expr> contents() {
        return Stream.of(
                        List.of(live, position),
                        columns,
                        order.stream().map(SortKey::value).toList())
                .flatMap(List::stream)
                .toList();
    }

    /** So many slots, with what the {@link #contents} have become. */
    Slots moved(int slots, List<Expr> contents) {
        int end = 2 + columns.size();
        List<SortKey> keys = IntStream.range(0, order.size())
                .mapToObj(i -> new SortKey(contents.get(end + i), order.get(i).order()))
                .toList();
        return new Slots(slots, contents.getFirst(), contents.subList(2, end), keys, contents.get(1), groupKeys);
    }
}
