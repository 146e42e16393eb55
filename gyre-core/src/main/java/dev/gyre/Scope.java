package dev.gyre;

import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of a program's top level, of a loop body or of a branch. Equal nodes are made once. A value from an outer
 * scope becomes a parameter, so that a body refers to nothing outside itself.
 */
final class Scope {
    private record Key(Op op, IntType type, List<Node> operands) {}

    private final Recorder recorder;
    private final @Nullable Scope parent;
    private final Map<Key, Node> nodes = new HashMap<>();
    private final Map<Node, Node> captured = new HashMap<>();
    private final List<Node> arguments = new ArrayList<>();

    Scope(Recorder recorder, @Nullable Scope parent) {
        this.recorder = recorder;
        this.parent = parent;
    }

    Recorder recorder() {
        return recorder;
    }

    /** The outer nodes that this scope's parameters stand for, in order. */
    List<Node> arguments() {
        return List.copyOf(arguments);
    }

    Node node(Op op, IntType type, List<Node> operands) {
        return nodes.computeIfAbsent(new Key(op, type, operands), _ -> new Node(op, type, operands));
    }

    EncValue wrap(Node node) {
        return node.type().isBoolean() ? new EncBool(this, node) : new EncInt(this, node);
    }

    /** A new parameter, which the outer node {@code argument} fills. */
    Node parameter(Node argument, boolean perRow) {
        arguments.add(argument);
        return node(new Op.Parameter(arguments.size() - 1, perRow), argument.type(), List.of());
    }

    /** The node by which this scope knows a value of its own, or of a scope around it. */
    Node resolve(EncValue value) {
        if (value.scope == this) {
            return value.node;
        }
        if (parent == null) {
            throw outOfScope(value.scope);
        }
        return captured.computeIfAbsent(parent.resolve(value), outer -> parameter(outer, outer.perRow()));
    }

    void requireWithin(Scope outer) {
        if (outer != this) {
            if (parent == null) {
                throw outOfScope(outer);
            }
            parent.requireWithin(outer);
        }
    }

    private GyreException outOfScope(Scope origin) {
        return new GyreException(
                origin.recorder == recorder
                        ? "a value is used outside the loop body or branch that made it: return it from there"
                        : "a value from another program is used: make it an input of this one");
    }
}
