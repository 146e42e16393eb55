package dev.gyre.internal.engine;

import dev.gyre.Cost;
import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.ir.Bindings;
import dev.gyre.internal.ir.Graph;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** How a graph runs for one number of rows on one engine: all that is known before any block moves. */
sealed interface Schedule {
    Cost cost(Bindings bindings);

    /**
     * A graph on one or more devices at once. Each output is its chunks' outputs end to end, so a single value comes
     * out once a chunk.
     */
    record Pass(Graph graph, List<Share> shares) implements Schedule {
        long chunks() {
            return shares.stream()
                    .flatMap(share -> share.stretches().stream())
                    .mapToLong(Stretch::chunks)
                    .sum();
        }

        @Override
        public Cost cost(Bindings bindings) {
            List<Cost> costs =
                    shares.stream().map(share -> share.cost(bindings)).toList();
            return new Cost(
                    inTurn(costs).bootstraps(),
                    costs.stream().mapToLong(Cost::layers).max().orElse(0),
                    inTurn(costs).peakMemory());
        }
    }

    /** The schedule of a graph's {@link Stages}. */
    record Staged(List<Sweep> sweeps, Optional<Pass> ending) implements Schedule {
        @Override
        public Cost cost(Bindings bindings) {
            List<Schedule> parts = new ArrayList<>();
            for (Sweep sweep : sweeps) {
                parts.add(sweep.pass());
                sweep.merge().ifPresent(parts::add);
            }
            ending.ifPresent(parts::add);
            return inTurn(parts.stream().map(part -> part.cost(bindings)).toList());
        }
    }

    /** A pass over all rows, and the merge of its outputs that are named in {@code partials}. */
    record Sweep(Pass pass, List<String> partials, Optional<Schedule> merge) {}

    /** One device's rows of a pass: full chunks, and perhaps a shorter one. */
    record Share(Site site, List<Stretch> stretches) {
        /** The most device memory that it takes, apart from the keys. */
        long bytes() {
            return site.capacity()
                    .bytes(stretches.stream().map(Stretch::routine).toList());
        }

        Cost cost(Bindings bindings) {
            return inTurn(stretches.stream()
                    .map(stretch -> new Cost(
                            Math.multiplyExact(
                                    stretch.chunks(), stretch.routine().bootstraps(bindings)),
                            Math.multiplyExact(
                                    stretch.chunks(), stretch.routine().layers(bindings)),
                            bytes()))
                    .toList());
        }
    }

    /** Consecutive chunks of one length, which share a routine. */
    record Stretch(long firstRow, long chunkRows, long chunks, Routine routine) {}

    private static Cost inTurn(List<Cost> costs) {
        return new Cost(
                costs.stream().mapToLong(Cost::bootstraps).reduce(0, Math::addExact),
                costs.stream().mapToLong(Cost::layers).reduce(0, Math::addExact),
                costs.stream().mapToLong(Cost::peakMemory).max().orElse(0));
    }
}
