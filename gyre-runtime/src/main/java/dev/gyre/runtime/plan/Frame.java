package dev.gyre.runtime.plan;

import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a thunk sees of the execution that runs it: the stream, the buffers' spans and the variables' values. */
public final class Frame {
    private record Binding(
            Variable variable, long value, @Nullable Binding outer) {}

    final Run run;
    private final @Nullable Binding bindings;

    /** The roots of the buffers that the running kernel declared. */
    private final Set<Buffer<?>> declared;

    private Frame(Run run, @Nullable Binding bindings, Set<Buffer<?>> declared) {
        this.run = run;
        this.bindings = bindings;
        this.declared = declared;
    }

    Frame(Run run) {
        this(run, null, Set.of());
    }

    /** The execution's stream. Queue on it and return: waiting for it would stop uploads from overlapping. */
    public Stream stream() {
        return run.stream;
    }

    /**
     * The span of a buffer that the thunk declared, or of a slice of one. Call this while queueing, not from inside a
     * host kernel.
     */
    public <T> Span<T> span(Buffer<T> buffer) {
        if (!declared.contains(buffer.root())) {
            throw new IllegalArgumentException(buffer + " is not among the buffers that this thunk declared");
        }
        return resolve(buffer);
    }

    /** A scalar's value. Variables keep the values that they had when this frame was made, whenever they are read. */
    public long value(Scalar scalar) {
        return scalar.evaluate(this);
    }

    Frame with(Variable variable, long value) {
        return new Frame(run, new Binding(variable, value, bindings), declared);
    }

    Frame declaring(Set<Buffer<?>> roots) {
        return new Frame(run, bindings, roots);
    }

    long lookUp(Variable variable) {
        for (Binding binding = bindings; binding != null; binding = binding.outer()) {
            if (binding.variable().equals(variable)) {
                return binding.value();
            }
        }
        throw new IllegalArgumentException(
                variable + " has no value here: set it in the arguments, or use it in its loop");
    }

    /** The span, after any earlier download into it has arrived. */
    <T> Span<T> resolve(Buffer<T> buffer) {
        Span<T> span = resolveAhead(buffer);
        run.timeline.deliverInto(span);
        return span;
    }

    /** The span, although downloads into it may still be on their way. */
    <T> Span<T> resolveAhead(Buffer<T> buffer) {
        return locate(buffer).as(buffer.type());
    }

    private Span<?> locate(Buffer<?> buffer) {
        if (!(buffer.origin instanceof Buffer.Origin.Slice slice)) {
            return run.base(buffer);
        }
        Span<?> parent = locate(slice.parent());
        long first = value(slice.first());
        long count = value(slice.count());
        boolean fits = count >= 0 && count <= parent.count();
        if (fits && slice.clamped()) {
            first = Math.clamp(first, 0L, parent.count() - count);
        }
        if (!fits || first < 0 || first > parent.count() - count) {
            throw new IndexOutOfBoundsException("a slice of " + count + " elements from " + first + " is outside the "
                    + parent.count() + " of " + buffer);
        }
        return parent.slice(first, count);
    }
}
