package dev.gyre.spi.scan;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The products of one row, before they have gadgets or registers. Equal products are one node. */
final class ProductGraph {
    /** The most products that a row may take. Bootstraps are cheaper well before this. */
    static final int MAX_PRODUCTS = 1 << 15;

    /** Whole multiples of nodes, by their indexes. */
    record Mix(SortedMap<Integer, BigInteger> multiples) {
        static final int CLEAR_ONE = -1;
        static final Mix ZERO = new Mix(new TreeMap<>());
        static final Mix ONE = of(CLEAR_ONE);

        static Mix of(int node) {
            return new Mix(new TreeMap<>(Map.of(node, BigInteger.ONE)));
        }

        Mix plus(Mix other) {
            SortedMap<Integer, BigInteger> sum = new TreeMap<>(multiples);
            other.multiples.forEach((node, multiple) -> sum.merge(node, multiple, BigInteger::add));
            sum.values().removeIf(multiple -> multiple.signum() == 0);
            return new Mix(sum);
        }

        Mix minus(Mix other) {
            return plus(other.times(BigInteger.ONE.negate()));
        }

        Mix times(BigInteger factor) {
            SortedMap<Integer, BigInteger> product = new TreeMap<>(multiples);
            product.replaceAll((_, multiple) -> multiple.multiply(factor));
            return factor.signum() == 0 ? ZERO : new Mix(product);
        }

        /** The divisor divides every multiple. */
        Mix over(BigInteger divisor) {
            SortedMap<Integer, BigInteger> quotient = new TreeMap<>(multiples);
            quotient.replaceAll((_, multiple) -> multiple.divide(divisor));
            return new Mix(quotient);
        }

        /** The same, with another value in the place of the clear 1. */
        Mix withOne(Mix one) {
            BigInteger multiple = multiples.get(CLEAR_ONE);
            return multiple == null || one.equals(ONE)
                    ? this
                    : minus(ONE.times(multiple)).plus(one.times(multiple));
        }

        Mix shifted(int bits) {
            return times(BigInteger.ONE.shiftLeft(bits));
        }
    }

    sealed interface Operation {
        /** What it reads. */
        List<Mix> operands();
    }

    /** {@code high} where a bit is set, and {@code low} elsewhere. */
    record Select(ColumnBit bit, Mix low, Mix high) implements Operation {
        @Override
        public List<Mix> operands() {
            return List.of(low, high);
        }
    }

    /** {@code base} plus a value times the difference of two bits: a hidden one, less the row's. */
    record Differ(ColumnBit hidden, ColumnBit bit, Mix base, Mix value) implements Operation {
        @Override
        public List<Mix> operands() {
            return List.of(base, base.plus(value));
        }
    }

    /** A value times 1 - c - x, for a hidden bit c and the row's bit x: zero where they differ, and negated where both are set. */
    record Agree(ColumnBit hidden, ColumnBit bit, Mix value) implements Operation {
        @Override
        public List<Mix> operands() {
            return List.of(value, Mix.ZERO);
        }
    }

    /** A value times a sum of columns, of which only the bits that vary count. */
    record Scale(List<Factor> by, Mix value) implements Operation {
        @Override
        public List<Mix> operands() {
            return List.of(value);
        }
    }

    /** The bits of a column from {@code from} to before {@code to}, times 2^shift, and negated if so marked. */
    record Factor(ScanColumn column, int from, int to, int shift, boolean negative) {}

    /**
     * One of so many values that add up to a product. Each takes its share of the last factor's bits, so it amplifies the
     * noise of the other factors less than the whole would.
     */
    record Part(int index, int count) {
        static final Part WHOLE = new Part(0, 1);
    }

    record Output(int output, Mix value) implements Operation {
        @Override
        public List<Mix> operands() {
            return List.of(value);
        }
    }

    private final List<Operation> operations = new ArrayList<>();
    private final Map<Operation, Mix> known = new HashMap<>();
    private final BitSet read = new BitSet();
    private final Cancellation cancellation = new Cancellation();
    private final ScanJoins joins;
    private int work;

    /** What products start from, apart from a factor of the row's own. */
    private Mix one = Mix.ONE;

    /**
     * If the clear 1 were multiplied by a partner's bits, rows with one partner would get one noise. So those start from a 1
     * under a mask of the row's own: for an own bit x, the choice by x between 1 - x and x.
     */
    ProductGraph(ScanJoins joins) {
        this.joins = joins;
        ColumnBit x = joins.ownBit();
        if (x != null && !joins.columns().isEmpty()) {
            Mix value = select(x, Mix.ZERO, Mix.ONE);
            one = select(x, Mix.ONE.minus(value), value);
        }
    }

    /** In the order in which they were made, so each comes after its operands. */
    List<Operation> operations() {
        return operations;
    }

    /** The products that make the masked 1, if there is one. */
    List<Operation> masking() {
        return operations.subList(0, one.equals(Mix.ONE) ? 0 : 2);
    }

