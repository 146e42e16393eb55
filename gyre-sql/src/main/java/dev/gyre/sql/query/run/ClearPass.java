package dev.gyre.sql.query.run;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.method.RowSet;
import dev.gyre.sql.query.method.Split;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.table.ColumnData;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All that clear columns decide, at no cost in bootstraps: which rows stay, their clear keys, and clear values. */
public final class ClearPass {
    /** The filter, and then the keys. */
    private final Formula formula;

    private final boolean constant;
    private final List<ClearJoin> joins;

    ClearPass(QueryPlan plan) {
        List<Expr> wanted = new ArrayList<>(List.of(plan.clearFilter()));
        plan.columns().stream().filter(QueryPlan.ClearKey.class::isInstance).forEach(key -> wanted.add(key.value()));
        formula = Formula.of(wanted);
        joins = plan.joins();
        constant = joins.isEmpty() && wanted.stream().allMatch(Expr::isConstant);
    }

    /** Gives a formula's results for each of a table's rows until the taker says no, and says whether it took them all. */
    public static boolean read(Table table, Formula formula, Predicate<List<@Nullable Object>> taker) {
        for (TableFile file : table.files()) {
            for (int group = 0; group < file.groups(); group++) {
                IntFunction<List<@Nullable Object>> row =
                        new Cells(file, new Split(0, group, group + 1, Long.MAX_VALUE), List.of()).evaluator(formula);
                if (!IntStream.range(0, file.rows(group)).allMatch(index -> taker.test(row.apply(index)))) {
                    return false;
                }
            }
        }
        return true;
    }

    /** A split's partitions by their clear keys, in the order of their first rows. */
    Map<List<@Nullable Object>, RowSet> partition(TableFile file, Split split) throws IOException {
        Cells cells = new Cells(file, split, joins);
        int rows = cells.storedRows();
        int[] repetitions = new int[cells.repeats];
        Map<List<@Nullable Object>, IntStream.Builder> indexes = new LinkedHashMap<>();
        try {
            IntStream.Builder partition = null;
            for (int row = 0, passed = 0; row < rows && passed < split.limit(); row++) {
                for (int i = 0, count = cells.repetitions(row, repetitions); i < count && passed < split.limit(); i++) {
                    if (row == 0 || !constant) {
                        List<@Nullable Object> keys = formula.evaluateWhere(cells.row(repetitions[i]));
                        partition = keys == null ? null : indexes.computeIfAbsent(keys, _ -> IntStream.builder());
                    }
                    if (partition != null) {
                        partition.add(repetitions[i]);
                        passed++;
                    }
                }
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        Map<List<@Nullable Object>, RowSet> partitions = new LinkedHashMap<>();
        indexes.forEach((key, some) ->
                partitions.put(key, new RowSet(some.build().toArray(), cells.repeats, cells::values, cells::joined)));
        return partitions;
    }

    /** A join that repeats rows. Its repetitions' indexes are {@code step} apart, and {@code partners} takes the first's. */
    private record Repeating(ClearJoin join, int step, IntFunction<List<@Nullable Object>> partners) {}

    /** A split's clear columns, each read when it is first needed. Any thread may use them. Each stored row has an index for each repetition that joins could make of it. */
    private static final class Cells {
        private final TableFile file;
        private final Split split;
        private final Map<Integer, List<Cell>> columns = new ConcurrentHashMap<>();
        private final Map<Expr, Formula> formulas = new ConcurrentHashMap<>();

        private final Map<Integer, IntFunction<@Nullable Object>> joined = new HashMap<>();

        private final List<Repeating> repeating = new ArrayList<>();
        final int repeats;

        Cells(TableFile file, Split split, List<ClearJoin> joins) {
            this.file = file;
            this.split = split;
            this.repeats = ClearJoin.repeats(joins);
            int earlier = 1;
            for (ClearJoin join : joins) {
                IntFunction<List<@Nullable Object>> partners = partners(join, earlier);
                int step = earlier, own = join.repeats();
                for (int i = 0; i < join.ids().size(); i++) {
                    int place = i;
                    joined.put(
                            join.ids().get(i), index -> join.value(place, index / step % own, partners.apply(index)));
                }
                if (own > 1) {
                    repeating.add(new Repeating(join, step, partners));
                }
                earlier *= own;
            }
        }

        /** Looks a row's partners up once, as later joins' keys read them. They are the same in the later joins' repetitions. */
        private IntFunction<List<@Nullable Object>> partners(ClearJoin join, int earlier) {
            IntFunction<List<@Nullable Object>> keys = evaluator(Formula.of(join.keys()));
            AtomicReferenceArray<@Nullable List<@Nullable Object>> found =
                    new AtomicReferenceArray<>(storedRows() * earlier);
            return index -> {
                int at = index / repeats * earlier + index % earlier;
                List<@Nullable Object> partners = found.getAcquire(at);
                if (partners == null) {
                    partners = join.partnersOf(keys.apply(index));
                    found.setRelease(at, partners);
                }
                return partners;
            };
        }

        int storedRows() {
            return IntStream.range(split.firstGroup(), split.endGroup())
                    .map(file::rows)
                    .sum();
        }

        /**
         * Writes the indexes of the repetitions for which a stored row has enough partners, in order, and returns their number. The
         * first always stays, as a left join needs. The time follows that number, and not the most that another row has.
         */
        int repetitions(int row, int[] indexes) {
            indexes[0] = row * repeats;
            int count = 1;
            for (Repeating each : repeating) {
                int earlier = count;
                for (int repetition = 1, before = 0; count > before; repetition++) {
                    before = count;
                    for (int i = 0; i < earlier; i++) {
                        if (each.join().value(0, repetition, each.partners().apply(indexes[i])) != null) {
                            indexes[count++] = indexes[i] + repetition * each.step();
                        }
                    }
                }
            }
            return count;
        }

        IntFunction<@Nullable Object> values(Expr value) {
            IntFunction<List<@Nullable Object>> evaluate =
                    evaluator(formulas.computeIfAbsent(value, _ -> Formula.of(List.of(value))));
            return index -> evaluate.apply(index).getFirst();
        }

        IntFunction<@Nullable Object> joined(int id) {
            return Objects.requireNonNull(joined.get(id));
        }

        IntFunction<List<@Nullable Object>> evaluator(Formula formula) {
            return index -> formula.evaluate(row(index));
        }

        IntFunction<@Nullable Object> row(int index) {
            return column -> {
                IntFunction<@Nullable Object> added = joined.get(column);
                return added != null
                        ? added.apply(index)
                        : Values.of(columns.computeIfAbsent(column, this::read).get(index / repeats));
            };
        }

        private List<Cell> read(int column) {
            List<Cell> cells = new ArrayList<>();
            try {
                for (int group = split.firstGroup(); group < split.endGroup(); group++) {
                    cells.addAll(((ColumnData.Clear) file.read(group, column)).cells());
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return cells;
        }
    }
}
