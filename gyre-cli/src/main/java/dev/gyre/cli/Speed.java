package dev.gyre.cli;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.Progress;
import dev.gyre.runtime.HostDevice;
import dev.gyre.sql.Cell;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Dictionary;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableSource;
import dev.gyre.sql.table.Width;
import dev.gyre.tfhe.cpu.CpuKernels;
import dev.gyre.tfhe.cpu.HostScanKernels;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Estimates a query's time, from short runs of each method on the engine's devices. */
record Speed(Engine engine, ClientKey key) {
    private static final double LONG_ENOUGH_SECONDS = 0.2;
    private static final int TRIALS = 3;
    private static final int MOST_ROWS = 16_384;
    private static final Program ONE_LAYER =
            Program.trace(p -> p.output("y", p.input("x", IntType.unsigned(2)).lt(2)));

    /** A scan with about the usual mix of conditions and products. */
    private static final String SCAN = "SELECT SUM(a * b) FROM t WHERE c BETWEEN 1000 AND 20000";

    /** Times one run on so many rows, and gives the seconds that it took and the units of work that it did. */
    private interface Probe {
        Timing run(int rows) throws IOException;
    }

    private record Timing(double seconds, long units) {}

    double seconds(QueryCost cost) throws IOException {
        boolean host = engine.devices().stream().anyMatch(HostDevice.class::isInstance);
        double seconds = 0;
        if (cost.transforms() > 0) {
            if (host) {
                HostScanKernels.awaitFullSpeed();
            }
            seconds += cost.transforms() * secondsEach(this::scan, 64, 8 * MOST_ROWS);
        }
        if (cost.bootstraps() > 0) {
            if (host) {
                CpuKernels.awaitFullSpeed();
            }
            double each = secondsEach(this::bootstraps, 8, MOST_ROWS);
            double layers = cost.layers()
                    * Math.min(bootstraps(1).seconds(), bootstraps(1).seconds());
            // A layer takes at least one bootstrap's time, and on average leaves the devices idle for half of that.
            seconds += Math.max(layers, cost.bootstraps() * each + layers / 2);
        }
        return seconds;
    }

    /** The rows double until a run takes a while. The first also pays for putting the key on the device. */
    private static double secondsEach(Probe probe, int firstRows, int mostRows) throws IOException {
        double best = Double.MAX_VALUE;
        probe.run(1);
        for (int rows = firstRows, full = 0; full < TRIALS; ) {
            Timing timing = probe.run(rows);
            best = Math.min(best, timing.seconds() / timing.units());
            if (timing.seconds() < LONG_ENOUGH_SECONDS && rows < mostRows) {
                rows *= 2;
            } else {
                full++;
            }
        }
        return best;
    }

    private Timing bootstraps(int rows) {
        Map<String, Ciphertext> input = Map.of("x", key.encrypt(IntType.unsigned(2), new long[rows]));
        long start = System.nanoTime();
        engine.run(ONE_LAYER, input);
        return new Timing(
                (System.nanoTime() - start) / 1e9, engine.cost(ONE_LAYER, rows).bootstraps());
    }

    private Timing scan(int rows) throws IOException {
        QueryOptions options = QueryOptions.defaults().withMethod(QueryMethod.SCAN);
        try (Query query = Query.prepare(SCAN, new Zeros(rows), "t", Map.of(), key, options, Progress.NONE)) {
            long transforms = query.explain(engine).cost().transforms();
            long start = System.nanoTime();
            query.run(engine, OutputStream.nullOutputStream(), Progress.NONE);
            return new Timing((System.nanoTime() - start) / 1e9, transforms);
        }
    }

    /** A table for {@link #SCAN}, whose time does not depend on the values. */
    private record Zeros(long rows) implements TableSource {
        @Override
        public String name() {
            return "t";
        }

        @Override
        public Schema schema() {
            return new Schema(List.of(column("a", 24), column("b", 4), column("c", 16)));
        }

        private static Column column(String name, int bits) {
            return new Column(name, new ColumnType.Int(new Width(bits, false)), false, false);
        }

        @Override
        public Dictionary dictionary(int column) {
            throw new IllegalArgumentException("no column holds text");
        }

        @Override
        public void forEach(Consumer<? super List<Cell>> action) {
            Collections.nCopies(Math.toIntExact(rows), Collections.<Cell>nCopies(3, new Cell.Int(0)))
                    .forEach(action);
        }
    }
}
