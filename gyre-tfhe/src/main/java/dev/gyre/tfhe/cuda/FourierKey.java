package dev.gyre.tfhe.cuda;

import static dev.gyre.runtime.ElementType.COMPLEX;

import dev.gyre.runtime.Complex;
import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Residence;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.GlweShape;

/**
 * A bootstrap key on the card, in the two orders of {@code ggsw_layout.cuh}.
 *
 * @param throughput empty unless the throughput kernel can use this key on this card
 */
record FourierKey(int n, int baseLog, boolean multiBit, Span<Complex> spread, Span<Complex> throughput) {
    static final int MAX_DIMENSION = 1024;

    /** Complex values in one GGSW. */
    static final long GGSW = 4096;

    /** The mask words that one step of a multi-bit rotation takes. */
    static final int GROUP_SIZE = 4;

    private static final int THROUGHPUT_BASE_LOG = 23;
    private static final GlweShape SHAPE = new GlweShape(1, 2048);

    static void requireSupported(BootstrapKey key) {
        if (!key.shape().equals(SHAPE)
                || key.decomposition().levels() != 1
                || key.inputDimension() > MAX_DIMENSION
                || (key.groupSize() != 1 && key.groupSize() != GROUP_SIZE)) {
            throw new IllegalArgumentException("the GPU bootstraps with k = 1, N = 2048, one level, n up to "
                    + MAX_DIMENSION + " and groups of 1 or 4, not with " + key.shape() + ", " + key.decomposition()
                    + ", n = " + key.inputDimension() + " and groups of " + key.groupSize());
        }
        // An external product must fit 63 bits. With these bases that is 24 standard deviations.
        int widest = key.groupSize() == 1 ? 24 : 22;
        if (key.decomposition().baseLog() > widest) {
            throw new IllegalArgumentException("the GPU bootstraps this kind of key with digits of at most " + widest
                    + " bits, not " + key.decomposition().baseLog());
        }
    }

    static long bytes(CudaDevice device, int n, int groupSize, Decomposition digits) {
        long ggsws = groupSize == 1 ? n : (long) (n / groupSize) << groupSize;
        return COMPLEX.bytes(ggsws * GGSW) * (hasBothOrders(device, groupSize, digits) ? 2 : 1);
    }

    static FourierKey load(Residence residence, BootstrapKey key) {
        CudaStream stream = (CudaStream) residence.stream();
        boolean both = hasBothOrders(stream.device(), key.groupSize(), key.decomposition());
        Span<Complex> spread = residence.allocate(COMPLEX, key.ggswCount() * GGSW);
        Span<Complex> throughput = residence.allocate(COMPLEX, both ? spread.count() : 0);
        SeedExpansion.inPieces(stream, key.rows(), key.rowsPerGgsw(), (rows, firstRow) -> {
            long first = firstRow / key.rowsPerGgsw();
            long count = rows.count() / SHAPE.words() / key.rowsPerGgsw();
            stream.launch(
                    KernelImages.kernel(stream.device(), "bootstrap_key"),
                    Grid.of(count, 2, 512),
                    rows,
                    spread.slice(first * GGSW, count * GGSW),
                    both ? throughput.slice(first * GGSW, count * GGSW) : 0L);
        });
        return new FourierKey(
                key.inputDimension(), key.decomposition().baseLog(), key.groupSize() > 1, spread, throughput);
    }

    private static boolean hasBothOrders(CudaDevice device, int groupSize, Decomposition digits) {
        return groupSize == 1
                && digits.baseLog() == THROUGHPUT_BASE_LOG
                && RotationKernel.THROUGHPUT.runsOn(device.properties());
    }
}
