package dev.gyre.internal.integer;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Multiples of blocks and a constant, to be added up modulo 2<sup>bits</sup>. It is used once. */
final class Heap {
    /** The widest block that may be added: twice it still leaves room for a digit in a bootstrap. */
    static final int MAX_SPREAD = 6;

    /** Rows are folded into columns until one is this tall, which is when a layer has full groups to add. */
    private static final int FOLDED_HEIGHT = 10;

    private final Circuit circuit;
    private final int bits;
    private final Map<Block, BigInteger> multiples = new LinkedHashMap<>();
    private final List<HeapColumn> columns;
    private BigInteger constant = BigInteger.ZERO;

    Heap(Circuit circuit, int bits) {
        this.circuit = circuit;
        this.bits = bits;
        columns = emptyColumns();
    }

    int bits() {
        return bits;
    }

    void add(Block block, BigInteger factor) {
        if (block.isConstant()) {
            constant = constant.add(factor.multiply(BigInteger.valueOf(block.lo())));
        } else {
            multiples.merge(block, factor, BigInteger::add);
        }
    }

    /** A signed word needs no extension: its top digit just counts as negative, unless that wraps away. */
    void add(Word word, BigInteger factor) {
        int top = word.digits().size() - 1;
        for (int i = 0; i <= top; i++) {
            Block digit = word.digits().get(i);
            if (i == top && word.signed() && word.bits() < bits) {
                digit = circuit.lookup(digit, v -> word.valueOfDigit(top, v));
            }
            add(digit, factor.shiftLeft(2 * i));
        }
    }

    /**
     * Turns this into the sum of its own rows. Halving the rows doubles the columns, for free; adding only full groups
     * then removes three blocks for every two bootstraps, and no carry is ever propagated.
     */
    Heap acrossRows(long rows) {
        // What is the same in every row is just multiplied by their number.
        Map<Block, BigInteger> shared = new LinkedHashMap<>(multiples);
        shared.keySet().removeIf(block -> block.rows() > 1);
        multiples.keySet().removeAll(shared.keySet());
        distribute();
        shared.forEach((block, factor) -> add(block, factor.multiply(BigInteger.valueOf(rows))));
        constant = constant.multiply(BigInteger.valueOf(rows));
        List<HeapColumn> oddRows = emptyColumns();
        long left = rows;
        while (left > 1) {
            do {
                for (int k = 0; k < columns.size(); k++) {
                    columns.get(k).fold(left, oddRows.get(k));
                }
                left /= 2;
            } while (left > 1 && columns.stream().allMatch(column -> column.height() < FOLDED_HEIGHT));
            // From the top, so that a carry waits for the next layer. What is carried out of the top is dropped.
            for (int k = columns.size() - 1; k >= 0 && left > 1; k--) {
                columns.get(k).addFullGroups(above(k));
            }
        }
        for (int k = 0; k < columns.size(); k++) {
            oddRows.get(k).blocks().forEach(columns.get(k)::put);
        }
        return this;
    }

    /** The digits of the sum. */
    List<Block> digits() {
        distribute();
        BigInteger addend = constant.mod(BigInteger.ONE.shiftLeft(bits));
        boolean fewestLayers = circuit.fewestLayers(
                columns.stream().flatMap(column -> column.blocks().stream()).toList());
        List<Block> totals = fewestLayers ? totalsInParallel(addend) : totalsInTurn(addend);
        return IntStream.range(0, totals.size())
                .mapToObj(k -> digit(totals.get(k), 2 * k + 1 == bits ? 1 : 3))
                .toList();
    }

    /** Each column's total, with the carry from the one below. A total under 8 gives both from one bootstrap. */
    private List<Block> totalsInTurn(BigInteger addend) {
        List<Block> totals = new ArrayList<>();
        for (int k = 0; k < columns.size(); k++) {
            Block total = columns.get(k).reduceToOneBootstrap(above(k)).plus(Word.digit(addend, k));
            above(k).put(circuit.lookup(total, v -> v >> 2));
            totals.add(total);
        }
        return totals;
    }

    /** Reduces the columns until none carries more than 1, then finds all those carries by a prefix tree. */
    private List<Block> totalsInParallel(BigInteger addend) {
        List<Block> sums = new ArrayList<>();
        int carry = 0;
        for (int k = 0; k < columns.size(); k++) {
            HeapColumn column = columns.get(k);
            column.put(Block.of(Word.digit(addend, k)));
            int room = k == columns.size() - 1 ? Circuit.MAX_VALUE : 7;
            sums.add(column.reduceTo(room - carry, Circuit.MAX_NOISE - carry, above(k)));
            carry = Math.min(1, (sums.getLast().hi() + carry) >> 2);
        }
        Carries carries =
                new Carries(circuit, sums.stream().map(sum -> sum.plus(-3)).toList());
        List<Block> totals = new ArrayList<>();
        for (Block sum : sums) {
            totals.add(sum.plus(carries.into(totals.size())));
        }
        return totals;
    }

    private Block digit(Block total, int mask) {
        return total.hi() <= mask && total.noise() <= Word.MAX_NOISE ? total : circuit.lookup(total, v -> v & mask);
    }

    /** Spreads each multiple over the columns, by writing its factor with the base-4 digits −2 to 2. */
    private void distribute() {
        multiples.forEach((block, factor) -> {
            BigInteger rest = factor;
            for (int k = 0; k < columns.size() && rest.signum() != 0; k++) {
                int digit = Word.digit(rest, 0);
                digit -= digit == 3 || (digit == 2 && rest.signum() < 0) ? 4 : 0;
                rest = rest.subtract(BigInteger.valueOf(digit)).shiftRight(2);
                if (digit != 0) {
                    boolean tooNoisy = Math.abs(digit) * block.noise() >= Circuit.MAX_NOISE;
                    Block term = (tooNoisy ? circuit.clean(block) : block).times(digit);
                    constant = constant.add(BigInteger.valueOf(term.lo()).shiftLeft(2 * k));
                    columns.get(k).put(term.plus(-term.lo()));
                }
            }
        });
        multiples.clear();
    }

    private HeapColumn above(int k) {
        return k + 1 < columns.size() ? columns.get(k + 1) : new HeapColumn(circuit);
    }

    private List<HeapColumn> emptyColumns() {
        return IntStream.range(0, Word.digitsFor(bits))
                .mapToObj(_ -> new HeapColumn(circuit))
                .toList();
    }
}
