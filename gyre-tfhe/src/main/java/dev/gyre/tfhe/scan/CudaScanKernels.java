package dev.gyre.tfhe.scan;

import static dev.gyre.runtime.ElementType.INT;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.cuda.KernelImages;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.function.Supplier;

/** Scans on a GPU. For each slice of a block, {@link CudaExpansion} makes the leaves and scan_rows.cu runs the steps. */
public final class CudaScanKernels implements ScanKernels {
    // As in scan_rows.cu.
    private static final int THREADS = 128;
    private static final int WORKING_BYTES = 65_536;

    private static final int REGISTER_BYTES = Total.WORDS * Integer.BYTES;

    /** With this many registers in shared memory, two rows fit one of Hopper's multiprocessors. */
    private static final int MOST_NEAR_REGISTERS = 3;

    private final CudaDevice device;
    private final Supplier<ScanKey> key;
    private final int sharedBytes;
    private final long memory;

    public CudaScanKernels(CudaDevice device, Supplier<ScanKey> key) {
        this(
                device,
                key,
                device.properties().sharedMemoryPerBlock(),
                device.memory().limit());
    }

    /** Kernels that act as on a card with less shared memory and less memory, for tests. */
    CudaScanKernels(CudaDevice device, Supplier<ScanKey> key, int sharedBytes, long memory) {
        this.device = device;
        this.key = key;
        this.sharedBytes = sharedBytes;
        this.memory = memory;
    }

    @Override
    public long keyBytes() {
        return CudaScanKey.BYTES;
    }

    @Override
    public long scratchBytes(ScanProgram program, long rows) {
        int slice = CudaExpansion.slice(program, rows, memory);
        return CudaExpansion.bytes(program, slice)
                + ElementType.DOUBLE.bytes((long) program.hiddenLeaves().size() * CudaScanKey.NODE)
                + INT.bytes(farWords(program, slice) + ScanCode.steps(program).length + ScanCode.roots(program).length);
    }

    @Override
    public Kernels.Hold hold(Stream stream) {
        return lease(stream)::close;
    }

    @Override
    public void run(Stream anyStream, ScanBatch batch) {
        if (batch.rows().isEmpty()) return;
        CudaStream stream = (CudaStream) anyStream;
        ScanProgram program = batch.program();
        int slice = CudaExpansion.slice(program, batch.placements().count() / 2, memory);
        try (Lease<CudaScanKey> lease = lease(stream);
                Scratch scratch = stream.scratch()) {
            CudaScanKey resident = lease.value();
            CudaExpansion expansion = new CudaExpansion(stream, scratch, resident, program, slice, sharedBytes);
            Span<Integer> code = scratch.upload(Span.of(ScanCode.steps(program)));
            Span<Integer> far = scratch.allocate(INT, farWords(program, slice));
            Span<Double> hidden =
                    scratch.upload(Span.of(CudaScanKey.asLeaves(batch.hidden().spectra(program.hiddenLeaves()))));
            long before = 0;
            for (int block = 0;
                    block < batch.rows().size();
                    before += batch.rows().get(block++)) {
                expansion.start(batch.planes().slice(batch.planeAt(block, 0), batch.planeAt(1, 0)));
                for (int row = 0, end = batch.rows().get(block); row < end; row += slice) {
                    int rows = Math.min(slice, end - row);
                    stream.launch(
                            KernelImages.kernel(device, "scan_rows"),
                            Grid.of(atOnce(rows), THREADS).withSharedBytes(WORKING_BYTES + near() * REGISTER_BYTES),
                            code,
                            program.steps().size(),
                            expansion.expand(row, rows),
                            program.leaves().size(),
                            hidden,
                            batch.placements().slice(2 * (before + row), 2L * rows),
                            rows,
                            resident.square(),
                            resident.twiddles(),
                            near(),
                            far,
                            far(program),
                            batch.totals(),
                            batch.slots(),
                            program.outputs());
                }
            }
        }
    }

    private Lease<CudaScanKey> lease(Stream stream) {
        return device.cache().lease(key.get().hash(), CudaScanKey.class, stream, r -> CudaScanKey.load(key.get(), r));
    }

    /** How many of so many rows the card works on at once. */
    private int atOnce(int rows) {
        return Math.min(rows, 2 * device.properties().multiprocessors());
    }

    private int near() {
        return Math.min(MOST_NEAR_REGISTERS, (sharedBytes - WORKING_BYTES) / REGISTER_BYTES);
    }

    /** How many of a row's registers are in global memory. */
    private int far(ScanProgram program) {
        return Math.max(0, program.registers() - near());
    }

    private long farWords(ScanProgram program, int slice) {
        return (long) atOnce(slice) * far(program) * Total.WORDS;
    }
}
