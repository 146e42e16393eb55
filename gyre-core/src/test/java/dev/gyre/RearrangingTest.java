package dev.gyre;

import static dev.gyre.IntType.INT32;
import static dev.gyre.IntType.UINT16;
import static dev.gyre.IntType.UINT32;
import static dev.gyre.IntType.UINT8;
import static dev.gyre.Samples.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.internal.Access;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sorting, the top rows and prefix sums. */
class RearrangingTest {
    private static final IntType KEY = IntType.signed(5);

    static final Program ALL = Program.trace(p -> {
        EncInt x = p.input("x", KEY);
        EncInt row = p.rowIndex(UINT8);
        p.output("sorted", x.sorted());
        p.output("order", row.sortedBy(x));
        p.output("negative", x.lt(0).sortedBy(x));
        p.output("top", x.top(5));
        p.output("topRows", row.topBy(x, 3));
        p.output("sums", x.prefixSum(INT32));
        p.output("wrapped", x.prefixSum(IntType.unsigned(3)));
        p.output("argmin", x.argmin(UINT8));
    });

    private static void check(long[] x, Map<String, long[]> found) {
        Comparator<Long> byKey = Comparator.comparingLong(row -> x[row.intValue()]);
        long[] up = LongStream.range(0, x.length)
                .boxed()
                .sorted(byKey)
                .mapToLong(row -> row)
                .toArray();
        long[] down = LongStream.range(0, x.length)
                .boxed()
                .sorted(byKey.reversed())
                .mapToLong(row -> row)
                .toArray();
        long[] sums = x.clone();
        Arrays.parallelPrefix(sums, Long::sum);
        assertThat(found.get("sorted")).isEqualTo(Arrays.stream(x).sorted().toArray());
        assertThat(found.get("order")).isEqualTo(up);
        assertThat(found.get("negative"))
                .isEqualTo(Arrays.stream(x).sorted().map(v -> v < 0 ? 1 : 0).toArray());
        assertThat(found.get("top"))
                .isEqualTo(Arrays.stream(down).limit(5).map(row -> x[(int) row]).toArray());
        assertThat(found.get("topRows")).isEqualTo(Arrays.stream(down).limit(3).toArray());
        assertThat(found.get("sums")).isEqualTo(sums);
        assertThat(found.get("wrapped"))
                .isEqualTo(Arrays.stream(sums).map(v -> v & 7).toArray());
        assertThat(found.get("argmin")).containsExactly(x.length == 0 ? 255 : up[0]);
    }

