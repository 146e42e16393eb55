package dev.gyre.internal.integer;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The AND of booleans, or its negation, kept open so that a chain of them takes one bootstrap for five. */
public final class Conjunction implements Value {
    /** A longer one is closed, so that adding to it never copies much. A power of five wastes no bootstrap. */
    private static final int MAX_OPEN = 125;

    private final List<Block> flags;
    private final boolean negated;

    private Conjunction(List<Block> flags, boolean negated) {
        this.flags = flags;
        this.negated = negated;
    }

    public static Conjunction of(Block flag) {
        return new Conjunction(List.of(flag), false);
    }

    public Conjunction not() {
        return new Conjunction(flags, !negated);
    }

    public Conjunction and(Circuit circuit, Conjunction other) {
        List<Block> both = new ArrayList<>(conjuncts(circuit));
        both.addAll(other.conjuncts(circuit));
        return new Conjunction(both, false);
    }

    public Block resolve(Circuit circuit) {
        Block all = all(circuit, flags);
        return negated ? all.from(1) : all;
    }

    /** Whether all of the booleans are true. */
    static Block all(Circuit circuit, List<Block> flags) {
        // Conditions on one block, such as the two ends of a range, fuse into one table.
        Map<Block, Block> byOrigin = new LinkedHashMap<>();
        for (Block flag : flags) {
            if (flag.hi() == 0) {
                return Block.ZERO;
            }
            if (!flag.isConstant()) {
                byOrigin.merge(
                        Objects.requireNonNullElse(Circuit.origin(flag), flag),
                        flag,
                        (x, y) -> circuit.lookup(x, y, (u, v) -> u & v));
            }
        }
        Deque<Block> queue = new ArrayDeque<>(byOrigin.values().stream()
                .sorted(Comparator.comparingInt(Block::depth))
                .toList());
        while (queue.size() > 1) {
            List<Block> group = take(queue);
            queue.addLast(circuit.lookup(circuit.sum(group, _ -> 1), v -> v == group.size() ? 1 : 0));
        }
        return queue.isEmpty() ? Block.ONE : queue.getFirst();
    }

    /** As many blocks from the front of a queue as one bootstrap can add up. */
    static List<Block> take(Deque<Block> queue) {
        List<Block> group = new ArrayList<>();
        while (group.size() < Circuit.MAX_NOISE && !queue.isEmpty()) {
            group.add(queue.removeFirst());
        }
        return group;
    }

    private List<Block> conjuncts(Circuit circuit) {
        return negated || flags.size() >= MAX_OPEN ? List.of(resolve(circuit)) : flags;
    }
}
