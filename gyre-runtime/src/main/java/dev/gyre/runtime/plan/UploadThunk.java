package dev.gyre.runtime.plan;

import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;

/** Has host code fill pinned memory, and queues its copy to a buffer. It waits only if pinned memory runs short. */
final class UploadThunk extends Thunk {
    private final Buffer<?> target;
    private final Transfer producer;

    UploadThunk(Buffer<?> target, Transfer producer) {
        this.target = target;
        this.producer = producer;
    }

    @Override
    void run(Frame frame) {
        if (target.isStaged()) {
            frame.run.uploadStaged(frame, target, false, (stream, to) -> send(frame, stream, to));
        } else {
            send(frame, frame.stream(), frame.resolve(target));
        }
    }

    private <T> void send(Frame frame, Stream stream, Span<T> to) {
        try (Scratch scratch = stream.scratch()) {
            Span<T> pinned = scratch.pinned(to.type(), to.count());
            producer.apply(frame, pinned.segment());
            stream.copy(pinned, to);
        }
    }

    @Override
    void declare(Liveness liveness) {
        liveness.step();
        liveness.overwrite(target);
    }
}
