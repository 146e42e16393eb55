package dev.gyre.internal.compile;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.internal.circuit.Strategy;
import dev.gyre.internal.compile.Lowering.Lowered;
import dev.gyre.internal.ir.Bindings;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Op;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.WeakHashMap;
import java.util.stream.LongStream;

/** The compiler's entry point. Any thread may call it. */
public final class Compiler {
    /** More rows than any store could hold, and few enough that block numbers stay far from overflow. */
    public static final long MAX_ROWS = 1L << 40;

    private static final int PLANS_PER_GRAPH = 16;

    /** If the device is idle for no more than this share of a run, no other circuit is tried. */
    private static final double NEGLIGIBLE_IDLE = 0.01;

    private record Shape(long rows, long width, Map<String, Long> lengths) {}

    /** For each graph that is still in use, its routines from least to most recently used. */
    private static final Map<Graph, SequencedMap<Shape, Routine>> PLANS = new WeakHashMap<>();

    private Compiler() {}

    /**
     * Compiles a graph, or gives the routine that was made for the same arguments before.
     *
     * @param rows the length of every column, which may be 0
     * @param width how many bootstraps the device runs at once
     * @param sizes the length of each array, by name; other entries are ignored
     */
    public static Routine compile(Graph graph, long rows, long width, Map<String, Long> sizes) {
        if (width < 1) {
            throw new IllegalArgumentException("a device runs at least one bootstrap at once, not " + width);
        }
        Map<String, Long> lengths = new HashMap<>();
        for (Op.Input input : graph.inputs()) {
            if (input.kind() == Op.Input.Kind.ARRAY) {
                lengths.put(input.name(), checkRows(Bindings.of(sizes).size(input.name())));
            }
        }
        Shape shape = new Shape(checkRows(rows), width, Map.copyOf(lengths));
        SequencedMap<Shape, Routine> plans;
        synchronized (PLANS) {
            plans = PLANS.computeIfAbsent(graph, _ -> new LinkedHashMap<>());
        }
        synchronized (plans) {
            Routine routine = plans.get(shape);
            if (routine == null) {
                routine = Assembler.assemble(fastest(graph, shape));
            }
            plans.putLast(shape, routine);
            if (plans.size() > PLANS_PER_GRAPH) {
                plans.pollFirstEntry();
            }
            return routine;
        }
    }

    /**
     * Prefix carries and trees spend bootstraps to save layers, which pays only while layers leave the device idle.
     * That depends on all that runs side by side, so whole circuits are compared: from the one with the fewest
     * bootstraps, to the one that saves layers in every operation that fills at most half the device.
     */
    private static Lowered fastest(Graph graph, Shape shape) {
        long width = shape.width();
        Strategy frugal = new Strategy(0);
        Lowered best = schedule(graph, shape, frugal);
        double waves = LayerScheduler.waves(best.parts(), width);
        if (waves * (1 - NEGLIGIBLE_IDLE) <= LayerScheduler.waves(best.parts(), 1) / (double) width) {
            return best;
        }
        long[] limits = LongStream.of(Math.min(1, width / 2), width / 16, width / 4, width / 2)
                .map(frugal::equivalent)
                .filter(limit -> limit > 0)
                .distinct()
                .toArray();
        for (long limit : limits) {
            Lowered other = schedule(graph, shape, new Strategy(limit));
            double otherWaves = LayerScheduler.waves(other.parts(), width);
            if (otherWaves < waves) {
                best = other;
                waves = otherWaves;
            }
        }
        return best;
    }

    private static Lowered schedule(Graph graph, Shape shape, Strategy strategy) {
        Lowered circuit = Lowering.lower(graph, shape.rows(), shape.lengths(), strategy);
        return new Lowered(
                LayerScheduler.schedule(circuit.parts(), shape.width()), circuit.inputs(), circuit.outputs());
    }

    /** Gives a length back, or refuses it. */
    public static long checkRows(long rows) {
        if (rows < 0 || rows > MAX_ROWS) {
            throw new GyreException(
                    ErrorCode.LIMIT_EXCEEDED, "a column or array has 0 to " + MAX_ROWS + " rows, not " + rows);
        }
        return rows;
    }
}
