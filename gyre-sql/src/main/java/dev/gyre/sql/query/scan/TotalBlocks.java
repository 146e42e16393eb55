package dev.gyre.sql.query.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.Ciphertext;
import dev.gyre.EncBool;
import dev.gyre.EncInt;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.Tracer;
import dev.gyre.spi.Scans;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.method.Session;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.FieldMap;
import dev.gyre.tfhe.scan.FieldColumn;
import dev.gyre.tfhe.scan.FieldKernels;
import dev.gyre.tfhe.scan.IntegerEncoding;
import dev.gyre.tfhe.scan.Total;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Turns a scan's totals into blocks of the plan's columns, and nothing else. Bootstraps read each field, and a program
 * finishes MIN and MAX, so that no count which was only a means to them leaves the server.
 */
final class TotalBlocks {
    /** One field for each group, which is one input of the program. */
    private record Read(int width, List<Integer> groups, int cell) {}

    /** Whether any row has one of some values, and the first of them that a row has. */
    private record Found(EncBool any, EncInt value) {}

    private final QueryPlan plan;
    private final Map<Integer, FieldMap> maps;
    private final boolean signed;
    private final Map<Read, EncInt> reads = new LinkedHashMap<>();
    private final Program program;

    /** @param maps by the plan's column, with no tests of text */
    TotalBlocks(QueryPlan plan, Map<Integer, FieldMap> maps) {
        this.plan = plan;
        this.maps = maps;
        this.signed = maps.values().stream().anyMatch(FieldMap::signed);
        this.program = Program.trace(p ->
                maps.forEach((column, map) -> p.output("column" + column, finish(p, map, Partial.type(plan, column)))));
    }

    private EncInt finish(Tracer p, FieldMap map, IntType type) {
        FieldMap.Fields fields = map.fields().getFirst();
        if (fields.values().isEmpty()) {
            return read(p, fields, 0).cast(type);
        }
        boolean least = map.reducer() == Reducer.MIN;
        Comparator<Integer> order = Comparator.comparing(
                cell -> Objects.requireNonNull(fields.values().get(cell)));
        List<Found> cells = IntStream.range(0, fields.cells().size())
                .filter(cell -> fields.values().get(cell) != null)
                .boxed()
                .sorted(least ? order : order.reversed())
                .map(cell -> new Found(
                        read(p, fields, cell).ne(0),
                        p.constant(
                                type,
                                type.wrap(Objects.requireNonNull(fields.values().get(cell))))))
                .toList();
        Found found = first(cells);
        return found.any()
                .select(
                        found.value(),
                        p.constant(type, Objects.requireNonNullElse(map.otherwise(), least ? type.max() : type.min())));
    }

    private static Found first(List<Found> cells) {
        if (cells.size() == 1) {
            return cells.getFirst();
        }
        Found a = first(cells.subList(0, cells.size() / 2)), b = first(cells.subList(cells.size() / 2, cells.size()));
        return new Found(a.any().or(b.any()), a.any().select(a.value(), b.value()));
    }

    private EncInt read(Tracer p, FieldMap.Fields fields, int cell) {
        int width = fields.width();
        return reads.computeIfAbsent(
                new Read(width, fields.groups(), fields.cells().get(cell)), _ -> {
                    EncInt field = p.input("field" + reads.size(), IntType.unsigned(width));
                    return signed
                            ? field.xor(p.constant(field.type(), BigInteger.ONE.shiftLeft(width - 1)))
                                    .cast(IntType.signed(width))
                            : field;
                });
    }

    /** The blocks that the fields of one place come to. */
    long blocks() {
        return (long) plan.secretGroups()
                * reads.keySet().stream()
                        .mapToInt(read -> Math.ceilDiv(read.width(), 2))
                        .sum();
    }

    QueryCost cost(long places, Engine engine) {
        long rows = places * plan.secretGroups();
        long bootstraps = rows
                * reads.keySet().stream()
                        .mapToLong(read -> FieldKernels.bootstraps(read.width()))
                        .sum();
        int widest = reads.keySet().stream().mapToInt(Read::width).max().orElseThrow();
        return QueryCost.of(engine.cost(program, rows)).plus(new QueryCost(bootstraps, widest + 1L, 0, 0, 0, 0));
    }

    /** Each column's value for every group, for each place in turn. Rows are delivered, and aggregates are not. */
    Map<Integer, Batch.Vector> convert(List<Total> totals, List<Integer> places, Session session) {
        List<Total> raised = signed ? raised(totals, places) : totals;
        List<FieldColumn> columns = reads.keySet().stream()
                .map(read -> new FieldColumn(
                        read.width(),
                        starts(read, places)
                                .mapToObj(start -> new FieldColumn.Place(raised.get(start / N), start % N))
                                .toList()))
                .toList();
        Map<String, Ciphertext> inputs = new HashMap<>();
        for (Ciphertext field : Scans.fields(session.engine(), columns, session.bootstrapProgress())) {
            inputs.put("field" + inputs.size(), field);
        }
        Map<String, Ciphertext> outputs =
                plan.aggregates() ? session.run(program, inputs) : session.deliver(program, inputs);
        Map<Integer, Batch.Vector> vectors = new HashMap<>();
        maps.keySet()
                .forEach(column ->
                        vectors.put(column, new Batch.Secret(Objects.requireNonNull(outputs.get("column" + column)))));
        return vectors;
    }

    /** Adds half its range to each field, so that none is negative and borrows from the zeros below the next. */
    private List<Total> raised(List<Total> totals, List<Integer> places) {
        List<BigInteger> offsets = new ArrayList<>(Collections.nCopies(totals.size(), BigInteger.ZERO));
        for (Read read : reads.keySet()) {
            starts(read, places)
                    .forEach(start ->
                            offsets.set(start / N, offsets.get(start / N).setBit(start % N + read.width() - 1)));
        }
        List<Total> raised = new ArrayList<>();
        for (Total total : totals) {
            int[] words = new int[Total.WORDS];
            System.arraycopy(IntegerEncoding.encode(offsets.get(raised.size())), 0, words, N, N);
            raised.add(total.plus(Total.of(words, 0)));
        }
        return raised;
    }

    private static IntStream starts(Read read, List<Integer> places) {
        return places.stream()
                .flatMapToInt(place -> read.groups().stream().mapToInt(group -> place + group + read.cell()));
    }
}
