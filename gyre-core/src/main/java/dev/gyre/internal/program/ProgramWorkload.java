package dev.gyre.internal.program;

import dev.gyre.internal.compile.Compiler;
import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.ir.Bindings;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.schedule.ChunkRange;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.internal.schedule.Workload;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What one pass of a graph over rows needs. A chunk is one routine, and its cost is its bootstraps. */
final class ProgramWorkload implements Workload {
    /** Merging partial results in chunks must leave fewer of them. */
    static final long SHORTEST_CHUNK = 2;

    private record ChunkShape(long rows, long width) {}

    private final ProgramPlanner planner;
    private final Graph graph;
    private final long longest;
    private final Map<ChunkShape, Routine> routines = new ConcurrentHashMap<>();

    ProgramWorkload(ProgramPlanner planner, Graph graph, long longest) {
        this.planner = planner;
        this.graph = graph;
        this.longest = longest;
    }

    Graph graph() {
        return graph;
    }

    Routine routine(DeviceContext device, long rows) {
        return routines.computeIfAbsent(
                new ChunkShape(rows, width(device)),
                shape -> Compiler.compile(graph, shape.rows(), shape.width(), planner.sizes()));
    }

    @Override
    public Set<KeyKind<?>> keys() {
        return planner.keys();
    }

    @Override
    public long bytes(DeviceContext device, long chunkRows) {
        return bytes(device, List.of(new ChunkRange(0, chunkRows, 1)));
    }

    /** The routines' blocks, two copies of their inputs on the way, and scratch. */
    @Override
    public long bytes(DeviceContext device, List<ChunkRange> ranges) {
        long blocks = 0;
        long inputs = 0;
        for (ChunkRange range : ranges) {
            Routine routine = routine(device, range.chunkRows());
            blocks = Math.max(blocks, routine.blocks());
            inputs = Math.max(
                    inputs,
                    routine.inputs().values().stream()
                            .mapToLong(Routine.Place::blocks)
                            .sum());
        }
        // No layer has more bootstraps than the routine has blocks.
        long scratch = device.scratchBytes(blocks) + planner.collector().bytes(blocks);
        return Math.addExact(Math.multiplyExact(Math.addExact(blocks, 2 * inputs), Kernels.BLOCK_BYTES), scratch);
    }

    @Override
    public long cost(DeviceContext device, long chunkRows) {
        return routine(device, chunkRows).bootstraps(Bindings.of(planner.sizes()));
    }

    long layers(DeviceContext device, long chunkRows) {
        return routine(device, chunkRows).layers(Bindings.of(planner.sizes()));
    }

    @Override
    public long longestChunk(DeviceContext device) {
        return longest;
    }

    @Override
    public long shortestChunk() {
        return SHORTEST_CHUNK;
    }
}
