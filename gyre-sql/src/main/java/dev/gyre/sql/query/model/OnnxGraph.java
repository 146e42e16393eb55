package dev.gyre.sql.query.model;

import static dev.gyre.sql.query.model.Unusable.limit;
import static dev.gyre.sql.query.model.Unusable.require;

import dev.gyre.sql.query.model.Feature.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Follows an ONNX file's first output back to its estimator, and the estimator's features back to the inputs. What only
 * later outputs need, such as a classifier's probabilities, is never computed. Bare numbers are those of the fields in
 * {@code onnx.proto}.
 */
final class OnnxGraph {
    private static final int MAX_OPERATORS = 1 << 12, MAX_CHAIN = 32, MAX_FEATURES = 1 << 12;

    /** The most features that all operators may give together. */
    private static final int MAX_ALL_FEATURES = 1 << 18;

    // Element types.
    private static final long FLOAT = 1, INT64 = 7, STRING = 8;

    private final Map<String, OnnxNode> makers = new HashMap<>();
    private final Map<String, ProtoMessage> constants = new HashMap<>();
    private final Map<String, List<Feature>> known = new HashMap<>();
    private int arguments;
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
                known.put(input.string(1), columns(input.message(2).message(1)));
            }
        }
    }

    static Model read(byte[] file) {
        try {
            ProtoMessage graph = new ProtoMessage(file).message(7);
            List<ProtoMessage> outputs = graph.messages(12);
            require(!outputs.isEmpty(), "it has no output");
            return new OnnxGraph(graph).model(outputs.getFirst().string(1), 0);
        } catch (IOException _) {
            throw Unusable.damaged("it is cut short, or is another kind of file");
        }
    }

    /** The arguments that an input of this tensor type takes. */
    private List<Feature> columns(ProtoMessage type) throws IOException {
        if (type.integer(1) != FLOAT) {
            throw Unusable.unsupported("an input that is not float32 (export it with FloatTensorType)");
        }
        List<ProtoMessage> shape = type.message(2).messages(1);
        long count = shape.size() == 2 ? shape.getLast().integer(1) : 0;
        if (count < 1) {
            throw Unusable.unsupported("an input whose shape is not [rows, a fixed number of columns]");
        }
        limit("arguments", count, MAX_FEATURES);
        int first = arguments;
        arguments += (int) count;
        limit("arguments", arguments, MAX_FEATURES);
        return IntStream.range(first, arguments)
                .mapToObj(argument -> new Feature(argument, List.of()))
                .toList();
    }

    private OnnxNode maker(String tensor, int depth) {
        limit("operators in a row", depth, MAX_CHAIN);
        OnnxNode node = makers.get(tensor);
        if (node == null) {
            throw Unusable.damaged("it reads a value that no operator gives");
        }
        return node;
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
                long own =
                        model.labels().isEmpty() ? FLOAT : model.labels().getFirst() instanceof String ? STRING : INT64;
                if (node.integer("to", 0) != own) {
                    throw node.unsupported(" to another type");
                }
                yield model;
            }
            case "LinearClassifier", "LinearRegressor", "TreeEnsembleClassifier", "TreeEnsembleRegressor" ->
                new Estimator(node, features(node.input(0), depth + 1), 1).model(arguments);
            case "Div" -> {
                // LightGBM's random forest takes the mean of its trees so.
                OnnxNode trees = maker(node.input(0), depth + 1);
                List<Float> by = reals(node);
                if (!trees.operator.equals("TreeEnsembleRegressor")
                        || by.size() != 1
                        || by.getFirst() == 0
                        || !Float.isFinite(by.getFirst())) {
                    throw node.unsupported("");
                }
                yield new Estimator(trees, features(trees.input(0), depth + 2), by.getFirst()).model(arguments);
            }
            default -> throw node.unsupported("");
        };
    }

    private List<Feature> features(String tensor, int depth) throws IOException {
        List<Feature> features = known.get(tensor);
        if (features == null) {
            features = transformed(maker(tensor, depth), depth + 1);
            made += features.size();
            limit("features in all its operators", made, MAX_ALL_FEATURES);
            known.put(tensor, features);
        }
        return features;
    }

    private List<Feature> transformed(OnnxNode node, int depth) throws IOException {
        return switch (node.operator) {
            case "Identity" -> features(node.input(0), depth);
            case "Cast" -> {
                if (node.integer("to", 0) != FLOAT) {
                    throw node.unsupported(" to a type other than float32");
                }
                yield features(node.input(0), depth);
            }
            case "Scaler" ->
                each(
                        each(features(node.input(0), depth), Kind.ADD, negated(node.reals("offset"))),
                        Kind.MULTIPLY,
                        node.reals("scale"));
            case "Imputer" -> {
                if (!Float.isNaN(node.real("replaced_value_float"))) {
                    throw node.unsupported(" with a missing value other than NaN");
                }
                yield each(features(node.input(0), depth), Kind.IMPUTE, node.reals("imputed_value_floats"));
            }
            case "Add" -> each(features(node.input(0), depth), Kind.ADD, reals(node));
            case "Sub" -> each(features(node.input(0), depth), Kind.ADD, negated(reals(node)));
            case "Mul" -> each(features(node.input(0), depth), Kind.MULTIPLY, reals(node));
            case "Div" -> each(features(node.input(0), depth), Kind.DIVIDE, reals(node));
            case "ArrayFeatureExtractor" -> picked(features(node.input(0), depth), node);
            case "Gather" -> picked(features(ofColumns(node).input(0), depth), node);
            case "Concat" -> {
                List<Feature> all = new ArrayList<>();
                for (String input : ofColumns(node).inputs) {
                    all.addAll(features(input, depth));
                    limit("features", all.size(), MAX_FEATURES);
                }
                yield all;
            }
            default -> throw node.unsupported("");
        };
    }

    private static OnnxNode ofColumns(OnnxNode node) throws IOException {
        if (Math.abs(node.integer("axis", 0)) != 1) {
            throw node.unsupported(" across rows");
        }
        return node;
    }

    /** A step for each feature, by a value for each or one for all. */
    private static List<Feature> each(List<Feature> features, Kind kind, List<Float> by) {
        require(
                by.size() == 1 || by.size() == features.size(),
                "a scaler or an imputer has the wrong number of values");
        features.forEach(
                feature -> limit("steps before its estimator", feature.steps().size() + 1L, MAX_CHAIN));
        return IntStream.range(0, features.size())
                .mapToObj(i -> features.get(i).then(kind, by.get(i % by.size())))
                .toList();
    }

    private static List<Float> negated(List<Float> values) {
        return values.stream().map(value -> -value).toList();
    }

    private List<Feature> picked(List<Feature> features, OnnxNode node) throws IOException {
        ProtoMessage tensor = constant(node, INT64);
        List<Long> places = new ArrayList<>(tensor.integers(7));
        for (ByteBuffer raw = raw(tensor); raw.remaining() >= Long.BYTES; ) {
            places.add(raw.getLong());
        }
        limit("features", places.size(), MAX_FEATURES);
        require(
                places.stream().allMatch(place -> place >= 0 && place < features.size()),
                "it picks a column that is not there");
        return places.stream().map(place -> features.get(place.intValue())).toList();
    }

    private List<Float> reals(OnnxNode node) throws IOException {
        ProtoMessage tensor = constant(node, FLOAT);
        List<Float> values = new ArrayList<>(tensor.floats(4));
        for (ByteBuffer raw = raw(tensor); raw.remaining() >= Float.BYTES; ) {
            values.add(raw.getFloat());
        }
        if (ProtoMessage.last(tensor.integers(1), 1L) != values.size()) {
            throw node.unsupported(" across rows");
        }
        return values;
    }

    private static ByteBuffer raw(ProtoMessage tensor) throws IOException {
        byte[] bytes = ProtoMessage.last(tensor.blobs(9), new byte[0]);
        limit("bytes in a constant", bytes.length, (long) Long.BYTES * MAX_FEATURES);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** An operator's second input. */
    private ProtoMessage constant(OnnxNode node, long type) throws IOException {
        ProtoMessage tensor = constants.get(node.input(1));
        if (tensor == null || tensor.integer(2) != type) {
            throw node.unsupported(" with a second input that is not a constant of its usual type");
        }
        return tensor;
    }
}
