package dev.gyre.internal.integer;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Circuit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The blocks of one weight in a {@link Heap}. None is negative, and any of them fits a bootstrap together with a clean
 * digit. A group is added by two lookups: its low digit stays here, and its carry goes to the column above.
 */
final class HeapColumn {
    private record Entry(Block block, int depth, int serial) {}

    /** Earliest first, which keeps the trees shallow; then widest first, so that narrow blocks fill what is left. */
    private static final Comparator<Entry> ORDER = Comparator.comparingInt(Entry::depth)
            .thenComparingInt(entry -> -entry.block().hi())
            .thenComparingInt(Entry::serial);

    private final Circuit circuit;
    private final NavigableSet<Entry> entries = new TreeSet<>(ORDER);
    private int serial;
    private long value;
    private long noise;

    HeapColumn(Circuit circuit) {
        this.circuit = circuit;
    }

    int height() {
        return entries.size();
    }

    List<Block> blocks() {
        return entries.stream().map(Entry::block).toList();
    }

    void put(Block block) {
        if (block.hi() > 0) {
            entries.add(new Entry(block, block.depth(), serial++));
            value += block.hi();
            noise += block.noise();
        }
    }

    /** Cuts every block of {@code rows} rows into two halves. An odd last row goes to {@code oddRows}. */
    void fold(long rows, HeapColumn oddRows) {
        long half = rows / 2;
        for (Block block : takeAll()) {
            put(block.slice(0, half));
            put(block.slice(half, half));
            if (rows % 2 == 1) {
                oddRows.put(block.slice(rows - 1, 1));
            }
        }
    }

    /** One layer of additions, of only those groups that leave no room in their bootstraps. */
    void addFullGroups(HeapColumn above) {
        List<Block> groups = new ArrayList<>();
        // Wide blocks first, while there are digits left to fill their groups with.
        Set<Entry> wideFirst = entries.stream()
                .sorted(Comparator.comparing(entry -> entry.block().hi() <= 3))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        while (!fits(Circuit.MAX_VALUE - 3, Circuit.MAX_NOISE - 1)) {
            groups.add(takeGroup(wideFirst, true));
        }
        groups.forEach(group -> split(group, above));
    }

    /** Adds groups until the whole column can enter one bootstrap, and gives its sum. */
    Block reduceToOneBootstrap(HeapColumn above) {
        while (!fits(Circuit.MAX_VALUE, Circuit.MAX_NOISE)) {
            split(takeGroup(entries, true), above);
        }
        return total();
    }

    /**
     * Adds groups until the column's sum is within the limits, which leave room for two digits, and gives that sum. The
     * last block to arrive is kept out of the last group: it is usually the carry from below, which would ripple.
     */
    Block reduceTo(int maxValue, int maxNoise, HeapColumn above) {
        while (!fits(maxValue, maxNoise)) {
            Entry last = entries.last();
            boolean spare = last.block().hi() <= 3 && last.block().noise() < maxNoise;
            if (spare) {
                remove(last);
            }
            split(takeGroup(entries, false), above);
            if (spare) {
                put(last.block());
            }
        }
        return total();
    }

    private boolean fits(int maxValue, int maxNoise) {
        return value <= maxValue && noise <= maxNoise;
    }

    /**
     * Removes the first candidates that fit one bootstrap, and gives their sum.
     *
     * @param wait whether a gap is worth filling with a block that arrives later than the others
     */
    private Block takeGroup(Set<Entry> candidates, boolean wait) {
        List<Entry> group = new ArrayList<>();
        int room = Circuit.MAX_VALUE;
        int quiet = Circuit.MAX_NOISE;
        int deadline = Integer.MAX_VALUE;
        for (Iterator<Entry> it = candidates.iterator(); it.hasNext() && room > 0 && quiet > 0; ) {
            Entry entry = it.next();
            if (entry.depth() > deadline) {
                break;
            }
            if (entry.block().hi() <= room && entry.block().noise() <= quiet) {
                group.add(entry);
                room -= entry.block().hi();
                quiet -= entry.block().noise();
            } else if (!wait) {
                deadline = Math.min(deadline, entry.depth());
            }
        }
        group.forEach(candidates::remove);
        group.forEach(this::remove);
        return group.stream().map(Entry::block).reduce(Block.ZERO, Block::plus);
    }

    private void split(Block group, HeapColumn above) {
        put(circuit.lookup(group, v -> v & 3));
        above.put(circuit.lookup(group, v -> v >> 2));
    }

    private Block total() {
        return takeAll().stream().reduce(Block.ZERO, Block::plus);
    }

    private List<Block> takeAll() {
        List<Block> all = blocks();
        List.copyOf(entries).forEach(this::remove);
        return all;
    }

    private void remove(Entry entry) {
        entries.remove(entry);
        value -= entry.block().hi();
        noise -= entry.block().noise();
    }
}
