package dev.gyre;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Traces a seeded random program, and interprets each step on clear rows as it goes. */
final class RandomProgram {
    /** A traced value, with what it should be in each row. With no rows there is still one entry, for single values. */
    private record Known(EncValue value, List<BigInteger> rows) {
        EncInt integer() {
            return (EncInt) value;
        }

        EncBool bool() {
            return (EncBool) value;
        }

        IntType type() {
            return value.type();
        }

        BigInteger at(int row) {
            return rows.get(row);
        }

        boolean isSet(int row) {
            return at(row).signum() != 0;
        }
    }

    private static final int[] NARROW = {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16, 20};
    private static final int[] WIDE = {1, 3, 8, 17, 31, 32, 33, 47, 64, 65};
    private static final int[] ROWS = {0, 1, 2, 3, 5, 7, 12, 26, 61};

    /** These three stay open, and so meet the most other operations in the compiler. */
    private static final List<Operation> ARITHMETIC =
            List.of(Operation.named("add"), Operation.named("subtract"), Operation.named("multiply"));

    final Map<String, List<BigInteger>> inputs = new LinkedHashMap<>();
    final Map<String, Long> arrayLengths = new HashMap<>();
    final Map<String, List<BigInteger>> expected = new HashMap<>();
    final int rows;
    final Program program;

    private final Random random;
    private final int[] widths;
    private final Map<String, IntType> types = new HashMap<>();
    private final List<Known> integers = new ArrayList<>();
    private final List<Known> booleans = new ArrayList<>();

    RandomProgram(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        rows = ROWS[random.nextInt(ROWS.length)];
        widths = random.nextInt(12) == 0 ? WIDE : NARROW;
        program = Program.trace(this::trace);
    }

