package dev.gyre.sql.query.model;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One operator of an ONNX graph. The numbers are those of the fields of {@code NodeProto} and {@code AttributeProto}. */
final class OnnxNode {
    private static final int MAX_ATTRIBUTES = 64;

    final String operator;
    final List<String> inputs;
    final List<String> outputs;
    private final Map<String, ProtoMessage> attributes = new HashMap<>();

    OnnxNode(ProtoMessage node) throws IOException {
        String domain = node.string(7);
        operator = (List.of("", "ai.onnx", "ai.onnx.ml").contains(domain) ? "" : domain + ".") + node.string(4);
        inputs = node.strings(1);
        outputs = node.strings(2);
        for (ProtoMessage attribute : node.messages(5)) {
            attributes.put(attribute.string(1), attribute);
            Unusable.limit("attributes of an operator", attributes.size(), MAX_ATTRIBUTES);
        }
    }

    String input(int index) {
        Unusable.require(index < inputs.size(), "an operator lacks an input");
        return inputs.get(index);
    }

    boolean has(String name) {
        return attributes.containsKey(name);
    }

    long integer(String name, long otherwise) throws IOException {
        return has(name) ? attribute(name).integer(3) : otherwise;
    }

    float real(String name) throws IOException {
        return ProtoMessage.last(attribute(name).floats(2), 0f);
    }

    String text(String name, String otherwise) throws IOException {
        return has(name) ? attribute(name).string(4) : otherwise;
    }

    /** A list of numbers, all finite. */
    List<Double> reals(String name) throws IOException {
        List<Float> values = bounds(name);
        Unusable.require(values.stream().allMatch(Float::isFinite), name + " has a value that is not finite");
        return values.stream().map(Float::doubleValue).toList();
    }

    /** A list of numbers that may be infinite. */
    List<Float> bounds(String name) throws IOException {
        if (has(name + "_as_tensor")) {
            throw Unusable.unsupported(name + " in double precision");
        }
        return attribute(name).floats(7);
    }

    List<Long> integers(String name) throws IOException {
        return attribute(name).integers(8);
    }

    List<String> texts(String name) throws IOException {
        return attribute(name).strings(9);
    }

    Unusable unsupported(String how) {
        return Unusable.unsupported("the operator " + operator + how);
    }

    /** For an operator that is read elsewhere. */
    Unusable misplaced() {
        return unsupported(" in an unusual place");
    }

    private ProtoMessage attribute(String name) {
        return attributes.getOrDefault(name, new ProtoMessage(new byte[0]));
    }
}
