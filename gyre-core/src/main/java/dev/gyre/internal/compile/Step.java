package dev.gyre.internal.compile;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.internal.ir.Bindings;
import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.Output;
import dev.gyre.tfhe.kernel.Term;
import java.math.BigInteger;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** One step of a {@link Routine}. Steps run in order. */
public sealed interface Step {
    record Run(Layer layer) implements Step {}

    /** Runs the body for each i from 0 below the count, under {@code bindings.enter(i)}. */
    record Loop(ClearExpression count, List<Step> body) implements Step {}

    /** Runs {@code ifTrue} unless the condition is 0. */
    record Branch(ClearExpression condition, List<Step> ifTrue, List<Step> ifFalse) implements Step {}

    /** Copies one entry of an array to the consecutive blocks from {@code to}. */
    record Slice(String name, Routine.Place array, ClearExpression index, long to) implements Step {
        /** The first block of the entry. */
        public long from(Bindings bindings) {
            long at = index.evaluate(bindings);
            if (at < 0 || at >= array.rows()) {
                throw new GyreException(
                        ErrorCode.OUT_OF_RANGE,
                        "index " + at + " is outside the array '" + name + "', which has " + array.rows() + " entries");
            }
            return array.first() + at * array.type().blocks();
        }

        public Layer layer(Bindings bindings) {
            int blocks = array.type().blocks();
            List<Term> entry = List.of(new Term(1, from(bindings), 1, blocks));
            return Layer.of(new Gate(blocks, entry, 0, null, List.of(new Output(to, 1))));
        }
    }

    /** Writes a clear number to the consecutive blocks from {@code to}. */
    record Load(ClearExpression value, IntType type, long to) implements Step {
        public Layer layer(Bindings bindings) {
            BigInteger number = BigInteger.valueOf(value.evaluate(bindings));
            if (!type.contains(number)) {
                throw new GyreException(
                        ErrorCode.OUT_OF_RANGE,
                        "the clear value " + number + " is cast to " + type + ", which holds " + type.min() + " to "
                                + type.max());
            }
            BigInteger bits = IntType.unsigned(type.bits()).wrap(number);
            return new Layer(IntStream.range(0, type.blocks())
                    .mapToObj(b -> new Gate(
                            1, List.of(), bits.shiftRight(2 * b).intValue() & 3, null, List.of(new Output(to + b, 1))))
                    .toList());
        }
    }

    /** Adds up a measure over the compiled layers that a run goes through. */
    static long total(List<Step> steps, Bindings bindings, ToLongFunction<Layer> measure) {
        long total = 0;
        for (Step step : steps) {
            long part = switch (step) {
                case Run(Layer layer) -> measure.applyAsLong(layer);
                case Slice _, Load _ -> 0;
                case Branch(ClearExpression condition, List<Step> ifTrue, List<Step> ifFalse) ->
                    total(condition.evaluate(bindings) != 0 ? ifTrue : ifFalse, bindings, measure);
                case Loop loop -> total(loop, bindings, measure);
            };
            total = Math.addExact(total, part);
        }
        return total;
    }

    private static long total(Loop loop, Bindings bindings, ToLongFunction<Layer> measure) {
        long count = loop.count().evaluate(bindings);
        if (count > 0 && !steers(loop.body(), bindings.counters().size())) {
            return Math.multiplyExact(count, total(loop.body(), bindings.enter(0), measure));
        }
        long total = 0;
        for (long i = 0; i < count; i++) {
            total = Math.addExact(total, total(loop.body(), bindings.enter(i), measure));
        }
        return total;
    }

    /** Whether the index of the loop at this depth decides which of the steps run. */
    private static boolean steers(List<Step> steps, int depth) {
        return steps.stream().anyMatch(step -> switch (step) {
            case Run _, Slice _, Load _ -> false;
            case Loop(ClearExpression count, List<Step> body) -> count.reads(depth) || steers(body, depth);
            case Branch(ClearExpression condition, List<Step> ifTrue, List<Step> ifFalse) ->
                condition.reads(depth) || steers(ifTrue, depth) || steers(ifFalse, depth);
        });
    }
}
