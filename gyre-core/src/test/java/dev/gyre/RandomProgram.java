package dev.gyre;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Traces a seeded random program, and interprets each step on clear rows as it goes. */
final class RandomProgram {
    /** A traced value, with what it should be in each row. */
    private record Known(EncValue value, List<BigInteger> rows) {
        EncInt integer() {
            return (EncInt) value;
        }

        EncBool bool() {
            return (EncBool) value;
        }

        boolean isSet(int row) {
            return rows.get(row).signum() != 0;
        }
    }

    private static final int[] WIDTHS = {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 20};
    private static final int[] ROWS = {1, 2, 3, 7, 12, 26, 61};

    /** These three stay open, and so meet the most other operations in the compiler. */
    private static final List<Operation> ARITHMETIC =
            List.of(Operation.named("add"), Operation.named("subtract"), Operation.named("multiply"));

    final Map<String, List<BigInteger>> inputs = new HashMap<>();
    final Map<String, List<BigInteger>> expected = new HashMap<>();
    final Program program;

    private final Random random;
    private final int rows;
    private final List<Known> integers = new ArrayList<>();
    private final List<Known> booleans = new ArrayList<>();

    RandomProgram(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        rows = ROWS[random.nextInt(ROWS.length)];
        program = Program.trace(this::trace);
    }

    private void trace(Tracer p) {
        booleans.add(input(p, IntType.BOOLEAN, false));
        for (int i = 0; i < 3; i++) {
            integers.add(input(p, type(), i > 0 && random.nextInt(4) == 0));
        }
        for (int steps = 3 + random.nextInt(25); steps > 0; steps--) {
            Known next = step(p);
            (next.value() instanceof EncBool ? booleans : integers).add(next);
        }
        for (Known result : List.of(integers.getLast(), booleans.getLast(), pick(integers), pick(integers))) {
            String name = "out" + expected.size();
            p.output(name, result.value());
            expected.put(
                    name,
                    result.value().isColumn() ? result.rows() : result.rows().subList(0, 1));
        }
    }

    private Known step(Tracer p) {
        Known a = pick(integers);
        return switch (random.nextInt(16)) {
            case 0, 1, 2, 3 -> apply(ARITHMETIC.get(random.nextInt(3)), a, partner(p, a));
            case 4, 5 -> cast(a, type());
            case 6 -> select(pick(booleans), a, partner(p, a));
            case 7 -> select(pick(booleans), a, constant(p, a.value().type(), BigInteger.ZERO));
            case 8, 9 -> logic(pick(booleans), pick(booleans));
            case 10 -> reduce(a, pick(booleans));
            case 11 -> random.nextBoolean() ? lookUp(a) : loop(p, a, partner(p, a));
            default -> apply(Operation.ALL.get(random.nextInt(Operation.ALL.size())), a, partner(p, a));
        };
    }

    private Known apply(Operation op, Known a, Known b) {
        if (random.nextInt(4) == 0) {
            return apply(op, b, a);
        }
        IntType type = a.value().type();
        Known result = known(
                op.traced().apply(a.integer(), b.integer()),
                row -> op.reference().apply(type, a.rows().get(row), b.rows().get(row)));
        return result.value().type().bits() > 40 ? cast(result, type()) : result;
    }

    private Known select(Known flag, Known a, Known b) {
        return known(
                flag.bool().select(a.integer(), b.integer()),
                row -> (flag.isSet(row) ? a : b).rows().get(row));
    }

    private Known logic(Known a, Known b) {
        Known c = pick(booleans);
        return switch (random.nextInt(6)) {
            case 0 -> known(a.bool().and(b.bool()), row -> Operation.of(a.isSet(row) && b.isSet(row)));
            case 1 -> known(a.bool().or(b.bool()), row -> Operation.of(a.isSet(row) || b.isSet(row)));
            case 2 -> known(a.bool().xor(b.bool()), row -> Operation.of(a.isSet(row) != b.isSet(row)));
            case 3 -> known(a.bool().not(), row -> Operation.of(!a.isSet(row)));
            case 4 -> known(a.bool().cast(IntType.unsigned(1 + random.nextInt(9))), a.rows()::get);
            default ->
                known(
                        c.bool().select(a.bool(), b.bool()),
                        row -> (c.isSet(row) ? a : b).rows().get(row));
        };
    }