    private static long[] values(int rows) {
        return new Random(rows).longs(rows, -16, 16).toArray();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 13})
    void agreeWithJava(int rows) {
        check(values(rows), Aim.simulateBoth(ALL, Map.of("x", values(rows))));
    }

    @ParameterizedTest
    @ValueSource(longs = {-16, 15})
    void equalExtremesKeepTheirOrderAndAddUp(long value) {
        long[] x = LongStream.generate(() -> value).limit(9).toArray();
        check(x, ALL.simulate(Map.of("x", x)));
    }

    private static void run(ClientKey client, Engine engine, long[] x) {
        List<Long> reports = new ArrayList<>();
        Map<String, long[]> found = new HashMap<>();
        engine.run(ALL, Map.of("x", client.encrypt(KEY, x)), (done, _) -> reports.add(done))
                .forEach((name, values) -> found.put(
                        name,
                        values.type().isBoolean()
                                ? LongStream.range(0, values.rows())
                                        .map(row -> client.decryptBooleans(values.slice(row, row + 1))[0] ? 1 : 0)
                                        .toArray()
                                : client.decryptLongs(values)));
        check(x, found);
        assertThat(reports).isSorted().endsWith(engine.cost(ALL, x.length).bootstraps());
    }

    @Test
    void severalDevicesWithLittleMemoryGiveTheSame() {
        ClientKey client = TestKeys.simulated();
        EngineOptions options = EngineOptions.defaults().withDevices("cpu,cpu,cpu");
        long keys;
        long bytes;
        try (Engine roomy = Engine.open(client.serverKey(), options)) {
            keys = Access.scheduler(roomy).devices().getFirst().keyBytes(Set.of(BootstrapKeys.KIND));
            bytes = roomy.cost(ALL, 29).peakMemory() / 2;
        }
        try (Engine engine = Engine.open(client.serverKey(), options.withMemoryLimit(keys + bytes))) {
            assertThat(engine.cost(ALL, 29).peakMemory()).isLessThanOrEqualTo(bytes);
            run(client, engine, values(29));
        }
    }

    @Tag("full")
    @OnEveryDevice
    void underRealKeys(Device device) {
        ClientKey client = TestKeys.real();
        try (Engine engine =
                Engine.open(client.serverKey(), EngineOptions.defaults().withDevices(List.of(device)))) {
            run(client, engine, device.name().equals("cpu") ? longs(7, -16, 7) : values(101));
        }
    }

    @Test
    void theirResultsAreComputedOnFurther() {
        Program program = Program.trace(p -> {
            EncInt x = p.input("x", UINT8);
            EncInt best = x.top(3);
            p.output("#cut 0", x.ge(best.min()));
            p.output("lead", best.subtract(x.min()).prefixSum(UINT16));
            p.output("last", best.argmin(UINT8));
            p.output("all", best.lt(300).count(UINT8));
            p.output("second", best.top(2).sorted());
            p.output("none", x.top(0).max());
            p.output("sevens", p.constant(UINT8, 7).sortedBy(best));
            p.output("looped", best.add(p.repeat(2, p.constant(UINT8, 0), (_, sum) -> sum.add(x.sum(UINT8)))));
            p.output("wide", p.rowIndex(UINT8).topBy(x.cast(IntType.signed(256)), 2));
        });
        Map<String, long[]> out = program.simulate(Map.of("x", longs(4, 9, 1, 9, 6)));
        assertThat(out.get("#cut 0")).containsExactly(0, 1, 0, 1, 1);
        assertThat(out.get("lead")).containsExactly(8, 16, 21);
        assertThat(out.get("last")).containsExactly(2);
        assertThat(out.get("all")).containsExactly(3);
        assertThat(out.get("second")).containsExactly(9, 9);
        assertThat(out.get("none")).containsExactly(0);
        assertThat(out.get("sevens")).containsExactly(7, 7, 7);
        assertThat(out.get("looped")).containsExactly(67, 67, 64);
        assertThat(out.get("wide")).containsExactly(1, 3);
    }

    @Test
    void theBestBidsWithTheirBidders() {
        Program podium = Program.trace(p -> {
            EncInt bid = p.input("bid", UINT16);
            EncInt bidder = p.input("bidder", UINT32);
            p.output("bid", bid.top(3));
            p.output("bidder", bidder.topBy(bid, 3));
        });
        Map<String, long[]> out = podium.simulate(Map.of("bid", longs(5, 8, 5, 9), "bidder", longs(10, 11, 12, 13)));
        assertThat(out.get("bid")).containsExactly(9, 8, 5);
        assertThat(out.get("bidder")).containsExactly(13, 11, 10);
    }

    @Test
    void anIndexNeedsRoomForTheRowsOfItsOwnColumn() {
        IntType index = IntType.unsigned(1);
        Map<String, long[]> x = Map.of("x", longs(4, 9, 1, 7, 6));
        assertThat(Program.trace(p -> p.output("y", p.input("x", UINT8).top(2).argmin(index)))
                        .simulate(x)
                        .get("y"))
                .containsExactly(1);
        assertThatThrownBy(() -> Program.trace(
                                p -> p.output("y", p.input("x", UINT8).top(3).argmin(index)))
                        .simulate(x))
                .hasMessageContaining("too narrow for 3 rows");
        assertThatThrownBy(() -> Program.trace(p ->
                                p.output("y", p.rowIndex(index).topBy(p.input("x", UINT8), 2)))
                        .simulate(x))
                .hasMessageContaining("too narrow for 5 rows");
    }

    @Test
    @Tag("full")
    void resultsThatPileUpInTheHeapAreRefusedBeforeAnyWork() {
        IntType bit = IntType.unsigned(1);
        // One sum takes 3 of the 7 parts, and the sixth finds the results of five.
        int rows = Math.toIntExact(Runtime.getRuntime().maxMemory() / (7 * Kernels.BLOCK_BYTES));
        Program chain = Program.trace(p -> p.output(
                "y",
                Stream.iterate(p.input("x", bit), x -> x.prefixSum(bit))
                        .skip(6)
                        .findFirst()
                        .orElseThrow()));
        try (Engine engine =
                Engine.open(TestKeys.toy().serverKey(), EngineOptions.defaults().withDevices("cpu"))) {
            assertThatThrownBy(() ->
                            engine.start(chain, Map.of("x", Ciphertext.clear(bit, new long[rows])), Progress.NONE))
                    .hasMessageContaining("the Java heap");
        }
    }

    @Test
    void mistakesAreRefusedWhileTracing() {
        assertThatThrownBy(() -> Program.trace(p -> p.input("x", UINT8).top(-1)))
                .hasMessageContaining("not -1");
        assertThatThrownBy(() -> Program.trace(p -> p.input("x", UINT8).top(2).add(p.input("y", UINT8))))
                .hasMessageContaining("top 2 rows cannot be combined with one of all rows");
        assertThatThrownBy(() -> Program.trace(p -> p.repeat(2, p.input("x", UINT8), (_, x) -> x.sorted())))
                .hasMessageContaining("a loop or branch cannot hold");
        assertThatThrownBy(() ->
                        Program.trace(p -> p.repeat(2, p.input("x", UINT8).top(2), (_, x) -> x.add(1))))
                .hasMessageContaining("the rows of a top");
    }

    @Test
    void costsAtAThousandRows() {
        assertThat(bootstraps(x -> x.top(10))).isLessThan(300_000).isEqualTo(178_505);
        assertThat(bootstraps(x -> x.not().topBy(x, 10))).isEqualTo(416_285);
        assertThat(bootstraps(EncInt::sorted)).isEqualTo(758_724);
        assertThat(bootstraps(x -> x.prefixSum(UINT32))).isEqualTo(33_782);
        assertThat(bootstraps(x -> x.argmin(UINT16))).isEqualTo(38_211);
    }

    private static long bootstraps(UnaryOperator<EncInt> operation) {
        return Program.trace(p -> p.output("y", operation.apply(p.input("x", UINT16))))
                .cost(1000)
                .bootstraps();
    }
}
