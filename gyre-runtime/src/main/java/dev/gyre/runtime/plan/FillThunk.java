package dev.gyre.runtime.plan;

/** Sets every element of a buffer. It waits only if a GPU is asked to fill host memory. */
final class FillThunk<T> extends Thunk {
    private final Buffer<T> target;
    private final T value;

    FillThunk(Buffer<T> target, T value) {
        this.target = target;
        this.value = value;
    }

    @Override
    void run(Frame frame) {
        frame.stream().fill(frame.resolve(target), value);
    }

    @Override
    void declare(Liveness liveness) {
        liveness.step();
        liveness.overwrite(target);
    }
}
