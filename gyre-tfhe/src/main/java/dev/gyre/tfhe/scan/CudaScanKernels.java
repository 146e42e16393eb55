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
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Scans on a GPU. For each slice of a block, {@link CudaExpansion} makes the rows' leaves, {@link CudaPartners} those of
 * their partners, and scan_rows.cu runs the steps. */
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
                + CudaPartners.bytes(program, CudaPartners.nodes(program, slice, memory))
                + ElementType.DOUBLE.bytes((long) program.hiddenLeaves().size() * CudaScanKey.NODE)
                + INT.bytes(farWords(program, slice)
                        + ScanCode.steps(program).length
                        + ScanCode.roots(program.leaves()).length);
    }

    @Override
    public Kernels.Hold hold(Stream stream) {
        return lease(stream)::close;
    }

    @Override
    public void run(Stream stream, ScanBatch batch) {
        if (batch.rows().isEmpty()) return;
        try (Lease<CudaScanKey> lease = lease(stream);
                Scratch scratch = stream.scratch()) {
            Launches launches = new Launches((CudaStream) stream, scratch, lease.value(), batch);
            long before = 0;
            for (int block = 0;
                    block < batch.rows().size();
                    before += batch.rows().get(block++)) {
                launches.block(block, before);
            }
        }
    }

    /** Queues one batch, in its scratch memory. */
    private final class Launches {
        private final CudaStream stream;
        private final CudaScanKey resident;
        private final ScanBatch batch;
        private final ScanProgram program;
        private final int slice;
        private final CudaExpansion expansion;
        private final CudaPartners partners;
        private final Span<Integer> code, far;
        private final Span<Double> hidden;

        Launches(CudaStream stream, Scratch scratch, CudaScanKey resident, ScanBatch batch) {
            this.stream = stream;
            this.resident = resident;
            this.batch = batch;
            program = batch.program();
            slice = CudaExpansion.slice(program, batch.placements().count() / 2, memory);
            CudaSplits splits = new CudaSplits(stream, resident, sharedBytes);
            expansion = new CudaExpansion(splits, scratch, program, slice);
            partners = new CudaPartners(splits, scratch, program, CudaPartners.nodes(program, slice, memory));
            code = scratch.upload(Span.of(ScanCode.steps(program)));
            far = scratch.allocate(INT, farWords(program, slice));
            hidden = scratch.upload(Span.of(CudaScanKey.asLeaves(batch.hidden().spectra(program.hiddenLeaves()))));
        }

        /** {@code before} counts the rows of the earlier blocks. */
        void block(int block, long before) {
            List<ScanBatch.Partners> joined = batch.partnersOf(block);
            int end = batch.rows().get(block);
            List<CudaPartners.Window> windows = new ArrayList<>();
            for (int row = 0; row < end; row += slice) {
                windows.addAll(partners.windows(joined, row, Math.min(slice, end - row)));
            }
            expansion.start(batch.planes().slice(batch.planeAt(block, 0), batch.planeAt(1, 0)));
            try (Scratch scratch = stream.scratch()) {
                Span<Integer> picks = scratch.upload(Span.of(windows.stream()
                        .flatMapToInt(window -> partners.picks(window, joined))
                        .toArray()));
                long rowWords = (long) program.leaves().size() * CudaScanKey.NODE;
                for (CudaPartners.Window window : windows) {
                    int first = window.first(), inSlice = first % slice;
                    if (inSlice == 0) expansion.expand(first, Math.min(slice, end - first));
                    picks = partners.expand(window, joined, picks);
                    long places = (long) window.rows() * program.partners();
                    rows(
                            expansion.leaves().slice(inSlice * rowWords, window.rows() * rowWords),
                            picks.slice(0, places),
                            batch.placements().slice(2 * (before + first), 2L * window.rows()));
                    picks = picks.slice(places, picks.count() - places);
                }
            }
        }

        private void rows(Span<Double> leaves, Span<Integer> places, Span<Integer> placements) {
            int rows = (int) placements.count() / 2;
            stream.launch(
                    KernelImages.kernel(device, "scan_rows"),
                    Grid.of(atOnce(rows), THREADS).withSharedBytes(WORKING_BYTES + near() * REGISTER_BYTES),
                    code,
                    program.steps().size(),
                    leaves,
                    program.leaves().size(),
                    hidden,
                    partners.leaves(),
                    places,
                    program.partners(),
                    placements,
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
