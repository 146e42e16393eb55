package dev.gyre.internal.scan;

import static dev.gyre.internal.scan.NoiseSource.SECRET;
import static java.util.Objects.requireNonNull;

import dev.gyre.internal.scan.ArcVariance.Coefficient;
import dev.gyre.tfhe.ring.Zeta;
import dev.gyre.tfhe.scan.Gadget;
import dev.gyre.tfhe.scan.Leaf;
import dev.gyre.tfhe.scan.LinearForm;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.ScanSecret;
import dev.gyre.tfhe.scan.ScanStep;
import dev.gyre.tfhe.scan.Selector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Follows a program, and bounds the noise that one row leaves in each output, whatever the row's bits.
 *
 * <p>A product gives low + m (d - r) + E D, where d = high - low, r is what the gadget rounds off d, D is the phase of
 * d's digits and E the leaves' noise. The digits of a ciphertext are new in each row and product, so r and E D are
 * uncorrelated with all else. Those of a clear d are not: r is then a bias, and E counts at its peak.
 */
final class RowNoise {
    /**
     * @param ones at most so many shifts of the clear 1 make it up, in the rows where it has no mask
     * @param steered whether a clear selector went into it, so that it may have no mask in some rows
     */
    record Noise(ArcVariance variance, DigitBias bias, double ones, boolean steered) {
        static final Noise NONE = new Noise(ArcVariance.ZERO, DigitBias.ZERO, 0, false);

        Noise plusInStep(Noise other) {
            return new Noise(
                    variance.plusInStep(other.variance),
                    bias.plus(other.bias, 0, 1),
                    ones + other.ones,
                    steered || other.steered);
        }
    }

    /** A sum of products' results: for each step's number, or {@link #ONE}, the multiple of each power of X. */
    private record Combination(TreeMap<Integer, Map<Integer, Integer>> steps) {
        boolean constant() {
            return newest() == ONE;
        }

        int newest() {
            return steps.isEmpty() ? ONE : steps.lastKey();
        }
    }

    /**
     * A product that gives {@code whole} in some rows and zero in the others.
     *
     * @param rest of the whole less that product, which is the whole where the product is zero
     */
    private record Gated(Combination whole, ArcVariance rest) {}

    /** What a phase makes of equal variances in a mask and a body, at most, in any arc. */
    static final double PHASE = 1 + SECRET * ScanSecret.MAX_ARC_MEAN;

    /** The same for a noise that is itself in proportion to the secret's power. */
    private static final double SQUARED_PHASE = ScanSecret.MAX_ARC_MEAN + SECRET * ScanSecret.MAX_ARC_MEAN_SQUARE;

    private static final int ONE = LinearForm.ONE;

    private static final List<Coefficient> BIT = List.of(new Coefficient(0, 0, 1));
    private static final List<Coefficient> TWO_BITS = List.of(BIT.getFirst(), BIT.getFirst());

    /** A hidden leaf's deviation is at most this share of an expanded one's. */
    private static final double HIDDEN_LEAF = 0.15;

    private record Sides(Noise low, Noise high) {}

    /** A b-bit digit of the clear 1 is 2^b / (2 - X), or that times X - 1 if its first coefficient rounds down. */
    private static final ArcVariance DIGIT_OF_ONE =
            ArcVariance.largest(root -> Math.max(1, 2 - 2 * Zeta.cos(root)) / (5 - 4 * Zeta.cos(root)));

    private final ScanProgram program;
    private final ScanNoise.Setting setting;
    private final PartnerNoise partners;
    private final Map<NoiseSource, Double> sizes = new EnumMap<>(NoiseSource.class);
    private final Map<List<Coefficient>, ArcVariance> gains = new HashMap<>();

    /** The step that last wrote each register, and the noise that it left there. */
    private final int[] writers;

    private final Map<Integer, Noise> results = new HashMap<>();

    /** By step. */
    private final Map<Integer, Gated> gated = new HashMap<>();

    /** The steps whose results have a mask of the row's own. */
    private final BitSet ownMasks = new BitSet();

    /** Between the two products of a comparison with a hidden bit: what the second chooses between. */
    private @Nullable Sides comparison;

    RowNoise(ScanProgram program, ScanNoise.Setting setting, Set<NoiseSource> sources) {
        this.program = program;
        this.setting = setting;
        this.partners = new PartnerNoise(program);
        for (NoiseSource source : NoiseSource.values()) sizes.put(source, sources.contains(source) ? source.size() : 0);
        writers = new int[program.registers()];
        Arrays.fill(writers, Integer.MIN_VALUE);
        double lacking = Math.scalb(size(NoiseSource.BIAS), -Gadget.MAX_SCALE);
        results.put(ONE, new Noise(ArcVariance.ZERO, DigitBias.at(Gadget.MAX_SCALE, lacking), 1, false));
    }

