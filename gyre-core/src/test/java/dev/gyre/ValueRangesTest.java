package dev.gyre;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Each algorithm takes short cuts where it knows a range or a digit. Here operands come from tiny inputs by way of
 * constants, so that much is known of them, and every pair of inputs is tried.
 */
class ValueRangesTest {
    private record Operand(EncInt traced, List<BigInteger> rows) {}

    private static final List<Operation> SHAPING = Operation.ALL.stream()
            .filter(op ->
                    op.name().matches("add|subtract|multiply|divide|remainder|min|max|and|x?or|not|(shift|rot).*"))
            .toList();

    @Test
    void everyOperationOnOperandsOfOddRanges() {
        IntStream.range(0, 50).forEach(ValueRangesTest::check);
    }

    @Tag("full")
    @Test
    void manyMoreRanges() {
        IntStream.range(50, 350).forEach(ValueRangesTest::check);
    }

    static void check(int seed) {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        IntType type = type(1 + random.nextInt(14), random);
        IntType left = type(1 + random.nextInt(3), random);
        IntType right = type(1 + random.nextInt(3), random);
        List<BigInteger> x = new ArrayList<>();
        List<BigInteger> y = new ArrayList<>();
        Samples.addPairs(Samples.all(left), Samples.all(right), x, y);
        Map<String, List<BigInteger>> expected = new HashMap<>();
        Program program = Program.trace(p -> {
            Operand first = new Operand(p.input("x", left), x);
            Operand second = new Operand(p.input("y", right), y);
            Operand a = shape(p, first, type, random);
            Operand b = shape(p, random.nextInt(5) == 0 ? first : second, type, random);
            for (Operation op : Operation.ALL) {
                p.output(op.name(), op.traced().apply(a.traced(), b.traced()).everyRow());
                expected.put(op.name(), op.expected(type, a.rows(), b.rows()));
            }
        });
        for (Aim aim : Aim.values()) {
            assertThat(aim.simulate(program, Map.of("x", x, "y", y)))
                    .as("seed %d with %s", seed, aim)
                    .isEqualTo(expected);
        }
    }

    private static Operand shape(Tracer p, Operand input, IntType type, Random random) {
        EncInt traced = input.traced().cast(type);
        List<BigInteger> rows =
                input.rows().stream().map(v -> Operation.wrap(type, v)).toList();
        for (int steps = random.nextInt(4); steps > 0; steps--) {
            Operation op = SHAPING.get(random.nextInt(SHAPING.size()));
            BigInteger value = Samples.random(type, random);
            EncInt constant = p.constant(type, value);
            boolean onTheRight = random.nextInt(4) > 0;
            traced = (EncInt) op.traced().apply(onTheRight ? traced : constant, onTheRight ? constant : traced);
            rows = rows.stream()
                    .map(v -> op.reference().apply(type, onTheRight ? v : value, onTheRight ? value : v))
                    .toList();
        }
        return new Operand(traced, rows);
    }

    private static IntType type(int bits, Random random) {
        return random.nextBoolean() ? IntType.signed(bits) : IntType.unsigned(bits);
    }
}
