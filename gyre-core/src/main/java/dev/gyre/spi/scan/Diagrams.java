package dev.gyre.spi.scan;

import dev.gyre.spi.scan.ProductGraph.Mix;
import dev.gyre.spi.scan.ProductGraph.Part;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Turns conditions and measures into products. A condition becomes a reduced decision diagram whose ends are the two
 * values to choose between, with a product for each node. Each test of a column, or of a sum of columns, orders its own
 * bits, highest first. AND and OR chain those diagrams, so their sizes add and never multiply.
 */
final class Diagrams {
    private record Chosen(RowCondition condition, Mix no, Mix yes) {}

    private record Multiplied(RowMeasure measure, Mix value, Part part) {}

    private final ProductGraph graph;
    private final Map<Record, Mix> known = new HashMap<>();

    Diagrams(ProductGraph graph) {
        this.graph = graph;
    }

    /** {@code yes} in the rows where a condition holds, and {@code no} in the others. */
    Mix choose(RowCondition condition, Mix no, Mix yes) {
        Chosen key = new Chosen(condition, no, yes);
        Mix chosen = no.equals(yes) ? no : known.get(key);
        if (chosen == null) {
            graph.spend();
            chosen = switch (condition) {
                case RowCondition.Bit bit -> graph.select(bit.bit, no, yes);
                case RowCondition.Not not -> choose(not.opposite, yes, no);
                case RowCondition.Within within -> within(within, no, yes);
                case RowCondition.Sign sign -> sign(sign, no, yes);
                case RowCondition.Member member -> new HiddenDiagrams(graph).member(member, no, yes);
                case RowCondition.All all -> {
                    Mix passed = yes;
                    for (RowCondition part : all.parts) passed = choose(part, no, passed);
                    yield passed;
                }
            };
            known.put(key, chosen);
        }
        return chosen;
    }

    /** A part of a value times a measure. */
    Mix times(RowMeasure measure, Mix value, Part part) {
        Multiplied key = new Multiplied(measure, value, part);
        Mix product = known.get(key);
        if (product == null) {
            graph.spend();
            product = switch (measure) {
                case RowMeasure.Columns columns -> graph.times(columns.sum, value, part);
                case RowMeasure.Plus plus -> times(plus.left, value, part).plus(times(plus.right, value, part));
                case RowMeasure.Choice choice ->
                    choose(choice.condition, times(choice.otherwise, value, part), times(choice.then, value, part));
                case RowMeasure.Times times -> {
                    Mix partial = value;
                    // Constants come last, and have no bits to share out.
                    long varying = times.factors.stream()
                            .filter(factor -> !factor.min.equals(factor.max))
                            .count();
                    for (int i = 0; i < times.factors.size(); i++) {
                        partial =
                                times(times.factors.get(i), partial, i == Math.max(0, varying - 1) ? part : Part.WHOLE);
                    }
                    yield partial;
                }
            };
            known.put(key, product);
        }
        return product;
    }

    private Mix sign(RowCondition.Sign test, Mix no, Mix yes) {
        if (!RowCondition.hides(test.sum)) {
            return new SumDiagram(test, no, yes).root();
        }
        HiddenDiagrams hidden = new HiddenDiagrams(graph);
        return hidden.compare(test, no, yes)
                .orElseGet(() -> new SumDiagram(
                                test, no, hidden.own(yes, test.sum.multiples().keySet()))
                        .root());
    }

    private Mix within(RowCondition.Within test, Mix no, Mix yes) {
        ScanColumn column = test.column;
        Mix byValue = within(test, column.bits(), column.base(), no, yes);
        // A NULL is stored as 0, so its flag matters only if the test tells the two apart.
        return column.nullable() && test.nullPasses != test.values.contains(BigInteger.ZERO)
                ? graph.select(column.bit(ColumnBit.PRESENT), test.nullPasses ? yes : no, byValue)
                : byValue;
    }

