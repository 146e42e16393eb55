package dev.gyre.dist;

import static dev.gyre.IntType.UINT32;
import static dev.gyre.IntType.UINT8;
import static dev.gyre.runtime.ElementType.DOUBLE;
import static dev.gyre.runtime.ElementType.INT;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.gyre.Ciphertext;
import dev.gyre.ClearInt;
import dev.gyre.ClientKey;
import dev.gyre.Cost;
import dev.gyre.EncArray;
import dev.gyre.EncBool;
import dev.gyre.EncInt;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.LinearModel;
import dev.gyre.Program;
import dev.gyre.PublicKey;
import dev.gyre.Quantizer;
import dev.gyre.ServerKey;
import dev.gyre.WideMatrix;
import dev.gyre.WideType;
import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Shape;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.plan.Arguments;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Plan;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import dev.gyre.runtime.plan.Variable;
import dev.gyre.runtime.tensor.Contraction;
import dev.gyre.sql.Cell;
import dev.gyre.sql.CsvOptions;
import dev.gyre.sql.Rows;
import dev.gyre.sql.Tables;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The programs of 0.1's manual, as it printed them, on the exported classes alone. They are frozen: one changes only
 * with an upgrade step in CHANGELOG.md. Those for Spark and TFHE-rs need more than this module has, so
 * {@link ExportedClassesTest} holds their signatures and their own modules run them.
 */
class ReleasedProgramsTest {
    private static final URL FATBIN = ReleasedProgramsTest.class.getResource("/META-INF/cuda/roots.fatbin");
    private static final ClientKey client = ClientKey.generate();

    private final Program interest =
            Program.trace(p -> p.output("x", p.input("x", UINT8).add(5)));

    @TempDir
    Path folder;

    private static Program transfer() {
        return Program.trace(p -> {
            EncInt balance = p.input("balance", IntType.UINT64);
            EncInt amount = p.input("amount", IntType.UINT64);
            EncBool enough = balance.ge(amount);
            p.output("balance", enough.select(balance.subtract(amount), balance));
            p.output("accepted", enough);
        });
    }

    @Test
    @Tag("full")
    void readme() {
        try (Engine engine = Engine.open(client.serverKey())) {
            Map<String, Ciphertext> out = engine.run(
                    transfer(),
                    Map.of(
                            "balance", client.encrypt(IntType.UINT64, 100, 20),
                            "amount", client.encrypt(IntType.UINT64, 30, 50)));
            long[] left = client.decryptLongs(out.get("balance"));
            assertThat(left).containsExactly(70, 20);
        }
    }

    @Test
    void programs() {
        Program transfer = transfer();
        Map<String, long[]> dry = transfer.simulate(Map.of("balance", new long[] {100}, "amount", new long[] {30}));
        long perRow = transfer.cost(1000).bootstraps() / 1000;
        assertThat(dry.get("balance")).containsExactly(70);
        assertThat(perRow).isPositive();

        Program auction = Program.trace(p -> {
            EncInt bids = p.input("bids", IntType.UINT16);
            EncInt reserve = p.single("reserve", IntType.UINT16);
            EncInt winner = bids.argmax(IntType.UINT8);
            EncInt second = p.rowIndex(IntType.UINT8).eq(winner).select(0, bids).max();
            EncBool sold = bids.ge(reserve).any();
            p.output("sold", sold);
            p.output("winner", sold.select(winner, 0));
            p.output("price", sold.select(second.max(reserve), 0));
        });
        Map<String, long[]> sale =
                auction.simulate(Map.of("bids", new long[] {300, 900, 450}, "reserve", new long[] {400}));
        assertThat(sale.get("winner")).containsExactly(1);
        assertThat(sale.get("price")).containsExactly(450);
    }

    @Test
    void controlFlow() {
        Program polynomial = Program.trace(p -> {
            EncInt x = p.input("x", UINT32);
            EncArray coefficients = p.array("coefficients", UINT32);
            EncInt zero = p.constant(UINT32, 0);
            p.output(
                    "y",
                    p.repeat(
                            coefficients.length(), zero, (i, y) -> y.multiply(x).add(coefficients.get(i))));
        });
        assertThat(polynomial
                        .simulate(Map.of("x", new long[] {10}, "coefficients", new long[] {1, 2, 3}))
                        .get("y"))
                .containsExactly(123);

        Program branch = Program.trace(p -> {
            EncInt x = p.input("x", UINT8);
            EncArray offsets = p.array("offsets", UINT8);
            ClearInt k = p.scalar("k");
            p.output("y", p.branch(k.ge(0).and(k.lt(offsets.length())), () -> x.add(offsets.get(k)), () -> x));
        });
        assertThat(branch.simulate(Map.of("x", new long[] {1}, "offsets", new long[] {10, 20}, "k", new long[] {1}))
                        .get("y"))
                .containsExactly(21);

        Program gcd = Program.trace(p -> {
            List<EncInt> end = p.repeatWhile(
                    12,
                    List.of(p.input("a", UINT8), p.input("b", UINT8)),
                    pair -> pair.get(1).ne(0),
                    pair -> List.of(pair.get(1), pair.get(0).remainder(pair.get(1))));
            p.output("gcd", end.get(0));
            p.output("finished", end.get(1).eq(0));
        });
        assertThat(gcd.simulate(Map.of("a", new long[] {84}, "b", new long[] {36}))
                        .get("gcd"))
                .containsExactly(12);
    }

