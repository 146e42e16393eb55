package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;

import dev.gyre.tfhe.scan.Gadget;
import dev.gyre.tfhe.scan.HiddenBits;
import dev.gyre.tfhe.scan.LinearForm;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.ScanStep;
import dev.gyre.tfhe.scan.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A scan program in the order that the host runs it. A leaf takes its last split just before its first product, into a
 * slot that is free again after its last, so that it is used from the cache.
 */
final class ScanSchedule {
    /** A register times X^shift, times a whole number. */
    record Multiple(int register, int shift, int factor) {}

    sealed interface Action {}

    /** Makes one or two leaves, for each of four rows. */
    record LastSplit(List<Integer> leaves) implements Action {}

    /** to = low + by * difference. */
    record Multiply(int to, List<Multiple> low, List<Multiple> difference, List<Selector> by, Gadget gadget)
            implements Action {
        /** Whether the difference is a multiple of the clear 1, whose mask is zero. */
        boolean clear() {
            for (Multiple term : difference) {
                if (term.register() != LinearForm.ONE) return false;
            }
            return true;
        }
    }

    record AddToTotal(int output, List<Multiple> value) implements Action {}

    private final List<Action> actions = new ArrayList<>();
    private final int[] slots;
    private int slotCount;

    /** The exponents of the monomials that spectra are multiplied by. */
    private final List<Integer> monomials = new ArrayList<>();

    /** By exponent: one more than its index there, or 0. */
    private final short[] numbers = new short[2 * N];

    private final Map<HiddenBits.Scaled, Integer> hidden = new HashMap<>();

    ScanSchedule(ScanProgram program) {
        program.hiddenLeaves().forEach(leaf -> hidden.put(leaf, hidden.size()));
        List.of(0, -1, N - 1).forEach(this::addMonomial);
        for (var stage : ScanKey.STAGES) {
            for (int c = 1; c < 4; c++) addMonomial(-c * stage.stride());
        }
        int[] uses = new int[program.leaves().size()];
        Deque<Integer> unmade = new ArrayDeque<>();
        for (ScanStep step : program.steps()) {
            if (!(step instanceof ScanStep.Product product)) continue;
            for (int leaf : leavesOf(product)) {
                if (uses[leaf]++ == 0) unmade.add(leaf);
            }
        }
        slots = new int[uses.length];
        Arrays.fill(slots, -1);
        Deque<Integer> free = new ArrayDeque<>();
        for (ScanStep step : program.steps()) {
            switch (step) {
                case ScanStep.Product product -> add(product, uses, unmade, free);
                case ScanStep.Emit emit ->
                    actions.add(new AddToTotal(emit.output(), difference(emit.value(), LinearForm.ZERO)));
            }
        }
    }

    List<Action> actions() {
        return actions;
    }

    int slot(int leaf) {
        return slots[leaf];
    }

    /** The most leaves that are needed at once. */
    int slots() {
        return slotCount;
    }

    /** The number of a hidden leaf among the program's. */
    int hidden(HiddenBits.Scaled leaf) {
        return Objects.requireNonNull(hidden.get(leaf));
    }

    /** How many cells the hidden leaves and the monomials take. */
    int constants() {
        return hidden.size() + Math.ceilDiv(monomials.size(), 2);
    }

    List<Integer> monomials() {
        return monomials;
    }

    int monomial(int exponent) {
        return numbers[exponent & (2 * N - 1)] - 1;
    }

    static int exponent(Selector selector) {
        return selector.shift() + (selector.negative() ? N : 0);
    }

    private void add(ScanStep.Product product, int[] uses, Deque<Integer> unmade, Deque<Integer> free) {
        for (int leaf : leavesOf(product)) {
            if (slots[leaf] < 0) {
                List<Integer> pair = unmade.size() > 1 ? List.of(unmade.pop(), unmade.pop()) : List.of(unmade.pop());
                pair.forEach(made -> slots[made] = free.isEmpty() ? slotCount++ : free.pop());
                actions.add(new LastSplit(pair));
            }
        }
        product.by().forEach(selector -> addMonomial(exponent(selector)));
        actions.add(new Multiply(
                product.to(),
                difference(product.low(), LinearForm.ZERO),
                difference(product.high(), product.low()),
                product.by(),
                product.gadget()));
        for (int leaf : leavesOf(product)) {
            if (--uses[leaf] == 0) free.push(slots[leaf]);
        }
    }

    private void addMonomial(int exponent) {
        if (monomial(exponent) >= 0) return;
        monomials.add(exponent);
        numbers[exponent & (2 * N - 1)] = (short) monomials.size();
    }

    private static List<Integer> leavesOf(ScanStep.Product product) {
        return product.by().stream()
                .filter(by -> !by.hidden() && !by.joined())
                .flatMap(by -> by.leaves().stream())
                .toList();
    }

    /** Like terms are collected. A register that is taken as it is comes first, since the others can be added to it. */
    private static List<Multiple> difference(LinearForm plus, LinearForm minus) {
        Map<List<Integer>, Integer> factors = new LinkedHashMap<>();
        for (var term : plus.terms()) {
            factors.merge(List.of(term.register(), term.shift()), term.negative() ? -1 : 1, Integer::sum);
        }
        for (var term : minus.terms()) {
            factors.merge(List.of(term.register(), term.shift()), term.negative() ? 1 : -1, Integer::sum);
        }
        return factors.entrySet().stream()
                .map(term ->
                        new Multiple(term.getKey().getFirst(), term.getKey().getLast(), term.getValue()))
                .filter(term -> term.factor() != 0)
                .sorted(Comparator.comparing(term -> term.shift() != 0 || term.factor() != 1))
                .toList();
    }
}
