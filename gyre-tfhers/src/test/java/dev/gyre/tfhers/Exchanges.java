package dev.gyre.tfhers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.tfhers.NodeOwner.Item;
import java.io.IOException;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Round trips that every owner must pass, whatever its client and its keys. */
final class Exchanges {
    private Exchanges() {}

    static List<BigInteger> draw(Random random, IntType type, int count) {
        return Stream.generate(() -> type.wrap(new BigInteger(type.bits(), random)))
                .limit(count)
                .toList();
    }

    /** The client encrypts, Gyre computes on every block, and both decrypt. */
    static void values(NodeOwner owner, Engine engine) throws IOException {
        for (IntType type : List.of(IntType.BOOLEAN, IntType.UINT8, IntType.INT8)) {
            List<BigInteger> clear = draw(new Random(type.toString().hashCode()), type, 2);
            assertComputesOn(owner, engine, List.of(owner.column(type, clear)), List.of(clear));
        }
    }

    /** Odd counts of blocks put the values of a packed list at both halves of its ciphertexts. */
    static void list(NodeOwner owner, Engine engine, boolean packed) throws IOException {
        Random random = new Random(2);
        List<Item> items = Stream.of(IntType.BOOLEAN, IntType.UINT8, IntType.BOOLEAN, IntType.signed(6), IntType.INT8)
                .map(type -> new Item(
                        type,
                        type.isBoolean()
                                ? BigInteger.ONE
                                : draw(random, type, 1).getFirst()))
                .toList();
        List<Ciphertext> values = TfheRs.readList(owner.list(packed, items), owner.serverKey());
        assertThat(values.stream().map(Ciphertext::type))
                .isEqualTo(items.stream().map(Item::type).toList());
        assertComputesOn(
                owner,
                engine,
                values,
                items.stream().map(item -> List.of(item.value())).toList());
    }

    /** Gyre decrypts the columns as they are; then the client decrypts a function of them that takes bootstraps. */
    static void assertComputesOn(NodeOwner owner, Engine engine, List<Ciphertext> columns, List<List<BigInteger>> clear)
            throws IOException {
        ClientKey client = owner.clientKey();
        Map<String, Ciphertext> inputs = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            assertThat(client.decryptBigIntegers(columns.get(i))).isEqualTo(clear.get(i));
            inputs.put("x" + i, columns.get(i));
        }
        Program negate = Program.trace(p -> inputs.forEach((name, column) -> p.output(
                name,
                column.type().isBoolean()
                        ? p.boolInput(name).not()
                        : p.input(name, column.type()).negate())));
        Map<String, Ciphertext> out = engine.run(negate, inputs);
        for (int i = 0; i < columns.size(); i++) {
            IntType type = columns.get(i).type();
            List<BigInteger> expected = clear.get(i).stream()
                    .map(value -> type.wrap(type.isBoolean() ? value.not() : value.negate()))
                    .toList();
            assertThat(owner.decrypt(out.get("x" + i))).as("%s", type).isEqualTo(expected);
            assertThat(client.decryptBigIntegers(out.get("x" + i))).isEqualTo(expected);
        }
    }
}
