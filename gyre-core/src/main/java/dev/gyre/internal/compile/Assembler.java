package dev.gyre.internal.compile;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.BlockArray;
import dev.gyre.internal.circuit.CircuitPart;
import dev.gyre.internal.circuit.Source;
import dev.gyre.internal.circuit.Summand;
import dev.gyre.internal.compile.Lifetimes.Lifetime;
import dev.gyre.internal.compile.Lowering.Lowered;
import dev.gyre.internal.compile.Routine.Place;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.Output;
import dev.gyre.tfhe.kernel.Term;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.SequencedMap;
import java.util.stream.IntStream;

/** Gives every buffer of a scheduled circuit an address, and writes the circuit out as gates. */
final class Assembler {
    private final Arena arena = new Arena();
    private final Map<BlockArray, Long> addresses = new HashMap<>();

    /** Bootstraps that write straight to an output, by their own buffers, which then need no room. */
    private final Map<BlockArray, Source> redirected = new HashMap<>();

    private Assembler() {}

    static Routine assemble(Lowered circuit) {
        Assembler assembler = new Assembler();
        SequencedMap<BlockArray, Lifetime> lifetimes = Lifetimes.of(circuit.parts());
        SequencedMap<String, TypedBlocks> read = new LinkedHashMap<>(circuit.inputs());
        read.values().removeIf(input -> !lifetimes.containsKey(input.buffer()));
        SequencedMap<String, Place> inputs = assembler.place(read);
        SequencedMap<String, Place> outputs = assembler.place(circuit.outputs());
        if (circuit.parts().getLast() instanceof CircuitPart.Stores(List<CircuitPart.Store> stores)) {
            stores.forEach(assembler::redirect);
        }
        assembler.placeScratch(lifetimes);
        return new Routine(assembler.arena.size(), inputs, outputs, assembler.steps(circuit.parts()));
    }

    private SequencedMap<String, Place> place(SequencedMap<String, TypedBlocks> variables) {
        SequencedMap<String, Place> places = new LinkedHashMap<>();
        variables.forEach((name, variable) -> {
            BlockArray buffer = variable.buffer();
            addresses.put(buffer, arena.allocate(buffer.blocks()));
            places.put(name, new Place(variable.type(), address(buffer), buffer.rows()));
        });
        return places;
    }

    private void redirect(CircuitPart.Store store) {
        if (!store.value().isConstant()) {
            Summand only = store.value().summands().getFirst();
            if (only.source().lookup() != null
                    && only.coefficient() == 1
                    && store.value().constant() == 0
                    && only.isWhole()
                    && only.rows() == store.target().buffer().rows()) {
                redirected.putIfAbsent(only.source().buffer(), store.target());
            }
        }
    }

    /** A buffer's blocks are free again after the part that last touches it, so no layer writes what it reads. */
    private void placeScratch(SequencedMap<BlockArray, Lifetime> lifetimes) {
        PriorityQueue<Map.Entry<BlockArray, Lifetime>> live = new PriorityQueue<>(
                Comparator.comparingInt(entry -> entry.getValue().last()));
        for (Map.Entry<BlockArray, Lifetime> entry : lifetimes.entrySet()) {
            BlockArray buffer = entry.getKey();
            if (addresses.containsKey(buffer) || redirected.containsKey(buffer)) {
                continue;
            }
            while (!live.isEmpty()
                    && live.element().getValue().last() < entry.getValue().first()) {
                BlockArray dead = live.remove().getKey();
                arena.free(address(dead), dead.blocks());
            }
            addresses.put(buffer, arena.allocate(buffer.blocks()));
            live.add(entry);
        }
    }

    private List<Step> steps(List<CircuitPart> parts) {
        List<Step> steps = new ArrayList<>();
        for (CircuitPart part : parts) {
            Step step = switch (part) {
                case CircuitPart.Lookups(List<Source> sources) ->
                    run(Bootstrap.share(sources).stream().map(this::gate).toList());
                case CircuitPart.Stores(List<CircuitPart.Store> stores) ->
                    run(stores.stream()
                            .filter(store -> !isRedirected(store))
                            .map(this::gate)
                            .toList());
                case CircuitPart.Slice slice -> slice(slice);
                case CircuitPart.Load load -> new Step.Load(load.value(), load.type(), address(load.to()));
                case CircuitPart.Loop loop -> new Step.Loop(loop.count(), steps(loop.body()));
                case CircuitPart.Branch branch ->
                    new Step.Branch(branch.condition(), steps(branch.ifTrue()), steps(branch.ifFalse()));
            };
            if (!(step instanceof Step.Run(Layer layer) && layer.gates().isEmpty())) {
                steps.add(step);
            }
        }
        return List.copyOf(steps);
    }

    private static Step run(List<Gate> gates) {
        return new Step.Run(new Layer(gates));
    }

    private Step slice(CircuitPart.Slice slice) {
        Place array = new Place(
                slice.array().type(), address(slice.from()), slice.from().rows());
        return new Step.Slice(slice.array().name(), array, slice.index(), address(slice.to()));
    }

    private boolean isRedirected(CircuitPart.Store store) {
        return store.value().summands().stream().anyMatch(summand -> home(summand.source()) == store.target());
    }

    private Gate gate(Bootstrap bootstrap) {
        Block input = bootstrap.input();
        List<Output> outputs = IntStream.range(0, bootstrap.outputs().size())
                .mapToObj(i -> output(bootstrap.outputs().get(i), bootstrap.offset(i)))
                .toList();
        return new Gate(input.rows(), terms(input, input.rows()), input.constant(), bootstrap.table(), outputs);
    }

    private Gate gate(CircuitPart.Store store) {
        long rows = store.target().buffer().rows();
        Block value = store.value();
        return new Gate(rows, terms(value, rows), value.constant(), null, List.of(output(store.target(), 0)));
    }

    private List<Term> terms(Block block, long rows) {
        return block.summands().stream()
                .map(summand -> {
                    Output source = output(summand.source(), 0);
                    long stride = summand.rows() == 1 ? 0 : source.stride();
                    return new Term(summand.coefficient(), source.block(summand.offset()), stride, rows);
                })
                .toList();
    }

    private Output output(Source source, int offset) {
        Source home = home(source);
        return new Output(
                address(home.buffer()) + home.position(), home.buffer().stride(), offset);
    }

    private Source home(Source source) {
        return redirected.getOrDefault(source.buffer(), source);
    }

    private long address(BlockArray buffer) {
        return Objects.requireNonNull(addresses.get(buffer));
    }
}
