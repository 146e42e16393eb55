package dev.gyre.internal.engine;

import dev.gyre.GyreException;
import dev.gyre.internal.compile.Compiler;
import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.engine.Schedule.Pass;
import dev.gyre.internal.engine.Schedule.Share;
import dev.gyre.internal.engine.Schedule.Stretch;
import dev.gyre.internal.engine.Schedule.Sweep;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Decides which device takes which rows, and in what chunks. It looks only at sizes, never at how the inputs are stored
 * or what else is running, so that a cost is what a run counts.
 *
 * @param sizes by name, the value of each scalar and the length of each array
 */
record Planner(List<Site> sites, Map<String, Long> sizes) {
    /** Merging partial results in chunks must leave fewer of them. */
    private static final long SHORTEST_CHUNK = 2;

    Schedule plan(Graph graph, long rows) {
        Site widest = sites.stream()
                .max(Comparator.comparingLong(site -> site.capacity().width()))
                .orElseThrow();
        if (rows < SHORTEST_CHUNK || !Stages.canCut(graph)) {
            return whole(graph, rows, widest);
        }
        long longest = overlapping(graph, rows, widest.capacity());
        if (sites.size() == 1 && longest == rows) {
            long bytes = widest.capacity().bytes(List.of(compile(graph, rows, widest)));
            if (bytes <= budget(widest)) {
                return whole(graph, rows, widest);
            }
            longest = shorter(rows, bytes, widest);
        }
        Stages stages = Stages.of(graph);
        Planner merger = new Planner(List.of(widest), sizes);
        List<Sweep> sweeps = new ArrayList<>();
        for (Stages.Sweep sweep : stages.sweeps()) {
            Pass pass = spread(sweep.chunk(), rows, longest);
            List<String> partials = List.copyOf(sweep.merge().outputs().keySet());
            // The results of a single chunk are already whole.
            boolean merges = !partials.isEmpty() && pass.chunks() > 1;
            sweeps.add(new Sweep(
                    pass,
                    partials,
                    merges ? Optional.of(merger.plan(sweep.merge(), pass.chunks())) : Optional.empty()));
        }
        Graph ending = stages.ending();
        return new Schedule.Staged(
                sweeps, ending.outputs().isEmpty() ? Optional.empty() : Optional.of(whole(ending, 1, widest)));
    }

    /** The length of chunks, in whole waves, that hides the copying of results behind the next chunk's bootstraps. */
    private static long overlapping(Graph graph, long rows, Capacity capacity) {
        long blocksARow = graph.outputs().values().stream()
                .filter(Node::perRow)
                .mapToLong(output -> output.type().blocks())
                .sum();
        // Chunks cost a reduction more bootstraps.
        boolean reduces = graph.nodes().stream().anyMatch(node -> node.op() instanceof Op.Reduce);
        if (reduces || blocksARow == 0 || capacity.outputBlocks() / blocksARow >= rows) {
            return rows;
        }
        long chunk = Math.ceilDiv(capacity.outputBlocks(), blocksARow * capacity.width()) * capacity.width();
        return rows / 2 >= chunk ? chunk : rows;
    }

    private Pass whole(Graph graph, long rows, Site site) {
        Share share = new Share(site, List.of(new Stretch(0, rows, 1, compile(graph, rows, site))));
        if (share.bytes() > site.capacity().room()) {
            throw tooLittleMemory(
                    share, rows > 1 ? "a loop or branch that needs all " + rows + " rows at once" : "this");
        }
        return new Pass(graph, List.of(share));
    }

    /** Gives each device rows in proportion to its width, in chunks of at most {@code longest}. */
    private Pass spread(Graph graph, long rows, long longest) {
        long widthLeft =
                sites.stream().mapToLong(site -> site.capacity().width()).sum();
        List<Share> shares = new ArrayList<>();
        long first = 0;
        for (Site site : sites) {
            long width = site.capacity().width();
            long left = rows - first;
            long count = left / widthLeft * width + Math.ceilDiv(left % widthLeft * width, widthLeft);
            if (count > 0) {
                shares.add(share(graph, first, count, longest, site));
            }
            first += count;
            widthLeft -= width;
        }
        return new Pass(graph, shares);
    }

    private Share share(Graph graph, long first, long rows, long longest, Site site) {
        long chunk = Math.min(rows, longest);
        while (true) {
            List<Stretch> stretches = new ArrayList<>();
            stretches.add(new Stretch(first, chunk, rows / chunk, compile(graph, chunk, site)));
            long rest = rows % chunk;
            if (rest > 0) {
                stretches.add(new Stretch(first + rows - rest, rest, 1, compile(graph, rest, site)));
            }
            Share share = new Share(site, stretches);
            if (share.bytes() <= (chunk <= SHORTEST_CHUNK ? site.capacity().room() : budget(site))) {
                return share;
            }
            if (chunk <= SHORTEST_CHUNK) {
                throw tooLittleMemory(share, "even " + chunk + " rows at a time");
            }
            chunk = shorter(chunk, share.bytes(), site);
        }
    }

    /** Memory is close to proportional to a chunk's length, so a few guesses find a length that fits. */
    private static long shorter(long chunk, long bytes, Site site) {
        long width = site.capacity().width();
        long guess = (long) (chunk * Math.min(0.9, 0.98 * budget(site) / bytes));
        // With a multiple of the width, every layer is whole waves.
        return Math.max(SHORTEST_CHUNK, guess > width ? guess - guess % width : guess);
    }

    /** A thirty-second of the limit stays unplanned, for the slabs that the pool's small spans keep. */
    private static long budget(Site site) {
        Capacity capacity = site.capacity();
        return Math.min(capacity.room() - capacity.limit() / 32, capacity.comfortable());
    }

    private Routine compile(Graph graph, long rows, Site site) {
        return Compiler.compile(graph, rows, site.capacity().width(), sizes);
    }

    private static GyreException tooLittleMemory(Share share, String what) {
        Capacity capacity = share.site().capacity();
        return new GyreException(
                "the memory limit of %d MiB is too small for %s: it takes %d MiB, of which the keys are %d MiB"
                        .formatted(
                                capacity.limit() >> 20,
                                what,
                                Math.ceilDiv(share.bytes() + capacity.keyBytes(), 1 << 20),
                                Math.ceilDiv(capacity.keyBytes(), 1 << 20)));
    }
}