    @Test
    void engine() {
        ServerKey key = client.serverKey();
        Program program = interest;
        Map<String, Ciphertext> inputs = Map.of("x", client.encrypt(UINT8, 1));
        List<Long> shown = new CopyOnWriteArrayList<>();

        EngineOptions options = EngineOptions.defaults().withDevices("cpu").withMemoryLimit(256L << 20);
        try (Engine engine = Engine.open(key, options)) {
            Cost cost = engine.cost(program, inputs.get("x").rows());
            Map<String, Ciphertext> out = engine.run(program, inputs, (done, total) -> shown.add(done));
            assertThat(client.decryptLongs(out.get("x"))).containsExactly(6);
            assertThat(shown).endsWith(cost.bootstraps());
            assertThatThrownBy(() -> engine.run(program, Map.of())).isInstanceOf(GyreException.class);
        }
    }

    @Test
    @Tag("full")
    void manyOwners() {
        ClientKey other = ClientKey.generate();
        ServerKey aliceKey = client.serverKey();
        ServerKey bobKey = other.serverKey();
        try (Device device = Devices.open("auto", DeviceOptions.defaults())) {
            EngineOptions shared = EngineOptions.defaults().withDevices(List.of(device));
            try (Engine alice = Engine.open(aliceKey, shared);
                    Engine bob = Engine.open(bobKey, shared)) {
                assertThat(client.decryptLongs(alice.run(interest, Map.of("x", client.encrypt(UINT8, 1)))
                                .get("x")))
                        .containsExactly(6);
                assertThat(other.decryptLongs(bob.run(interest, Map.of("x", other.encrypt(UINT8, 2)))
                                .get("x")))
                        .containsExactly(7);
            }
        }
    }

    @Test
    @Tag("full")
    void compression() throws IOException {
        Path keyFile = folder.resolve("server.key");
        Path file = folder.resolve("x.gyre");
        client.serverKey(ServerKey.Feature.COMPRESSION, ServerKey.Feature.DECOMPRESSION)
                .save(keyFile);
        try (Engine engine = Engine.open(ServerKey.load(keyFile))) {
            engine.runCompressed(interest, Map.of("x", client.encrypt(UINT8, 100, 20)))
                    .get("x")
                    .save(file);
            Ciphertext again =
                    engine.run(interest, Map.of("x", Ciphertext.load(file))).get("x");
            Ciphertext small = engine.compress(again);
            long[] values = client.decryptLongs(small);
            assertThat(values).containsExactly(110, 30);
        }
    }

    @Test
    @Tag("full")
    void squashing() {
        try (Engine engine = Engine.open(client.serverKey(ServerKey.Feature.SQUASHING))) {
            Ciphertext squashed = engine.squash(client.encrypt(IntType.UINT8, 201, 7));
            long[] values = client.decryptLongs(squashed);
            assertThat(values).containsExactly(201, 7);
        }
    }

    @Test
    @Tag("full")
    void publicKey() throws IOException {
        Path keyFile = folder.resolve("public.key");
        client.publicKey().save(keyFile);

        PublicKey key = PublicKey.load(keyFile);
        Ciphertext north = key.encrypt(UINT8, 200, 31);
        Ciphertext south = key.encrypt(UINT8, 90);

        Program total = Program.trace(p -> p.output("sum", p.input("x", UINT8).sum(UINT32)));
        try (Engine engine = Engine.open(client.serverKey())) {
            Ciphertext sum = engine.run(total, Map.of("x", Ciphertext.concat(List.of(north, south))))
                    .get("sum");
            long[] answer = client.decryptLongs(sum);
            assertThat(answer).containsExactly(321);
        }
    }

    @Test
    @Tag("full")
    void linearModels() {
        double[][] weights = {{1.5, -0.5}};
        double[] biases = {-0.3};
        double[][] rows = {{1.0, 2.0}};
        ServerKey serverKey = client.serverKey();

        Quantizer featureStep = Quantizer.covering(6.0, 12);
        Quantizer weightStep = Quantizer.covering(2.0, 12);
        LinearModel model = LinearModel.quantize(weights, biases, weightStep, featureStep);
        WideType type = model.inputType(featureStep.quantize(-6.0), featureStep.quantize(6.0));
        WideMatrix features = client.encrypt(type, featureStep.quantize(rows));
        WideMatrix scores;
        try (Engine engine = Engine.open(serverKey)) {
            scores = engine.run(model, features);
        }
        long[][] clear = client.decryptLongs(scores);
        Quantizer scoreStep = weightStep.times(featureStep);
        double probability = 1 / (1 + Math.exp(-scoreStep.restore(clear[0][0])));
        assertThat(probability).isCloseTo(1 / (1 + Math.exp(-0.2)), within(0.01));
    }

