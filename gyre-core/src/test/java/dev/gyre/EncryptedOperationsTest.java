package dev.gyre;

import static dev.gyre.IntType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.TestDevices;
import dev.gyre.tfhe.Parameters;
import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A sample of each operation under real encryption. A GPU takes wider types and more rows than a CPU has time for. */
class EncryptedOperationsTest {
    private static Engine open(ClientKey client, Device device) {
        return Engine.open(client.serverKey(), EngineOptions.defaults().withDevices(List.of(device)));
    }

    @OnEveryDevice
    void operationsWithinARow(Device device) {
        if (device instanceof HostDevice) {
            check(TestKeys.real(), device, IntType.signed(5), 1);
        } else {
            check(TestKeys.real(), device, IntType.INT8, 132);
            check(TestKeys.real(), device, IntType.UINT32, 2);
        }
    }

    @Test
    @Tag("gpu")
    void operationsUnderMultiBitKeys() {
        try (Device gpu = TestDevices.gpu()) {
            check(TestKeys.of(Parameters.MULTI_BIT), gpu, IntType.signed(21), 2);
        }
    }

    private static void check(ClientKey client, Device device, IntType type, int rows) {
        Random random = new Random(4);
        List<BigInteger> a = Samples.random(type, rows, random);
        List<BigInteger> b = Samples.random(type, rows, random);
        try (Engine engine = open(client, device)) {
            Map<String, List<BigInteger>> out = ValueArrays.mapValues(
                    engine.run(
                            Operation.program(type, Operation.ALL),
                            Map.of("a", client.encrypt(type, a), "b", client.encrypt(type, b))),
                    client::decryptBigIntegers);
            for (Operation op : Operation.ALL) {
                assertThat(out.get(op.name()))
                        .as("%s %s of %s and %s", type, op, a, b)
                        .isEqualTo(op.expected(type, a, b));
            }
        }
    }

    @OnEveryDevice
    void lookUpsReductionsAndControlFlow(Device device) {
        IntType u4 = IntType.unsigned(4);
        Program program = Program.trace(p -> {
            EncInt x = p.input("x", u4);
            EncArray array = p.array("array", u4);
            EncBool large = x.gt(5);
            p.output("map", x.map(UINT8, v -> v * v));
            p.output("entry", array.get(x));
            p.output("sum", x.sum(UINT8));
            p.output("min", x.min());
            p.output("argmax", x.argmax(IntType.unsigned(2)));
            p.output("count", large.count(UINT8));
            p.output("any", large.any());
            p.output("all", large.all());
            p.output(
                    "loop",
                    p.repeat(array.length(), x, (i, y) -> p.branch(i.eq(1), y::not, () -> y.add(array.get(i)))));
            p.output("while", p.repeatWhile(2, x, y -> y.lt(8), y -> y.multiply(2)));
        });
        ClientKey client = TestKeys.real();
        try (Engine engine = open(client, device)) {
            Map<String, Ciphertext> out = engine.run(
                    program, Map.of("x", client.encrypt(u4, 2, 13, 6), "array", client.encrypt(u4, 1, 5, 9)));
            assertThat(ValueArrays.mapValues(
                            out, values -> client.decryptBigIntegers(values).toString()))
                    .isEqualTo(Map.of(
                            "map", "[4, 169, 36]",
                            "entry", "[9, 0, 0]",
                            "sum", "[21]",
                            "min", "[2]",
                            "argmax", "[1]",
                            "count", "[2]",
                            "any", "[1]",
                            "all", "[0]",
                            "loop", "[5, 10, 1]",
                            "while", "[8, 13, 12]"));
        }
    }

    /** Every row is the same output of a bootstrap, so their noise adds up in step. */
    @OnEveryDevice
    void rowsThatAreCopiesOfOneCiphertext(Device device) {
        int copies = device instanceof HostDevice ? 50 : 20_000;
        IntType u2 = IntType.unsigned(2);
        ClientKey client = TestKeys.real();
        try (Engine engine = open(client, device)) {
            Ciphertext one = client.encrypt(u2, 1);
            Ciphertext three = engine.run(
                            Operation.named("add").program(u2), Map.of("a", one, "b", client.encrypt(u2, 2)))
                    .get("add");
            Program sum = Program.trace(p -> p.output("sum", p.input("x", u2).sum(IntType.UINT16)));
            Map<String, Ciphertext> out =
                    engine.run(sum, Map.of("x", Ciphertext.concat(Collections.nCopies(copies, three))));
            assertThat(client.decryptLongs(out.get("sum"))).containsExactly(3L * copies);
        }
    }

    @Test
    @Tag("gpu")
    void randomPrograms() {
        ClientKey client = TestKeys.real();
        try (Device gpu = TestDevices.gpu();
                Engine engine = open(client, gpu)) {
            for (int seed = 0; seed < 8; seed++) {
                RandomProgram random = new RandomProgram(seed);
                assertThat(random.run(client, engine)).as("seed %d", seed).isEqualTo(random.expected);
            }
        }
    }
}
