package dev.gyre.internal.engine;

import dev.gyre.Progress;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.data.BlockData;
import dev.gyre.internal.engine.Schedule.Pass;
import dev.gyre.internal.engine.Schedule.Share;
import dev.gyre.internal.engine.Schedule.Sweep;
import dev.gyre.internal.ir.Bindings;
import dev.gyre.internal.ir.Graph;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.plan.Arguments;
import dev.gyre.runtime.plan.Plan;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** One run of a schedule, on a thread that an interrupt cancels. */
final class Runner {
    private final Progress progress;
    private final long total;
    private long done;

    Runner(Progress progress, long total) {
        this.progress = progress;
        this.total = total;
    }

    /** {@code collector} takes the graph's own outputs; partial results always stay as they are. */
    Map<String, BlockColumn> run(Schedule schedule, Inputs given, Collector collector) throws InterruptedException {
        return switch (schedule) {
            case Pass pass -> run(pass, given, _ -> collector);
            case Schedule.Staged staged -> {
                Map<String, BlockColumn> outputs = new HashMap<>();
                Inputs inputs = given;
                for (Sweep sweep : staged.sweeps()) {
                    outputs.putAll(run(
                            sweep.pass(),
                            inputs,
                            name -> sweep.partials().contains(name) ? Collector.EXPANDED : collector));
                    inputs = inputs.with(merge(sweep, outputs, inputs));
                }
                if (staged.ending().isPresent()) {
                    outputs.putAll(run(staged.ending().get(), inputs, _ -> collector));
                }
                yield outputs;
            }
        };
    }

    /** Takes a sweep's partial results out of {@code outputs}, and gives them merged. */
    private Map<String, BlockColumn> merge(Sweep sweep, Map<String, BlockColumn> outputs, Inputs inputs)
            throws InterruptedException {
        Map<String, BlockColumn> partials = new HashMap<>(outputs);
        partials.keySet().retainAll(sweep.partials());
        outputs.keySet().removeAll(partials.keySet());
        return sweep.merge().isEmpty()
                ? partials
                : run(
                        sweep.merge().get(),
                        new Inputs(partials, sweep.pass().chunks(), inputs.sizes()),
                        Collector.EXPANDED);
    }

    private Map<String, BlockColumn> run(Pass pass, Inputs inputs, Function<String, Collector> collectors)
            throws InterruptedException {
        List<Callable<Map<String, List<BlockData>>>> tasks = new ArrayList<>();
        for (Share share : pass.shares()) {
            tasks.add(() -> run(pass.graph(), share, inputs, collectors));
        }
        // One device needs no further thread.
        List<Map<String, List<BlockData>>> results = tasks.size() == 1
                ? List.of(run(pass.graph(), pass.shares().getFirst(), inputs, collectors))
                : Tasks.all(tasks);
        Map<String, BlockColumn> outputs = new HashMap<>();
        pass.graph().outputs().forEach((name, node) -> {
            List<BlockData> pieces = results.stream()
                    .flatMap(result -> result.getOrDefault(name, List.of()).stream())
                    .toList();
            outputs.put(
                    name,
                    new BlockColumn(
                            node.type(), pass.shares().getFirst().site().key().id(), pieces));
        });
        return outputs;
    }

    private Map<String, List<BlockData>> run(
            Graph graph, Share share, Inputs inputs, Function<String, Collector> collectors)
            throws InterruptedException {
        Map<String, List<BlockData>> pieces = new HashMap<>();
        Plan plan = new ChunkLoop(
                        graph,
                        share,
                        inputs,
                        collectors,
                        (name, data) -> pieces.computeIfAbsent(name, _ -> new ArrayList<>())
                                .add(data))
                .plan();
        Site site = share.site();
        boolean needsKeys = share.cost(Bindings.of(inputs.sizes())).bootstraps() > 0;
        long bytes =
                plan.peakBytes() + site.evaluator().scratchBytes(site.capacity().batch());
        AtomicLong reported = new AtomicLong();
        try (Admission.Ticket _ = Admission.await(site, bytes);
                Stream stream = site.device().stream();
                Kernels.Hold _ = needsKeys ? site.evaluator().hold(stream) : () -> {}) {
            plan.run(stream, Arguments.none().withProgress(units -> advance(units - reported.getAndSet(units))));
        }
        return pieces;
    }

    synchronized void advance(long bootstraps) {
        done += bootstraps;
        progress.report(done, total);
    }
}
