package dev.gyre.runtime.tensor;

import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Shape;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Thunk;
import java.util.List;

/**
 * {@code C = alpha * A·B + beta * C} for tensors, given by index labels as in {@code "rbmk,rbkn->bmn"}: a letter for each
 * index of A, B and C. Labels that C lacks are summed; labels in all three are batch indices. It is immutable.
 *
 * <p>The elements are all {@code double}, {@code float}, {@code long} (wrapping) or complex; with a complex C, A or B may
 * be {@code double}. C is not read if beta is zero, nor A and B if alpha is. C may not overlap A or B.
 */
public final class Contraction {
    final Labels labels;
    final Shape a;
    final Shape b;
    final Shape c;
    final Nest nest;

    private Contraction(Labels labels, Shape a, Shape b, Shape c) {
        this.labels = labels;
        this.a = a;
        this.b = b;
        this.c = c;
        nest = Nest.of(labels, a, b, c);
    }

    /**
     * Checks the labels against the shapes. There may be up to 32 different labels.
     *
     * @throws IllegalArgumentException if they do not agree, or two elements of C might share memory
     */
    public static Contraction of(String labels, Shape a, Shape b, Shape c) {
        return new Contraction(Labels.parse(labels), a, b, c);
    }

    /** What contracts tensors on a GPU of this machine, for people to read. */
    public static String gpuImplementation() {
        return Cublas.find()
                .map(cublas -> cublas + " for floating point, Gyre's kernel for integers")
                .orElse("Gyre's kernel (cuBLAS is not in use)");
    }

    Contraction withShapes(Shape a, Shape b, Shape c) {
        return new Contraction(labels, a, b, c);
    }

    /**
     * Queues the contraction of spans that the stream's device can reach. Any scratch comes from its pool.
     *
     * @throws IndexOutOfBoundsException if a span is too short for its shape
     */
    public <T> void enqueue(Stream stream, T alpha, Span<?> a, Span<?> b, T beta, Span<T> c) {
        enqueueScaled(stream, Factor.of(alpha), a, b, Factor.of(beta), c);
    }

    void check(Span<?> a, Span<?> b, Span<?> c) {
        Span<?> written = this.c.within(c);
        if (written.overlaps(this.a.within(a)) || written.overlaps(this.b.within(b))) {
            throw new IllegalArgumentException("in " + labels + ", the result overlaps an input");
        }
    }

    void enqueueScaled(Stream stream, Factor alpha, Span<?> a, Span<?> b, Factor beta, Span<?> c) {
        NumberKind arithmetic = NumberKind.of(a.type(), b.type(), c.type());
        check(a, b, c);
        List.of(a, b, c).forEach(stream::uses);
        if (this.c.count() == 0) {
            return;
        }
        BoundContraction job = new BoundContraction(
                        arithmetic,
                        alpha.isZero() ? nest.withNothingToSum() : nest,
                        alpha,
                        new BoundContraction.Tensor(a, this.a.offset()),
                        new BoundContraction.Tensor(b, this.b.offset()),
                        beta,
                        new BoundContraction.Tensor(c, this.c.offset()))
                .normalised();
        switch (stream) {
            case HostStream host -> host.launch("contraction " + labels, List.of(a, b, c), new HostContraction(job));
            case CudaStream cuda -> {
                if (!CublasContraction.tryEnqueue(cuda, job)) {
                    CudaContraction.enqueue(cuda, job);
                }
            }
        }
    }

    /** The contraction as a step of a plan, on buffers that the device can reach. */
    public <T> Thunk thunk(T alpha, Buffer<?> a, Buffer<?> b, T beta, Buffer<T> c) {
        NumberKind.of(a.type(), b.type(), c.type());
        return Thunk.kernel(
                "contraction " + labels,
                List.of(a, b, c),
                frame -> enqueue(frame.stream(), alpha, frame.span(a), frame.span(b), beta, frame.span(c)));
    }

    /**
     * The contraction of buffers in host memory, of any size, block by block: the next blocks are uploaded while the
     * device works on these. It reports multiply-adds as progress.
     *
     * @param memory the most bytes of device memory for the blocks: at least 1,280
     */
    public <T> Thunk blockedThunk(T alpha, Buffer<?> a, Buffer<?> b, T beta, Buffer<T> c, long memory) {
        NumberKind.of(a.type(), b.type(), c.type());
        return new Blocking(this, a.type(), b.type(), c.type(), memory).thunk(alpha, a, b, beta, c);
    }

    @Override
    public String toString() {
        return labels.toString();
    }
}
