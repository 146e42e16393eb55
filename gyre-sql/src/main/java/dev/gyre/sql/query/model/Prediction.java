package dev.gyre.sql.query.model;

import static java.math.BigDecimal.ZERO;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Labels;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.model.Model.Leaf;
import dev.gyre.sql.query.model.Model.Score;
import dev.gyre.sql.query.model.Model.Split;
import dev.gyre.sql.query.model.Model.Tree;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A model's label or value for some arguments, as an expression. Scores are in fixed point, with as many decimal places
 * as keep the worst error within {@link #TOLERANCE}. Each is under an {@link Op#SCORE}, so it stays at the server.
 */
public final class Prediction {
    /** Of the span of the trees' sum; for a linear model, of the span of its score or of 1, whichever is less. */
    private static final double TOLERANCE = 1e-4;

    private static final int MAX_PLACES = 60;

    /** A score, and the label that it wins. */
    private record Entry(Expr score, Expr label) {}

    private final Model model;
    private final List<Argument> arguments;
    private final Exprs exprs;
    private final IdentityHashMap<Split, Expr> tests = new IdentityHashMap<>();
    private final int places;
    private final Expr value;
    private BigDecimal error = ZERO;

    Prediction(Model model, List<Argument> arguments, Exprs exprs) {
        this.model = model;
        this.arguments = arguments;
        this.exprs = exprs;
        this.places = fewestPlaces();
        Expr predicted = exprs.call(
                Op.PREDICTION,
                exprs.call(Op.IF, defined(), classifies() ? label() : score(sum(0)), exprs.constant(null)));
        this.value = hasText()
                ? new Labels(exprs)
                        .of(
                                predicted,
                                model.labels().stream().map(String::valueOf).toList())
                : predicted;
    }

    /** A label, or a value's digits. */
    public Expr value() {
        return value;
    }

    public boolean classifies() {
        return !model.labels().isEmpty();
    }

    public boolean hasText() {
        return classifies() && model.labels().getFirst() instanceof String;
    }

    /** The decimal places of a value. */
    public int places() {
        return places;
    }

    /** What the rounding can do at worst, in words. */
    String accuracy() {
        String most = error.round(new MathContext(2, RoundingMode.UP))
                .stripTrailingZeros()
                .toPlainString();
        return error.signum() == 0
                ? "exact"
                : "each " + (classifies() ? "score" : "value") + " is within " + most + " of the model's";
    }

    private int fewestPlaces() {
        double span = 0, roundings = 0;
        for (int index = 0; index < model.scores().size(); index++) {
            Score score = model.scores().get(index);
            double own = 0, rounded = 1;
            for (Tree tree : score.trees()) {
                DoubleSummaryStatistics leaves =
                        leaves(tree, index).mapToDouble(leaf -> leaf).summaryStatistics();
                own += leaves.getMax() - leaves.getMin();
                rounded += leaves.getMax() == 0 && leaves.getMin() == 0 ? 0 : 1;
            }
            for (int feature = 0; feature < score.weights().size(); feature++) {
                double largest = largest(feature).doubleValue();
                own = Math.min(1, own + slope(score, feature).abs().doubleValue() * largest);
                rounded += largest + 1;
            }
            span = Math.max(span, own);
            roundings = Math.max(roundings, rounded);
        }
        return (int)
                Math.clamp(Math.ceil(Math.log10(roundings / 2 / TOLERANCE / (span > 0 ? span : 1))), 0, MAX_PLACES);
    }

    private static Stream<Double> leaves(Tree tree, int score) {
        return switch (tree) {
            case Leaf leaf -> Stream.of(leaf.values().get(score));
            case Split split -> Stream.concat(leaves(split.yes(), score), leaves(split.otherwise(), score));
        };
    }

    /** A linear model has no value where a feature is missing. Trees have a rule for that. */
    private Expr defined() {
        List<Expr> present = new ArrayList<>(List.of(exprs.truth(true)));
        for (int feature = 0; feature < model.scores().getLast().weights().size(); feature++) {
            if (!Double.isFinite(model.features().get(feature).absent())) {
                present.add(exprs.isPresent(argument(feature).digits()));
            }
        }
        return exprs.tree(Op.AND, present);
    }

    private Expr label() {
        List<Score> scores = model.scores();
        if (scores.getLast().trees().size() == 1) {
            Expr place = score(walk(scores.getLast().trees().getFirst(), leaf -> {
                List<Double> totals = IntStream.range(0, scores.size())
                        .mapToObj(i -> scores.get(i).constant() + leaf.values().get(i) + 0.0)
                        .toList();
                return exprs.number(totals.indexOf(Collections.max(totals)));
            }));
            // The planner cannot see into a score, so it would take every number between two labels for a label too.
            boolean numbered = IntStream.range(0, scores.size()).allMatch(i -> label(i) == exprs.number(i));
            return numbered ? place : labelAt(place, 0, scores.size());
        }
        List<Expr> sums = IntStream.range(0, scores.size()).mapToObj(this::sum).toList();
        // Scores that start at zero have no sign to take off again.
        Expr lift = exprs.constant(sums.stream()
                .map(sum -> sum.range().min())
                .reduce(BigInteger::min)
                .orElseThrow()
                .negate());
        return best(IntStream.range(0, sums.size())
                        .mapToObj(i -> new Entry(score(exprs.call(Op.ADD, sums.get(i), lift)), label(i)))
                        .toList())
                .label();
    }

    /** A label that is a number, or else its place. */
    private Expr label(int place) {
        return hasText() ? exprs.number(place) : exprs.constant(model.labels().get(place));
    }

    private Expr labelAt(Expr place, int from, int to) {
        int middle = (from + to) / 2;
        return middle == from
                ? label(from)
                : exprs.call(
                        Op.IF,
                        exprs.call(Op.LESS, place, exprs.number(middle)),
                        labelAt(place, from, middle),
                        labelAt(place, middle, to));
    }

    private Entry best(List<Entry> entries) {
        int half = entries.size() / 2;
        if (half == 0) {
            return entries.getFirst();
        }
        Entry a = best(entries.subList(0, half)), b = best(entries.subList(half, entries.size()));
        Expr later = exprs.call(Op.LESS, a.score(), b.score());
        return new Entry(
                exprs.call(Op.IF, later, b.score(), a.score()), exprs.call(Op.IF, later, b.label(), a.label()));
    }

    private Expr score(Expr sum) {
        return exprs.call(Op.SCORE, sum);
    }

    /** A score's digits, which are never NULL. */
    private Expr sum(int index) {
        Score score = model.scores().get(index);
        List<Expr> terms = new ArrayList<>();
        BigDecimal constant = new BigDecimal(score.constant()), worst = ZERO;
        for (Tree tree : score.trees()) {
            terms.add(walk(tree, leaf -> fixed(new BigDecimal(leaf.values().get(index)))));
            worst = worst.add(
                    leaves(tree, index).map(leaf -> lost(new BigDecimal(leaf))).reduce(ZERO, BigDecimal::max));
        }
        for (int place = 0; place < score.weights().size(); place++) {
            Feature feature = model.features().get(place);
            BigDecimal weight = new BigDecimal(score.weights().get(place)), slope = slope(score, place);
            double imputed = feature.absent();
            BigDecimal absent = Double.isFinite(imputed)
                    ? weight.multiply(new BigDecimal(imputed).subtract(feature.of(ZERO)))
                    : ZERO;
            constant = constant.add(weight.multiply(feature.of(ZERO)));
            terms.add(exprs.call(
                    Op.COALESCE, exprs.call(Op.MULTIPLY, argument(place).digits(), fixed(slope)), fixed(absent)));
            worst = worst.add(
                    lost(slope).multiply(new BigDecimal(largest(place))).max(lost(absent)));
        }
        terms.add(fixed(constant));
        error = error.max(worst.add(lost(constant)));
        return exprs.tree(Op.ADD, terms);
    }

    private Expr walk(Tree tree, Function<Leaf, Expr> value) {
        return switch (tree) {
            case Leaf leaf -> value.apply(leaf);
            case Split split -> {
                Expr yes = walk(split.yes(), value), no = walk(split.otherwise(), value);
                yield yes == no ? yes : exprs.call(Op.IF, tests.computeIfAbsent(split, this::test), yes, no);
            }
        };
    }

    private Expr test(Split split) {
        return exprs.tree(
                Op.OR,
                split.alternatives().stream()
                        .map(each ->
                                argument(each.feature()).passes(model.features().get(each.feature()), each))
                        .toList());
    }

    private Argument argument(int feature) {
        return arguments.get(model.features().get(feature).argument());
    }

    private BigInteger largest(int feature) {
        return argument(feature).digits().range().abs().max();
    }

    /** What a linear score gains when a feature's argument rises by one in its last digit. */
    private BigDecimal slope(Score score, int place) {
        Feature feature = model.features().get(place);
        return feature.of(argument(place).value(BigInteger.ONE))
                .subtract(feature.of(ZERO))
                .multiply(new BigDecimal(score.weights().get(place)));
    }

    private Expr fixed(BigDecimal real) {
        return exprs.constant(real.setScale(places, RoundingMode.HALF_EVEN).unscaledValue());
    }

    private BigDecimal lost(BigDecimal real) {
        return real.subtract(real.setScale(places, RoundingMode.HALF_EVEN)).abs();
    }
}
