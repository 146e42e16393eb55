package dev.gyre.runtime.tensor;

import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.OutOfDeviceMemoryException;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.tensor.BoundContraction.Tensor;
import dev.gyre.runtime.tensor.Cublas.Matrix;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A contraction as strided, batched matrix products. A tensor that does not lie as one is first permuted into scratch,
 * which is freed in stream order. cuBLAS is column-major, so it computes the transpose: C' = B' A'.
 */
final class CublasContraction {
    /** Up to this many steps of the outer summed loops each get a call, which is cheaper than permuting. */
    private static final int MOST_STEPS = 8;

    /** A tensor as a batch of matrices, whose rows are the index that cuBLAS wants to have stride 1. */
    private record Operand(Tensor tensor, ToLongFunction<Axis> stride, Axes batch, Axes columns, Axes rows) {
        /** How it lies, from {@code shift} elements past its origin, if cuBLAS can take that. */
        Optional<Matrix> matrix(long shift) {
            OptionalLong between = batch.singleStride(stride);
            OptionalLong across = columns.singleStride(stride);
            OptionalLong down = rows.singleStride(stride);
            if (between.orElse(-1) < 0 || across.isEmpty() || down.isEmpty()) {
                return Optional.empty();
            }
            long address =
                    tensor.pointer().address() + shift * tensor.span().type().bytes();
            long plain = leading(rows.size(), down.getAsLong(), columns.size(), across.getAsLong());
            long transposed = leading(columns.size(), across.getAsLong(), rows.size(), down.getAsLong());
            return plain == 0 && transposed == 0
                    ? Optional.empty()
                    : Optional.of(
                            new Matrix(address, plain == 0, plain == 0 ? transposed : plain, between.getAsLong()));
        }

        private static long leading(long rows, long down, long columns, long across) {
            return rows > 1 && down != 1 ? 0 : columns == 1 ? rows : across >= rows ? across : 0;
        }

        /** The loops over its elements, with its own strides for A and dense ones for B. */
        Axes toDense() {
            List<Axis> loops = new ArrayList<>();
            long dense = 1;
            for (Axes group : List.of(rows, columns, batch)) {
                for (Axis axis : group.list().reversed()) {
                    loops.addFirst(new Axis(axis.extent(), stride.applyAsLong(axis), dense, 0));
                    dense *= axis.extent();
                }
            }
            return new Axes(loops);
        }

        Matrix dense(Tensor copy) {
            return new Matrix(copy.pointer().address(), false, rows.size(), rows.size() * columns.size());
        }
    }

    private CublasContraction() {}

    /** Queues nothing, and says so, if cuBLAS is absent, has no such product, or the scratch does not fit. */
    static boolean tryEnqueue(CudaStream stream, BoundContraction job) {
        Nest nest = job.nest();
        boolean onDevice = List.of(job.a(), job.b(), job.c()).stream()
                .noneMatch(t -> t.span().isHostAccessible());
        if (job.arithmetic() == NumberKind.I64
                || nest.k().size() == 0
                || !onDevice
                || Cublas.find().isEmpty()) {
            return false;
        }
        List<Axis> summed = nest.k().list();
        Axes inner = new Axes(summed.subList(Math.max(0, summed.size() - 1), summed.size()));
        Axes outer = new Axes(summed.subList(0, Math.max(0, summed.size() - 1)));
        boolean stepwise =
                outer.size() <= MOST_STEPS && inPlace(job, left(job, inner)) && inPlace(job, right(job, inner));
        Axes k = stepwise ? inner : nest.k();
        Operand left = left(job, k);
        Operand right = right(job, k);
        Operand result = new Operand(job.c(), Axis::c, nest.batch(), nest.m(), nest.n());
        boolean resultInPlace = result.matrix(0)
                .filter(c -> !c.transposed()
                        && (nest.batch().size() == 1
                                || c.batchStride() >= c.leading() * nest.m().size()))
                .isPresent();
        try (Scratch scratch = stream.scratch()) {
            Tensor copyLeft;
            Tensor copyRight;
            Tensor copyResult;
            try {
                copyLeft = inPlace(job, left) ? null : allocate(scratch, job, left);
                copyRight = inPlace(job, right) ? null : allocate(scratch, job, right);
                copyResult = resultInPlace ? null : allocate(scratch, job, result);
            } catch (OutOfDeviceMemoryException | IllegalArgumentException tooLarge) {
                return false;
            }
            permuteIn(stream, left, copyLeft);
            permuteIn(stream, right, copyRight);
            permuteIn(stream, result, job.beta().isZero() ? null : copyResult);
            long[] sizes = {
                nest.n().size(), nest.m().size(), k.size(), nest.batch().size()
            };
            for (long step = 0; step < (stepwise ? outer.size() : 1); step++) {
                Cublas.find()
                        .orElseThrow()
                        .multiply(
                                stream,
                                job.arithmetic(),
                                sizes,
                                job.alpha(),
                                matrix(left, copyLeft, outer.offset(step, Axis::b)),
                                matrix(right, copyRight, outer.offset(step, Axis::a)),
                                step == 0 ? job.beta() : Factor.ONE,
                                matrix(result, copyResult, 0));
            }
            if (copyResult != null) {
                CudaContraction.permute(stream, result.toDense().swapped(), copyResult, job.c());
            }
        }
        return true;
    }

    private static Operand left(BoundContraction job, Axes k) {
        return new Operand(job.b(), Axis::b, job.nest().batch(), k, job.nest().n());
    }

    private static Operand right(BoundContraction job, Axes k) {
        return new Operand(job.a(), Axis::a, job.nest().batch(), job.nest().m(), k);
    }

    /** A real input of a complex product is widened as it is permuted. */
    private static boolean inPlace(BoundContraction job, Operand input) {
        return input.tensor().arithmetic() == job.arithmetic()
                && input.matrix(0).isPresent();
    }

    private static Tensor allocate(Scratch scratch, BoundContraction job, Operand operand) {
        return new Tensor(
                scratch.allocate(job.c().span().type(), operand.toDense().size()), 0);
    }

    private static void permuteIn(CudaStream stream, Operand operand, @Nullable Tensor copy) {
        if (copy != null) {
            CudaContraction.permute(stream, operand.toDense(), operand.tensor(), copy);
        }
    }

    private static Matrix matrix(Operand operand, @Nullable Tensor copy, long shift) {
        return copy != null ? operand.dense(copy) : operand.matrix(shift).orElseThrow();
    }
}
