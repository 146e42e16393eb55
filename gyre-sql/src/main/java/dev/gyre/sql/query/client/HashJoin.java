package dev.gyre.sql.query.client;

import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Values;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs each left row with the right rows that have equal keys, none of them NULL, and that pass a condition. The right
 * rows are held by their keys. If they do not fit in memory, the left rows go to a file, which is read once for each
 * memoryful. Inside a subquery, right rows that do not depend on the outer row are held once for all outer rows.
 *
 * @param condition one result, of the two rows end to end
 */
public record HashJoin(
        Kind kind,
        ClientOperator left,
        ClientOperator right,
        List<Integer> leftKeys,
        List<Integer> rightKeys,
        Formula condition)
        implements ClientOperator {
    /** Whose rows stay, beside NULLs, if they have no partner. Result files hold these names. */
    public enum Kind {
        INNER,
        LEFT,
        FULL
    }

    @Override
    public List<ClientOperator> sources() {
        return List.of(left, right);
    }

    @Override
    public int width() {
        return left.width() + right.width();
    }

    @Override
    public RowStream rows(Evaluation evaluation) {
        return RowStream.of(List.of()).then(() -> {
            Workspace workspace = evaluation.workspace();
            if (!evaluation.outer().isEmpty() && !right.correlated()) {
                Held all = evaluation.keep(
                        this,
                        Held.class,
                        () -> new Held(
                                right.rows(evaluation.within(new ArrayList<>())), rightKeys, workspace.lastingLease()));
                if (!all.last) {
                    throw workspace.full("the rows that a correlated subquery searches");
                }
                return pass(left.rows(evaluation), all, new BitSet());
            }
            RowStream rest = right.rows(evaluation);
            Held first = new Held(rest, rightKeys, workspace.lease());
            Supplier<RowStream> again =
                    first.last ? () -> left.rows(evaluation) : workspace.spill(left.rows(evaluation));
            BitSet paired = new BitSet();
            Deque<Held> current = new ArrayDeque<>();
            return RowStream.chain(() -> {
                Held before = current.poll();
                if (before != null) {
                    before.release();
                    if (before.last) {
                        return null;
                    }
                }
                current.add(before == null ? first : new Held(rest, rightKeys, workspace.lease()));
                return pass(again.get(), current.element(), paired);
            });
        });
    }

    /** @param paired the left rows that earlier passes found partners for */
    private RowStream pass(RowStream rows, Held held, BitSet paired) {
        BitSet found = new BitSet();
        int[] next = {0};
        int leftWidth = left.width(), rightWidth = right.width();
        RowStream pairs = rows.flatMap(row -> {
            Iterator<Integer> partners = held.places
                    .getOrDefault(RowStream.pick(row, leftKeys), List.of())
                    .iterator();
            // A single pass need remember only its current row.
            int place = held.last && paired.isEmpty() ? 0 : Math.incrementExact(next[0]) - 1;
            next[0] = place + 1;
            boolean[] done = {held.last && paired.get(place)};
            return () -> {
                while (partners.hasNext()) {
                    int partner = partners.next();
                    List<@Nullable Object> pair = RowStream.join(row, held.rows.get(partner));
                    if (Values.isTrue(condition.evaluate(pair::get).getFirst())) {
                        done[0] = true;
                        if (!held.last) {
                            paired.set(place);
                        }
                        if (kind == Kind.FULL) {
                            found.set(partner);
                        }
                        return pair;
                    }
                }
                boolean alone = kind != Kind.INNER && held.last && !done[0];
                done[0] = true;
                return alone ? RowStream.join(row, Collections.nCopies(rightWidth, null)) : null;
            };
        });
        return kind != Kind.FULL
                ? pairs
                : pairs.then(() -> RowStream.of(IntStream.range(0, held.rows.size())
                        .filter(place -> !found.get(place))
                        .mapToObj(place -> RowStream.join(Collections.nCopies(leftWidth, null), held.rows.get(place)))
                        .toList()));
    }

    /** As many right rows as fit in memory. */
    private static final class Held {
        final List<List<@Nullable Object>> rows = new ArrayList<>();
        final Map<List<@Nullable Object>, List<Integer>> places = new HashMap<>();
        final Workspace.Lease lease;
        final boolean last;

        Held(RowStream source, List<Integer> keys, Workspace.Lease lease) {
            this.lease = lease;
            List<@Nullable Object> row = source.next();
            for (; row != null; row = source.next()) {
                List<@Nullable Object> key = RowStream.pick(row, keys);
                if (!key.contains(null)) {
                    places.computeIfAbsent(key, _ -> new ArrayList<>(1)).add(rows.size());
                }
                rows.add(row);
                if (!lease.add(row)) {
                    break;
                }
            }
            last = row == null;
        }

        void release() {
            rows.clear();
            places.clear();
            lease.release();
        }
    }
}
