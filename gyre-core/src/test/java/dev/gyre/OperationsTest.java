package dev.gyre;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every operation against {@link BigInteger}, in both strategies. The simulated kernels check range and noise too. */
class OperationsTest {
    static Stream<IntType> narrow() {
        return Samples.types(1, 2, 3, 4, 5, 6);
    }

    static Stream<IntType> bytes() {
        return Samples.types(7, 8);
    }

    static Stream<IntType> wide() {
        return Samples.types(7, 8, 9, 16, 27, 32);
    }

    static Stream<IntType> wider() {
        return Stream.of(IntType.INT64, IntType.UINT64, IntType.signed(71));
    }

    static Stream<IntType> some() {
        return Samples.types(1, 2, 3, 8, 13);
    }

    @ParameterizedTest
    @MethodSource("narrow")
    void allPairs(IntType type) {
        Program program = Operation.program(type, Operation.ALL);
        List<BigInteger> values = Samples.all(type);
        for (int from = 0; from < values.size(); from += 16) {
            List<BigInteger> a = new ArrayList<>();
            List<BigInteger> b = new ArrayList<>();
            Samples.addPairs(values.subList(from, Math.min(values.size(), from + 16)), values, a, b);
            check(program, Operation.ALL, type, a, b);
        }
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("bytes")
    void allPairsOfBytes(IntType type) {
        allPairs(type);
    }

    @ParameterizedTest
    @MethodSource("wide")
    void edgesAndRandomValues(IntType type) {
        checkWide(type, Operation.ALL);
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("wider")
    void edgesAndRandomValuesOfWiderTypes(IntType type) {
        checkWide(type, Operation.ALL);
    }

    @Tag("full")
    @Test
    void linearOperationsAtTheLimit() {
        List<Operation> linear = Operation.ALL.stream()
                .filter(op -> !op.name().matches("multiply.*|divide|remainder"))
                .toList();
        checkWide(IntType.unsigned(256), linear);
        checkWide(IntType.signed(255), linear);
    }

    /** These circuits grow with the square of the width, so they get few rows. */
    @Tag("full")
    @ParameterizedTest
    @ValueSource(strings = {"multiply", "multiplyChecked", "divide"})
    void quadraticOperationsAtTheLimit(String name) {
        IntType type = IntType.signed(256);
        Random random = new Random(256);
        List<BigInteger> a = new ArrayList<>(Samples.random(type, 12, random));
        List<BigInteger> b = new ArrayList<>(Samples.random(type, 12, random));
        Samples.addPairs(
                List.of(type.min(), type.max()), List.of(BigInteger.ZERO, BigInteger.ONE.negate(), type.max()), a, b);
        Operation op = Operation.named(name);
        check(op.program(type), List.of(op), type, a, b);
    }

    @ParameterizedTest
    @MethodSource("some")
    void clearSides(IntType type) {
        Random random = new Random(type.bits());
        List<BigInteger> constants = type.bits() <= 3
                ? Samples.all(type)
                : List.of(BigInteger.ZERO, type.min(), type.max(), Samples.random(type, random), BigInteger.valueOf(6));
        checkClearSides(type, constants, type.bits() <= 8 ? Samples.all(type) : Samples.random(type, 100, random));
    }

    @Tag("full")
    @ParameterizedTest
    @MethodSource("narrow")
    void allClearSides(IntType type) {
        checkClearSides(type, Samples.all(type), Samples.all(type));
    }

    @Tag("full")
    @Test
    void allClearSidesOfAByte() {
        allClearSides(IntType.INT8);
    }

    @ParameterizedTest
    @MethodSource("some")
    void oneValueAsBothOperands(IntType type) {
        Program program = Program.trace(p -> {
            EncInt a = p.input("a", type);
            Operation.ALL.forEach(op -> p.output(op.name(), op.traced().apply(a, a)));
        });
        List<BigInteger> a = type.bits() <= 8 ? Samples.all(type) : Samples.random(type, 100, new Random(1));
        for (Aim aim : Aim.values()) {
            Map<String, List<BigInteger>> out = aim.simulate(program, Map.of("a", a));
            for (Operation op : Operation.ALL) {
                compare(op, type, aim, a::get, a::get, a.size(), out.get(op.name()));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("some")
    void casts(IntType from) {
        List<IntType> targets =
                Samples.types(1, 2, 3, 4, 5, 7, 8, 9, 32, 33, 256).toList();
        Program program = Program.trace(p -> {
            EncInt a = p.input("a", from);
            targets.forEach(to -> p.output(to.toString(), a.cast(to)));
        });
        List<BigInteger> a = from.bits() <= 8 ? Samples.all(from) : Samples.random(from, 100, new Random(2));
        Map<String, List<BigInteger>> out = program.simulateBigIntegers(Map.of("a", a));
        for (IntType to : targets) {
            assertThat(out.get(to.toString()))
                    .as("%s to %s", from, to)
                    .isEqualTo(
                            a.stream().map(value -> Operation.wrap(to, value)).toList());
        }
    }

    private static void checkWide(IntType type, List<Operation> operations) {
        Random random = new Random(type.bits());
        List<BigInteger> a = new ArrayList<>(Samples.random(type, 100, random));
        List<BigInteger> b = new ArrayList<>(Samples.random(type, 100, random));
        // Pairs that differ in one bit make a comparison look at every digit.
        for (BigInteger value : Samples.random(type, 30, random)) {
            a.add(value);
            b.add(Operation.wrap(type, value.flipBit(random.nextInt(type.bits()))));
        }
        Samples.addPairs(Samples.edges(type), Samples.edges(type), a, b);
        check(Operation.program(type, operations), operations, type, a, b);
    }

    private static void checkClearSides(IntType type, List<BigInteger> constants, List<BigInteger> a) {
        for (BigInteger constant : constants) {
            Program program = Program.trace(p -> {
                EncInt x = p.input("a", type);
                EncInt c = p.constant(type, constant);
                for (Operation op : Operation.ALL) {
                    p.output("right " + op, op.traced().apply(x, c).everyRow());
                    p.output("left " + op, op.traced().apply(c, x).everyRow());
                }
            });
            for (Aim aim : Aim.values()) {
                Map<String, List<BigInteger>> out = aim.simulate(program, Map.of("a", a));
                for (Operation op : Operation.ALL) {
                    compare(op, type, aim, a::get, _ -> constant, a.size(), out.get("right " + op));
                    compare(op, type, aim, _ -> constant, a::get, a.size(), out.get("left " + op));
                }
            }
        }
    }

    private static void check(
            Program program, List<Operation> operations, IntType type, List<BigInteger> a, List<BigInteger> b) {
        for (Aim aim : Aim.values()) {
            Map<String, List<BigInteger>> out = aim.simulate(program, Map.of("a", a, "b", b));
            for (Operation op : operations) {
                compare(op, type, aim, a::get, b::get, a.size(), out.get(op.name()));
            }
        }
    }

    private static void compare(
            Operation op,
            IntType type,
            Aim aim,
            IntFunction<BigInteger> a,
            IntFunction<BigInteger> b,
            int rows,
            @Nullable List<BigInteger> output) {
        List<BigInteger> found = Objects.requireNonNull(output);
        assertThat(found).hasSize(rows);
        for (int row = 0; row < rows; row++) {
            BigInteger expected = op.reference().apply(type, a.apply(row), b.apply(row));
            if (!found.get(row).equals(expected)) {
                assertThat(found.get(row))
                        .as("%s %s(%s, %s) with %s", type, op, a.apply(row), b.apply(row), aim)
                        .isEqualTo(expected);
            }
        }
    }
}
