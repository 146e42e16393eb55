package dev.gyre.sql.query.answer;

import dev.gyre.Ciphertext;
import dev.gyre.EncBool;
import dev.gyre.EncInt;
import dev.gyre.IntType;
import dev.gyre.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Sorts encrypted rows of several columns by Batcher's merge exchange, whose comparisons do not depend on the values. Each
 * stage is one run of one program, with a row for each comparison.
 */
final class SortingNetwork {
    /** A column to sort by, by its place. */
    record Criterion(int column, boolean descending) {}

    private record Exchange(int low, int high) {}

    private SortingNetwork() {}

    /** Rows {@code from} to {@code to}, exclusive, of the sorted columns. Rows that tie come in any order. */
    static List<Ciphertext> sort(List<Ciphertext> columns, List<Criterion> by, int from, int to, SlotRunner runner) {
        int rows = (int) columns.getFirst().rows();
        List<IntType> types = Stream.concat(columns.stream(), columns.stream())
                .map(Ciphertext::type)
                .toList();
        Program program = exchange(types, by);
        Ciphertext[][] cells = new Ciphertext[columns.size()][rows];
        for (int column = 0; column < columns.size(); column++) {
            for (int row = 0; row < rows; row++) {
                cells[column][row] = columns.get(column).slice(row, row + 1L);
            }
        }
        for (List<Exchange> stage : stages(rows, from, to)) {
            List<List<Integer>> sides = List.of(
                    stage.stream().map(Exchange::low).toList(),
                    stage.stream().map(Exchange::high).toList());
            Map<String, Ciphertext> inputs = new HashMap<>();
            for (int i = 0; i < types.size(); i++) {
                Ciphertext[] column = cells[i % cells.length];
                inputs.put(
                        "in" + i,
                        Ciphertext.concat(sides.get(i / cells.length).stream()
                                .map(row -> column[row])
                                .toList()));
            }
            List<Ciphertext> outputs = runner.run(program, inputs, types, stage.size());
            for (int i = 0; i < types.size(); i++) {
                for (int pair = 0; pair < stage.size(); pair++) {
                    cells[i % cells.length][sides.get(i / cells.length).get(pair)] =
                            outputs.get(i).slice(pair, pair + 1L);
                }
            }
        }
        return Arrays.stream(cells)
                .map(column -> Ciphertext.concat(Arrays.asList(column).subList(from, to)))
                .toList();
    }

    /** Takes one row's columns and then another's, and gives the earlier row's and then the later's. */
    private static Program exchange(List<IntType> types, List<Criterion> by) {
        int width = types.size() / 2;
        return Program.trace(p -> {
            List<EncInt> in = IntStream.range(0, types.size())
                    .mapToObj(i -> p.input("in" + i, types.get(i)))
                    .toList();
            EncBool swap = p.constant(false);
            for (Criterion criterion : by.reversed()) {
                EncInt low = in.get(criterion.column()), high = in.get(width + criterion.column());
                swap = (criterion.descending() ? low.lt(high) : high.lt(low))
                        .or(low.eq(high).and(swap));
            }
            for (int i = 0; i < types.size(); i++) {
                p.output(String.valueOf(i), swap.select(in.get((i + width) % types.size()), in.get(i)));
            }
        });
    }

    /** Leaves out the comparisons that no wanted row depends on, so the first of n rows takes n - 1. */
    private static List<List<Exchange>> stages(int rows, int from, int to) {
        List<List<Exchange>> stages = new ArrayList<>();
        int top = Integer.highestOneBit(rows - 1);
        for (int bit = top; bit > 0; bit /= 2) {
            stages.add(stage(rows, bit, 0, bit));
            for (int reach = top; reach > bit; reach /= 2) {
                stages.add(stage(rows, bit, bit, reach - bit));
            }
        }
        BitSet wanted = new BitSet();
        wanted.set(from, to);
        for (List<Exchange> stage : stages.reversed()) {
            stage.removeIf(pair -> !wanted.get(pair.low()) && !wanted.get(pair.high()));
            for (Exchange pair : stage) {
                wanted.set(pair.low());
                wanted.set(pair.high());
            }
        }
        stages.removeIf(List::isEmpty);
        return stages;
    }

    private static List<Exchange> stage(int rows, int bit, int value, int distance) {
        return IntStream.range(0, rows - distance)
                .filter(row -> (row & bit) == value)
                .mapToObj(row -> new Exchange(row, row + distance))
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