    /** The diagram of the low bits, given what the higher ones are worth. */
    private Mix within(RowCondition.Within test, int bits, BigInteger above, Mix no, Mix yes) {
        graph.spend();
        ScanColumn column = test.column;
        boolean whole = bits == column.bits();
        BigInteger min = whole ? column.min() : above.max(column.min());
        BigInteger max = whole ? column.max() : last(above, bits).min(column.max());
        if (test.values.isUniform(min, max)) return test.values.contains(min) ? yes : no;
        BigInteger set = above.add(column.weight(bits - 1));
        // A bit that the column's range decides needs no test.
        if (set.compareTo(max) > 0) return within(test, bits - 1, above, no, yes);
        if (last(above, bits - 1).compareTo(min) < 0) return within(test, bits - 1, set, no, yes);
        return graph.select(
                column.bit(bits - 1), within(test, bits - 1, above, no, yes), within(test, bits - 1, set, no, yes));
    }

    private static BigInteger last(BigInteger first, int bits) {
        return first.add(BigInteger.ONE.shiftLeft(bits)).subtract(BigInteger.ONE);
    }

    /** The diagram of a sum's sign. A node stands for an interval of what the heavier bits can add up to. */
    private final class SumDiagram {
        private record Weighted(ColumnBit bit, BigInteger weight) {}

        private record Branch(BigInteger from, BigInteger to, Mix value) {}

        private static final int MAX_BITS = 1_024;

        private final List<Weighted> bits = new ArrayList<>();
        private final List<NavigableMap<BigInteger, Branch>> levels = new ArrayList<>();
        private BigInteger constant;

        SumDiagram(RowCondition.Sign test, Mix no, Mix yes) {
            constant = test.sum.constant();
            BigInteger far = BigInteger.TWO;
            for (var term : test.sum.multiples().entrySet()) {
                ScanColumn column = term.getKey();
                constant = constant.add(column.base().multiply(term.getValue()));
                for (int bit = 0; bit < column.bits(); bit++) {
                    bits.add(new Weighted(column.bit(bit), column.weight(bit).multiply(term.getValue())));
                    far = far.add(bits.getLast().weight().abs());
                }
            }
            if (bits.size() > MAX_BITS) throw new Unscannable("a comparison has more than " + MAX_BITS + " bits");
            bits.sort(Comparator.comparing(bit -> bit.weight().abs()));
            far = far.add(constant.abs()).shiftLeft(1);

            // Each level starts with the partial sums that the lighter bits can no longer bring to zero.
            BigInteger least = BigInteger.ZERO, most = BigInteger.ZERO;
            for (int level = 0; level <= bits.size(); level++) {
                levels.add(new TreeMap<>());
                add(level, new Branch(far.negate(), most.not(), test.zero ? no : yes));
                add(level, new Branch(test.zero ? BigInteger.ONE.subtract(least) : least.negate(), far, no));
                if (level < bits.size()) {
                    least = least.add(bits.get(level).weight().min(BigInteger.ZERO));
                    most = most.add(bits.get(level).weight().max(BigInteger.ZERO));
                }
            }
            if (test.zero) add(0, new Branch(BigInteger.ZERO, BigInteger.ZERO, yes));
        }

        Mix root() {
            return branch(bits.size(), constant).value();
        }

        private Branch branch(int level, BigInteger sum) {
            var found = levels.get(level).floorEntry(sum);
            if (found != null && found.getValue().to().compareTo(sum) >= 0) return found.getValue();
            graph.spend();
            Weighted next = bits.get(level - 1);
            Branch low = branch(level - 1, sum), high = branch(level - 1, sum.add(next.weight()));
            return add(
                    level,
                    new Branch(
                            low.from().max(high.from().subtract(next.weight())),
                            low.to().min(high.to().subtract(next.weight())),
                            graph.select(next.bit(), low.value(), high.value())));
        }

        private Branch add(int level, Branch branch) {
            levels.get(level).put(branch.from(), branch);
            return branch;
        }
    }
}
