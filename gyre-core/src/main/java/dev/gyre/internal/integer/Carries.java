package dev.gyre.internal.integer;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The carries of an addition or a comparison. Each position has an <em>excess</em>: if positive it makes a carry, if
 * zero it passes one on, and if negative it stops one.
 *
 * <p>Writing those three states as 2, 1 and 0 turns their combination into binary addition: states s₀ … sₖ₋₁ and a
 * carry c give a carry when c + Σ 2ⁱsᵢ ≥ 2ᵏ. Three states and a carry just fill a bootstrap, so the tree is ternary.
 */
final class Carries {
    private static final int RADIX = 3;

    private record Span(int from, int to) {}

    private final Circuit circuit;
    private final List<Block> excesses;
    private final Map<Integer, Block> carries = new HashMap<>();
    private final Map<Span, Block> states = new HashMap<>();

    /** The positions below this one have known carries, and the tree starts with the carry into it. */
    private final int root;

    Carries(Circuit circuit, List<Block> excesses) {
        this.circuit = circuit;
        this.excesses = excesses;
        int position = 0;
        Block carry = Block.ZERO;
        carries.put(0, carry);
        while (position < excesses.size() && carry.isConstant()) {
            carry = step(circuit, carry, excesses.get(position));
            carries.put(++position, carry);
        }
        root = position;
    }

    /** The carry out of the top position. */
    static Block out(Circuit circuit, List<Block> excesses) {
        if (circuit.fewestLayers(excesses)) {
            return new Carries(circuit, excesses).into(excesses.size());
        }
        Block carry = Block.ZERO;
        for (int i = 0; i < excesses.size(); ) {
            // Excesses that are states already go three to a bootstrap; others are cheapest one at a time.
            List<Block> ready = excesses.subList(i, excesses.size()).stream()
                    .limit(carry.isConstant() ? 0 : RADIX)
                    .takeWhile(excess -> excess.lo() >= -1 && excess.hi() <= 1 && excess.noise() <= 1)
                    .map(excess -> excess.plus(1))
                    .toList();
            carry = ready.isEmpty() ? step(circuit, carry, excesses.get(i)) : pass(circuit, carry, ready);
            i += Math.max(1, ready.size());
        }
        return carry;
    }

    /** The carry into a position, in about log₃ of it layers. */
    Block into(int position) {
        Block carry = carries.get(position);
        if (carry == null) {
            // The carries 0, 3, 12, 39, … positions above the root take one more layer each.
            int from = root;
            int size = 1;
            while (from + RADIX * size < position) {
                from += RADIX * size;
                size *= RADIX;
            }
            carry = pass(circuit, into(from), statesOf(from, position, size));
            if (excesses.get(position - 1).hi() < 0) {
                carry = Block.ZERO;
            }
            carries.put(position, carry);
        }
        return carry;
    }

    private List<Block> statesOf(int from, int to, int size) {
        List<Block> parts = new ArrayList<>();
        for (int start = from; start < to; start += size) {
            parts.add(state(new Span(start, Math.min(to, start + size))));
        }
        return parts;
    }

    private Block state(Span span) {
        Block state = states.get(span);
        if (state == null) {
            int size = 1;
            while (RADIX * size < span.to() - span.from()) {
                size *= RADIX;
            }
            if (span.to() - span.from() == 1) {
                state = circuit.lookup(excesses.get(span.from()), v -> Integer.signum(v) + 1);
            } else {
                List<Block> parts = statesOf(span.from(), span.to(), size);
                int passes = (1 << parts.size()) - 1;
                state = circuit.lookup(circuit.sum(parts, i -> 1 << i), v -> Integer.signum(v - passes) + 1);
            }
            states.put(span, state);
        }
        return state;
    }

    private static Block step(Circuit circuit, Block carry, Block excess) {
        return circuit.lookup(circuit.sum(excess, carry), v -> v > 0 ? 1 : 0);
    }

    private static Block pass(Circuit circuit, Block carry, List<Block> states) {
        List<Block> operands = new ArrayList<>(states);
        operands.add(carry);
        return circuit.lookup(circuit.sum(operands, i -> i < states.size() ? 1 << i : 1), v -> v >> states.size());
    }
}
