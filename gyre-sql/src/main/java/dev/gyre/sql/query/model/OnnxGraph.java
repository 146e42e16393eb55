package dev.gyre.sql.query.model;

import static dev.gyre.sql.query.model.OnnxTensor.BOOL;
import static dev.gyre.sql.query.model.OnnxTensor.DOUBLE;
import static dev.gyre.sql.query.model.OnnxTensor.FLOAT;
import static dev.gyre.sql.query.model.OnnxTensor.INT32;
import static dev.gyre.sql.query.model.OnnxTensor.INT64;
import static dev.gyre.sql.query.model.OnnxTensor.STRING;
import static dev.gyre.sql.query.model.Unusable.limit;
import static dev.gyre.sql.query.model.Unusable.require;

import dev.gyre.sql.query.model.Feature.Element;
import dev.gyre.sql.query.model.Feature.Kind;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Follows an ONNX file's first output back to its estimator, and the estimator's features back to the inputs. What only
 * later outputs need, such as a classifier's probabilities, is never computed. Bare numbers are those of the fields in
 * {@code onnx.proto}.
 */
final class OnnxGraph {
    static final int MAX_CHAIN = 32;

    private static final int MAX_OPERATORS = 1 << 12, MAX_FEATURES = 1 << 12;

    /** The most features that all operators may give together. */
    private static final int MAX_ALL_FEATURES = 1 << 18;

    /** Those that are read in some place. */
    private static final Set<String> OPERATORS = Set.of("""
            LinearClassifier LinearRegressor TreeEnsembleClassifier TreeEnsembleRegressor MatMul ArgMax
            Scaler Imputer Add Sub Mul Div ArrayFeatureExtractor Gather Concat FeatureVectorizer
            Identity Reshape Cast CastLike""".split("\\s"));

    private final Map<String, OnnxNode> makers = new HashMap<>();
    private final Map<String, ProtoMessage> constants = new HashMap<>();
    private final Map<String, List<Feature>> known = new HashMap<>();
    private final List<String> arguments = new ArrayList<>();
    private long made;

    private OnnxGraph(ProtoMessage graph) throws IOException {
        List<ProtoMessage> nodes = graph.messages(1);
        limit("operators", nodes.size(), MAX_OPERATORS);
        for (ProtoMessage message : nodes) {
            OnnxNode node = new OnnxNode(message);
            node.outputs.forEach(output -> makers.put(output, node));
            limit("results of operators", makers.size(), 2 * MAX_OPERATORS);
        }
        for (ProtoMessage tensor : graph.messages(5)) {
            constants.put(tensor.string(8), tensor);
            limit("constants", constants.size(), MAX_OPERATORS);
        }
        for (ProtoMessage input : graph.messages(11)) {
            if (!constants.containsKey(input.string(1))) {
                known.put(
                        input.string(1),
                        columns(input.string(1), input.message(2).message(1)));
            }
        }
    }

    static Model read(byte[] file) {
        try {
            ProtoMessage message = new ProtoMessage(file).message(7);
            List<ProtoMessage> outputs = message.messages(12);
            require(!outputs.isEmpty(), "it has no output");
            OnnxGraph graph = new OnnxGraph(message);
            String output = outputs.getFirst().string(1);
            graph.requireKnownOperators(output);
            return graph.model(output, 0);
        } catch (IOException _) {
            throw Unusable.damaged("it is cut short, or is another kind of file");
        }
    }

    /** Names the operator that is to blame, and not a harmless one that comes after it. */
    private void requireKnownOperators(String output) {
        Set<OnnxNode> seen = new HashSet<>();
        for (Deque<String> tensors = new ArrayDeque<>(List.of(output)); !tensors.isEmpty(); ) {
            OnnxNode node = makers.get(tensors.remove());
            if (node != null && seen.add(node)) {
                if (!OPERATORS.contains(node.operator)) {
                    throw node.unsupported("");
                }
                tensors.addAll(node.inputs);
            }
        }
    }