    /** Runs on an engine, with every third input clear, and decrypts. */
    Map<String, List<BigInteger>> run(ClientKey client, Engine engine) {
        Map<String, Ciphertext> given = new HashMap<>();
        inputs.forEach((name, values) -> {
            IntType type = Objects.requireNonNull(types.get(name));
            given.put(name, given.size() % 3 == 2 ? Ciphertext.clear(type, values) : client.encrypt(type, values));
        });
        return ValueArrays.mapValues(engine.run(program, given), client::decryptBigIntegers);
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
            expected.put(name, result.rows().subList(0, result.value().isColumn() ? rows : 1));
        }
    }

    private Known step(Tracer p) {
        Known a = pick(integers);
        return switch (random.nextInt(18)) {
            case 0, 1, 2, 3 -> apply(ARITHMETIC.get(random.nextInt(3)), a, partner(p, a));
            case 4, 5 -> cast(a, type());
            case 6 -> select(pick(booleans), a, partner(p, a));
            case 7 -> select(pick(booleans), a, constant(p, a.type(), BigInteger.ZERO));
            case 8, 9 -> logic(pick(booleans), pick(booleans));
            case 10 -> reduce(a, pick(booleans));
            case 11 -> random.nextBoolean() ? lookUp(p, a) : loop(p, a, partner(p, a));
            case 12 -> random.nextInt(3) == 0 ? climb(p, a, partner(p, a)) : move(a, pick(integers));
            default -> apply(Operation.ALL.get(random.nextInt(Operation.ALL.size())), a, partner(p, a));
        };
    }

    private Known apply(Operation op, Known a, Known b) {
        if (random.nextInt(4) == 0) {
            return apply(op, b, a);
        }
        Known result = known(
                op.traced().apply(a.integer(), b.integer()),
                row -> op.reference().apply(a.type(), a.at(row), b.at(row)));
        return result.type().bits() > 2 * widths[widths.length - 1] ? cast(result, type()) : result;
    }

    /** A shift or rotation by an amount of another type. */
    private Known move(Known a, Known amount) {
        Operation op = Operation.MOVES.get(random.nextInt(Operation.MOVES.size()));
        return known(op.traced().apply(a.integer(), amount.integer()), row -> {
            BigInteger by = op.name().startsWith("shift")
                    ? Operation.wrap(IntType.unsigned(amount.type().bits()), amount.at(row))
                            .min(BigInteger.valueOf(a.type().bits()))
                    : amount.at(row);
            return op.reference().apply(a.type(), a.at(row), by);
        });
    }

    private Known select(Known flag, Known a, Known b) {
        return known(flag.bool().select(a.integer(), b.integer()), row -> (flag.isSet(row) ? a : b).at(row));
    }

    private Known logic(Known a, Known b) {
        Known c = pick(booleans);
        boolean constant = random.nextBoolean();
        return switch (random.nextInt(8)) {
            case 0, 1 -> known(a.bool().and(b.bool()), row -> Operation.of(a.isSet(row) && b.isSet(row)));
            case 2 -> known(a.bool().or(b.bool()), row -> Operation.of(a.isSet(row) || b.isSet(row)));
            case 3 -> known(a.bool().xor(b.bool()), row -> Operation.of(a.isSet(row) != b.isSet(row)));
            case 4 -> known(a.bool().not(), row -> Operation.of(!a.isSet(row)));
            case 5 -> known(a.bool().cast(IntType.unsigned(1 + random.nextInt(9))), a::at);
            case 6 -> known(a.bool().or(constant), row -> Operation.of(a.isSet(row) || constant));
            default -> known(c.bool().select(a.bool(), b.bool()), row -> (c.isSet(row) ? a : b).at(row));
        };
    }

    private Known reduce(Known a, Known flag) {
        IntType type = type();
        BigInteger max = fold(a, a.type().min(), BigInteger::max);
        BigInteger first = BigInteger.valueOf(rows == 0 ? 127 : a.rows().indexOf(max));
        return switch (random.nextInt(9)) {
            case 0 -> known(a.integer().min(), _ -> fold(a, a.type().max(), BigInteger::min));
            case 1 -> known(a.integer().max(), _ -> max);
            case 2 -> known(a.integer().argmax(IntType.unsigned(7)), _ -> first);
            case 3 -> known(flag.bool().any(), _ -> fold(flag, BigInteger.ZERO, BigInteger::max));
            case 4 -> known(flag.bool().all(), _ -> fold(flag, BigInteger.ONE, BigInteger::min));
            case 5 -> known(flag.bool().count(IntType.UINT8), _ -> fold(flag, BigInteger.ZERO, BigInteger::add));
            default ->
                known(a.integer().sum(type), _ -> Operation.wrap(type, fold(a, BigInteger.ZERO, BigInteger::add)));
        };
    }

    private Known lookUp(Tracer p, Known index) {
        IntType type = type();
        int size = random.nextInt(random.nextBoolean() ? 5 : 40);
        if (size > 0 && size < 5) {
            List<Known> entries = IntStream.range(0, size)
                    .mapToObj(_ -> cast(pick(integers), type))
                    .toList();
            return known(
                    index.integer().lookUp(entries.stream().map(Known::integer).toList()),
                    row -> entry(entries.stream().map(entry -> entry.at(row)).toList(), index.at(row)));
        }
        List<BigInteger> entries = Samples.random(type, size, random);
        if (random.nextBoolean()) {
            return known(index.integer().lookUp(type, entries), row -> entry(entries, index.at(row)));
        }
        String name = declare(type, entries);
        arrayLengths.put(name, (long) size);
        return known(p.array(name, type).get(index.integer()), row -> entry(entries, index.at(row)));
    }

    private static BigInteger entry(List<BigInteger> entries, BigInteger index) {
        return index.signum() >= 0 && index.compareTo(BigInteger.valueOf(entries.size())) < 0
                ? entries.get(index.intValueExact())
                : BigInteger.ZERO;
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
            BigInteger x = a.at(row);
            BigInteger y = b.at(row);
            for (int i = 0; i < count; i++) {
                BigInteger next = op.reference().apply(a.type(), x, i % 2 == 0 ? y : b.at(row));
                x = y;
                y = next;
            }
            return y;
        });
    }

    /** Adds a to x while x is below the limit, at most three times. */
    private Known climb(Tracer p, Known a, Known limit) {
        EncInt end = p.repeatWhile(3, a.integer(), x -> x.lt(limit.integer()), x -> x.add(a.integer()));
        return known(end, row -> {
            BigInteger x = a.at(row);
            for (int i = 0; i < 3 && x.compareTo(limit.at(row)) < 0; i++) {
                x = Operation.wrap(a.type(), x.add(a.at(row)));
            }
            return x;
        });
    }

    private Known partner(Tracer p, Known a) {
        return switch (random.nextInt(6)) {
            case 0 -> constant(p, a.type(), Samples.random(a.type(), random));
            case 1 -> input(p, a.type(), random.nextInt(4) == 0);
            default -> cast(pick(integers), a.type());
        };
    }

    private Known cast(Known a, IntType type) {
        return known(a.integer().cast(type), row -> Operation.wrap(type, a.at(row)));
    }

    private Known constant(Tracer p, IntType type, BigInteger value) {
        return known(p.constant(type, value), _ -> value);
    }

    private Known input(Tracer p, IntType type, boolean single) {
        List<BigInteger> values = Samples.random(type, rows + 1, random);
        String name = declare(type, values.subList(0, single ? 1 : rows));
        EncValue value = type.isBoolean() ? p.boolInput(name) : single ? p.single(name, type) : p.input(name, type);
        return known(value, row -> values.get(single ? 0 : row));
    }

    private String declare(IntType type, List<BigInteger> values) {
        String name = "in" + inputs.size();
        inputs.put(name, values);
        types.put(name, type);
        return name;
    }

    private Known known(EncValue value, IntFunction<BigInteger> row) {
        return new Known(
                value, IntStream.range(0, Math.max(1, rows)).mapToObj(row).toList());
    }

    /** Mostly the newest, so that chains form in which each value has one use. */
    private Known pick(List<Known> pool) {
        return random.nextBoolean() ? pool.getLast() : pool.get(random.nextInt(pool.size()));
    }

    private IntType type() {
        int bits = widths[random.nextInt(widths.length)];
        return random.nextBoolean() ? IntType.signed(bits) : IntType.unsigned(bits);
    }

    private BigInteger fold(Known column, BigInteger identity, BinaryOperator<BigInteger> operator) {
        return column.rows().stream().limit(rows).reduce(identity, operator);
    }
}
