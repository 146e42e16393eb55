package dev.gyre.bench;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.function.Consumer;

/** The product {@code c = a b} of square matrices, by a direct call of a BLAS. */
record DirectBlas(int side, Span<Double> a, Span<Double> b, Span<Double> c, Row row) {
    /** Times, checks and reports one way to queue the product. */
    @FunctionalInterface
    interface Row {
        void measure(String name, Runnable queue);
    }

    /** Measures OpenBLAS on as many threads as the device has, if it is installed. */
    void openBlas(HostStream host) {
        Rival.find("libopenblas.so.0", "libopenblas.dylib").ifPresent(blas -> openBlas(blas, host));
    }

    private void openBlas(Rival blas, HostStream host) {
        int rowMajor = 101;
        int plain = 111;
        MethodHandle threads = blas.function("openblas_set_num_threads", JAVA_INT);
        MethodHandle gemm = blas.function(
                "cblas_dgemm",
                JAVA_INT,
                JAVA_INT,
                JAVA_INT,
                JAVA_INT,
                JAVA_INT,
                JAVA_INT,
                JAVA_DOUBLE,
                JAVA_LONG,
                JAVA_INT,
                JAVA_LONG,
                JAVA_INT,
                JAVA_DOUBLE,
                JAVA_LONG,
                JAVA_INT);
        Rival.Calls multiply = () -> {
            threads.invoke(host.device().threads());
            gemm.invoke(
                    rowMajor,
                    plain,
                    plain,
                    side,
                    side,
                    side,
                    1.0,
                    a.address(),
                    side,
                    b.address(),
                    side,
                    0.0,
                    c.address(),
                    side);
            return 0;
        };
        row.measure("openblas-f64", () -> host.launch("dgemm", List.of(a, b, c), _ -> Rival.check(multiply)));
    }

    /** Measures cuBLAS, if it is on the library path. */
    void cublas(CudaStream cuda) {
        Rival.find("libcublas.so.13", "libcublas.so.12").ifPresent(blas -> cublas(blas, cuda));
    }

    /** cuBLAS is column-major, so it is given the factors in the other order. */
    private void cublas(Rival blas, CudaStream cuda) {
        MethodHandle create = blas.function("cublasCreate_v2", JAVA_LONG);
        MethodHandle setStream = blas.function("cublasSetStream_v2", JAVA_LONG, JAVA_LONG);
        MethodHandle destroy = blas.function("cublasDestroy_v2", JAVA_LONG);
        MethodHandle gemm = blas.function(
                "cublasDgemm_v2",
                JAVA_LONG,
                JAVA_INT,
                JAVA_INT,
                JAVA_INT,
                JAVA_INT,
                JAVA_INT,
                JAVA_LONG,
                JAVA_LONG,
                JAVA_INT,
                JAVA_LONG,
                JAVA_INT,
                JAVA_LONG,
                JAVA_LONG,
                JAVA_INT);
        Consumer<Rival.Calls> call = calls -> Rival.check(() -> cuda.callLibrary("cuBLAS", () -> Rival.check(calls)));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment created = arena.allocate(JAVA_LONG);
            long one = arena.allocateFrom(JAVA_DOUBLE, 1).address();
            long zero = arena.allocateFrom(JAVA_DOUBLE, 0).address();
            call.accept(() -> (int) create.invokeExact(created.address()));
            long handle = created.get(JAVA_LONG, 0);
            try {
                call.accept(() -> (int) setStream.invokeExact(handle, cuda.handle()));
                row.measure(
                        "cublas-f64",
                        () -> call.accept(() -> (int) gemm.invokeExact(
                                handle,
                                0,
                                0,
                                side,
                                side,
                                side,
                                one,
                                b.address(),
                                side,
                                a.address(),
                                side,
                                zero,
                                c.address(),
                                side)));
            } finally {
                call.accept(() -> (int) destroy.invokeExact(handle));
            }
        }
    }
}
