package dev.gyre.internal.scan;

import static dev.gyre.runtime.ElementType.INT;
import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.internal.schedule.Workload;
import dev.gyre.tfhe.scan.ScanBatch;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.Total;
import java.util.Set;

/**
 * What a scan needs, from its sizes alone. It is cut between blocks, so to the scheduler a block is a row, and a unit of
 * cost. A device holds only the totals that the chunk at hand adds to.
 *
 * @param storedPlanes the planes of the columns that a block reads, used or not, in all its stripes
 * @param joinedPlanes those that it uses of joined tables' stripes
 * @param blockRows the most rows in a block
 * @param blockSlots the most slots that one block's rows go to
 */
public record ScanWorkload(
        ScanProgram program, int storedPlanes, int joinedPlanes, int blockRows, int slots, int blockSlots)
        implements Workload {
    /** A tenth of a second's work for a GPU, which hides the next chunk's upload. A CPU takes seconds for one block. */
    private static final int GPU_CHUNK = 16;

    /** For alignment and guard bytes. */
    private static final long SLACK = 1 << 16;

    @Override
    public Set<KeyKind<?>> keys() {
        return Set.of(ScanningKey.KIND);
    }

    /**
     * Two copies of the payload, whose stored planes are smaller than whole ones; the program's planes; a column that is
     * being expanded; the totals; and the kernels' scratch.
     */
    @Override
    public long bytes(DeviceContext device, long blocks) {
        return LONG.bytes((2 * blocks + 1) * storedPlanes * ScanBatch.PLANE_WORDS
                        + 2 * blocks * blockRows
                        + planeWords(blocks))
                + INT.bytes(totalWords(Math.min(slots, blocks * blockSlots)))
                + scratchBytes(device, blocks)
                + SLACK;
    }

    @Override
    public long scratchBytes(DeviceContext device, long blocks) {
        return ScanningKey.kernels(device.model(), device.key()).scratchBytes(program, blocks * blockRows);
    }

    @Override
    public long cost(DeviceContext device, long blocks) {
        return blocks;
    }

    @Override
    public long longestChunk(DeviceContext device) {
        return device.capacity().gpu() ? GPU_CHUNK : 1;
    }

    /** A GPU's kernels are fastest with room for the leaves of some hundreds of rows, and of their partners. */
    @Override
    public long chunkBytes(DeviceContext device) {
        long gibibytes = program.joined().isEmpty() ? 3 : 4;
        return Math.max(device.capacity().chunkBytes(), device.capacity().gpu() ? gibibytes << 30 : 0);
    }

    long planeWords(long blocks) {
        return blocks * (program.planes() + joinedPlanes) * ScanBatch.PLANE_WORDS;
    }

    long totalWords(long slots) {
        return Math.multiplyExact(slots * program.outputs(), Total.WORDS);
    }
}