    /** The arguments that an input of this tensor type takes. */
    private List<Feature> columns(String name, ProtoMessage type) throws IOException {
        Element element = element(type.integer(1), "an input that is no number or boolean");
        List<ProtoMessage> shape = type.message(2).messages(1);
        long count = shape.size() == 2 ? shape.getLast().integer(1) : 0;
        if (count < 1) {
            throw Unusable.unsupported("an input whose shape is not [rows, a fixed number of columns]");
        }
        limit("arguments", count, MAX_FEATURES);
        int first = arguments.size();
        limit("arguments", first + count, MAX_FEATURES);
        arguments.addAll(Collections.nCopies((int) count, count == 1 ? name : ""));
        return IntStream.range(first, arguments.size())
                .mapToObj(argument -> new Feature(argument, element, List.of()))
                .toList();
    }

    private static Element element(long type, String other) {
        return switch ((int) type) {
            case FLOAT -> Element.FLOAT;
            case DOUBLE -> Element.DOUBLE;
            case INT32, INT64, BOOL -> Element.INTEGER;
            default -> throw Unusable.unsupported(other);
        };
    }

    private OnnxNode maker(String tensor, int depth) {
        limit("operators in a row", depth, MAX_CHAIN);
        OnnxNode node = makers.get(tensor);
        if (node == null) {
            throw Unusable.damaged("it reads a value that no operator gives");
        }
        return node;
    }

    /** What gives one of a node's inputs, which must be this operator. */
    private OnnxNode before(OnnxNode node, int input, String operator) {
        OnnxNode maker = makers.get(node.input(input));
        if (maker == null || !maker.operator.equals(operator)) {
            throw node.misplaced();
        }
        return maker;
    }

    private Model model(String tensor, int depth) throws IOException {
        OnnxNode node = maker(tensor, depth);
        if (node.outputs.indexOf(tensor) > 0) {
            throw node.unsupported(" with its scores as the model's first output");
        }
        return switch (node.operator) {
            case "Identity", "Reshape" -> model(node.input(0), depth + 1);
            case "Cast" -> {
                Model model = model(node.input(0), depth + 1);
                if (!holds(node.integer("to", 0), model.labels())) {
                    throw node.unsupported(" to another type");
                }
                yield model;
            }
            case "LinearClassifier", "LinearRegressor", "TreeEnsembleClassifier", "TreeEnsembleRegressor" ->
                new Estimator(node, features(node.input(0), depth + 1), 1).model(arguments);
            case "Div" -> {
                // LightGBM's random forest takes the mean of its trees so.
                OnnxNode trees = before(node, 0, "TreeEnsembleRegressor");
                List<Double> by = constant(node, 1).row();
                if (by.size() != 1 || by.getFirst() == 0) {
                    throw node.misplaced();
                }
                yield new Estimator(trees, features(trees.input(0), depth + 2), by.getFirst()).model(arguments);
            }
            case "Add" -> product(node, List.of(), depth);
            case "ArrayFeatureExtractor" -> {
                OnnxNode best = ofColumns(before(node, 1, "ArgMax"));
                if (best.integer("select_last_index", 0) != 0) {
                    throw best.unsupported(" with select_last_index");
                }
                yield product(
                        before(best, 0, "Add"),
                        Estimator.checked(constant(node, 0).labels()),
                        depth);
            }
            default -> throw node.misplaced();
        };
    }

    /** Whether a type holds each of the labels, or a regressor's values if there are none. */
    private static boolean holds(long type, List<?> labels) {
        return labels.isEmpty()
                ? type == FLOAT || type == DOUBLE
                : labels.stream()
                        .allMatch(label -> label instanceof BigInteger number
                                ? type == INT64 || (type == DOUBLE && number.bitLength() <= 53)
                                : type == STRING);
    }

    /** A linear model on doubles, which is exported as the features times a matrix, plus the intercepts. */
    private Model product(OnnxNode sum, List<?> labels, int depth) throws IOException {
        OnnxNode product = before(sum, 0, "MatMul");
        List<Feature> features = features(product.input(0), depth + 1);
        OnnxTensor matrix = constant(product, 1);
        int scores = Math.max(1, labels.size()), width = features.size();
        if (matrix.columns() != scores) {
            throw product.unsupported(" with several targets, or without a score for each label");
        }
        List<Double> weights = matrix.reals(), intercepts = constant(sum, 1).row();
        require(
                weights.size() == scores * width && (intercepts.size() == scores || intercepts.size() == 1),
                "a linear model has the wrong number of weights");
        return new Model(
                arguments,
                features,
                Estimator.linear(
                        IntStream.range(0, weights.size())
                                .mapToObj(i -> weights.get(i % width * scores + i / width))
                                .toList(),
                        IntStream.range(0, scores)
                                .mapToObj(i -> intercepts.get(i % intercepts.size()))
                                .toList(),
                        width,
                        labels.size()),
                labels);
    }

