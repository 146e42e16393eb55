package dev.gyre.internal.program;

import dev.gyre.Cost;
import dev.gyre.Progress;
import dev.gyre.container.KeyId;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.program.ProgramPlan.Pass;
import dev.gyre.internal.program.ProgramPlan.PlannedStage;
import dev.gyre.internal.schedule.Collector;
import dev.gyre.internal.schedule.ProgressMeter;
import dev.gyre.internal.schedule.Scheduler;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** One run of a graph: its passes, handed to the scheduler one after another. */
public final class ProgramRun {
    private final Scheduler scheduler;
    private final ProgressMeter meter;

    private ProgramRun(Scheduler scheduler, ProgressMeter meter) {
        this.scheduler = scheduler;
        this.meter = meter;
    }

    /** What a run takes whose inputs and outputs need no key of their own. */
    public static Cost cost(Scheduler scheduler, Graph graph, long rows, Map<String, Long> sizes) {
        return planner(scheduler, graph, sizes, List.of(), Collector.EXPANDED)
                .plan(graph.bind(sizes, Map.of()), graph.rowsOfRun(rows))
                .cost();
    }

    /**
     * Checks the inputs and plans. What it returns is for {@link Scheduler#call} or {@link Scheduler#submit}: it does the
     * run, and gives the outputs in the graph's order.
     */
    public static Callable<Map<String, BlockColumn>> prepare(
            Scheduler scheduler, Graph graph, Map<String, BlockColumn> given, Collector collector, Progress progress) {
        ProgramInputs inputs = ProgramInputs.check(graph, given, scheduler.key().id());
        given.forEach((name, column) -> {
            for (KeyKind<?> kind : column.keys()) {
                if (!scheduler.key().has(kind)) {
                    throw kind.missing().within("in the input '" + name + "', ");
                }
            }
        });
        KeyId owner = inputs.keyWith(scheduler.key().id());
        ProgramPlan plan = planner(scheduler, graph, inputs.sizes(), given.values(), collector)
                .plan(inputs.bind(graph), inputs.rows());
        if (plan instanceof ProgramPlan.Rearranged rearranged) {
            requireHeap(rearranged, scheduler.devices().getFirst().evaluator().blockWords());
        }
        long bootstraps = plan.cost().bootstraps();
        return () -> {
            Map<String, BlockColumn> outputs =
                    new ProgramRun(scheduler, scheduler.meter(progress, bootstraps)).run(plan, inputs, _ -> collector);
            Map<String, BlockColumn> inOrder = new LinkedHashMap<>();
            graph.outputs()
                    .keySet()
                    .forEach(name -> inOrder.put(
                            name, Objects.requireNonNull(outputs.get(name)).under(owner)));
            return inOrder;
        };
    }

    /** The heap holds a network's rows as they came, as they are, and as a round leaves them; and what earlier networks gave. */
    private static void requireHeap(ProgramPlan.Rearranged plan, int blockWords) {
        long earlier = 0;
        for (ProgramPlan.PlannedLeg leg : plan.legs()) {
            long blocks =
                    leg.networks().stream().mapToLong(RowNetwork::blocksARow).sum();
            long rows = blocks == 0 ? 0 : leg.networks().getFirst().rows();
            if (rows > 0) {
                Scheduler.requireHeap(
                        rows,
                        (3 * blocks + earlier / rows) * blockWords * Long.BYTES,
                        "rows in sorted, top or prefixSum",
                        "run");
                earlier += leg.networks().stream()
                        .mapToLong(network -> network.kept() * network.blocksARow())
                        .sum();
            }
        }
    }

    private static ProgramPlanner planner(
            Scheduler scheduler,
            Graph graph,
            Map<String, Long> sizes,
            Collection<BlockColumn> inputs,
            Collector collector) {
        Set<KeyKind<?>> keys = new LinkedHashSet<>();
        if (!graph.nodes().stream().allMatch(node -> node.op() instanceof Op.Input)) {
            keys.add(BootstrapKeys.KIND);
        }
        keys.addAll(collector.keys());
        inputs.forEach(column -> keys.addAll(column.keys()));
        return new ProgramPlanner(scheduler.devices(), sizes, keys, collector);
    }

    /** {@code collectors} take the graph's own outputs; partial results always stay as they are. */
    private Map<String, BlockColumn> run(ProgramPlan plan, ProgramInputs given, Function<String, Collector> collectors)
            throws InterruptedException {
        return switch (plan) {
            case Pass pass -> runPass(pass, given, collectors);
            case ProgramPlan.Rearranged rearranged -> runLegs(rearranged, given, collectors);
            case ProgramPlan.Staged staged -> {
                Map<String, BlockColumn> outputs = new HashMap<>();
                ProgramInputs inputs = given;
                for (PlannedStage stage : staged.stages()) {
                    outputs.putAll(runPass(
                            stage.pass(),
                            inputs,
                            name -> stage.partials().contains(name) ? Collector.EXPANDED : collectors.apply(name)));
                    inputs = inputs.with(merge(stage, outputs, inputs));
                }
                if (staged.ending().isPresent()) {
                    outputs.putAll(runPass(staged.ending().get(), inputs, collectors));
                }
                yield outputs;
            }
        };
    }

    private Map<String, BlockColumn> runLegs(
            ProgramPlan.Rearranged plan, ProgramInputs given, Function<String, Collector> collectors)
            throws InterruptedException {
        Map<String, BlockColumn> outputs = new HashMap<>();
        ProgramInputs inputs = given;
        for (ProgramPlan.PlannedLeg planned : plan.legs()) {
            Set<String> own = planned.leg().results();
            Map<String, BlockColumn> made = new HashMap<>(run(
                    planned.plan(), inputs, name -> own.contains(name) ? collectors.apply(name) : Collector.EXPANDED));
            own.forEach(name -> outputs.put(name, Objects.requireNonNull(made.remove(name))));
            for (RowNetwork network : planned.networks()) {
                network.run(made, (round, pairs) -> run(round, given.with(pairs), _ -> Collector.EXPANDED));
            }
            inputs = inputs.with(made);
        }
        return outputs;
    }

    /** Takes a stage's partial results out of {@code outputs}, and gives them merged. */
    private Map<String, BlockColumn> merge(PlannedStage stage, Map<String, BlockColumn> outputs, ProgramInputs inputs)
            throws InterruptedException {
        Map<String, BlockColumn> partials = new HashMap<>(outputs);
        partials.keySet().retainAll(stage.partials());
        outputs.keySet().removeAll(partials.keySet());
        return stage.merge().isEmpty()
                ? partials
                : run(
                        stage.merge().get(),
                        new ProgramInputs(partials, stage.pass().partition().chunks(), inputs.sizes()),
                        _ -> Collector.EXPANDED);
    }

    private Map<String, BlockColumn> runPass(Pass pass, ProgramInputs inputs, Function<String, Collector> collectors)
            throws InterruptedException {
        Map<String, List<BlockData>> pieces = new HashMap<>();
        scheduler
                .execute(pass.partition(), new ProgramThunks(pass.work(), inputs, collectors), meter)
                .forEach(piece -> pieces.computeIfAbsent(piece.getKey(), _ -> new ArrayList<>())
                        .add(piece.getValue()));
        Map<String, BlockColumn> outputs = new HashMap<>();
        pass.work()
                .graph()
                .outputs()
                .forEach((name, node) -> outputs.put(
                        name,
                        new BlockColumn(node.type(), scheduler.key().id(), pieces.getOrDefault(name, List.of()))));
        return outputs;
    }
}
