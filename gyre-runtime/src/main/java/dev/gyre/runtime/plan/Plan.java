package dev.gyre.runtime.plan;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.Event;
import dev.gyre.runtime.Stream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A thunk with its temporaries laid out. It is immutable: any number of threads may run it at once, on any devices. */
public final class Plan {
    final Thunk root;
    final BufferLayout layout;
    final Set<Buffer<?>> written;
    private final List<Buffer<?>> arguments;

    private Plan(Thunk root) {
        this.root = root;
        Liveness liveness = new Liveness();
        root.declare(liveness);
        Map<Buffer<?>, Liveness.Interval> intervals = liveness.intervals();
        layout = BufferLayout.of(intervals);
        written = liveness.written();
        arguments = intervals.keySet().stream()
                .filter(buffer -> buffer.origin instanceof Buffer.Origin.Argument)
                .toList();
    }

    /** The plan that runs these thunks in order. */
    public static Plan of(Thunk... steps) {
        return new Plan(Thunk.sequence(steps));
    }

    /** The device memory that a run takes for its temporaries, in one allocation. Kernels' own scratch is extra. */
    public long peakBytes() {
        return layout.bytes();
    }

    /**
     * Starts a run on streams of its own, and returns at once. The arguments' contents must be ready.
     *
     * @throws IllegalArgumentException if an argument is missing
     */
    public Execution start(Device device, Arguments given) {
        return prepare(device, null, given).start();
    }

    /** As {@link #start(Device, Arguments)}, behind the work now queued on {@code after}. */
    public Execution start(Stream after, Arguments given) {
        return prepare(after.device(), after.record(), given).start();
    }

    private Execution prepare(Device device, @Nullable Event after, Arguments given) {
        for (Buffer<?> buffer : arguments) {
            if (!given.spans.containsKey(buffer)) {
                throw new IllegalArgumentException("no span was given for " + buffer);
            }
        }
        return new Execution(device, new Run(this, device, after, given));
    }

    /**
     * Does a run on this thread, and throws as {@link Execution#await} does. An interrupt cancels it once the work that
     * it is waiting for is done, and stays set.
     */
    public void run(Device device, Arguments given) {
        prepare(device, null, given).runHere();
    }

    /** As {@link #run(Device, Arguments)}, behind the work now queued on {@code after}. */
    public void run(Stream after, Arguments given) {
        prepare(after.device(), after.record(), given).runHere();
    }
}
