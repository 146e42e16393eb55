package dev.gyre.sql.query.model;

import static dev.gyre.sql.query.model.Unusable.limit;
import static dev.gyre.sql.query.model.Unusable.require;

import dev.gyre.sql.query.model.Model.Mode;
import dev.gyre.sql.query.model.Model.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes trees of the parallel lists in which ONNX has an ensemble's nodes and leaves. */
final class TreeReader {
    /** The most nodes times scores, since each score has its own copy of a tree. */
    private static final int MAX_NODES = 1 << 18;

    private static final int MAX_DEPTH = 100;

    private record Id(long tree, long node) implements Comparable<Id> {
        @Override
        public int compareTo(Id other) {
            return tree == other.tree ? Long.compare(node, other.node) : Long.compare(tree, other.tree);
        }
    }

    private final List<Long> feature, yes, no, missing;
    private final List<Float> thresholds;
    private final List<String> modes;
    private final int features;
    private final List<Double> zeros;

    /** Each node's place in the lists, until it is read. */
    private final Map<Id, Integer> unread = new HashMap<>();

    private final Map<Long, Id> roots = new LinkedHashMap<>();
    private final Map<Id, List<Double>> leaves = new HashMap<>();

    /**
     * @param prefix of the names of the leaves' lists
     * @param first the score that a leaf's id of 0 stands for
     * @param divisor of every leaf
     */
    TreeReader(OnnxNode node, String prefix, int features, int scores, int first, double divisor) throws IOException {
        this.features = features;
        List<Long> trees = node.integers("nodes_treeids"), nodes = node.integers("nodes_nodeids");
        int count = trees.size();
        limit("nodes of trees, counted once for each score", (long) count * (scores - first), MAX_NODES);
        feature = node.integers("nodes_featureids");
        yes = node.integers("nodes_truenodeids");
        no = node.integers("nodes_falsenodeids");
        List<Long> tracks = node.integers("nodes_missing_value_tracks_true");
        missing = tracks.isEmpty() ? Collections.nCopies(count, 0L) : tracks;
        thresholds = node.bounds("nodes_values");
        modes = node.texts("nodes_modes");
        require(
                Stream.of(nodes, feature, yes, no, missing, thresholds, modes).allMatch(list -> list.size() == count),
                "the lists of its trees' nodes differ in length");
        for (int i = 0; i < count; i++) {
            Id id = new Id(trees.get(i), nodes.get(i));
            require(unread.put(id, i) == null, "a tree has a node twice");
            roots.putIfAbsent(id.tree(), id);
        }

        zeros = Collections.nCopies(scores, 0.0);
        List<Long> leafTrees = node.integers(prefix + "treeids"), leafNodes = node.integers(prefix + "nodeids");
        List<Long> ids = node.integers(prefix + "ids");
        List<Double> weights = node.reals(prefix + "weights");
        require(
                Stream.of(leafTrees, leafNodes, ids).allMatch(list -> list.size() == weights.size()),
                "the lists of its trees' leaves differ in length");
        for (int i = 0; i < weights.size(); i++) {
            Id id = new Id(leafTrees.get(i), leafNodes.get(i));
            require(
                    unread.containsKey(id) && ids.get(i) >= 0 && ids.get(i) < scores - first,
                    "a leaf's value has no place");
            List<Double> values = leaves.computeIfAbsent(id, _ -> new ArrayList<>(zeros));
            int score = first + ids.get(i).intValue();
            values.set(score, values.get(score) + weights.get(i) / divisor);
        }
    }

    List<Tree> trees() {
        return roots.values().stream().map(root -> tree(root, 0)).toList();
    }

    private Tree tree(Id id, int depth) {
        limit("levels in a tree", depth, MAX_DEPTH);
        Integer at = unread.remove(id);
        if (at == null) {
            throw Unusable.unsupported("a tree with a node that is missing, or that two branches share");
        }
        if (modes.get(at).equals("LEAF")) {
            return new Model.Leaf(leaves.getOrDefault(id, zeros));
        }
        // LightGBM tests for one of several categories by a chain of splits that share their yes.
        List<Integer> chain = new ArrayList<>(List.of(at));
        Id rest = new Id(id.tree(), no.get(at));
        for (Integer next = unread.get(rest);
                next != null && !modes.get(next).equals("LEAF") && yes.get(next).equals(yes.get(at));
                next = unread.get(rest)) {
            unread.remove(rest);
            chain.add(next);
            rest = new Id(id.tree(), no.get(next));
        }
        Tree passed = tree(new Id(id.tree(), yes.get(at)), depth + 1), tree = tree(rest, depth + 1);
        for (int link : chain.reversed()) {
            tree = split(link, passed, tree);
        }
        return tree;
    }

    private Tree split(int at, Tree passed, Tree failed) {
        Mode mode = Stream.of(Mode.values())
                .filter(known -> known.name().equals(modes.get(at)))
                .findFirst()
                .orElseThrow(() -> Unusable.unsupported("a split by " + modes.get(at)));
        require(feature.get(at) >= 0 && feature.get(at) < features, "a tree reads a feature that is not there");
        require(!thresholds.get(at).isNaN(), "a threshold is not a number");
        return new Model.Split(
                feature.get(at).intValue(), mode, thresholds.get(at), missing.get(at) != 0, passed, failed);
    }
}
