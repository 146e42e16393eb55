package dev.gyre.bench;

import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.Ciphertext;
import dev.gyre.Program;
import dev.gyre.bench.measure.Timing;
import dev.gyre.internal.Access;
import dev.gyre.internal.compile.Compiler;
import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.compile.Step;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.data.LoadableBlocks;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.Layer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Times the layers of a program without control flow one by one, on one row, straight on a device's kernels. */
final class LayerTimes {
    private final DeviceContext site;
    private final Routine routine;
    private final int words;

    LayerTimes(DeviceContext site, Program program) {
        this.site = site;
        routine = Compiler.compile(Access.graph(program), 1, site.capacity().width(), Map.of());
        words = site.evaluator().blockWords();
    }

    /** The sum of each layer's median seconds over some runs. {@code check} is given each output. */
    double sum(Map<String, Ciphertext> inputs, int runs, Consumer<Ciphertext> check) {
        List<Layer> layers =
                routine.steps().stream().map(step -> ((Step.Run) step).layer()).toList();
        double[][] times = new double[layers.size()][runs];
        try (Stream stream = site.device().stream();
                Scratch scratch = stream.scratch()) {
            Span<Long> blocks = scratch.allocate(LONG, routine.blocks() * words);
            routine.inputs().forEach((name, place) -> {
                LoadableBlocks data = Access.column(Objects.requireNonNull(inputs.get(name)))
                        .loadable()
                        .getFirst();
                Span<Long> payload = Span.of(new long[Math.toIntExact(data.payloadWords(words))]);
                data.writePayload(payload.segment(), words);
                data.expand(site.on(stream), scratch.upload(payload), at(blocks, place));
            });
            stream.synchronize();
            for (int run = 0; run < runs; run++) {
                for (int i = 0; i < layers.size(); i++) {
                    Layer layer = layers.get(i);
                    times[i][run] = Timing.seconds(() -> {
                        site.evaluator().run(stream, blocks, layer);
                        stream.synchronize();
                    });
                }
            }
            for (Routine.Place place : routine.outputs().values()) {
                BlockData data = new ExpandedBlocks(MemorySegment.ofArray(stream.readLongs(at(blocks, place))), words);
                check.accept(Access.ciphertext(
                        new BlockColumn(place.type(), site.key().id(), List.of(data))));
            }
        }
        return Arrays.stream(times).mapToDouble(Timing::median).sum();
    }

    private Span<Long> at(Span<Long> blocks, Routine.Place place) {
        return blocks.slice(place.first() * words, place.blocks() * words);
    }
}
