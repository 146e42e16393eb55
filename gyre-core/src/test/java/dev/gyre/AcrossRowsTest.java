package dev.gyre;

import static dev.gyre.IntType.INT64;
import static dev.gyre.IntType.INT8;
import static dev.gyre.IntType.UINT16;
import static dev.gyre.IntType.UINT8;
import static dev.gyre.Samples.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AcrossRowsTest {
    private static final Program ALL = Program.trace(p -> {
        EncInt x = p.input("x", INT8);
        EncBool negative = x.lt(0);
        p.output("sum", x.sum(INT64));
        p.output("wrapped", x.sum(UINT8));
        p.output("squares", negative.select(x.multiplyWide(x), 0).sum(INT64));
        p.output("min", x.min());
        p.output("max", x.max());
        p.output("argmax", x.argmax(UINT16));
        p.output("wideArgmax", x.cast(IntType.signed(256)).argmax(UINT16));
        p.output("count", negative.count(UINT16));
        p.output("any", negative.any());
        p.output("all", negative.all());
    });

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 11, 25, 26, 63, 64, 65, 1001})
    void everyRowCountsOnce(int rows) {
        check(new Random(rows).longs(rows, -128, 128).toArray());
        // The fullest blocks give the most carries, and equal rows are ties.
        check(LongStream.generate(() -> -1).limit(rows).toArray());
    }

    @Test
    void oneRowDecidesWhereverItLies() {
        for (int at = 0; at < 27; at++) {
            long[] x = new long[27];
            x[at] = at % 2 == 0 ? 127 : -128;
            check(x);
            check(Arrays.stream(x).map(value -> ~value).toArray());
        }
    }

    private static void check(long[] x) {
        long max = Arrays.stream(x).max().orElse(-128);
        long first = x.length == 0
                ? 65_535
                : Arrays.stream(x).takeWhile(v -> v != max).count();
        long negatives = Arrays.stream(x).filter(v -> v < 0).count();
        Map<String, Long> expected = Map.of(
                "sum",
                Arrays.stream(x).sum(),
                "wrapped",
                Arrays.stream(x).sum() & 255,
                "squares",
                Arrays.stream(x).map(v -> v < 0 ? v * v : 0).sum(),
                "min",
                Arrays.stream(x).min().orElse(127),
                "max",
                max,
                "argmax",
                first,
                "wideArgmax",
                first,
                "count",
                negatives,
                "any",
                negatives > 0 ? 1L : 0L,
                "all",
                negatives == x.length ? 1L : 0L);
        Map<String, long[]> found = Aim.simulateBoth(ALL, Map.of("x", x));
        expected.forEach((name, value) ->
                assertThat(found.get(name)).as("%s of %d rows", name, x.length).containsExactly(value));
    }

    @Test
    void aSingleValueAppliesToEveryRow() {
        Program program = Program.trace(p -> {
            EncInt x = p.input("x", UINT8);
            EncInt bonus = p.single("bonus", UINT8);
            p.output("share", p.singleBool("paid").select(x.add(bonus), x).subtract(x.min()));
            p.output("bonuses", bonus.sum(UINT16));
            p.output("row", p.rowIndex(UINT8));
        });
        Map<String, long[]> out =
                Aim.simulateBoth(program, Map.of("x", longs(5, 3, 9), "bonus", longs(200), "paid", longs(1)));
        assertThat(out.get("share")).containsExactly(202, 200, 206);
        assertThat(out.get("bonuses")).containsExactly(600);
        assertThat(out.get("row")).containsExactly(0, 1, 2);
    }

    @Test
    void anIndexTypeThatCannotNumberTheRowsIsRefused() {
        Program program = Program.trace(p -> p.output("at", p.input("x", UINT8).argmax(IntType.unsigned(2))));
        assertThat(program.simulate(Map.of("x", longs(1, 2, 3, 4))).get("at")).containsExactly(3);
        assertThatThrownBy(() -> program.simulate(Map.of("x", longs(1, 2, 3, 4, 5))))
                .hasMessageContaining("too narrow for 5 rows");
    }
}
