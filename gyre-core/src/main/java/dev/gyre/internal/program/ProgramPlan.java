package dev.gyre.internal.program;

import dev.gyre.Cost;
import dev.gyre.internal.schedule.Partition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** How a graph runs for one number of rows on one engine: all that is known before any block moves. */
sealed interface ProgramPlan {
    Cost cost();

    /**
     * A graph on one or more devices at once. Each output is its chunks' outputs end to end, so a single value comes out
     * once a chunk.
     */
    record Pass(ProgramWorkload work, Partition partition) implements ProgramPlan {
        @Override
        public Cost cost() {
            long layers = partition.assignments().stream()
                    .mapToLong(each -> each.sum(rows -> work.layers(each.device(), rows)))
                    .max()
                    .orElse(0);
            return new Cost(partition.cost(), layers, partition.peakBytes());
        }
    }

    /** The plan of a graph's {@link Stages}. */
    record Staged(List<PlannedStage> stages, Optional<Pass> ending) implements ProgramPlan {
        @Override
        public Cost cost() {
            List<Cost> costs = new ArrayList<>();
            for (PlannedStage stage : stages) {
                costs.add(stage.pass().cost());
                stage.merge().ifPresent(merge -> costs.add(merge.cost()));
            }
            ending.ifPresent(pass -> costs.add(pass.cost()));
            return inTurn(costs);
        }
    }

    /** The plan of a graph's {@link Rearrangements}. */
    record Rearranged(List<PlannedLeg> legs) implements ProgramPlan {
        @Override
        public Cost cost() {
            List<Cost> costs = new ArrayList<>();
            for (PlannedLeg leg : legs) {
                costs.add(leg.plan().cost());
                leg.networks()
                        .forEach(network -> network.rounds()
                                .forEach(round -> costs.add(round.plan().cost())));
            }
            return inTurn(costs);
        }
    }

    /** A graph, and the networks that its outputs then go through. */
    record PlannedLeg(Rearrangements.Leg leg, ProgramPlan plan, List<RowNetwork> networks) {}

    private static Cost inTurn(List<Cost> costs) {
        return new Cost(
                costs.stream().mapToLong(Cost::bootstraps).reduce(0, Math::addExact),
                costs.stream().mapToLong(Cost::layers).reduce(0, Math::addExact),
                costs.stream().mapToLong(Cost::peakMemory).max().orElse(0));
    }

    /** A pass over all rows, and the merge of its outputs that are named in {@code partials}. */
    record PlannedStage(Pass pass, List<String> partials, Optional<ProgramPlan> merge) {}
}