    private Known reduce(Known a, Known flag) {
        IntType type = type();
        BigInteger max = Collections.max(a.rows());
        return switch (random.nextInt(8)) {
            case 0 -> known(a.integer().min(), _ -> Collections.min(a.rows()));
            case 1 -> known(a.integer().max(), _ -> max);
            case 2 ->
                known(
                        a.integer().argmax(IntType.unsigned(7)),
                        _ -> BigInteger.valueOf(a.rows().indexOf(max)));
            case 3 -> known(flag.bool().any(), _ -> Collections.max(flag.rows()));
            case 4 -> known(flag.bool().all(), _ -> Collections.min(flag.rows()));
            case 5 -> known(flag.bool().count(IntType.UINT8), _ -> fold(flag, BigInteger::add));
            default -> known(a.integer().sum(type), _ -> Operation.wrap(type, fold(a, BigInteger::add)));
        };
    }

    private Known lookUp(Known index) {
        IntType type = type();
        int size = 1 + random.nextInt(random.nextBoolean() ? 4 : 40);
        IntFunction<Integer> at = row -> index.rows()
                .get(row)
                .min(BigInteger.valueOf(size))
                .max(BigInteger.ONE.negate())
                .intValue();
        if (size > 4) {
            List<BigInteger> entries = Samples.random(type, size, random);
            return known(
                    index.integer().lookUp(type, entries),
                    row -> at.apply(row) >= 0 && at.apply(row) < size ? entries.get(at.apply(row)) : BigInteger.ZERO);
        }
        List<Known> entries = IntStream.range(0, size)
                .mapToObj(_ -> cast(pick(integers), type))
                .toList();
        return known(
                index.integer().lookUp(entries.stream().map(Known::integer).toList()),
                row -> at.apply(row) >= 0 && at.apply(row) < size
                        ? entries.get(at.apply(row)).rows().get(row)
                        : BigInteger.ZERO);
    }

    /** (x, y) becomes (y, x op y) on even turns and (y, x op b) on odd ones. */
    private Known loop(Tracer p, Known a, Known b) {
        Operation op = ARITHMETIC.get(random.nextInt(3));
        int count = random.nextInt(4);
        List<EncInt> end = p.repeat(
                count,
                List.of(a.integer(), b.integer()),
                (i, state) -> List.of(
                        state.get(1),
                        p.branch(
                                i.remainder(2).eq(0),
                                () -> (EncInt) op.traced().apply(state.get(0), state.get(1)),
                                () -> (EncInt) op.traced().apply(state.get(0), b.integer()))));
        return known(end.get(1), row -> {
            BigInteger x = a.rows().get(row);
            BigInteger y = b.rows().get(row);
            for (int i = 0; i < count; i++) {
                BigInteger next = op.reference()
                        .apply(a.value().type(), x, i % 2 == 0 ? y : b.rows().get(row));
                x = y;
                y = next;
            }
            return y;
        });
    }

    private Known partner(Tracer p, Known a) {
        IntType type = a.value().type();
        return switch (random.nextInt(6)) {
            case 0 -> constant(p, type, Samples.random(type, random));
            case 1 -> input(p, type, random.nextInt(4) == 0);
            default -> cast(pick(integers), type);
        };
    }

    private Known cast(Known a, IntType type) {
        return known(
                a.integer().cast(type), row -> Operation.wrap(type, a.rows().get(row)));
    }

    private Known constant(Tracer p, IntType type, BigInteger value) {
        return known(p.constant(type, value), _ -> value);
    }

    private Known input(Tracer p, IntType type, boolean single) {
        String name = "in" + inputs.size();
        List<BigInteger> values = Samples.random(type, single ? 1 : rows, random);
        inputs.put(name, values);
        EncValue value = type.isBoolean() ? p.boolInput(name) : single ? p.single(name, type) : p.input(name, type);
        return known(value, row -> values.get(single ? 0 : row));
    }

    private Known known(EncValue value, IntFunction<BigInteger> row) {
        return new Known(value, IntStream.range(0, rows).mapToObj(row).toList());
    }

    /** Mostly the newest, so that chains form in which each value has one use. */
    private Known pick(List<Known> pool) {
        return random.nextBoolean() ? pool.getLast() : pool.get(random.nextInt(pool.size()));
    }

    private IntType type() {
        int bits = WIDTHS[random.nextInt(WIDTHS.length)];
        return random.nextBoolean() ? IntType.signed(bits) : IntType.unsigned(bits);
    }

    private static BigInteger fold(Known column, BinaryOperator<BigInteger> operator) {
        return column.rows().stream().reduce(operator).orElseThrow();
    }
}
