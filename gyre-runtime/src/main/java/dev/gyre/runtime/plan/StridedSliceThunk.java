package dev.gyre.runtime.plan;

import dev.gyre.runtime.MemoryKind;
import dev.gyre.runtime.Shape;
import dev.gyre.runtime.Span;
import java.util.function.Function;

/**
 * Moves a strided view of a host buffer to or from a dense buffer, by pinned memory. The execution's thread does the
 * gathering and scattering. It waits for the device before gathering only if the plan also writes that host buffer.
 */
final class StridedSliceThunk<T> extends Thunk {
    private final Buffer<T> host;
    private final Function<Frame, Shape> view;
    private final Buffer<T> dense;
    private final boolean updates;

    StridedSliceThunk(Buffer<T> host, Function<Frame, Shape> view, Buffer<T> dense, boolean updates) {
        this.host = host;
        this.view = view;
        this.dense = dense;
        this.updates = updates;
    }

    @Override
    void run(Frame frame) {
        Shape shape = view.apply(frame);
        Span<T> whole = frame.resolveAhead(host);
        Span<T> range = shape.within(whole);
        if (!whole.isHostAccessible()) {
            throw new IllegalArgumentException("a strided slice needs " + host + " in host memory, not " + whole);
        }
        Buffer<T> part = dense.slice(0, shape.count());
        if (updates) {
            frame.run.download(frame.resolve(part), range, bytes -> shape.scatter(Span.of(host.type(), bytes), whole));
            return;
        }
        if (whole.kind() == MemoryKind.DEVICE || frame.run.mayBeWritten(range)) {
            frame.run.timeline.reach(frame.run.timeline.mark(0));
        }
        upload(part, (_, bytes) -> shape.gather(whole, Span.of(host.type(), bytes)))
                .run(frame);
    }

    @Override
    void declare(Liveness liveness) {
        liveness.step();
        liveness.read(updates ? dense : host);
        liveness.update(updates ? host : dense);
    }
}
