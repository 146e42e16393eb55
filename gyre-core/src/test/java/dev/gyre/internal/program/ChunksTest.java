package dev.gyre.internal.program;

import static dev.gyre.IntType.INT8;
import static dev.gyre.IntType.UINT16;
import static dev.gyre.IntType.UINT32;
import static dev.gyre.IntType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.EncInt;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import dev.gyre.Program;
import dev.gyre.TestKeys;
import dev.gyre.internal.Access;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.schedule.Capacity;
import dev.gyre.internal.schedule.ChunkRange;
import dev.gyre.internal.schedule.Collector;
import dev.gyre.internal.schedule.DeviceContext;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.OnEveryDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows in chunks and over several devices give what they give at once. */
class ChunksTest {
    private static final Program TOTALS = Program.trace(p -> {
        EncInt x = p.input("x", UINT8);
        p.output("x", x.add(1));
        p.output("count", x.lt(200).count(UINT16));
        p.output("sum", x.sum(UINT32));
    });

    /** An engine with room for the keys and {@code bytes} more. */
    private static Engine open(ClientKey client, String devices, long bytes) {
        EngineOptions options = EngineOptions.defaults().withDevices(devices);
        try (Engine probe = Engine.open(client.serverKey(), options)) {
            long keys = Access.scheduler(probe).devices().getFirst().keyBytes(Set.of(BootstrapKeys.KIND));
            return Engine.open(client.serverKey(), options.withMemoryLimit(keys + bytes));
        }
    }

    /** Runs, and checks that the progress rises to just what the cost said. */
    private static Map<String, Ciphertext> run(Engine engine, Program program, Map<String, Ciphertext> in) {
        long expected =
                engine.cost(program, in.get("x").rows(), Map.of("array", 3L)).bootstraps();
        List<Long> reports = new ArrayList<>();
        Map<String, Ciphertext> out = engine.run(program, in, (done, total) -> {
            assertThat(total).isEqualTo(expected);
            reports.add(done);
        });
        assertThat(reports).isSorted().startsWith(0L).endsWith(expected);
        return out;
    }

    private static void assertTotals(ClientKey client, Engine engine, int rows) {
        long[] x = new SplittableRandom(rows).longs(rows, 0, 256).toArray();
        Map<String, Ciphertext> out = run(engine, TOTALS, Map.of("x", client.encrypt(UINT8, x)));
        assertThat(client.decryptLongs(out.get("x")))
                .isEqualTo(Arrays.stream(x).map(v -> (v + 1) % 256).toArray());
        assertThat(client.decryptLongs(out.get("count")))
                .containsExactly(Arrays.stream(x).filter(v -> v < 200).count());
        assertThat(client.decryptLongs(out.get("sum")))
                .containsExactly(Arrays.stream(x).sum());
    }

    /** The limit leaves room for fewer than 20 rows, so these sizes go past chunk - 1, chunk + 1 and 2 chunk + 1. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "cpu,cpu,cpu"})
    void everyRowCountsOnce(String devices) {
        ClientKey client = TestKeys.simulated();
        long bytes;
        try (Engine roomy =
                Engine.open(client.serverKey(), EngineOptions.defaults().withDevices("cpu"))) {
            bytes = roomy.cost(TOTALS, 20).peakMemory() - 1;
        }
        try (Engine engine = open(client, devices, bytes)) {
            for (int rows = 0; rows <= 64; rows++) {
                assertTotals(client, engine, rows);
            }
            // So many chunks that their partial results are merged in chunks too.
            assertTotals(client, engine, 2_000);
            assertThat(engine.cost(TOTALS, 1_000_000).peakMemory()).isLessThanOrEqualTo(bytes);
        }
    }

    @OnEveryDevice
    void twoDevicesShareTheRowsWithinTheirLimits(Device device) {
        ClientKey client = TestKeys.toy();
        try (Engine engine = open(client, device.name() + "," + device.name(), 24 << 20)) {
            assertTotals(client, engine, 201);
            for (Device each : engine.devices()) {
                assertThat(each.cache().statistics().loads()).isPositive();
                assertThat(each.memory().statistics().peakDemand())
                        .isLessThanOrEqualTo(each.memory().limit());
            }
        }
    }

    @Test
    void largeResultsLeaveInChunksOfWholeWaves() {
        Op.Input x = new Op.Input("x", UINT8, Op.Input.Kind.COLUMN);
        Graph copy = new Graph(List.of(x), new LinkedHashMap<>(Map.of("x", Node.of(x))));
        try (Engine engine = Engine.open(TestKeys.simulated().serverKey())) {
            DeviceContext host = Access.scheduler(engine).devices().getFirst();
            DeviceContext gpu = new DeviceContext(
                    host.backend(),
                    host.model(),
                    host.key(),
                    new Capacity(true, 1000, 1000, 1L << 40, 1L << 40, 1L << 40));
            ProgramPlanner planner = new ProgramPlanner(List.of(gpu), Map.of(), Set.of(), Collector.EXPANDED);
            assertThat(planner.plan(copy, 5999)).isInstanceOf(ProgramPlan.Pass.class);
            ProgramPlan.Staged staged = (ProgramPlan.Staged) planner.plan(copy, 9500);
            assertThat(staged.stages()
                            .getFirst()
                            .pass()
                            .partition()
                            .assignments()
                            .getFirst()
                            .ranges())
                    .extracting(ChunkRange::chunkRows)
                    .containsExactly(3000L, 500L);
        }
    }

    @Test
    void rowsMayUseWhatOtherRowsReduceTo() {
        Program program = Program.trace(p -> {
            EncInt x = p.input("x", INT8);
            EncInt shifted =
                    x.add(p.single("offset", INT8)).add(p.array("array", INT8).get(2));
            EncInt above = shifted.cast(UINT16).subtract(shifted.min().cast(UINT16));
            p.output("x", above);
            p.output("spread", above.max().add(1));
            p.output("where", x.argmax(UINT16));
        });
        long[] x = LongStream.range(0, 300)
                .map(i -> i == 251 ? 90 : i * 37 % 101 - 50)
                .toArray();
        ClientKey client = TestKeys.simulated();
        try (Engine engine = open(client, "cpu,cpu", 32 << 20)) {
            Map<String, Ciphertext> out = run(
                    engine,
                    program,
                    Map.of(
                            "x", client.encrypt(INT8, x),
                            "offset", client.encrypt(INT8, 5),
                            "array", client.encrypt(INT8, 1, 2, 3)));
            assertThat(client.decryptLongs(out.get("x")))
                    .isEqualTo(Arrays.stream(x).map(v -> v + 50).toArray());
            assertThat(client.decryptLongs(out.get("spread"))).containsExactly(141);
            assertThat(client.decryptLongs(out.get("where"))).containsExactly(251);
        }
    }

    @Test
    void tooLittleMemoryIsRefusedWithWhatItWouldTake() {
        Program needsAllRows =
                Program.trace(p -> p.output("x", p.repeat(3, p.input("x", UINT8), (_, x) -> x.subtract(x.min()))));
        try (Engine tiny = open(TestKeys.simulated(), "cpu", 1 << 10);
                Engine small = open(TestKeys.simulated(), "cpu", 32 << 20)) {
            assertThatThrownBy(() -> tiny.cost(TOTALS, 100))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContainingAll("memory limit", "2 rows at a time", "it takes");
            assertThatThrownBy(() -> small.cost(needsAllRows, 10_000)).hasMessageContaining("all 10000 rows at once");
        }
    }
}
