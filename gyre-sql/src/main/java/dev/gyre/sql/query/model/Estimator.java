package dev.gyre.sql.query.model;

import static dev.gyre.sql.query.model.Unusable.limit;
import static dev.gyre.sql.query.model.Unusable.require;

import dev.gyre.sql.query.model.Model.Score;
import dev.gyre.sql.query.model.Model.Tree;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Reads the operator that predicts, with the rules by which ONNX Runtime picks a label.
 *
 * @param divisor of the sum of a regressor's trees, and otherwise 1
 */
record Estimator(OnnxNode node, List<Feature> features, double divisor) {
    private static final int MAX_LABELS = 256;

    Model model(List<String> arguments) throws IOException {
        boolean linear = node.operator.startsWith("Linear");
        List<?> labels = node.operator.endsWith("Classifier") ? labels() : List.of();
        // A classifier's transform changes its probabilities, and never its label.
        if (labels.isEmpty() && !node.text("post_transform", "NONE").equals("NONE")) {
            throw node.unsupported(" with a post_transform");
        }
        if (labels.isEmpty() && node.integer(linear ? "targets" : "n_targets", 1) != 1) {
            throw node.unsupported(" with several targets");
        }
        List<Score> scores = linear
                ? linear(node.reals("coefficients"), node.reals("intercepts"), features.size(), labels.size())
                : trees(labels.size());
        return new Model(arguments, features, scores, labels);
    }

    private List<?> labels() throws IOException {
        List<String> texts = node.texts("classlabels_strings");
        List<Long> numbers = node.integers(node.has("classlabels_ints") ? "classlabels_ints" : "classlabels_int64s");
        return checked(
                texts.isEmpty() ? numbers.stream().map(BigInteger::valueOf).toList() : texts);
    }

    static List<?> checked(List<?> labels) {
        require(labels.size() >= 2, "a classifier has fewer than two labels");
        require(labels.stream().noneMatch(label -> label.toString().contains("\0")), "a label has a NUL character");
        limit("labels", labels.size(), MAX_LABELS);
        return labels;
    }

    /** @param weights a row of {@code width} for each intercept */
    static List<Score> linear(List<Double> weights, List<Double> intercepts, int width, int labels) {
        int rows = Math.max(1, intercepts.size());
        require(
                weights.size() == (long) rows * width && (rows == Math.max(1, labels) || (rows == 1 && labels == 2)),
                "a linear model has the wrong number of weights");
        List<Score> scores = new ArrayList<>(labels == 2 ? List.of(Score.of(0)) : List.of());
        // Of two scores only the difference counts, which takes half the work.
        boolean pair = labels == 2 && rows == 2;
        for (int row = pair ? 1 : 0; row < rows; row++) {
            int first = row * width;
            scores.add(new Score(
                    intercepts.isEmpty() ? 0 : intercepts.get(row) - (pair ? intercepts.getFirst() : 0),
                    IntStream.range(0, width)
                            .mapToObj(i -> weights.get(first + i) - (pair ? weights.get(i) : 0))
                            .toList(),
                    List.of()));
        }
        require(
                scores.stream()
                        .allMatch(score -> Double.isFinite(score.constant())
                                && score.weights().stream().allMatch(Double::isFinite)),
                "a linear model's weights overflow");
        return scores;
    }

    private List<Score> trees(int labels) throws IOException {
        String prefix = labels == 0 ? "target_" : "class_", aggregate = node.text("aggregate_function", "SUM");
        if (!aggregate.equals("SUM")) {
            throw node.unsupported(" with an aggregate_function other than SUM");
        }
        List<Double> bases = node.reals("base_values");
        List<Long> ids = node.integers(prefix + "ids");
        int count = Math.max(1, labels);
        if (labels == 2) {
            if (ids.stream().anyMatch(id -> id != 0)) {
                throw node.unsupported(" with a score for each of two labels");
            }
            // The one score is the second label's. It is a probability if no leaf is negative, and else a margin.
            boolean probability = node.reals("class_weights").stream().allMatch(weight -> weight >= 0);
            List<Tree> trees = new TreeReader(node, prefix, features.size(), count, 1, divisor).trees();
            return List.of(
                    Score.of(probability ? 0.5 : 0),
                    new Score(bases.isEmpty() ? 0 : bases.getFirst(), List.of(), trees));
        }
        require(bases.isEmpty() || bases.size() == count, "it has the wrong number of base values");
        List<Tree> trees = new TreeReader(node, prefix, features.size(), count, 0, divisor).trees();
        return IntStream.range(0, count)
                .mapToObj(score -> new Score(bases.isEmpty() ? 0 : bases.get(score) / divisor, List.of(), trees))
                .toList();
    }
}