    List<Noise> outputs() {
        Noise[] outputs = new Noise[program.outputs()];
        Arrays.fill(outputs, Noise.NONE);
        for (int index = 0; index < program.steps().size(); index++) {
            switch (program.steps().get(index)) {
                case ScanStep.Product product -> {
                    Sides sides = comparison;
                    comparison = sides == null ? comparison(index, product) : null;
                    results.put(index, product(index, product, sides));
                    results.remove(writers[product.to()]);
                    writers[product.to()] = index;
                }
                case ScanStep.Emit(int output, LinearForm value) ->
                    outputs[output] = outputs[output].plusInStep(noise(collect(value, LinearForm.ZERO)));
            }
        }
        return List.of(outputs);
    }

    /**
     * Recognises the first of the two products that compare a row's bit x with a hidden bit c: d = x ? t - g : l - t,
     * and then t + (c - x) d. The second gives t, l or g, and the noise of the other two cancels. So it is a choice
     * between t, and what the first would give as a choice between l and g.
     */
    private @Nullable Sides comparison(int index, ScanStep.Product first) {
        Selector x = first.by().getFirst();
        boolean pair = index + 1 < program.steps().size()
                && program.steps().get(index + 1) instanceof ScanStep.Product second
                && first.by().stream().map(this::range).toList().equals(BIT)
                && isStored(x)
                && second.by().size() == 2
                && second.by().getFirst().hidden()
                && range(second.by().getFirst()).equals(BIT.getFirst())
                && second.by().getLast().equals(new Selector(x.leaves(), 0, !x.negative(), x.table(), x.partner()))
                && second.low().terms().stream().noneMatch(term -> term.register() == first.to())
                && collect(second.high(), second.low().plus(LinearForm.of(first.to())))
                        .steps
                        .isEmpty();
        if (!pair) return null;
        LinearForm t = ((ScanStep.Product) program.steps().get(index + 1)).low();
        Noise less = noise(collect(first.low().plus(t), LinearForm.ZERO)), greater = noise(collect(t, first.high()));
        return new Sides(noise(collect(t, LinearForm.ZERO)), product(index, first, new Sides(less, greater)));
    }

    /** Whether a selector is encrypted, and belongs to the row or to a partner. {@link PartnerNoise} tells those apart. */
    private boolean isStored(Selector selector) {
        return planes(selector, 0).stream().anyMatch(raised -> isEncrypted(selector, raised));
    }

    private boolean isEncrypted(Selector selector, Leaf.Raised raised) {
        return selector.joined() || !setting.clearPlanes().contains(raised.plane());
    }

