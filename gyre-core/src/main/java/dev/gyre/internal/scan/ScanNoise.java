package dev.gyre.internal.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.tfhe.scan.Gadget;
import dev.gyre.tfhe.scan.Leaf;
import dev.gyre.tfhe.scan.LinearForm;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.ScanStep;
import dev.gyre.tfhe.scan.Selector;
import dev.gyre.tfhe.scan.Total;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The gate on a scan's noise: how many rows a total may hold, whatever the data, if all the totals of a query together
 * may be wrong with probability 2^-128.
 *
 * <p>Each register has a deviation, which adds over rows as independent noise does, and a bias, which adds in step. The
 * terms of a form may be one ciphertext's shifts, so their deviations add up, and a factor multiplies by its gain at the
 * worst frequency. A choice by one bit keeps only the worse side's noise.
 */
public final class ScanNoise {
    /**
     * What the noise depends on besides the program.
     *
     * @param publicPlanes whether the encrypted planes were made with a public key
     * @param clearPlanes the program's planes that the server makes from clear values
     * @param totals at least as many as the query will have
     * @param asBlocks whether totals are turned into blocks, and not stored
     */
    public record Setting(boolean publicPlanes, Set<Integer> clearPlanes, long totals, boolean asBlocks) {}

    /** The noise of few rows has heavy tails, so a total is charged for at least so many. */
    private static final int LEAST_ROWS = 1_000;

    // Variances on the torus: of a leaf's mean coefficient, of its coefficient 0, and of what relinearising adds.
    private static final double LEAF = Math.pow(2, -65.3);
    private static final double LEAF_PEAK = LEAF * N / 5;
    private static final double RELINEARISATION = Math.pow(2, -33.9);
    private static final double PLANE = 0x1p-94 / 3;

    /** What a phase makes of equal variances in a mask and a body. */
    private static final double SECRET = 1 + N / 2.0;

    /** @param clear whether the mask may be zero, so that every row has the same digits and rounding error */
    private record Noise(double deviation, double bias, boolean clear) {}

    /** A term of a form, with the step that wrote its register in place of the register. */
    private record Term(int step, int shift, boolean negative) {}

    /** @param gated the form that this is in some rows, if it is zero in the others; otherwise empty */
    private record Value(int step, Noise noise, List<Term> gated) {}

    private static final Value ONE = new Value(-1, new Noise(0, 0x1p-26, true), List.of());

    private final ScanProgram program;
    private final Setting setting;
    private final Value[] registers;

    private ScanNoise(ScanProgram program, Setting setting) {
        this.program = program;
        this.setting = setting;
        this.registers = new Value[program.registers()];
    }

    /** The most rows that one total may hold; 0 if the program is too noisy for any. */
    public static long mostRows(ScanProgram program, Setting setting) {
        Noise row = new ScanNoise(program, setting).worstOutput();
        double sigmas = Math.sqrt(2 * (128 * Math.log(2) + Math.log(2.0 * N * setting.totals())));
        double stored = Math.scalb(SECRET / 12, -2 * Total.STORED_BITS);
        // A digit is twice a coefficient less the one before. A block is read from a coefficient itself.
        double margin = setting.asBlocks() ? 15.0 / 64 : 0.5, gain = setting.asBlocks() ? 1 : 5;
        long most = 0;
        for (long step = 1L << 30; step > 0; step >>= 1) {
            long rows = most + step;
            double variance = square(row.deviation()) * Math.max(rows, LEAST_ROWS) + stored;
            if (row.bias() * rows + sigmas * Math.sqrt(gain * variance) < margin) most = rows;
        }
        return most;
    }

    private Noise worstOutput() {
        double[] deviations = new double[program.outputs()], biases = new double[program.outputs()];
        double deviation = 0, bias = 0;
        for (int index = 0; index < program.steps().size(); index++) {
            switch (program.steps().get(index)) {
                case ScanStep.Product product -> registers[product.to()] = value(index, product);
                case ScanStep.Emit(int output, LinearForm form) -> {
                    Noise noise = noise(form);
                    deviations[output] += noise.deviation();
                    biases[output] += noise.bias();
                    deviation = Math.max(deviation, deviations[output]);
                    bias = Math.max(bias, biases[output]);
                }
            }
        }
        return new Noise(deviation, bias, false);
    }

