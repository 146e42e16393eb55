package dev.gyre.runtime.plan;

import dev.gyre.runtime.MemoryKind;
import dev.gyre.runtime.Span;

/**
 * Copies between two buffers of one size that do not overlap. From the host into a staged buffer it goes by the upload
 * stream. From a GPU to the host it goes by pinned memory, and is delivered when something needs it or the run ends.
 */
final class CopyThunk<T> extends Thunk {
    /** A larger download goes in pieces and waits: pinning so much memory would cost more than overlapping gains. */
    private static final long LARGEST_DEFERRED = 256L << 20;

    private final Buffer<T> source;
    private final Buffer<T> target;

    CopyThunk(Buffer<T> source, Buffer<T> target) {
        this.source = source;
        this.target = target;
    }

    @Override
    void run(Frame frame) {
        Span<T> from = frame.resolve(source);
        if (target.isStaged() && from.kind() != MemoryKind.DEVICE) {
            frame.run.uploadStaged(
                    frame, target, frame.run.mayBeWritten(from), (stream, to) -> stream.copy(from, sized(from, to)));
            return;
        }
        Span<T> to = sized(from, frame.resolve(target));
        if (!from.isHostAccessible() && to.kind() == MemoryKind.HOST && from.bytes() <= LARGEST_DEFERRED) {
            frame.run.download(from, to, bytes -> to.segment().copyFrom(bytes));
        } else {
            frame.stream().copy(from, to);
        }
    }

    private Span<T> sized(Span<T> from, Span<T> to) {
        if (from.count() != to.count()) {
            throw new IllegalArgumentException(
                    "cannot copy " + from.count() + " elements of " + source + " to " + to.count() + " of " + target);
        }
        return to;
    }

    @Override
    void declare(Liveness liveness) {
        liveness.step();
        liveness.read(source);
        liveness.overwrite(target);
    }
}