    /** @param sides if the product is known to be a choice, in effect, between values with these noises */
    private Noise product(int index, ScanStep.Product product, @Nullable Sides sides) {
        Combination lows = collect(product.low(), LinearForm.ZERO), highs = collect(product.high(), LinearForm.ZERO);
        Combination difference = collect(product.high(), product.low());
        List<Coefficient> factor = product.by().stream().map(this::range).toList();
        // With two bits for m and zero for high, it gives low, zero or -low, and rounds up to twice.
        boolean signs = sides == null && highs.steps.isEmpty() && factor.equals(TWO_BITS);
        boolean choice = sides != null || signs || factor.equals(BIT);
        ArcVariance gain = gain(sides != null ? BIT : factor);
        Noise low = noise(lows), high = noise(highs);
        Sides kept = sides != null ? sides : new Sides(low, signs ? low : high);

        // A hidden bit times what rows share would give them one noise, which adds up in step. No such program passes.
        boolean ownDigits = difference.steps.tailMap(0).keySet().stream().anyMatch(ownMasks::get);
        boolean hidden = product.by().stream().anyMatch(Selector::hidden);
        ownMasks.set(index, ownDigits || product.by().stream().anyMatch(this::isStored));
        if (hidden && !ownDigits) return new Noise(ArcVariance.flat(1), DigitBias.ZERO, 0, false);

        // What the product adds. A difference that clear selectors went into may be a ciphertext or clear.
        boolean steered = low.steered || high.steered;
        double ones = difference.constant() ? noise(difference).ones : steered ? low.ones + high.ones : 0;
        int last = product.gadget().scales().getLast();
        ArcVariance own = ones > 0 ? ofClear(product, ones, ones == 1 && difference.constant()) : ArcVariance.ZERO;
        ArcVariance rounded = own;
        if (!difference.constant()) {
            own = own.or(ofCiphertext(product));
            rounded = own.plus(gain.times(Math.scalb(size(NoiseSource.ROUNDING) * PHASE, -2 * last)));
        }

        // An operand that is newer than the difference may come from a product with the very same digits.
        BinaryOperator<ArcVariance> add = Math.max(lows.newest(), highs.newest()) > difference.newest()
                ? ArcVariance::plusInStep
                : ArcVariance::plus;
        ArcVariance variance;
        DigitBias bias;
        if (choice) {
            // It keeps one side's noise and nothing of the other's, and only the high side is rounded.
            variance = add.apply(kept.low.variance, own).or(add.apply(kept.high.variance, rounded));
            bias = kept.low.bias.or(kept.high.bias);
        } else {
            Noise multiplied = noise(difference);
            variance = add.apply(low.variance.plusInStep(multiplied.variance.times(gain)), rounded);
            bias = low.bias;
            for (Coefficient term : factor) bias = bias.plus(multiplied.bias, term.shift(), size(term));
        }
        if (ones > 0 && last < Gadget.MAX_SCALE) {
            double reach = factor.stream().mapToDouble(RowNoise::size).sum();
            bias = bias.plus(DigitBias.flat(Math.scalb(1.5 * size(NoiseSource.BIAS), -last)), 0, reach);
        }
        if (choice && !signs && sides == null && (lows.steps.isEmpty() || highs.steps.isEmpty())) {
            Combination whole = lows.steps.isEmpty() ? highs : lows;
            gated.put(index, new Gated(whole, add.apply(low.variance.or(high.variance), rounded)));
        }

        if (hidden || product.by().stream().anyMatch(this::isStored)) {
            // It has a new mask, unless the two sides were the same.
            return new Noise(variance, bias, steered ? Math.min(low.ones, high.ones) : 0, steered);
        }
        // However large its multiple, a shift of the clear 1 has 26 digits, of at most half a base each.
        double copies = factor.stream()
                .mapToDouble(term -> Math.min(size(term), Gadget.MAX_SCALE / 2.0))
                .sum();
        return new Noise(variance, bias, choice ? Math.max(low.ones, high.ones) : low.ones + copies * ones, true);
    }

    /** What a product adds if its digits are uniform, apart from its rounding. */
    private ArcVariance ofCiphertext(ScanStep.Product product) {
        Exposure exposure = exposure(product, product.by(), 0);
        double leaves = size(NoiseSource.LEAF) * PHASE + size(NoiseSource.TRANSFORM) * SQUARED_PHASE;
        double square = Math.scalb(SECRET * SQUARED_PHASE, -2 * ScanKey.SQUARE_BITS);
        double exposed = (exposure.leaves * leaves + exposure.planes * PHASE) / 12;
        return ArcVariance.flat(exposed + size(NoiseSource.RELINEARISATION) + size(NoiseSource.ROUNDING) * square)
                .withShares(partners.shares(product, exposed));
    }

    /** What it adds if they are those of so many shifts of the clear 1. */
    private ArcVariance ofClear(ScanStep.Product product, double ones, boolean single) {
        // Each coefficient of a digit may take a carry from the next level. A single 1 has only one of them.
        int carries = single ? 3 : Gadget.MAX_SCALE + 1;
        Exposure exposure = exposure(product, product.by(), carries);
        // A plane's noise ends up in its leaf's coefficient 0 alone. So that of different planes adds only at one
        // shift.
        Map<Integer, Double> byShift = new HashMap<>();
        Set<Integer> seen = new HashSet<>();
        boolean distinct = true;
        for (Selector selector : product.by()) {
            byShift.merge(selector.shift(), exposure(product, List.of(selector), carries).planes, Double::sum);
            for (Leaf.Raised raised : planes(selector, 0)) distinct &= seen.add(raised.plane());
        }
        double variance = exposure.leaves * size(NoiseSource.LEAF_PEAK)
                + (distinct ? Collections.max(byShift.values()) : exposure.planes);
        return single ? DIGIT_OF_ONE.times(variance) : ArcVariance.flat(variance * ones * ones);
    }

    /**
     * The squares of the digits' bases, summed over a product's leaves, and the variance of its planes times theirs.
     * The uses of one leaf, or of one plane, add in step.
     */
    private record Exposure(double leaves, double planes) {}

