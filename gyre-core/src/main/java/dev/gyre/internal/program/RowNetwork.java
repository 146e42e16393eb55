package dev.gyre.internal.program;

import dev.gyre.IntType;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * A sort or a prefix sum, as rounds. In each the host lines up pairs of rows, and an ordinary pass computes on the
 * pairs. So a round is chunked and spread over devices like any other work, and no device ever needs all rows.
 *
 * @param types those of the move's columns and, if a sort carries any along, of the number that settles ties
 */
record RowNetwork(Rearrangements.Move move, long rows, List<IntType> types, List<PlannedRound> rounds) {
    record PlannedRound(RowPairs pairs, ProgramPlan plan) {}

    interface RoundRunner {
        Map<String, BlockColumn> run(ProgramPlan plan, Map<String, BlockColumn> pairs) throws InterruptedException;
    }

    static RowNetwork plan(Rearrangements.Move move, long rows, ProgramPlanner planner) {
        List<Node> columns = List.copyOf(move.columns().values());
        List<IntType> types = new ArrayList<>(columns.stream().map(Node::type).toList());
        List<PlannedRound> rounds = new ArrayList<>();
        if (move.op() instanceof Op.Sort(boolean descending, long limit)) {
            if (types.size() > 1) {
                types.add(IntType.unsigned(Math.max(2, PairGraphs.bitsFor(rows))));
            }
            Graph both = PairGraphs.exchange(types, descending, true);
            Graph better = PairGraphs.exchange(types, descending, false);
            for (RowPairs pairs : RowPairs.best(rows, limit)) {
                rounds.add(new PlannedRound(pairs, planner.plan(pairs.keepsBoth() ? both : better, pairs.count())));
            }
        } else {
            for (long distance = 1; 2 * distance <= rows; distance *= 2) {
                RowPairs pairs = RowPairs.sums(rows, distance, true);
                rounds.add(new PlannedRound(
                        pairs,
                        planner.plan(PairGraphs.addition(columns.getFirst(), distance, distance), pairs.count())));
            }
            for (long distance = Long.highestOneBit(rows / 3); distance > 0; distance /= 2) {
                RowPairs pairs = RowPairs.sums(rows, distance, false);
                rounds.add(new PlannedRound(
                        pairs, planner.plan(PairGraphs.addition(columns.getFirst(), distance, rows), pairs.count())));
            }
        }
        return new RowNetwork(move, rows, types, rounds);
    }

    long blocksARow() {
        return types.stream().mapToLong(IntType::blocks).sum();
    }

    /** The rows of its result. */
    long kept() {
        return move.op() instanceof Op.Sort sort ? Math.min(rows, sort.limit()) : rows;
    }

    /** Replaces the move's columns among {@code values} by what the network makes of them. */
    void run(Map<String, BlockColumn> values, RoundRunner runner) throws InterruptedException {
        List<String> names = List.copyOf(move.columns().keySet());
        List<BlockColumn[]> cells = new ArrayList<>();
        names.forEach(name -> cells.add(split(Objects.requireNonNull(values.get(name)))));
        if (move.op() instanceof Op.Sort sort && types.size() > names.size()) {
            cells.add(split(BlockColumn.clear(
                    types.getLast(),
                    Math.toIntExact(rows),
                    row -> BigInteger.valueOf(sort.descending() ? rows - 1 - row : row))));
        }
        for (PlannedRound round : rounds) {
            run(round, cells, runner);
        }
        long[] first = LongStream.range(0, kept()).toArray();
        for (int i = 0; i < names.size(); i++) {
            BlockColumn[] column = cells.get(i);
            values.computeIfPresent(
                    names.get(i), (_, old) -> first.length == 0 ? old.slice(0, 0) : gather(column, first));
        }
    }

    private void run(PlannedRound round, List<BlockColumn[]> cells, RoundRunner runner) throws InterruptedException {
        long[] firsts = round.pairs().firsts(rows);
        long[][] sides = {
            firsts, Arrays.stream(firsts).map(round.pairs().partner()).toArray()
        };
        Map<String, BlockColumn> pairs = new HashMap<>();
        for (int side = 0; side < 2; side++) {
            for (int i = 0; i < cells.size(); i++) {
                pairs.put(PairGraphs.name(side, i), gather(cells.get(i), sides[side]));
            }
        }
        Map<String, BlockColumn> results = runner.run(round.plan(), pairs);
        for (int side = 0; side < (round.pairs().keepsBoth() ? 2 : 1); side++) {
            for (int i = 0; i < cells.size(); i++) {
                BlockColumn result = Objects.requireNonNull(results.get(PairGraphs.name(side, i)));
                for (int pair = 0; pair < firsts.length; pair++) {
                    cells.get(i)[(int) sides[side][pair]] = result.slice(pair, pair + 1L);
                }
            }
        }
    }

    private static BlockColumn[] split(BlockColumn column) {
        return LongStream.range(0, column.rows())
                .mapToObj(row -> column.slice(row, row + 1))
                .toArray(BlockColumn[]::new);
    }

    private static BlockColumn gather(BlockColumn[] cells, long[] rows) {
        return BlockColumn.concat(
                Arrays.stream(rows).mapToObj(row -> cells[(int) row]).toList());
    }
}
