package dev.gyre.internal.compile;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.CircuitPart;
import dev.gyre.internal.circuit.Source;
import dev.gyre.internal.circuit.Summand;
import dev.gyre.internal.ir.ClearExpression;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Drops the lookups that no store needs, and cuts the others into as few layers as their longest chain. A bootstrap
 * runs as late as it may, which keeps few blocks alive, unless an earlier layer has idle room on the device.
 */
final class LayerScheduler {
    /** Stands in for a loop's count, where that is known only at run time, when strategies are compared. */
    private static final int ASSUMED_COUNT = 16;

    private static final class Task {
        final Bootstrap bootstrap;
        final int serial;
        final List<Task> readers = new ArrayList<>();
        int waiting;

        /** The longest chain of bootstraps that starts with this one. */
        int height = 1;

        Task(Bootstrap bootstrap, int serial) {
            this.bootstrap = bootstrap;
            this.serial = serial;
        }
    }

    private final long width;
    private final Set<Source> live = new HashSet<>();

    private LayerScheduler(long width) {
        this.width = width;
    }

    /** The same circuit, in which each {@link CircuitPart.Lookups} is one layer. */
    static List<CircuitPart> schedule(List<CircuitPart> parts, long width) {
        return new LayerScheduler(width).schedule(parts);
    }

    /** How many times a scheduled circuit fills the device, a last partial filling of each layer included. */
    static double waves(List<CircuitPart> parts, long width) {
        return parts.stream()
                .mapToDouble(part -> switch (part) {
                    case CircuitPart.Lookups(List<Source> layer) ->
                        Math.ceil(Bootstrap.share(layer).stream()
                                        .mapToDouble(bootstrap ->
                                                (double) bootstrap.input().rows())
                                        .sum()
                                / (double) width);
                    case CircuitPart.Loop(ClearExpression count, List<CircuitPart> body) ->
                        waves(body, width)
                                * (count instanceof ClearExpression.Literal(long n)
                                        ? (double) Math.max(0, n)
                                        : ASSUMED_COUNT);
                    case CircuitPart.Branch branch ->
                        Math.max(waves(branch.ifTrue(), width), waves(branch.ifFalse(), width));
                    case CircuitPart.Stores _, CircuitPart.Slice _, CircuitPart.Load _ -> 0;
                })
                .sum();
    }

    /** Goes backwards, so that whatever reads a source has been seen before it. */
    private List<CircuitPart> schedule(List<CircuitPart> parts) {
        List<CircuitPart> reversed = new ArrayList<>();
        for (CircuitPart part : parts.reversed()) {
            switch (part) {
                case CircuitPart.Lookups(List<Source> sources) ->
                    reversed.addAll(layers(needed(sources)).reversed());
                case CircuitPart.Stores(List<CircuitPart.Store> stores) -> {
                    stores.forEach(store -> need(store.value()));
                    reversed.add(part);
                }
                case CircuitPart.Loop(ClearExpression count, List<CircuitPart> body) ->
                    reversed.add(new CircuitPart.Loop(count, schedule(body)));
                case CircuitPart.Branch(
                        ClearExpression condition,
                        List<CircuitPart> ifTrue,
                        List<CircuitPart> ifFalse) ->
                    reversed.add(new CircuitPart.Branch(condition, schedule(ifTrue), schedule(ifFalse)));
                case CircuitPart.Slice _, CircuitPart.Load _ -> reversed.add(part);
            }
        }
        return List.copyOf(reversed.reversed());
    }

    private List<Source> needed(List<Source> sources) {
        for (Source source : sources.reversed()) {
            Source.Lookup lookup = source.lookup();
            if (lookup != null && live.contains(source)) {
                need(lookup.input());
            }
        }
        return sources.stream().filter(live::contains).toList();
    }

    private void need(Block block) {
        block.summands().forEach(summand -> live.add(summand.source()));
    }

    private List<CircuitPart> layers(List<Source> sources) {
        PriorityQueue<Task> ready = new PriorityQueue<>(
                Comparator.<Task>comparingInt(task -> -task.height).thenComparingInt(task -> task.serial));
        tasks(sources).stream().filter(task -> task.waiting == 0).forEach(ready::add);
        List<CircuitPart> layers = new ArrayList<>();
        while (!ready.isEmpty()) {
            int urgent = ready.element().height;
            List<Task> layer = new ArrayList<>();
            long idle = 0;
            while (!ready.isEmpty()) {
                long rows = ready.element().bootstrap.input().rows();
                if (ready.element().height < urgent && rows > idle) {
                    break;
                }
                idle = Math.floorMod(idle - rows, width);
                layer.add(ready.remove());
            }
            for (Task task : layer) {
                for (Task reader : task.readers) {
                    if (--reader.waiting == 0) {
                        ready.add(reader);
                    }
                }
            }
            layers.add(new CircuitPart.Lookups(layer.stream()
                    .flatMap(task -> task.bootstrap.outputs().stream())
                    .toList()));
        }
        return layers;
    }

    private static List<Task> tasks(List<Source> sources) {
        List<Task> tasks = new ArrayList<>();
        Map<Source, Task> makers = new HashMap<>();
        for (Bootstrap bootstrap : Bootstrap.share(sources)) {
            Task task = new Task(bootstrap, tasks.size());
            for (Summand summand : bootstrap.input().summands()) {
                Task maker = makers.get(summand.source());
                if (maker != null) {
                    maker.readers.add(task);
                    task.waiting++;
                }
            }
            bootstrap.outputs().forEach(output -> makers.put(output, task));
            tasks.add(task);
        }
        for (Task task : tasks.reversed()) {
            task.readers.forEach(reader -> task.height = Math.max(task.height, reader.height + 1));
        }
        return tasks;
    }
}