    private Exposure exposure(ScanStep.Product product, List<Selector> by, int carries) {
        Map<Integer, Double> leaves = new HashMap<>(), planes = new HashMap<>();
        for (int level = 0; level < product.gadget().levels(); level++) {
            double base = Math.scalb(1.0, product.gadget().bits(level)) + carries;
            for (Selector selector : by) {
                leaves.merge(selector.leaves().get(level), selector.hidden() ? base * HIDDEN_LEAF : base, Double::sum);
                for (Leaf.Raised raised : planes(selector, level)) {
                    if (!isEncrypted(selector, raised)) continue;
                    planes.merge(raised.plane(), Math.scalb(base, raised.raise()), Double::sum);
                }
            }
        }
        boolean underPublicKey = by.stream()
                .anyMatch(selector -> selector.joined()
                        ? setting.publicTables().contains(selector.table())
                        : setting.publicPlanes() && !selector.hidden());
        double plane = size(underPublicKey ? NoiseSource.PUBLIC_PLANE : NoiseSource.PLANE);
        return new Exposure(squares(leaves), plane * squares(planes));
    }

    private static double squares(Map<Integer, Double> values) {
        double sum = 0;
        for (double value : values.values()) sum += value * value;
        return sum;
    }

    /** Registers may share their noise, so their deviations add. */
    private Noise noise(Combination sum) {
        Noise total = Noise.NONE;
        for (var step : sum.steps.entrySet()) {
            Noise noise = result(step.getKey());
            List<Coefficient> terms = new ArrayList<>();
            step.getValue().forEach((shift, multiple) -> terms.add(new Coefficient(shift, multiple, multiple)));
            DigitBias bias = DigitBias.ZERO;
            double ones = 0;
            for (Coefficient term : terms) {
                bias = bias.plus(noise.bias, term.shift(), size(term));
                ones += size(term) * noise.ones;
            }
            Noise part = new Noise(noise.variance.times(gain(terms)), bias, ones, noise.steered);
            Gated taken = gated.get(step.getKey());
            if (taken != null && step.getKey() == sum.newest() && isRest(sum, taken.whole)) {
                return new Noise(taken.rest, part.bias, total.ones + ones, total.steered || noise.steered);
            }
            total = total.plusInStep(part);
        }
        return total;
    }

    /** Whether it is {@code whole} less its own newest step. */
    private static boolean isRest(Combination sum, Combination whole) {
        return Map.of(0, -1).equals(sum.steps.get(sum.newest())) && whole.steps.equals(sum.steps.headMap(sum.newest()));
    }

    /** One form less another, with like terms collected, as the kernels have it. */
    private Combination collect(LinearForm plus, LinearForm minus) {
        TreeMap<Integer, Map<Integer, Integer>> steps = new TreeMap<>();
        for (int sign : new int[] {1, -1}) {
            for (LinearForm.Shifted term : (sign == 1 ? plus : minus).terms()) {
                steps.computeIfAbsent(term.register() == ONE ? ONE : writers[term.register()], _ -> new TreeMap<>())
                        .merge(term.shift(), term.negative() ? -sign : sign, (a, b) -> a + b == 0 ? null : a + b);
            }
        }
        steps.values().removeIf(Map::isEmpty);
        return new Combination(steps);
    }

    private ArcVariance gain(List<Coefficient> terms) {
        if (terms.size() > 1) return gains.computeIfAbsent(terms, ArcVariance::gain);
        return ArcVariance.flat(Math.pow(size(terms.getFirst()), 2));
    }

    /** The values that a selector can take. A leaf's lowest plane is its number's lowest bit. */
    private Coefficient range(Selector selector) {
        if (selector.hidden())
            return new Coefficient(selector.shift(), selector.negative() ? -1 : 0, selector.negative() ? 0 : 1);
        List<Leaf.Raised> planes = planes(selector, 0);
        int lowest = planes.stream().mapToInt(Leaf.Raised::raise).min().orElseThrow();
        double least = 0, most = 0;
        for (Leaf.Raised raised : planes) {
            double weight = Math.scalb(1.0, raised.raise() - lowest);
            if (raised.negative() == selector.negative()) most += weight;
            else least -= weight;
        }
        return new Coefficient(selector.shift(), least, most);
    }

    private List<Leaf.Raised> planes(Selector selector, int level) {
        return selector.hidden() ? List.of() : program.leaf(selector, level).planes();
    }

    private Noise result(int step) {
        return requireNonNull(results.get(step));
    }

    private double size(NoiseSource source) {
        return requireNonNull(sizes.get(source));
    }

    private static double size(Coefficient term) {
        return Math.max(-term.least(), term.most());
    }
}
