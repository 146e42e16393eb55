package dev.gyre.tfhe.cpu;

import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.ContentHash;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.scan.ScanBatch;
import dev.gyre.tfhe.scan.ScanKernels;
import dev.gyre.tfhe.scan.ScanKey;
import dev.gyre.tfhe.scan.ScanProgram;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Scans on a host device. All of its threads work on one block at a time. */
public final class HostScanKernels implements ScanKernels {
    private record SpectraId(ContentHash hash, Layout layout) {}

    /** The leaves that one thread makes on the scalar path while the vector kernels are compiled. */
    private static final long LONG_WORK = 15_000;

    private final HostDevice device;
    private final Supplier<ScanKey> key;
    private final Supplier<VectorPath> path;

    /** The key and the path are asked for only when there is work, so that a dry run needs neither. */
    HostScanKernels(HostDevice device, Supplier<ScanKey> key, Supplier<VectorPath> path) {
        this.device = device;
        this.key = key;
        this.path = path;
    }

    /** The fastest kernels that this JVM has. They start on the scalar path, and move to vectors once those are compiled. */
    public static HostScanKernels of(HostDevice device, Supplier<ScanKey> key) {
        return new HostScanKernels(device, key, VectorPath.Work.RING::best);
    }

    /** For tests: kernels that always use 2, 4 or 8 lanes, emulated if need be, or with 1 the scalar path. */
    public static HostScanKernels withLanes(HostDevice device, ScanKey key, int lanes) {
        return new HostScanKernels(device, () -> key, () -> VectorPath.Work.RING.forced(lanes));
    }

    /** Waits until {@link #of}'s kernels are as fast as they will get, and returns their lanes: 1 without vectors. */
    public static int awaitFullSpeed() {
        return VectorPath.Work.RING.best().awaitLanes();
    }

    @Override
    public long keyBytes() {
        return ScanSpectra.BYTES;
    }

    @Override
    public long scratchBytes(ScanProgram program, long rows) {
        return ScanMemory.bytes(program, new ScanSchedule(program), device.threads(), rows);
    }

    @Override
    public Kernels.Hold hold(Stream stream) {
        return lease(stream)::close;
    }

    @Override
    public void run(Stream stream, ScanBatch batch) {
        ScanSchedule schedule = new ScanSchedule(batch.program());
        double[] hidden = batch.hidden().spectra(batch.program().hiddenLeaves());
        int most = batch.rows().stream().mapToInt(rows -> rows).max().orElse(0);
        try (Lease<ScanSpectra> lease = lease(stream);
                Scratch scratch = stream.scratch()) {
            ScanSpectra spectra = lease.value();
            Span<Byte> memory = scratch.allocate(
                    ElementType.BYTE, ScanMemory.bytes(batch.program(), schedule, device.threads(), most));
            List<Span<?>> spans = new ArrayList<>(batch.spans());
            spans.add(memory);
            ((HostStream) stream).launch("scan", spans, workers -> {
                if (most * (batch.program().leaves().size() + batch.program().joinedLeaves())
                        > LONG_WORK * workers.count()) path.get().giveWay();
                var cells = new ScanCells(memory.segment(), spectra.layout(), schedule);
                cells.writeHidden(hidden);
                long firstRow = 0;
                for (int block = 0; block < batch.rows().size(); block++) {
                    new HostScan(batch, block, firstRow, schedule, spectra, path.get(), cells, workers).run();
                    firstRow += batch.rows().get(block);
                }
            });
        }
    }

    private Lease<ScanSpectra> lease(Stream stream) {
        if (!stream.device().equals(device)) {
            throw new IllegalArgumentException(
                    "the stream belongs to another device than these kernels: " + stream.device());
        }
        Layout layout = path.get().layout();
        ScanKey rows = key.get();
        return device.cache().lease(new SpectraId(rows.hash(), layout), ScanSpectra.class, stream, residence -> {
            Span<Byte> memory = residence.allocate(ElementType.BYTE, ScanSpectra.BYTES);
            return new ScanSpectra(rows, layout, memory.segment());
        });
    }
}
