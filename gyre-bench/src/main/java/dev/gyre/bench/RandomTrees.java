package dev.gyre.bench;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A boosted classifier with random thresholds and leaves. Under encryption, the work depends on the shape alone. */
final class RandomTrees {
    static final int FEATURES = 30, FEATURE_BITS = 16;

    /** Leaves are whole thousandths, so this keeps every sum clear of zero. */
    private static final float BASE = 0.0005f;

    /** Node i of a tree has the children 2i + 1 and 2i + 2. A leaf's number is its value, and a split's its threshold. */
    private record TreeNode(int tree, int id, boolean leaf, int feature, float number) {}

    private final List<List<TreeNode>> trees = new ArrayList<>();

    /** Shares the splits out evenly, and fills each tree level by level. */
    RandomTrees(int count, int splits, Random random) {
        for (int tree = 0; tree < count; tree++) {
            int own = (splits + tree) / count;
            List<TreeNode> nodes = new ArrayList<>();
            for (int id = 0; id <= 2 * own; id++) {
                float number = id < own ? random.nextInt(1 << FEATURE_BITS) + 0.5f : random.nextInt(-300, 301) / 1000f;
                nodes.add(new TreeNode(tree, id, id >= own, random.nextInt(FEATURES), number));
            }
            trees.add(nodes);
        }
    }

    int label(int[] row) {
        double sum = BASE;
        for (List<TreeNode> tree : trees) {
            TreeNode node = tree.getFirst();
            while (!node.leaf()) {
                node = tree.get(2 * node.id() + (row[node.feature()] <= node.number() ? 1 : 2));
            }
            sum += node.number();
        }
        return sum > 0 ? 1 : 0;
    }

    /** The numbers are those of the fields in {@code onnx.proto}. */
    byte[] onnx() {
        List<TreeNode> all = trees.stream().flatMap(List::stream).toList();
        List<TreeNode> leaves = all.stream().filter(TreeNode::leaf).toList();
        List<UnknownFieldSet> attributes = List.of(
                attribute("nodes_treeids", all, TreeNode::tree),
                attribute("nodes_nodeids", all, TreeNode::id),
                attribute("nodes_featureids", all, TreeNode::feature),
                attribute("nodes_values", all, TreeNode::number),
                attribute("nodes_modes", all, node -> node.leaf() ? "LEAF" : "BRANCH_LEQ"),
                attribute("nodes_truenodeids", all, node -> 2 * node.id() + 1),
                attribute("nodes_falsenodeids", all, node -> 2 * node.id() + 2),
                attribute("class_treeids", leaves, TreeNode::tree),
                attribute("class_nodeids", leaves, TreeNode::id),
                attribute("class_ids", leaves, _ -> 0),
                attribute("class_weights", leaves, TreeNode::number),
                attribute("classlabels_int64s", List.of(0, 1), label -> label),
                attribute("base_values", List.of(BASE), base -> base));
        UnknownFieldSet node = message(1, "x", 2, "label", 4, "TreeEnsembleClassifier", 5, attributes, 7, "ai.onnx.ml");
        UnknownFieldSet shape = message(1, List.of(message(), message(1, FEATURES)));
        UnknownFieldSet input = message(1, "x", 2, message(1, message(1, 1, 2, shape)));
        return message(7, message(1, node, 11, input, 12, message(1, "label"))).toByteArray();
    }

    private static <T> UnknownFieldSet attribute(String name, List<T> items, Function<T, Object> value) {
        List<Object> values = items.stream().map(value).toList();
        return message(
                1, name, values.getFirst() instanceof Float ? 7 : values.getFirst() instanceof Integer ? 8 : 9, values);
    }

    /** Takes each field's number, and then its value or a list of them. */
    private static UnknownFieldSet message(Object... fields) {
        UnknownFieldSet.Builder message = UnknownFieldSet.newBuilder();
        IntStream.range(0, fields.length / 2)
                .forEach(i -> message.addField(
                        (Integer) fields[2 * i],
                        add(Field.newBuilder(), fields[2 * i + 1]).build()));
        return message.build();
    }

    private static Field.Builder add(Field.Builder field, Object value) {
        return switch (value) {
            case Integer number -> field.addVarint(number);
            case Float real -> field.addFixed32(Float.floatToIntBits(real));
            case UnknownFieldSet message -> field.addLengthDelimited(message.toByteString());
            case List<?> values -> {
                values.forEach(each -> add(field, each));
                yield field;
            }
            default -> field.addLengthDelimited(ByteString.copyFromUtf8(value.toString()));
        };
    }
}
