package dev.gyre.runtime.plan;

import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.INT;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import java.net.URL;
import java.util.List;

/** The example of docs/runtime.md: a kernel of one's own, in a loop that runs until it converges. */
class SquareRootsTest {
    private static final URL FATBIN = SquareRootsTest.class.getResource("/META-INF/cuda/roots.fatbin");

    static void improve(Stream stream, Span<Double> roots, Span<Double> squares, Span<Integer> moved) {
        switch (stream) {
            case CudaStream gpu -> {
                CudaKernel kernel = gpu.device().module(FATBIN).kernel("improve");
                gpu.launch(kernel, Grid.covering(roots.count(), 256), roots, squares, moved, roots.count());
            }
            case HostStream cpu ->
                cpu.launch("improve", List.of(roots, squares, moved), _ -> {
                    for (long i = 0; i < roots.count(); i++) {
                        double root = roots.segment().getAtIndex(JAVA_DOUBLE, i);
                        double next = (root + squares.segment().getAtIndex(JAVA_DOUBLE, i) / root) / 2;
                        if (Math.abs(next - root) > 1e-12 * next) {
                            moved.segment().set(JAVA_INT, 0, 1);
                        }
                        roots.segment().setAtIndex(JAVA_DOUBLE, i, next);
                    }
                });
        }
    }

    @OnEveryDevice
    void heronsMethodRunsUntilNothingMoves(Device device) {
        double[] numbers = {2, 81, 1e-6, 1e40};

        Buffer<Double> squares = Buffer.argument("squares", DOUBLE);
        Buffer<Double> roots = Buffer.argument("roots", DOUBLE);
        Buffer<Integer> moved = Buffer.temporary("moved", INT, 1);
        Thunk step = Thunk.kernel("improve", List.of(roots, squares, moved), frame -> {
            improve(frame.stream(), frame.span(roots), frame.span(squares), frame.span(moved));
        });
        Thunk sweep = Thunk.sequence(Thunk.fill(moved, 0), step);
        Plan plan = Plan.of(
                Thunk.fill(roots, 1.0),
                Thunk.whileLoop(Variable.named("sweep"), sweep, Scalar.readInt(moved), Thunk.sequence()));

        double[] found;
        try (Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Double> input = scratch.upload(Span.of(numbers));
            Span<Double> output = scratch.allocate(DOUBLE, numbers.length);
            plan.run(stream, Arguments.none().with(squares, input).with(roots, output));
            found = stream.readDoubles(output); // {1.414…, 9, 0.001, 1e20}
        }

        for (int i = 0; i < numbers.length; i++) {
            assertThat(found[i]).isCloseTo(Math.sqrt(numbers[i]), withinPercentage(1e-10));
        }
    }
}
