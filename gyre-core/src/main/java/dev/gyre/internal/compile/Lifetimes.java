package dev.gyre.internal.compile;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.Buffer;
import dev.gyre.internal.circuit.Part;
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

    private record OpenLoop(int start, Set<Buffer> fromOutside) {}

    private final SequencedMap<Buffer, Lifetime> lifetimes = new LinkedHashMap<>();
    private final List<OpenLoop> loops = new ArrayList<>();
    private int now;

    private Lifetimes() {}

    /** The buffers in the order of their first use. */
    static SequencedMap<Buffer, Lifetime> of(List<Part> parts) {
        Lifetimes analysis = new Lifetimes();
        analysis.visit(parts);
        return analysis.lifetimes;
    }

    private void visit(List<Part> parts) {
        for (Part part : parts) {
            now++;
            switch (part) {
                case Part.Lookups(List<Source> sources) -> {
                    for (Bootstrap bootstrap : Bootstrap.share(sources)) {
                        read(bootstrap.input());
                        bootstrap.outputs().forEach(output -> touch(output.buffer()));
                    }
                }
                case Part.Stores(List<Part.Store> stores) -> {
                    for (Part.Store store : stores) {
                        read(store.value());
                        touch(store.target().buffer());
                    }
                }
                case Part.Slice slice -> {
                    touch(slice.from());
                    touch(slice.to());
                }
                case Part.Load load -> touch(load.to());
                case Part.Branch branch -> {
                    visit(branch.ifTrue());
                    visit(branch.ifFalse());
                }
                case Part.Loop loop -> {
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

    private void touch(Buffer buffer) {
        Lifetime lifetime = lifetimes.merge(buffer, new Lifetime(now, now), (old, _) -> new Lifetime(old.first(), now));
        if (!loops.isEmpty() && lifetime.first() < loops.getLast().start()) {
            loops.getLast().fromOutside().add(buffer);
        }
    }
}