    Mix select(ColumnBit bit, Mix low, Mix high) {
        Mix difference = cancellation.reduced(high.minus(low));
        return difference.equals(Mix.ZERO) ? low : product(new Select(bit, low, low.plus(difference)));
    }

    /**
     * One of three values, as a row's bit x is less than a hidden bit c, equal to it, or greater, in two products: it is
     * equal + (c - x) d, where x chooses d. The row's own bit comes first, so no two rows share an accumulator.
     */
    Mix order(ColumnBit x, ColumnBit c, Mix less, Mix equal, Mix greater) {
        Mix low = less.minus(equal), high = equal.minus(greater);
        // Even where the two are one value, as for an equal in the middle of its neighbours: the gate expects the pair.
        return product(new Differ(c, x, equal, product(new Select(x, low, high))));
    }

    /** See {@link Agree}. The value must have a mask of the row's own. */
    Mix agree(ColumnBit x, ColumnBit c, Mix value) {
        return product(new Agree(c, x, value));
    }

    /** Zero, under a mask of the row's own: x^2 - x for an encrypted bit x. */
    Mix ownZero(ColumnBit x) {
        Mix once = select(x, Mix.ZERO, Mix.ONE);
        return select(x, Mix.ZERO, once).minus(once);
    }

    Mix times(ColumnSum sum, Mix multiplied, Part part) {
        Mix value = cancellation.reduced(multiplied);
        // The clear 1 has no noise to amplify, so the first part takes all of its product.
        int shares = value.equals(Mix.ONE) ? 1 : part.count();
        if (part.index() >= shares) return Mix.ZERO;
        Mix fixed = part.index() == 0 ? value : Mix.ZERO, product = fixed.times(sum.constant());
        for (var term : sum.multiples().entrySet()) {
            ScanColumn column = term.getKey();
            int from = column.bits() * part.index() / shares, to = column.bits() * (part.index() + 1) / shares;
            Mix varying = from == to || value.equals(Mix.ZERO)
                    ? Mix.ZERO
                    : product(new Scale(List.of(new Factor(column, from, to, 0, false)), value));
            product = product.plus(varying.plus(fixed.times(column.base())).times(term.getValue()));
        }
        return product;
    }

    /** The same value, with one product for all the plain columns in it that nothing else reads. */
    Mix fused(Mix value) {
        List<Factor> factors = new ArrayList<>();
        SortedMap<Integer, BigInteger> rest = new TreeMap<>();
        value.multiples().forEach((node, multiple) -> {
            if (node != Mix.CLEAR_ONE
                    && !read.get(node)
                    && multiple.abs().bitCount() == 1
                    && operations.get(node) instanceof Scale(List<Factor> by, Mix of)
                    && of.equals(Mix.ONE)
                    && joins.of(by.getFirst().column().bit(0)) == null) {
                ScanColumn column = by.getFirst().column();
                factors.add(new Factor(column, 0, column.bits(), multiple.getLowestSetBit(), multiple.signum() < 0));
            } else {
                rest.put(node, multiple);
            }
        });
        return factors.size() < 2 ? value : new Mix(rest).plus(product(new Scale(factors, Mix.ONE)));
    }

    void output(int output, Mix value) {
        if (!value.equals(Mix.ZERO)) operations.add(new Output(output, value));
    }

    /** Counts a step of a search, so that one which would be long is given up early. */
    void spend() {
        if (++work > 8 * MAX_PRODUCTS) throw tooLarge();
    }

    private Mix product(Operation wanted) {
        Operation operation = switch (wanted) {
            case Select(ColumnBit bit, Mix low, Mix high) -> new Select(bit, low.withOne(one), high.withOne(one));
            case Differ(ColumnBit c, ColumnBit x, Mix base, Mix value) ->
                new Differ(c, x, base.withOne(one), value.withOne(one));
            case Agree(ColumnBit c, ColumnBit x, Mix value) -> new Agree(c, x, value.withOne(one));
            case Scale(List<Factor> by, Mix value) -> {
                ColumnBit bit = by.getFirst().column().bit(0);
                boolean own = value.equals(Mix.ONE) && !bit.clear() && joins.of(bit) == null;
                yield own ? wanted : new Scale(by, value.withOne(one));
            }
            case Output _ -> wanted;
        };
        return known.computeIfAbsent(operation, _ -> {
            if (known.size() == MAX_PRODUCTS) throw tooLarge();
            for (Mix operand : operation.operands()) {
                operand.multiples().tailMap(0).keySet().forEach(read::set);
            }
            if (operation instanceof Select select) cancellation.add(operations.size(), select);
            operations.add(operation);
            return Mix.of(operations.size() - 1);
        });
    }

    static Unscannable tooLarge() {
        return new Unscannable("it would take more than " + MAX_PRODUCTS + " products a row");
    }
}