    private List<Feature> features(String tensor, int depth) throws IOException {
        List<Feature> features = known.get(tensor);
        if (features == null) {
            features = transformed(maker(tensor, depth), depth + 1);
            require(!features.isEmpty(), "an operator gives no columns");
            made += features.size();
            limit("features in all its operators", made, MAX_ALL_FEATURES);
            known.put(tensor, features);
        }
        return features;
    }

    private List<Feature> transformed(OnnxNode node, int depth) throws IOException {
        List<Feature> first = features(node.input(0), depth);
        return switch (node.operator) {
            case "Identity" -> first;
            case "Cast" -> {
                long type = node.integer("to", 0);
                if (type == BOOL || type == INT32) {
                    throw node.unsupported(" to a narrow type");
                }
                yield cast(first, element(type, "the operator Cast to a type that is no number"));
            }
            case "CastLike" ->
                cast(first, features(node.input(1), depth).getFirst().type());
            case "Scaler" -> {
                List<Feature> shifted = each(first, Kind.ADD, negated(node.reals("offset")));
                yield cast(each(shifted, Kind.MULTIPLY, node.reals("scale")), Element.FLOAT);
            }
            case "Imputer" -> {
                if (!Float.isNaN(node.real("replaced_value_float"))) {
                    throw node.unsupported(" with a missing value other than NaN");
                }
                yield each(first, Kind.IMPUTE, node.reals("imputed_value_floats"));
            }
            case "Add" -> each(first, Kind.ADD, constant(node, 1).row());
            case "Sub" -> each(first, Kind.ADD, negated(constant(node, 1).row()));
            case "Mul" -> each(first, Kind.MULTIPLY, constant(node, 1).row());
            case "Div" -> each(first, Kind.DIVIDE, constant(node, 1).row());
            case "ArrayFeatureExtractor" -> picked(first, node);
            case "Gather" -> picked(first, ofColumns(node));
            case "Concat" -> joined(ofColumns(node), depth);
            case "FeatureVectorizer" -> {
                List<Long> widths = new ArrayList<>();
                for (String input : node.inputs) {
                    widths.add((long) features(input, depth).size());
                }
                if (!widths.equals(node.integers("inputdimensions"))) {
                    throw node.unsupported(" that cuts or pads its inputs");
                }
                yield cast(joined(node, depth), Element.FLOAT);
            }
            default -> throw node.misplaced();
        };
    }

    private List<Feature> joined(OnnxNode node, int depth) throws IOException {
        List<Feature> all = new ArrayList<>();
        for (String input : node.inputs) {
            all.addAll(features(input, depth));
            limit("features", all.size(), MAX_FEATURES);
        }
        return all;
    }

    private static OnnxNode ofColumns(OnnxNode node) throws IOException {
        if (Math.abs(node.integer("axis", 0)) != 1) {
            throw node.unsupported(" across rows");
        }
        return node;
    }

    private static List<Feature> cast(List<Feature> features, Element type) {
        return features.stream().map(feature -> feature.as(type)).toList();
    }

    /** A step for each feature, by a value for each or one for all. */
    private static List<Feature> each(List<Feature> features, Kind kind, List<Double> by) {
        require(
                by.size() == 1 || by.size() == features.size(),
                "a scaler or an imputer has the wrong number of values");
        return IntStream.range(0, features.size())
                .mapToObj(i -> features.get(i).then(kind, by.get(i % by.size())))
                .toList();
    }

    private static List<Double> negated(List<Double> values) {
        return values.stream().map(value -> -value).toList();
    }

    private List<Feature> picked(List<Feature> features, OnnxNode node) throws IOException {
        List<Long> places = constant(node, 1).integers();
        limit("features", places.size(), MAX_FEATURES);
        require(
                places.stream().allMatch(place -> place >= 0 && place < features.size()),
                "it picks a column that is not there");
        return places.stream().map(place -> features.get(place.intValue())).toList();
    }

    private OnnxTensor constant(OnnxNode node, int input) {
        ProtoMessage tensor = constants.get(node.input(input));
        if (tensor == null) {
            throw node.unsupported(" with an input that should be a constant");
        }
        return new OnnxTensor(tensor, node);
    }
}
