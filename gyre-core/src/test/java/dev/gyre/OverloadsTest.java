package dev.gyre;

import static dev.gyre.IntType.INT64;
import static dev.gyre.IntType.INT8;
import static dev.gyre.Samples.longs;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each operation that takes a constant gives what its twin on a traced value gives. */
class OverloadsTest {
    static Stream<String> takingALong() {
        return Arrays.stream(EncInt.class.getMethods())
                .filter(method -> method.getDeclaringClass() == EncInt.class
                        && Arrays.equals(method.getParameterTypes(), new Class<?>[] {long.class}))
                .map(Method::getName)
                .filter(name -> !name.equals("top")) // its argument counts rows
                .sorted();
    }

    @ParameterizedTest
    @MethodSource("takingALong")
    void onIntegers(String name) {
        Program program = Program.trace(p -> {
            EncInt x = p.input("x", INT8);
            output(p, "constant", call(x, name, long.class, 3L));
            output(p, "twin", call(x, name, EncInt.class, p.single("y", INT8)));
        });
        Map<String, long[]> out =
                program.simulate(Map.of("x", LongStream.range(-128, 128).toArray(), "y", longs(3)));
        assertThat(out.get("constant")).hasSize(256).isEqualTo(out.get("twin"));
        assertThat(out.get("constant overflows")).isEqualTo(out.get("twin overflows"));
    }

    /** The truth tables are for x = 0, 1 with a right side of false, and then of true. */
    @ParameterizedTest
    @CsvSource({"and, 0, 0, 0, 1", "or, 0, 1, 1, 1", "xor, 0, 1, 1, 0", "eq, 1, 0, 0, 1", "ne, 0, 1, 1, 0"})
    void onBooleans(String name, long neither, long left, long right, long both) {
        Program program = Program.trace(p -> {
            EncBool x = p.boolInput("x");
            output(p, "false", call(x, name, boolean.class, false));
            output(p, "true", call(x, name, boolean.class, true));
            output(p, "twin", call(x, name, EncBool.class, p.boolInput("y")));
        });
        Map<String, long[]> out = program.simulate(Map.of("x", longs(0, 1, 0, 1), "y", longs(0, 0, 1, 1)));
        assertThat(out.get("false")).containsExactly(neither, left, neither, left);
        assertThat(out.get("true")).containsExactly(right, both, right, both);
        assertThat(out.get("twin")).containsExactly(neither, left, right, both);
    }

    /** The results are for a left side of -7, 3 and 8, and a right side of 3. */
    @ParameterizedTest
    @CsvSource({
        "add, -4, 6, 11",
        "subtract, -10, 0, 5",
        "multiply, -21, 9, 24",
        "divide, -2, 1, 2",
        "remainder, -1, 0, 2",
        "eq, 0, 1, 0",
        "ne, 1, 0, 1",
        "lt, 1, 0, 0",
        "le, 1, 1, 0",
        "gt, 0, 0, 1",
        "ge, 0, 1, 1"
    })
    void onClearValues(String name, long below, long equal, long above) {
        Program program = Program.trace(p -> {
            ClearInt x = p.scalar("x");
            output(p, "constant", call(x, name, long.class, 3L));
            output(p, "twin", call(x, name, ClearInt.class, p.scalar("y")));
        });
        Map.of(-7L, below, 3L, equal, 8L, above).forEach((x, expected) -> {
            Map<String, long[]> out = program.simulate(Map.of("x", longs(x), "y", longs(3)));
            assertThat(out.get("constant")).containsExactly(expected);
            assertThat(out.get("twin")).containsExactly(expected);
        });
    }

    private static Object call(Object left, String name, Class<?> type, Object right) {
        try {
            return left.getClass().getMethod(name, type).invoke(left, right);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name + "(" + type + ")", e);
        }
    }

    private static void output(Tracer p, String name, Object result) {
        switch (result) {
            case EncInt.Checked(EncInt value, EncBool overflow) -> {
                p.output(name, value);
                p.output(name + " overflows", overflow);
            }
            case ClearInt value -> p.output(name, value.cast(INT64));
            case ClearBool test -> p.output(name, p.branch(test, () -> p.constant(true), () -> p.constant(false)));
            default -> p.output(name, (EncValue) result);
        }
    }
}
