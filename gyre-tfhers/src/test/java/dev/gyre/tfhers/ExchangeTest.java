package dev.gyre.tfhers;

import static dev.gyre.tfhers.Exchanges.draw;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.Ciphertext;
import dev.gyre.EncBool;
import dev.gyre.EncInt;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.IntType;
import dev.gyre.Operation;
import dev.gyre.Program;
import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.tfhers.NodeOwner.Item;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** node-tfhe makes the keys and encrypts, Gyre computes, and node-tfhe decrypts. A GPU gets more and wider values. */
class ExchangeTest {
    private final Random random = new Random(1);

    private static Engine open(NodeOwner owner, Device device) throws IOException {
        return Engine.open(owner.serverKey(), EngineOptions.defaults().withDevices(List.of(device)));
    }

    @OnEveryDevice
    void everyOperationOnIntegers(Device device) throws IOException {
        if (device instanceof CudaDevice) {
            exchange(device, IntType.UINT8, 8, Operation.ALL);
            exchange(device, IntType.INT32, 2, Operation.ALL);
        } else {
            exchange(device, IntType.UINT8, 1, Operation.ALL);
            exchange(device, IntType.INT8, 1, named("subtract", "abs", "lt", "shiftRight", "addChecked"));
        }
        exchange(device, IntType.UINT64, 1, named("add"));
    }

    private static List<Operation> named(String... names) {
        return Stream.of(names).map(Operation::named).toList();
    }

    private void exchange(Device device, IntType type, int rows, List<Operation> operations) throws IOException {
        NodeOwner owner = NodeOwner.standard();
        List<BigInteger> a = draw(random, type, rows);
        // Half of the second operands are small, or shifts and quotients would be zero.
        List<BigInteger> b = IntStream.range(0, rows)
                .mapToObj(row -> row % 2 == 0 && type.bits() < 64
                        ? BigInteger.valueOf(random.nextInt(2, type.bits()))
                        : draw(random, type, 1).getFirst())
                .toList();
        Program all = Program.trace(p -> {
            EncInt x = p.input("a", type);
            EncInt y = p.input("b", type);
            operations.forEach(
                    operation -> p.output(operation.name(), operation.traced().apply(x, y)));
        });
        try (Engine engine = open(owner, device)) {
            Map<String, Ciphertext> out =
                    engine.run(all, Map.of("a", owner.column(type, a), "b", owner.column(type, b)));
            for (Operation operation : operations) {
                assertThat(owner.decrypt(out.get(operation.name())))
                        .as("%s of %s and %s", operation, a, b)
                        .isEqualTo(IntStream.range(0, rows)
                                .mapToObj(row -> operation.reference().apply(type, a.get(row), b.get(row)))
                                .toList());
            }
        }
    }

    @OnEveryDevice
    void booleansCastsTablesConstantsLoopsAndReductions(Device device) throws IOException {
        NodeOwner owner = NodeOwner.standard();
        Program program = Program.trace(p -> {
            EncInt x = p.input("x", IntType.INT8);
            EncBool flag = p.boolInput("flag");
            p.output("logic", flag.xor(x.lt(0)));
            p.output("cast", x.cast(IntType.INT16));
            p.output("map", x.cast(IntType.unsigned(4)).map(IntType.UINT8, value -> value * value));
            p.output("constant", p.constant(IntType.INT8, -5));
            p.output("loop", p.repeat(2, x.sum(IntType.signed(10)), (_, total) -> total.add(7)));
            p.output("max", x.max());
            p.output("count", flag.count(IntType.unsigned(4)));
        });
        List<BigInteger> x = draw(random, IntType.INT8, 3);
        List<BigInteger> flags = List.of(ONE, ZERO, ONE);
        try (Engine engine = open(owner, device)) {
            Map<String, Ciphertext> out = engine.run(
                    program, Map.of("x", owner.column(IntType.INT8, x), "flag", owner.column(IntType.BOOLEAN, flags)));
            assertThat(owner.decrypt(out.get("logic")))
                    .isEqualTo(IntStream.range(0, 3)
                            .mapToObj(row -> flags.get(row).xor(x.get(row).signum() < 0 ? ONE : ZERO))
                            .toList());
            assertThat(owner.decrypt(out.get("cast"))).isEqualTo(x);
            assertThat(owner.decrypt(out.get("map")))
                    .isEqualTo(x.stream()
                            .map(value -> value.mod(BigInteger.valueOf(16)).pow(2))
                            .toList());
            assertThat(owner.decrypt(out.get("constant"))).containsOnly(BigInteger.valueOf(-5));
            assertThat(owner.decrypt(out.get("loop")))
                    .containsExactly(x.stream().reduce(BigInteger.valueOf(14), BigInteger::add));
            assertThat(owner.decrypt(out.get("max"))).containsExactly(Collections.max(x));
            assertThat(owner.decrypt(out.get("count"))).containsExactly(BigInteger.TWO);
        }
    }

    @OnEveryDevice
    void listsOfEveryKind(Device device) throws IOException {
        for (NodeOwner owner : List.of(NodeOwner.standard(), NodeOwner.dedicated())) {
            try (Engine engine = open(owner, device)) {
                Exchanges.list(owner, engine, false);
                Exchanges.list(owner, engine, true);
            }
        }
    }

    /** The rows around the list's second mask, and a single value among them: several batches of casts. */
    @OnEveryDevice
    void aLongListJoinsIntoAColumn(Device device) throws IOException {
        NodeOwner owner = NodeOwner.dedicated();
        IntType type = IntType.unsigned(6);
        List<BigInteger> clear = draw(random, type, 1_700);
        List<Ciphertext> values = TfheRs.readList(
                owner.list(
                        true, clear.stream().map(value -> new Item(type, value)).toList()),
                owner.serverKey());
        Ciphertext all = Ciphertext.concat(values);
        assertThat(owner.clientKey().decryptBigIntegers(all)).isEqualTo(clear);

        int reach = device instanceof CudaDevice ? 300 : 23;
        int from = 2 * 2048 / type.blocks() - reach;
        List<BigInteger> expected = new ArrayList<>(clear.subList(from, from + 2 * reach));
        expected.add(1, ONE);
        Ciphertext column = Ciphertext.concat(List.of(
                all.slice(from, from + 1), owner.column(type, List.of(ONE)), all.slice(from + 1, from + 2L * reach)));
        Program copy = Program.trace(p -> p.output("x", p.input("x", type)));
        try (Engine engine = open(owner, device)) {
            assertThat(owner.decrypt(engine.run(copy, Map.of("x", column)).get("x")))
                    .isEqualTo(expected);
        }
    }
}
