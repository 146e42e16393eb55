package dev.gyre;

import static dev.gyre.IntType.INT8;
import static dev.gyre.IntType.UINT16;
import static dev.gyre.IntType.UINT8;
import static dev.gyre.Samples.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

/** Mistakes in a program are refused while it is traced, with their cause. */
class TracingTest {
    /** The body is given a u8 column named a. */
    private static void assertRefused(String message, BiFunction<Tracer, EncInt, EncValue> body) {
        assertThatThrownBy(() -> Program.trace(p -> p.output("out", body.apply(p, p.input("a", UINT8)))))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining(message);
    }

    @Test
    void mixedTypes() {
        assertRefused("add needs one type, but got u8 and i8", (p, a) -> a.add(p.input("b", INT8)));
        assertRefused("a comparison needs one type", (_, a) -> a.lt(a.cast(UINT16)));
        assertRefused("select needs one type", (_, a) -> a.eq(0).select(a, a.cast(UINT16)));
        assertRefused("lookUp needs one type", (_, a) -> a.lookUp(List.of(a, a.cast(INT8))));
        assertRefused("[u8] and [u16]", (p, a) -> p.repeat(2, a, (_, x) -> x.cast(UINT16)));
        assertRefused("[u8] and [i8]", (p, a) -> p.branch(p.clear(1).eq(1), () -> a, () -> a.cast(INT8)));
        assertRefused("not bool", (_, a) -> a.cast(IntType.BOOLEAN));
        assertRefused("not bool", (p, _) -> p.input("b", IntType.BOOLEAN));
    }

    @Test
    void constantsThatDoNotFit() {
        assertRefused("256 does not fit u8", (_, a) -> a.add(256));
        assertRefused("-1 does not fit u8", (_, a) -> a.and(-1));
        assertRefused("256 does not fit u8", (_, a) -> a.map(UINT8, v -> v + 1));
        assertRefused("1 does not fit i1", (_, a) -> a.eq(0).cast(IntType.signed(1)));
        assertRefused("cannot shift by -1", (_, a) -> a.shiftLeft(-1));
    }

    @Test
    void limits() {
        assertRefused("1 to 256 bits, not 0", (_, a) -> a.cast(IntType.unsigned(0)));
        assertRefused("1 to 256 bits, not 257", (_, a) -> a.cast(IntType.signed(257)));
        assertRefused(
                "more than 256 bits", (_, a) -> a.cast(IntType.unsigned(129)).multiplyWide(3));
        assertRefused("at most 8 bits", (_, a) -> a.cast(UINT16).map(UINT16, v -> v));
        assertRefused("at most 4096 entries", (_, a) -> a.lookUp(UINT8, new long[4097]));
        assertRefused("at least one entry", (_, a) -> a.lookUp(List.of()));
        assertRefused("unsigned type", (_, a) -> a.argmax(INT8));
        assertRefused("more than 256 operations", (p, _) -> {
            ClearInt n = p.scalar("n");
            for (int i = 0; i < 60; i++) {
                n = n.add(n);
            }
            return n.cast(UINT8);
        });
    }

    @Test
    void names() {
        assertRefused("two inputs named 'a'", (p, _) -> p.single("a", UINT8));
        assertRefused("needs a name", (p, _) -> p.boolInput(""));
        assertRefused("cannot start with #", (p, _) -> p.boolInput("#0"));
        assertRefused("two outputs named 'out'", (p, a) -> {
            p.output("out", a);
            return a;
        });
        assertThatThrownBy(() -> Program.trace(p -> p.input("a", UINT8))).hasMessageContaining("no output");
    }

    @Test
    void valuesOutsideTheirScope() {
        List<EncInt> leaked = new ArrayList<>();
        assertRefused("outside the loop body or branch", (p, a) -> {
            EncInt end = p.repeat(2, a, (_, x) -> {
                leaked.add(x);
                return x;
            });
            return end.add(leaked.getFirst());
        });
        assertRefused("another program", (_, a) -> a.add(leaked.getFirst()));
        assertThatThrownBy(() -> Program.trace(p -> p.repeat(2, p.input("a", UINT8), (_, _) -> p.input("b", UINT8))))
                .hasMessageContaining("inside a loop or branch");

        Program finished = Program.trace(p -> {
            leaked.add(p.input("a", UINT8));
            p.output("a", leaked.getLast());
        });
        assertThat(finished).hasToString("Program(a: u8) -> (a: u8)");
        assertThatThrownBy(() -> leaked.getLast().add(1)).hasMessageContaining("trace has ended");
    }

    @Test
    void aLongUnrolledLoopOverflowsNoStack() {
        Program program = Program.trace(p -> {
            EncInt x = p.input("x", UINT8);
            EncInt sum = x;
            EncBool all = p.constant(true);
            for (int i = 0; i < 10_000; i++) {
                sum = sum.add(x);
                all = all.and(x.ne(200 + i % 3));
            }
            p.output("sum", sum);
            p.output("all", all);
        });
        Map<String, long[]> out = program.simulate(Map.of("x", longs(1, 201)));
        assertThat(out.get("sum")).containsExactly(10_001 % 256, 201 * 10_001 % 256);
        assertThat(out.get("all")).containsExactly(1, 0);
    }
}
