package dev.gyre;

import static dev.gyre.IntType.UINT16;
import static dev.gyre.IntType.UINT32;
import static dev.gyre.IntType.UINT8;
import static dev.gyre.Samples.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.internal.compile.Compiler;
import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.compile.Step;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ControlFlowTest {
    private static Program addInALoop(long count) {
        return Program.trace(p -> {
            EncInt x = p.input("x", UINT16);
            p.output("x", p.repeat(count, x, (_, total) -> total.add(x)));
        });
    }

    @Test
    void aThousandIterationsCompileToTheStepsOfTen() {
        Routine ten = Compiler.compile(addInALoop(10).graph(), 3, 528, Map.of());
        Routine thousand = Compiler.compile(addInALoop(1000).graph(), 3, 528, Map.of());
        assertThat(thousand.blocks()).isEqualTo(ten.blocks());
        assertThat(thousand.steps()).hasSameSizeAs(ten.steps());
        assertThat(loopBodies(thousand)).hasSize(1).isEqualTo(loopBodies(ten));

        assertThat(addInALoop(1000).cost(3).bootstraps())
                .isEqualTo(100 * addInALoop(10).cost(3).bootstraps());
        assertThat(addInALoop(1000).simulate(Map.of("x", longs(1, 66))).get("x"))
                .containsExactly(1001, 530);
    }

    private static List<List<Step>> loopBodies(Routine routine) {
        return routine.steps().stream()
                .filter(Step.Loop.class::isInstance)
                .map(step -> ((Step.Loop) step).body())
                .toList();
    }

    @Test
    void theIndexSlicesAnArray() {
        Program polynomial = Program.trace(p -> {
            EncInt x = p.input("x", UINT32);
            EncArray coefficients = p.array("coefficients", UINT32);
            EncInt zero = p.constant(UINT32, 0);
            p.output(
                    "y",
                    p.repeat(
                            coefficients.length(), zero, (i, y) -> y.multiply(x).add(coefficients.get(i))));
        });
        assertThat(Aim.simulateBoth(polynomial, Map.of("x", longs(0, 2, 10), "coefficients", longs(4, 0, 7, 1)))
                        .get("y"))
                .containsExactly(1, 47, 4071);
        assertThat(polynomial
                        .simulate(Map.of("x", longs(5, 6), "coefficients", longs()))
                        .get("y"))
                .containsExactly(0, 0);
        Cost cost = polynomial.cost(1000, Map.of("coefficients", 4L));
        assertThat(polynomial.cost(1000, Map.of("coefficients", 8L)).bootstraps())
                .isEqualTo(2 * cost.bootstraps());
        assertThatThrownBy(() -> polynomial.cost(1000)).hasMessageContaining("depends on 'coefficients'");
    }

    @Test
    void aCountOfZeroOrLessKeepsTheState() {
        Program program =
                Program.trace(p -> p.output("x", p.repeat(p.scalar("n"), p.input("x", UINT8), (_, x) -> x.add(1))));
        for (long n : longs(-5, 0, 3)) {
            assertThat(program.simulate(Map.of("n", longs(n), "x", longs(7))).get("x"))
                    .containsExactly(7 + Math.max(0, n));
        }
    }

    @Test
    void anInnerLoopMayDependOnTheOuterIndex() {
        Program program = Program.trace(p -> p.output(
                "x",
                p.repeat(
                        p.scalar("n"),
                        p.input("x", UINT16),
                        (i, outer) -> p.repeat(
                                i, outer, (j, x) -> x.add(i.multiply(10).add(j).cast(UINT16))))));
        assertThat(Aim.simulateBoth(program, Map.of("n", longs(4), "x", longs(0, 1000)))
                        .get("x"))
                .containsExactly(144, 1144);
        // The body runs once for n = 2, and six times for n = 4.
        assertThat(program.cost(5, Map.of("n", 4L)).bootstraps())
                .isEqualTo(6 * program.cost(5, Map.of("n", 2L)).bootstraps())
                .isPositive();
    }

    @Test
    void stateMayChangePlacesAndMixKinds() {
        Program program = Program.trace(p -> {
            List<EncValue> start = List.of(p.input("a", UINT8), p.single("b", UINT8), p.constant(false));
            List<EncValue> end = p.repeat(3, start, (_, s) -> List.of(s.get(1), s.get(0), ((EncBool) s.get(2)).not()));
            p.output("a", end.get(0));
            p.output("b", end.get(1));
            p.output("odd", end.get(2));
        });
        Map<String, long[]> out = Aim.simulateBoth(program, Map.of("a", longs(1, 2), "b", longs(200)));
        assertThat(out.get("a")).containsExactly(200, 200);
        assertThat(out.get("b")).containsExactly(1, 2);
        assertThat(out.get("odd")).containsExactly(1);
    }

    @Test
    void aBodyMayReduceAcrossRows() {
        Program program = Program.trace(p -> p.output(
                "x", p.repeat(2, p.input("x", UINT8), (_, x) -> x.eq(x.max()).select(0, x))));
        assertThat(Aim.simulateBoth(program, Map.of("x", longs(3, 9, 4, 9, 1))).get("x"))
                .containsExactly(3, 0, 0, 0, 1);
    }

    @Test
    void onlyTheSideThatIsPickedRuns() {
        Program program = Program.trace(p -> {
            EncInt x = p.input("x", UINT8);
            EncArray offsets = p.array("offsets", UINT8);
            ClearInt k = p.scalar("k");
            p.output("y", p.branch(k.ge(0).and(k.lt(offsets.length())), () -> x.add(offsets.get(k)), () -> x));
        });
        for (long k = -1; k <= 2; k++) {
            assertThat(program.simulate(Map.of("x", longs(1), "offsets", longs(10, 20), "k", longs(k)))
                            .get("y"))
                    .containsExactly(k == 0 ? 11 : k == 1 ? 21 : 1);
        }
        assertThat(program.cost(100, Map.of("offsets", 2L, "k", 1L)).bootstraps())
                .isPositive();
        assertThat(program.cost(100, Map.of("offsets", 2L, "k", 2L)).bootstraps())
                .isZero();
    }

    @Test
    void aBranchMayGiveSeveralValues() {
        Program program = Program.trace(p -> {
            EncInt a = p.input("a", UINT8);
            EncInt b = p.single("b", UINT8);
            List<EncInt> pair = p.branchAll(p.scalar("swap").ne(0), () -> List.of(b, a), () -> List.of(a, b.add(1)));
            p.output("first", pair.get(0));
            p.output("second", pair.get(1));
        });
        Map<String, long[]> kept = Aim.simulateBoth(program, Map.of("a", longs(1, 2), "b", longs(9), "swap", longs(0)));
        assertThat(kept.get("first")).containsExactly(1, 2);
        assertThat(kept.get("second")).containsExactly(10, 10);
        Map<String, long[]> swapped = program.simulate(Map.of("a", longs(1, 2), "b", longs(9), "swap", longs(1)));
        assertThat(swapped.get("first")).containsExactly(9, 9);
        assertThat(swapped.get("second")).containsExactly(1, 2);
    }

    @Test
    void clearArithmeticFollowsJava() {
        Program program = Program.trace(p -> {
            ClearInt a = p.scalar("a");
            ClearInt b = p.scalar("b");
            p.output("mix", a.divide(b).multiply(100).subtract(a.remainder(b)).cast(IntType.INT64));
            List<ClearBool> tests = List.of(
                    a.lt(b),
                    a.le(-7),
                    a.gt(b),
                    a.ge(b),
                    a.eq(b),
                    a.ne(b),
                    a.gt(0).or(b.gt(0)));
            EncInt flags = p.constant(UINT8, 0);
            for (ClearBool test : tests) {
                EncInt shifted = flags.shiftLeft(1);
                flags = p.branch(test, () -> shifted.or(1), () -> shifted);
            }
            p.output("flags", flags);
        });
        Map<String, long[]> out = program.simulate(Map.of("a", longs(-7), "b", longs(2)));
        assertThat(out.get("mix")).containsExactly(-299);
        assertThat(out.get("flags")).containsExactly(0b1100011);
    }

    @Test
    void aBadClearValueFailsTheRunByName() {
        Program program = Program.trace(p -> {
            ClearInt k = p.scalar("k");
            p.output("entry", p.array("array", UINT8).get(k));
            p.output("inverse", p.clear(300).divide(k).cast(UINT8));
        });
        Map.of(3L, "index 3 is outside the array 'array'", 0L, "by zero", 1L, "300 is cast to u8")
                .forEach((k, message) -> assertThatThrownBy(
                                () -> program.simulate(Map.of("k", longs(k), "array", longs(1, 2, 3))))
                        .isInstanceOf(GyreException.class)
                        .hasMessageContaining(message));
    }

    @Test
    void eachRowStopsWhenItsEncryptedConditionFails() {
        Program gcd = Program.trace(p -> {
            List<EncInt> end = p.repeatWhile(
                    12,
                    List.of(p.input("a", UINT8), p.input("b", UINT8)),
                    pair -> pair.get(1).ne(0),
                    pair -> List.of(pair.get(1), pair.get(0).remainder(pair.get(1))));
            p.output("gcd", end.get(0));
            p.output("finished", end.get(1).eq(0));
        });
        Map<String, long[]> out = Aim.simulateBoth(gcd, Map.of("a", longs(144, 48, 7, 0), "b", longs(233, 180, 0, 9)));
        assertThat(out.get("gcd")).containsExactly(1, 12, 7, 9);
        assertThat(out.get("finished")).containsExactly(1, 1, 1, 1);
    }

    @Test
    void aRowThatIsNotDoneStopsAtTheBound() {
        Program program = Program.trace(p -> p.output(
                "x", p.repeatWhile(p.scalar("bound"), p.input("x", UINT8), x -> x.lt(100), x -> x.multiply(2))));
        assertThat(Aim.simulateBoth(program, Map.of("bound", longs(3), "x", longs(1, 30, 100)))
                        .get("x"))
                .containsExactly(8, 120, 100);
    }
}