    private Value value(int index, ScanStep.Product product) {
        Noise low = noise(product.low()), high = noise(product.high());
        Selector first = product.by().getFirst();
        double gain = 0, peak = 0;
        Map<Integer, Double> byShift = new HashMap<>();
        boolean clearFactor = true;
        for (Selector selector : product.by()) {
            gain += largest(selector);
            peak = Math.max(peak, byShift.merge(selector.shift(), largest(selector), Double::sum));
            clearFactor &= setting.clearPlanes()
                    .contains(planes(selector, 0).getFirst().plane());
        }
        boolean choice = gain == 1
                && first.shift() == 0
                && !first.negative()
                && !planes(first, 0).getFirst().negative();
        double deviation = choice
                ? Math.max(low.deviation(), high.deviation())
                : low.deviation() + gain * (low.deviation() + high.deviation());
        double bias = choice ? Math.max(low.bias(), high.bias()) : low.bias() + gain * (low.bias() + high.bias());

        int terms = product.low().terms().size() + product.high().terms().size();
        boolean constant = isConstant(product.low()) && isConstant(product.high());
        int last = product.gadget().scales().getLast();
        if (constant && terms == 1 && last == Gadget.MAX_SCALE) {
            bias = peak * ONE.noise().bias();
        } else if (low.clear() && high.clear()) {
            bias += gain * Math.scalb(1.5, -last);
        }
        double variance = square(deviation) + (low.clear() && high.clear() ? own(product, terms) : 0);
        if (!constant)
            variance += own(product, 0) + square(gain) * Math.scalb(SECRET / 12, -2 * last) + RELINEARISATION;

        boolean gates = choice
                && (product.low().terms().isEmpty() || product.high().terms().isEmpty());
        return new Value(
                index,
                new Noise(Math.sqrt(variance), bias, clearFactor && (low.clear() || high.clear())),
                gates ? terms(product.low().plus(product.high()).terms()) : List.of());
    }

    /** The variance that the leaves bring: to a ciphertext's digits, or to those of so many clear terms. */
    private double own(ScanStep.Product product, int clearTerms) {
        Map<Integer, Integer> uses = new HashMap<>();
        double variance = 0;
        for (int level = 0; level < product.gadget().levels(); level++) {
            double digit = Math.scalb(1.0, 2 * product.gadget().bits(level));
            double weight = clearTerms > 0 ? digit / 3 * square(clearTerms) : digit / 12 * SECRET;
            for (Selector selector : product.by()) {
                double leaf = clearTerms > 0 ? LEAF_PEAK : LEAF * N;
                for (Leaf.Raised plane : planes(selector, level)) {
                    leaf += Math.scalb(PLANE, 2 * plane.raise() + (setting.publicPlanes() ? 11 : 0));
                }
                // The uses of one leaf add in step: 1, 4, 9 and so on.
                variance += weight * leaf * (2 * uses.merge(selector.leaves().get(level), 1, Integer::sum) - 1);
            }
        }
        return variance;
    }

    private Noise noise(LinearForm form) {
        List<LinearForm.Shifted> terms = form.terms();
        if (terms.size() > 1) {
            // A form less its own product with a bit is its product with the opposite bit.
            LinearForm.Shifted last = terms.getLast();
            Value taken = read(last);
            if (last.negative()
                    && last.shift() == 0
                    && taken.gated().equals(terms(terms.subList(0, terms.size() - 1)))) {
                return taken.noise();
            }
        }
        double deviation = 0, bias = 0;
        boolean clear = true;
        for (LinearForm.Shifted term : terms) {
            Noise noise = read(term).noise();
            deviation += noise.deviation();
            bias += noise.bias();
            clear &= noise.clear();
        }
        return new Noise(deviation, bias, clear);
    }

    private List<Term> terms(List<LinearForm.Shifted> terms) {
        return terms.stream()
                .map(term -> new Term(read(term).step(), term.shift(), term.negative()))
                .toList();
    }

    private Value read(LinearForm.Shifted term) {
        return term.register() == LinearForm.ONE ? ONE : registers[term.register()];
    }

    private static boolean isConstant(LinearForm form) {
        for (LinearForm.Shifted term : form.terms()) {
            if (term.register() != LinearForm.ONE) return false;
        }
        return true;
    }

    /** The most that a selector's number can be. */
    private double largest(Selector selector) {
        double sum = 0;
        int lowest = Long.SIZE;
        for (Leaf.Raised plane : planes(selector, 0)) {
            sum += Math.scalb(1.0, plane.raise());
            lowest = Math.min(lowest, plane.raise());
        }
        return Math.scalb(sum, -lowest);
    }

    private List<Leaf.Raised> planes(Selector selector, int level) {
        return program.leaves().get(selector.leaves().get(level)).planes();
    }

    private static double square(double x) {
        return x * x;
    }
}
