package dev.gyre.runtime.plan;

import static dev.gyre.runtime.ElementType.BYTE;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.TestKernels;
import java.util.List;

/** The test kernels as thunks, and a way to run a plan for one buffer's contents. */
final class Steps {
    private Steps() {}

    static Thunk add(Buffer<Long> target, Buffer<Long> source) {
        return Thunk.kernel(
                "add", List.of(target, source), f -> TestKernels.add(f.stream(), f.span(target), f.span(source)));
    }

    static Thunk addScalar(Buffer<Long> target, Scalar value) {
        return Thunk.kernel(
                "add_constant",
                List.of(target),
                f -> TestKernels.addConstant(f.stream(), f.span(target), f.value(value)));
    }

    static Thunk less(Buffer<Integer> result, Buffer<Long> value, Scalar bound) {
        return Thunk.kernel(
                "less",
                List.of(value),
                List.of(result),
                f -> TestKernels.less(f.stream(), f.span(result), f.span(value), f.value(bound)));
    }

    /** Keeps the stream busy. */
    static Thunk pause(int milliseconds) {
        Buffer<Byte> spare = Buffer.temporary("spare", BYTE, 1);
        return Thunk.kernel(
                "slow_fill", List.of(spare), f -> TestKernels.slowFill(f.stream(), f.span(spare), 0, milliseconds));
    }

    /** Runs a plan that copies its answer to {@code out}. */
    static long[] answer(Plan plan, Device device, Arguments arguments, Buffer<Long> out, int count) {
        long[] answer = new long[count];
        plan.run(device, arguments.with(out, Span.of(answer)));
        return answer;
    }
}
