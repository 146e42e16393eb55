package dev.gyre.internal.program;

import dev.gyre.internal.compile.Step;
import dev.gyre.internal.data.ClearBlocks;
import dev.gyre.internal.ir.Bindings;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Frame;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.runtime.plan.Variable;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Turns a routine's steps into thunks.
 *
 * @param counters the induction variables of the enclosing loops, outermost first
 */
record StepThunks(DeviceContext device, Buffer<Long> blocks, Map<String, Long> sizes, List<Variable> counters) {
    Thunk of(List<Step> steps) {
        return Thunk.sequence(steps.stream().map(this::of).toList());
    }

    private Thunk of(Step step) {
        int words = device.evaluator().blockWords();
        return switch (step) {
            case Step.Run(Layer layer) -> run(layer);
            case Step.Loop loop -> {
                Variable index = Variable.named("i" + counters.size());
                StepThunks inside = new StepThunks(
                        device,
                        blocks,
                        sizes,
                        Stream.concat(counters.stream(), Stream.of(index)).toList());
                yield Thunk.repeat(index, scalar(at -> Math.max(0, loop.count().evaluate(at))), inside.of(loop.body()));
            }
            case Step.Branch branch ->
                Thunk.conditional(scalar(branch.condition()::evaluate), of(branch.ifTrue()), of(branch.ifFalse()));
            case Step.Slice slice ->
                Thunk.dynamicSlice(
                        blocks,
                        scalar(slice::from).times(words),
                        blocks.slice(
                                slice.to() * words, (long) slice.array().type().blocks() * words));
            case Step.Load load ->
                Thunk.upload(
                        blocks.slice(load.to() * words, (long) load.type().blocks() * words),
                        (frame, bytes) -> digits(load.layer(bindings(frame))).writePayload(bytes, words));
        };
    }

    private Thunk run(Layer layer) {
        List<Thunk> thunks = new ArrayList<>();
        for (Layer batch : LayerBatches.cut(layer, device.batch())) {
            thunks.add(Thunk.kernel(
                    "layer",
                    List.of(blocks),
                    frame -> device.evaluator().run(frame.stream(), frame.span(blocks), batch)));
            thunks.add(Thunk.progress(Scalar.of(batch.bootstraps())));
        }
        return Thunk.sequence(thunks);
    }

    private static ClearBlocks digits(Layer constants) {
        List<Gate> gates = constants.gates();
        byte[] digits = new byte[gates.size()];
        for (int i = 0; i < digits.length; i++) {
            digits[i] = (byte) gates.get(i).constant();
        }
        return ClearBlocks.of(digits);
    }

    private Scalar scalar(ToLongFunction<Bindings> value) {
        return Scalar.computed(frame -> value.applyAsLong(bindings(frame)));
    }

    private Bindings bindings(Frame frame) {
        return new Bindings(sizes, counters.stream().map(frame::value).toList());
    }
}
