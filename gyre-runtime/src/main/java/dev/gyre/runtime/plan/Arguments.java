package dev.gyre.runtime.plan;

import dev.gyre.runtime.Span;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/** What one run of a plan is given. It is immutable: each method returns a copy with one thing more. */
public final class Arguments {
    private static final Arguments NONE = new Arguments(Map.of(), Map.of(), _ -> {});

    final Map<Buffer<?>, Span<?>> spans;
    final Map<Variable, Long> values;
    final LongConsumer listener;

    private Arguments(Map<Buffer<?>, Span<?>> spans, Map<Variable, Long> values, LongConsumer listener) {
        this.spans = spans;
        this.values = values;
        this.listener = listener;
    }

    /** No buffers and no parameters. */
    public static Arguments none() {
        return NONE;
    }

    /** Binds a {@linkplain Buffer#argument argument}. The caller must leave the span alone until the run ends. */
    public <T> Arguments with(Buffer<T> buffer, Span<T> span) {
        if (!(buffer.origin instanceof Buffer.Origin.Argument)) {
            throw new IllegalArgumentException(buffer + " is a temporary or a slice, not an argument");
        }
        if (!buffer.type().equals(span.type())) {
            throw new IllegalArgumentException(buffer + " holds " + buffer.type() + ", and was given " + span);
        }
        Map<Buffer<?>, Span<?>> more = new HashMap<>(spans);
        more.put(buffer, span);
        return new Arguments(more, values, listener);
    }

    /** Sets a parameter. */
    public Arguments with(Variable variable, long value) {
        Map<Variable, Long> more = new HashMap<>(values);
        more.put(variable, value);
        return new Arguments(spans, more, listener);
    }

    /** Tells {@code listener}, on the execution's thread, the total of the {@link Thunk#progress} units done so far. */
    public Arguments withProgress(LongConsumer listener) {
        return new Arguments(spans, values, listener);
    }
}
