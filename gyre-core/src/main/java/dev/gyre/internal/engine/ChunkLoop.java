package dev.gyre.internal.engine;

import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.engine.Schedule.Share;
import dev.gyre.internal.engine.Schedule.Stretch;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Op;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Plan;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.runtime.plan.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * The plan of one device's share of a pass: for each stretch a while thunk, whose body takes the slice of the inputs
 * that its induction variable names, runs the routine, and downloads the outputs. The payloads' buffer is staged, so the
 * next chunk uploads while this one computes.
 *
 * @param collectors by an output's name, how to take it off the device
 * @param sink is given each output's blocks, in the order of their rows
 */
record ChunkLoop(
        Graph graph,
        Share share,
        Inputs inputs,
        Function<String, Collector> collectors,
        BiConsumer<String, BlockData> sink) {

    Plan plan() {
        long most = share.stretches().stream()
                .mapToLong(stretch -> stretch.routine().blocks())
                .max()
                .orElseThrow();
        Buffer<Long> blocks = Buffer.temporary("blocks", LONG, Math.multiplyExact(most, words()));
        long payloadWords =
                share.stretches().stream().mapToLong(this::payloadWords).max().orElseThrow();
        Buffer<Long> payloads =
                share.stretches().size() > 1 || share.stretches().getFirst().chunks() > 1
                        ? Buffer.staged("payloads", LONG, payloadWords)
                        : Buffer.temporary("payloads", LONG, payloadWords);
        return Plan.of(Thunk.sequence(share.stretches().stream()
                .map(stretch -> loop(stretch, payloads, blocks))
                .toList()));
    }

    private Thunk loop(Stretch stretch, Buffer<Long> payloads, Buffer<Long> blocks) {
        Routine routine = stretch.routine();
        Variable chunk = Variable.named("chunk");
        Scalar firstRow = chunk.times(stretch.chunkRows()).plus(stretch.firstRow());
        List<Thunk> body = new ArrayList<>();
        body.add(feed(stretch, true).thunk(firstRow, payloads, blocks));
        body.add(new StepThunks(share.site(), blocks, inputs.sizes(), List.of()).of(routine.steps()));
        routine.outputs().forEach((name, place) -> {
            Buffer<Long> output = blocks.slice(place.first() * words(), place.blocks() * words());
            body.add(collectors
                    .apply(name)
                    .collect(share.site(), output, place.blocks(), data -> sink.accept(name, data)));
        });
        // No step writes an input, so those that are the same for every chunk go up once.
        return Thunk.sequence(
                feed(stretch, false).thunk(Scalar.of(0), payloads, blocks),
                Thunk.repeat(chunk, Scalar.of(stretch.chunks()), Thunk.sequence(body)));
    }

    private long payloadWords(Stretch stretch) {
        Feed columns = feed(stretch, true);
        return LongStream.range(0, stretch.chunks())
                .map(chunk -> columns.payloadWords(stretch.firstRow() + chunk * stretch.chunkRows()))
                .reduce(feed(stretch, false).payloadWords(0), Math::max);
    }

    private Feed feed(Stretch stretch, boolean perRow) {
        List<Op.Input> which = graph.inputs().stream()
                .filter(input ->
                        input.perRow() == perRow && stretch.routine().inputs().containsKey(input.name()))
                .toList();
        return new Feed(share.site(), inputs, which, stretch.routine(), stretch.chunkRows());
    }

    private long words() {
        return share.site().evaluator().blockWords();
    }
}
