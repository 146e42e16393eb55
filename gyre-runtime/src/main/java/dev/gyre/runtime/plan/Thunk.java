package dev.gyre.runtime.plan;

import dev.gyre.runtime.Shape;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One step of a {@link Plan}. A thunk is immutable: all that changes lives in the execution. Thunks queue work and go on,
 * waiting only to read a value from the device or to keep from running far ahead of it.
 */
public abstract sealed class Thunk
        permits KernelThunk,
                InspectThunk,
                CopyThunk,
                StridedSliceThunk,
                FillThunk,
                UploadThunk,
                DownloadThunk,
                SequenceThunk,
                WhileThunk,
                ConditionalThunk,
                ProgressThunk {
    /** Host code that fills an upload, or takes a download. */
    @FunctionalInterface
    public interface Transfer {
        /** {@code bytes} is pinned memory of the buffer's size, valid until this returns. */
        void apply(Frame frame, MemorySegment bytes);
    }

    Thunk() {}

    /**
     * Code that queues any work on {@link Frame#stream()}.
     *
     * @param name what an error calls it
     * @param buffers all that it reads or writes
     */
    public static Thunk kernel(String name, List<? extends Buffer<?>> buffers, Consumer<Frame> launch) {
        return kernel(name, buffers, List.of(), launch);
    }

    /**
     * As {@link #kernel(String, List, Consumer)}.
     *
     * @param overwrites further buffers, whose earlier contents nobody needs any more. That lets temporaries inside a
     *     loop share memory.
     */
    public static Thunk kernel(
            String name,
            List<? extends Buffer<?>> buffers,
            List<? extends Buffer<?>> overwrites,
            Consumer<Frame> launch) {
        return new KernelThunk(name, List.copyOf(buffers), List.copyOf(overwrites), launch);
    }

    /** Host code that looks at its buffers' spans, say to check their sizes, and writes none. What it throws ends the run. */
    public static Thunk inspect(List<? extends Buffer<?>> buffers, Consumer<Frame> check) {
        return new InspectThunk(List.copyOf(buffers), check);
    }

    /** Copies between buffers of one size. From the host to a {@linkplain Buffer#staged staged} buffer, it overlaps. */
    public static <T> Thunk copy(Buffer<T> source, Buffer<T> target) {
        return new CopyThunk<>(source, target);
    }

    /** Sets every element to {@code value}. */
    public static <T> Thunk fill(Buffer<T> target, T value) {
        return new FillThunk<>(target, value);
    }

    /** Fills {@code slice} from {@code source} at an offset. To clamp, copy from a {@link Buffer#clampedSlice}. */
    public static <T> Thunk dynamicSlice(Buffer<T> source, Scalar offset, Buffer<T> slice) {
        return copy(source.slice(offset, slice.count()), slice);
    }

    /** Copies a view of {@code source}, which is in host memory, to the start of {@code slice} in dense order. */
    public static <T> Thunk dynamicSlice(Buffer<T> source, Function<Frame, Shape> view, Buffer<T> slice) {
        return new StridedSliceThunk<>(source, view, slice, false);
    }

    /** Copies the start of {@code update}, in dense order, to a view of {@code target}, which is in host memory. */
    public static <T> Thunk dynamicUpdateSlice(Buffer<T> target, Function<Frame, Shape> view, Buffer<T> update) {
        return new StridedSliceThunk<>(target, view, update, true);
    }

    /** Writes {@code update} into {@code target} at an offset. To clamp, copy to a {@link Buffer#clampedSlice}. */
    public static <T> Thunk dynamicUpdateSlice(Buffer<T> target, Scalar offset, Buffer<T> update) {
        return copy(update, target.slice(offset, update.count()));
    }

    /**
     * Uploads what {@code producer} writes. It runs while the device is still busy with earlier thunks, and so does the
     * transfer if the target is {@linkplain Buffer#staged staged}.
     */
    public static Thunk upload(Buffer<?> target, Transfer producer) {
        return new UploadThunk(target, producer);
    }

    /** Gives a buffer's contents to {@code consumer} when they arrive: in order, on the execution's thread. */
    public static Thunk download(Buffer<?> source, Transfer consumer) {
        return new DownloadThunk(source, consumer);
    }

    /** Runs the steps in order. */
    public static Thunk sequence(Thunk... steps) {
        return sequence(List.of(steps));
    }

    /** Runs the steps in order. */
    public static Thunk sequence(List<Thunk> steps) {
        return new SequenceThunk(List.copyOf(steps));
    }

    /** Runs the body with {@code index} at 0, 1 and so on below {@code trips}, which is evaluated once. */
    public static Thunk repeat(Variable index, Scalar trips, Thunk body) {
        return new WhileThunk(index, new WhileThunk.Counted(trips), body);
    }

    /**
     * Runs {@code condition}, then the body unless {@code predicate} is zero, and again. {@code index} counts from 0.
     * The predicate is usually {@link Scalar#readInt} of a buffer that the condition writes.
     */
    public static Thunk whileLoop(Variable index, Thunk condition, Scalar predicate, Thunk body) {
        return new WhileThunk(index, new WhileThunk.Tested(condition, predicate), body);
    }

    /** Runs {@code then} unless the predicate is zero. */
    public static Thunk conditional(Scalar predicate, Thunk then, Thunk otherwise) {
        return conditional(predicate.combine(Scalar.of(0), (p, zero) -> p == zero ? 1 : 0), List.of(then, otherwise));
    }

    /** Runs the branch with this index. An index with no branch fails the run. */
    public static Thunk conditional(Scalar index, List<Thunk> branches) {
        return new ConditionalThunk(index, List.copyOf(branches));
    }

    /**
     * Adds {@code units} to the execution's progress when the device gets here. These also pace a run, so that a GPU
     * is given about a second of work ahead and a cancellation takes no longer.
     */
    public static Thunk progress(Scalar units) {
        return new ProgressThunk(units);
    }

    abstract void run(Frame frame);

    /** Reports the buffers that it touches, in the order in which it runs. */
    abstract void declare(Liveness liveness);
}
