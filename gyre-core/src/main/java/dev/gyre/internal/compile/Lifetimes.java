package dev.gyre.internal.compile;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.BlockArray;
import dev.gyre.internal.circuit.CircuitPart;
import dev.gyre.internal.circuit.Source;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;

/** When each buffer of a scheduled circuit is first and last touched, counting parts as they are written down. */
final class Lifetimes {
    record Lifetime(int first, int last) {}

    private record OpenLoop(int start, Set<BlockArray> fromOutside) {}

    private final SequencedMap<BlockArray, Lifetime> lifetimes = new LinkedHashMap<>();
    private final List<OpenLoop> loops = new ArrayList<>();
    private int now;

    private Lifetimes() {}

    /** The buffers in the order of their first use. */
    static SequencedMap<BlockArray, Lifetime> of(List<CircuitPart> parts) {
        Lifetimes analysis = new Lifetimes();
        analysis.visit(parts);
        return analysis.lifetimes;
    }

    private void visit(List<CircuitPart> parts) {
        for (CircuitPart part : parts) {
            now++;
            switch (part) {
                case CircuitPart.Lookups(List<Source> sources) -> {
                    for (Bootstrap bootstrap : Bootstrap.share(sources)) {
                        read(bootstrap.input());
                        bootstrap.outputs().forEach(output -> touch(output.buffer()));
                    }
                }
                case CircuitPart.Stores(List<CircuitPart.Store> stores) -> {
                    for (CircuitPart.Store store : stores) {
                        read(store.value());
                        touch(store.target().buffer());
                    }
                }
                case CircuitPart.Slice slice -> {
                    touch(slice.from());
                    touch(slice.to());
                }
                case CircuitPart.Load load -> touch(load.to());
                case CircuitPart.Branch branch -> {
                    visit(branch.ifTrue());
                    visit(branch.ifFalse());
                }
                case CircuitPart.Loop loop -> {
                    loops.add(new OpenLoop(now, new HashSet<>()));
                    visit(loop.body());
                    // The next iteration needs these again, so they last as long as the loop.
                    loops.removeLast().fromOutside().forEach(this::touch);
                }
            }
        }
    }

    private void read(Block block) {
        block.summands().forEach(summand -> touch(summand.source().buffer()));
    }

    private void touch(BlockArray buffer) {
        Lifetime lifetime = lifetimes.merge(buffer, new Lifetime(now, now), (old, _) -> new Lifetime(old.first(), now));
        if (!loops.isEmpty() && lifetime.first() < loops.getLast().start()) {
            loops.getLast().fromOutside().add(buffer);
        }
    }
}