    @Test
    @Tag("full")
    void tables() throws IOException {
        Path csv = Files.writeString(folder.resolve("t.csv"), "rate,defaulted\n1.5,true\n9.5,false\n2.5,true\n");
        Path table = folder.resolve("t.gyre");
        Path result = folder.resolve("result.gyre");

        Tables.encrypt(csv, client, table);
        try (Engine engine = Engine.open(client.serverKey())) {
            Tables.query(List.of(table), "SELECT COUNT(*), MAX(rate) FROM t WHERE defaulted", engine, result);
        }
        List<Cell> answer = Tables.decrypt(result, client).toList().getFirst();
        assertThat(answer).map(ReleasedProgramsTest::describe).containsExactly("int 2", "decimal 2.5");
    }

    @Test
    void tableOptions() throws IOException {
        Path csv = Files.writeString(folder.resolve("t.csv"), "zip,region\n1234,north\n5678,south\n");

        CsvOptions options =
                CsvOptions.builder().type("zip", "text").clear("region").build();
        Rows dry = Tables.simulate(csv, "SELECT zip FROM t WHERE region = 'north'", options);
        assertThat(dry.toList()).map(row -> describe(row.getFirst())).containsExactly("text 1234");
    }

    /** It has no default, so a further kind of cell would not compile. */
    private static String describe(Cell cell) {
        return switch (cell) {
            case Cell.Null() -> "null";
            case Cell.Int(var value) -> "int " + value;
            case Cell.Decimal(var value) -> "decimal " + value;
            case Cell.Bool(var value) -> "bool " + value;
            case Cell.Date(var value) -> "date " + value;
            case Cell.Text(var value) -> "text " + value;
        };
    }

    private static void improve(Stream stream, Span<Double> roots, Span<Double> squares, Span<Integer> moved) {
        switch (stream) {
            case CudaStream gpu -> {
                CudaKernel kernel = gpu.device().module(FATBIN).kernel("improve");
                gpu.launch(kernel, Grid.covering(roots.count(), 256), roots, squares, moved, roots.count());
            }
            case HostStream cpu ->
                cpu.launch("improve", List.of(roots, squares, moved), _ -> {
                    for (long i = 0; i < roots.count(); i++) {
                        double root = roots.segment().getAtIndex(JAVA_DOUBLE, i);
                        double next = (root + squares.segment().getAtIndex(JAVA_DOUBLE, i) / root) / 2;
                        if (Math.abs(next - root) > 1e-12 * next) {
                            moved.segment().set(JAVA_INT, 0, 1);
                        }
                        roots.segment().setAtIndex(JAVA_DOUBLE, i, next);
                    }
                });
        }
    }

    @Test
    void runtime() {
        double[] numbers = {2, 81, 1e-6, 1e40};

        Buffer<Double> squares = Buffer.argument("squares", DOUBLE);
        Buffer<Double> roots = Buffer.argument("roots", DOUBLE);
        Buffer<Integer> moved = Buffer.temporary("moved", INT, 1);
        Thunk step = Thunk.kernel("improve", List.of(roots, squares, moved), frame -> {
            improve(frame.stream(), frame.span(roots), frame.span(squares), frame.span(moved));
        });
        Thunk sweep = Thunk.sequence(Thunk.fill(moved, 0), step);
        Plan plan = Plan.of(
                Thunk.fill(roots, 1.0),
                Thunk.whileLoop(Variable.named("sweep"), sweep, Scalar.readInt(moved), Thunk.sequence()));

        double[] found;
        try (Device device = Devices.open("cpu");
                Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Double> input = scratch.upload(Span.of(numbers));
            Span<Double> output = scratch.allocate(DOUBLE, numbers.length);
            plan.run(stream, Arguments.none().with(squares, input).with(roots, output));
            found = stream.readDoubles(output);
        }
        assertThat(found[1]).isCloseTo(9, within(1e-9));
    }

    @Test
    void contraction() {
        Contraction product =
                Contraction.of("rbmk,rbkn->bmn", Shape.of(2, 2, 1, 2), Shape.of(2, 2, 2, 1), Shape.of(2, 1, 1));
        try (Device device = Devices.open("cpu");
                Stream stream = device.stream();
                Scratch scratch = stream.scratch()) {
            Span<Double> a = scratch.upload(Span.of(new double[] {1, 2, 3, 4, 5, 6, 7, 8}));
            Span<Double> b = scratch.upload(Span.of(new double[] {1, 1, 1, 1, 10, 10, 10, 10}));
            Span<Double> c = scratch.allocate(DOUBLE, 2);
            product.enqueue(stream, 1.0, a, b, 0.0, c);
            double[] sums = stream.readDoubles(c);
            assertThat(sums).containsExactly(113, 157);
        }
    }
}
