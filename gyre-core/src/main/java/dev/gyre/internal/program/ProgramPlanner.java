package dev.gyre.internal.program;

import dev.gyre.internal.compile.Compiler;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.program.ProgramPlan.Pass;
import dev.gyre.internal.program.ProgramPlan.PlannedStage;
import dev.gyre.internal.schedule.Capacity;
import dev.gyre.internal.schedule.Collector;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.internal.schedule.Partition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Decides whether a graph runs whole or in stages, and has each pass partitioned.
 *
 * @param sizes by name, the value of each scalar and the length of each array
 * @param keys the kinds of key that the run uses
 */
record ProgramPlanner(List<DeviceContext> devices, Map<String, Long> sizes, Set<KeyKind<?>> keys, Collector collector) {
    /** On a GPU, the results of a chunk beyond which another chunk should compute while they go to the host. */
    private static final long GPU_OUTPUT_BLOCKS = 8192;

    ProgramPlan plan(Graph graph, long rows) {
        if (graph.rearranges()) {
            return rearranged(graph, Compiler.checkRows(rows));
        }
        DeviceContext widest = devices.stream()
                .max(Comparator.comparingLong(device -> device.capacity().width()))
                .orElseThrow();
        ProgramWorkload whole = new ProgramWorkload(this, graph, rows);
        if (rows < ProgramWorkload.SHORTEST_CHUNK || !Stages.canCut(graph)) {
            return new Pass(whole, Partition.whole(whole, rows, widest));
        }
        long longest = overlapping(graph, rows, widest.capacity());
        if (devices.size() == 1 && longest == rows) {
            long bytes = whole.bytes(widest, rows);
            if (bytes <= Partition.budget(whole, widest)) {
                return new Pass(whole, Partition.whole(whole, rows, widest));
            }
            longest = Partition.shorter(whole, widest, rows, bytes);
        }
        Stages stages = Stages.of(graph);
        ProgramPlanner merger = new ProgramPlanner(List.of(widest), sizes, keys, Collector.EXPANDED);
        List<PlannedStage> planned = new ArrayList<>();
        for (Stages.Stage stage : stages.stages()) {
            ProgramWorkload work = new ProgramWorkload(this, stage.chunk(), longest);
            Partition partition = Partition.spread(work, rows, devices);
            List<String> partials = List.copyOf(stage.merge().outputs().keySet());
            // The results of a single chunk are already whole.
            boolean merges = !partials.isEmpty() && partition.chunks() > 1;
            planned.add(new PlannedStage(
                    new Pass(work, partition),
                    partials,
                    merges ? Optional.of(merger.plan(stage.merge(), partition.chunks())) : Optional.empty()));
        }
        ProgramWorkload ending = new ProgramWorkload(this, stages.ending(), 1);
        return new ProgramPlan.Staged(
                planned,
                stages.ending().outputs().isEmpty()
                        ? Optional.empty()
                        : Optional.of(new Pass(ending, Partition.whole(ending, 1, widest))));
    }

    private ProgramPlan rearranged(Graph graph, long rows) {
        ProgramPlanner inner = new ProgramPlanner(devices, sizes, keys, Collector.EXPANDED);
        List<ProgramPlan.PlannedLeg> legs = new ArrayList<>();
        for (Rearrangements.Leg leg : Rearrangements.of(graph)) {
            long length = Math.min(rows, leg.limit());
            legs.add(new ProgramPlan.PlannedLeg(
                    leg,
                    plan(leg.graph(), length),
                    leg.moves().stream()
                            .map(move -> RowNetwork.plan(move, length, inner))
                            .toList()));
        }
        return new ProgramPlan.Rearranged(legs);
    }

    /** The length of chunks, in whole waves, that hides the copying of results behind the next chunk's bootstraps. */
    private static long overlapping(Graph graph, long rows, Capacity capacity) {
        long blocksARow = graph.outputs().values().stream()
                .filter(Node::perRow)
                .mapToLong(output -> output.type().blocks())
                .sum();
        // Chunks cost a reduction more bootstraps.
        boolean reduces = graph.nodes().stream().anyMatch(node -> node.op() instanceof Op.Reduce);
        if (!capacity.gpu() || reduces || blocksARow == 0 || GPU_OUTPUT_BLOCKS / blocksARow >= rows) {
            return rows;
        }
        long chunk = Math.ceilDiv(GPU_OUTPUT_BLOCKS, blocksARow * capacity.width()) * capacity.width();
        return rows / 2 >= chunk ? chunk : rows;
    }
}
