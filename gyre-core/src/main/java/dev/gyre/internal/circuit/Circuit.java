package dev.gyre.internal.circuit;

import dev.gyre.internal.circuit.Source.Lookup;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.LookupTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a circuit. Every bootstrap is made by {@link #lookup(Block, IntUnaryOperator)}, which enforces the range and
 * noise rules, and makes none where the result is a constant, linear, or already there.
 */
public final class Circuit {
    /** The largest value that may enter a bootstrap. */
    public static final int MAX_VALUE = LookupTable.SIZE - 1;

    public static final int MAX_NOISE = Gate.MAX_NOISE;

    private final Strategy strategy;
    private final Map<Lookup, Source> known = new HashMap<>();
    private List<CircuitPart> parts = new ArrayList<>();
    private List<Source> open = new ArrayList<>();
    private int sources;

    public Circuit(Strategy strategy) {
        this.strategy = strategy;
    }

    /** Whether an operation on these blocks should spend bootstraps to save layers. */
    public boolean fewestLayers(List<Block> operands) {
        return strategy.fewestLayers(
                operands.stream().mapToLong(Block::rows).max().orElse(1));
    }

    /** One block of each row of a buffer that is filled from outside, or by {@link #store}. */
    public Source stored(BlockArray buffer, int position, int max) {
        return new Source(sources++, buffer, position, max, null);
    }

    /** Any function of a block, with at most one bootstrap's noise. It is asked for each value in the block's range. */
    public Block lookup(Block input, IntUnaryOperator function) {
        if (input.spread() > MAX_VALUE || input.noise() > MAX_NOISE) {
            throw new IllegalStateException("a block from " + input.lo() + " to " + input.hi() + " with noise "
                    + input.noise() + " cannot enter a bootstrap");
        }
        int[] table =
                IntStream.rangeClosed(input.lo(), input.hi()).map(function).toArray();
        int slope = table.length == 1 ? 0 : table[1] - table[0];
        if (Math.abs(slope) * input.noise() <= 1
                && IntStream.range(0, table.length).allMatch(i -> table[i] == table[0] + slope * i)) {
            return input.plus(-input.lo()).times(slope).plus(table[0]);
        }
        // Where the input is itself a function of one block, the two tables fuse. Values of that block which never
        // occur may lead outside the input's range.
        Block origin = origin(input);
        if (origin != null) {
            return lookup(origin, v -> table[Math.clamp(evaluate(input, v), input.lo(), input.hi()) - input.lo()]);
        }
        // So that equal lookups meet, the input starts at 0 and its first coefficient is positive.
        List<Integer> entries = IntStream.of(table).boxed().toList();
        return input.summands().getFirst().coefficient() > 0
                ? bootstrap(input.plus(-input.lo()), entries)
                : bootstrap(input.from(input.hi()), entries.reversed());
    }

    /**
     * Any function of two blocks whose ranges fit one bootstrap together. If the noise is too high to pack them, the
     * first is scaled by a bootstrap of its own: so put first the one that many lookups share.
     */
    public Block lookup(Block x, Block y, IntBinaryOperator function) {
        if (x.isConstant()) {
            return lookup(y, v -> function.applyAsInt(x.lo(), v));
        }
        if (y.isConstant() || x.equals(y)) {
            return lookup(x, v -> function.applyAsInt(v, y.isConstant() ? y.lo() : v));
        }
        int radix = y.spread() + 1;
        if (radix * x.noise() + y.noise() > MAX_NOISE && (x.spread() + 1) * y.noise() + x.noise() <= MAX_NOISE) {
            return lookup(y, x, (v, u) -> function.applyAsInt(u, v));
        }
        Block packed = sum(List.of(x.plus(-x.lo()), y.plus(-y.lo())), i -> i == 0 ? radix : 1);
        return lookup(packed, v -> function.applyAsInt(v / radix + x.lo(), v % radix + y.lo()));
    }

    /** The same value with at most one bootstrap's noise. */
    public Block clean(Block block) {
        return block.noise() <= 1 ? block : lookup(block, v -> v);
    }

    public Block sum(Block... blocks) {
        return sum(List.of(blocks), _ -> 1);
    }

    /**
     * A weighted sum of at most {@value #MAX_NOISE} blocks whose noise lets it enter a bootstrap. The noisiest operands
     * are bootstrapped, straight to their multiples, until it does.
     */
    public Block sum(List<Block> blocks, IntUnaryOperator weights) {
        List<Block> operands = new ArrayList<>();
        for (int i = 0; i < blocks.size(); i++) {
            operands.add(blocks.get(i).times(weights.applyAsInt(i)));
        }
        while (true) {
            Block total = operands.stream().reduce(Block.ZERO, Block::plus);
            if (total.noise() <= MAX_NOISE) {
                return total;
            }
            int worst = 0;
            for (int i = 1; i < operands.size(); i++) {
                worst = operands.get(i).noise() > operands.get(worst).noise() ? i : worst;
            }
            if (operands.get(worst).noise() <= 1) {
                throw new IllegalStateException(blocks.size() + " blocks are too noisy to add");
            }
            int weight = weights.applyAsInt(worst);
            operands.set(worst, lookup(blocks.get(worst), v -> weight * v));
        }
    }

    /** The one block of which {@code block} is a function, if there is a simpler one than itself. */
    public static @Nullable Block origin(Block block) {
        Block origin = commonInput(block);
        if (origin == null && block.summands().size() == 1 && block.noise() > 1) {
            Summand only = block.summands().getFirst();
            return new Block(
                    List.of(only.withCoefficient(1)), 0, 0, only.source().max());
        }
        return origin;
    }

    /** Adds a part that reads nothing but inputs. It goes ahead of the open lookups, so as not to split their layers. */
    public void prepare(CircuitPart part) {
        parts.add(part);
    }

    /** Adds a part after everything so far. */
    public void append(CircuitPart part) {
        closeLookups();
        parts.add(part);
    }

    /** Writes blocks that have at most one bootstrap's noise to their targets, all at once. */
    public void store(List<CircuitPart.Store> stores) {
        for (CircuitPart.Store store : stores) {
            Block value = store.value();
            if (value.noise() > 1
                    || value.lo() < 0
                    || value.hi() > store.target().max()) {
                throw new IllegalStateException("a block from " + value.lo() + " to " + value.hi() + " with noise "
                        + value.noise() + " cannot be stored");
            }
        }
        append(new CircuitPart.Stores(List.copyOf(stores)));
    }

    /** The parts that {@code body} builds. They may read earlier blocks, but only their stores are seen afterwards. */
    public List<CircuitPart> nested(Runnable body) {
        closeLookups();
        List<CircuitPart> outer = parts;
        parts = new ArrayList<>();
        body.run();
        closeLookups();
        List<CircuitPart> inner = List.copyOf(parts);
        parts = outer;
        for (CircuitPart part : inner) {
            if (part instanceof CircuitPart.Lookups(List<Source> made)) {
                made.forEach(source -> known.remove(source.lookup()));
            }
        }
        return inner;
    }

    /** Tables that differ by an offset or a sign share a source. */
    private Block bootstrap(Block input, List<Integer> entries) {
        int min = Collections.min(entries);
        int max = Collections.max(entries);
        if (max - min > MAX_VALUE) {
            throw new IllegalStateException("a table's entries run from " + min + " to " + max);
        }
        Source mirror =
                known.get(new Lookup(input, entries.stream().map(v -> max - v).toList()));
        if (mirror != null) {
            return Block.of(mirror).from(max);
        }
        Source source = known.computeIfAbsent(
                new Lookup(input, entries.stream().map(v -> v - min).toList()), lookup -> {
                    open.add(new Source(sources++, new BlockArray(input.rows(), 1), 0, max - min, lookup));
                    return open.getLast();
                });
        return Block.of(source).plus(min);
    }

    private void closeLookups() {
        if (!open.isEmpty()) {
            parts.add(new CircuitPart.Lookups(open));
            open = new ArrayList<>();
        }
    }

    /** The input of the lookups that a block adds up, if all have the same. */
    private static @Nullable Block commonInput(Block block) {
        Block common = null;
        for (Summand summand : block.summands()) {
            Lookup lookup = summand.source().lookup();
            if (lookup == null || !summand.isWhole() || (common != null && !common.equals(lookup.input()))) {
                return null;
            }
            common = lookup.input();
        }
        return common;
    }

    /** The value of a block when its {@link #origin} has the given one. */
    private static int evaluate(Block block, int origin) {
        int value = block.constant();
        for (Summand summand : block.summands()) {
            Lookup lookup = summand.source().lookup();
            value += summand.coefficient()
                    * (lookup != null && summand.isWhole() ? lookup.table().get(origin) : origin);
        }
        return value;
    }
}
