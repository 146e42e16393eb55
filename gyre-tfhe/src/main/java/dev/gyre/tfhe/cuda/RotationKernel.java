package dev.gyre.tfhe.cuda;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.CudaProperties;
import dev.gyre.runtime.Grid;
import java.util.List;
import java.util.Locale;

/** The blind rotation kernels. Each is in the file {@code rotate_NAME.cu}, which asserts its shared memory's size. */
public enum RotationKernel {
    /** Two warps a ciphertext and four ciphertexts a multiprocessor: the fastest when there are that many. */
    THROUGHPUT(90, 4, 1, 256, 228_896, 4),
    /** Two blocks a ciphertext, one for each polynomial: the fastest while multiprocessors would stand idle. */
    PAIRED(90, 1, 2, 128, 57_408, 1),
    /** Four warps a ciphertext, with the key brought by the copy engine. */
    LATENCY(90, 1, 1, 128, 114_704, 2),
    /** The same with plain loads and little shared memory. */
    PORTABLE(80, 1, 1, 128, 49_168, 2);

    /** The 32-bit words in which an accumulator rests between launches. */
    static final long ACCUMULATOR_WORDS = 4096;

    private final int capability;
    private final int perBlock;
    private final int cluster;
    private final int threads;
    private final int sharedBytes;
    private final int perMultiprocessor;

    RotationKernel(int capability, int perBlock, int cluster, int threads, int sharedBytes, int perMultiprocessor) {
        this.capability = capability;
        this.perBlock = perBlock;
        this.cluster = cluster;
        this.threads = threads;
        this.sharedBytes = sharedBytes;
        this.perMultiprocessor = perMultiprocessor;
    }

    public boolean runsOn(CudaProperties card) {
        return card.computeCapability() >= capability && card.sharedMemoryPerBlock() >= sharedBytes;
    }

    /** This, or what stands in for {@link #THROUGHPUT}, which takes only classical keys with digits of 23 bits. */
    RotationKernel forAnyKey() {
        return this == THROUGHPUT ? LATENCY : this;
    }

    /** How many ciphertexts the card rotates at once. */
    int wave(CudaProperties card) {
        return perMultiprocessor * card.multiprocessors() / cluster;
    }

    /** The first of the kernels that rotates so many ciphertexts at once, or else the last. */
    static RotationKernel choose(List<RotationKernel> kernels, int ciphertexts, CudaProperties card) {
        return kernels.stream()
                .filter(kernel -> ciphertexts <= kernel.wave(card))
                .findFirst()
                .orElse(kernels.getLast());
    }

    int perBlock() {
        return perBlock;
    }

    Grid grid(int ciphertexts) {
        return Grid.of((long) cluster * Math.ceilDiv(ciphertexts, perBlock), threads)
                .withSharedBytes(sharedBytes);
    }

    CudaKernel classical(CudaDevice device) {
        return KernelImages.kernel(device, "rotate_" + this);
    }

    /** The form for multi-bit keys, which {@link #THROUGHPUT} lacks. */
    CudaKernel bundled(CudaDevice device) {
        return KernelImages.kernel(device, "rotate_" + this, "rotate_" + this + "_bundled");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
