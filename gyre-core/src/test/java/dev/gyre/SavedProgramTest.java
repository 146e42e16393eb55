package dev.gyre;

import static dev.gyre.IntType.INT8;
import static dev.gyre.IntType.UINT8;
import static dev.gyre.Samples.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.container.ContainerWriter;
import dev.gyre.container.FileKind;
import dev.gyre.container.Resealing;
import dev.gyre.internal.compile.Compiler;
import dev.gyre.internal.forms.ColumnFormat;
import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import dev.gyre.internal.saved.GraphWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class SavedProgramTest {
    /** What the random programs lack. */
    private static final Program ACROSS = Program.trace(p -> {
        EncInt x = p.input("x", INT8).add(p.clearSingle("bonus", INT8));
        p.output("sums", x.prefixSum(INT8));
        p.output("rows", p.rowIndex(UINT8).sortedBy(x));
        p.output("last", x.top(2).argmin(UINT8));
    });

    private static final Program STEERED = Program.trace(p -> {
        EncArray terms = p.array("terms", INT8);
        p.output(
                "y",
                p.repeat(
                        terms.length(),
                        p.singleBool("b").cast(INT8),
                        (i, y) -> y.add(terms.get(i)).add(i.multiply(p.clear(2)).cast(INT8))));
    });

    private static final Node X = Node.of(new Op.Input("x", UINT8, Op.Input.Kind.COLUMN));

    @TempDir
    Path folder;

    private static byte[] bytes(Program program) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        program.save(out);
        return out.toByteArray();
    }

    private static Program load(byte[] bytes) throws IOException {
        return Program.load(new ByteArrayInputStream(bytes));
    }

    @Test
    void aFileRunsWithoutItsAuthor() throws IOException {
        Program program = ACROSS;
        Path file = folder.resolve("ranking.gyre");
        program.save(file);
        Program loaded = Program.load(file);
        assertThat(loaded).hasToString(program.toString());
        Map<String, long[]> out = loaded.simulate(Map.of("x", longs(3, -9, 5), "bonus", longs(1)));
        assertThat(out.get("sums")).containsExactly(4, -4, 2);
        assertThat(out.get("rows")).containsExactly(1, 0, 2);
        assertThat(out.get("last")).containsExactly(1);
        assertThatThrownBy(() -> Ciphertext.load(file)).hasMessageContaining("a program");
    }

    @Test
    void aStreamIsLeftJustBehindTheProgram() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ACROSS.save(out);
        out.write(42);
        ByteArrayInputStream in = new ByteArrayInputStream(out.toByteArray());
        Program.load(in);
        assertThat(in.readAllBytes()).containsExactly(42);
    }

    @Test
    void everyKindOfNodeComesBack() throws IOException {
        Set<Class<?>> kinds = new HashSet<>();
        for (int seed = 0; seed < 50; seed++) {
            RandomProgram random = new RandomProgram(seed);
            Program loaded = load(bytes(random.program));
            assertThat(spell(loaded.graph().outputs().values(), kinds))
                    .isEqualTo(spell(random.program.graph().outputs().values(), kinds));
            assertThat(loaded.graph().inputs()).isEqualTo(random.program.graph().inputs());
            if (seed % 25 == 0) {
                assertThat(loaded.simulateBigIntegers(random.inputs)).isEqualTo(random.expected);
            }
        }
        for (Program program : List.of(ACROSS, STEERED)) {
            assertThat(spell(load(bytes(program)).graph().outputs().values(), kinds))
                    .isEqualTo(spell(program.graph().outputs().values(), kinds));
        }
        assertThat(kinds).containsExactlyInAnyOrderElementsOf(leaves(Op.class).toList());
    }

    private static Stream<Class<?>> leaves(Class<?> type) {
        return type.isInterface()
                ? Stream.of(type.getPermittedSubclasses()).flatMap(SavedProgramTest::leaves)
                : Stream.of(type);
    }

    /** All that a scope holds, in a form that compares by value. */
    private static List<Object> spell(Collection<Node> results, Set<Class<?>> kinds) {
        List<Node> nodes = Node.inOrder(results);
        List<Object> spelled = new ArrayList<>();
        for (Node node : nodes) {
            kinds.add(node.op().getClass());
            spelled.add(List.of(
                    node.type(),
                    node.operands().stream().map(nodes::indexOf).toList(),
                    switch (node.op()) {
                        case Op.Loop loop -> List.of(loop.count(), spell(loop.next(), kinds));
                        case Op.Branch branch ->
                            List.of(branch.condition(), spell(branch.ifTrue(), kinds), spell(branch.ifFalse(), kinds));
                        default -> node.op();
                    }));
        }
        spelled.add(results.stream().map(nodes::indexOf).toList());
        return spelled;
    }

    /** A file of a graph that tracing would not make. */
    private static byte[] forged(Node output) throws IOException {
        Graph graph = new Graph(List.of((Op.Input) X.op()), new LinkedHashMap<>(Map.of("y", output)));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ContainerWriter.write(out, FileKind.PROGRAM, ColumnFormat.NO_KEY, section -> GraphWriter.write(graph, section));
        return out.toByteArray();
    }

    private static Node node(Op op, IntType type, Node... operands) {
        return new Node(op, type, List.of(operands));
    }

    private static Node result(Op.Region region, Node operand) {
        return node(new Op.Result(0), UINT8, node(region, IntType.BOOLEAN, operand));
    }

    @Test
    void whatTracingCouldNotMakeIsRefused() throws IOException {
        Node state = node(new Op.Parameter(0, true), UINT8);
        ClearExpression twice = new ClearExpression.Literal(2);
        assertThat(load(forged(result(new Op.Loop(twice, List.of(state)), X))))
                .hasToString("Program(x: u8) -> (y: u8)");
        for (Node wrong : List.of(
                node(Op.Binary.ADD, UINT8, X),
                node(Op.Binary.ADD, INT8, X, X),
                node(new Op.Select(), UINT8, X, X, X),
                node(new Op.Constant(BigInteger.valueOf(256)), UINT8),
                node(new Op.Table(List.of(BigInteger.valueOf(-1))), UINT8, X),
                node(new Op.PickFromArray((Op.Input) X.op()), UINT8, X),
                node(new Op.FirstRows(1), UINT8, X),
                node(new Op.Load(new ClearExpression.Counter(0)), UINT8),
                node(new Op.Load(new ClearExpression.Given("x")), UINT8),
                Node.of(new Op.Input("z", UINT8, Op.Input.Kind.COLUMN)),
                state,
                node(new Op.Loop(twice, List.of(state)), IntType.BOOLEAN, X),
                result(new Op.Loop(twice, List.of(X)), X),
                result(new Op.Loop(twice, List.of(node(new Op.Parameter(1, true), UINT8))), X),
                result(new Op.Loop(twice, List.of(node(new Op.Parameter(0, false), UINT8))), X))) {
            assertThatThrownBy(() -> load(forged(wrong)))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContaining("damaged");
        }
    }

    @Test
    void aSmallFileCannotAskForEndlessWork() throws IOException {
        Node state = node(new Op.Parameter(0, true), UINT8);
        assertThatThrownBy(() ->
                        load(forged(result(new Op.Loop(new ClearExpression.Literal(1L << 60), List.of(state)), X))))
                .hasMessageContaining("steps for a row");

        // Each branch doubles what the compiler would have to do.
        Node doubled = node(new Op.Table(Collections.nCopies(16, BigInteger.ONE)), UINT8, state);
        for (int depth = 0; depth < 15; depth++) {
            doubled = result(
                    new Op.Branch(new ClearExpression.Literal(1), List.of(doubled), List.of(doubled)),
                    depth < 14 ? state : X);
        }
        byte[] small = forged(doubled);
        assertThat(small).hasSizeLessThan(4096);
        assertThatThrownBy(() -> load(small)).hasMessageContaining("units of size");

        Program steered = load(bytes(Program.trace(p -> {
            ClearInt n = p.scalar("n");
            p.output("y", p.repeat(n.multiply(n), p.input("x", UINT8), (_, x) -> x.add(1)));
        })));
        assertThat(steered.simulate(Map.of("x", longs(1), "n", longs(3))).get("y"))
                .containsExactly(10);
        assertThatThrownBy(() -> steered.simulate(Map.of("x", longs(1), "n", longs(100_000))))
                .hasMessageContaining("steps for a row");
        assertThatThrownBy(() -> steered.cost(1, Map.of("n", 100_000L))).hasMessageContaining("steps for a row");
    }

    @Test
    void aLookUpIsAsLargeAsTheArrayThatARunGives() throws IOException {
        Program chase = load(bytes(Program.trace(p -> {
            EncArray next = p.array("next", IntType.UINT16);
            p.output(
                    "y",
                    Stream.iterate(p.input("x", IntType.UINT16), next::get)
                            .skip(40)
                            .findFirst()
                            .orElseThrow());
        })));
        assertThat(chase.simulate(Map.of("x", longs(0), "next", longs(1, 2, 0))).get("y"))
                .containsExactly(1);
        assertThatThrownBy(() -> chase.cost(1, Map.of("next", 4096L))).hasMessageContaining("units of size");
    }

    @Test
    void whatCouldNotBeLoadedIsNotSaved() {
        Program deep = Program.trace(p -> p.output("y", nest(p, p.input("x", UINT8), 17)));
        assertThatThrownBy(() -> deep.save(folder.resolve("deep")))
                .hasMessageContaining("at most 16 loops and branches");
        Program chain = Program.trace(p -> p.output(
                "y",
                Stream.iterate(p.input("x", UINT8), x -> x.add(x.max()))
                        .skip(1000)
                        .findFirst()
                        .orElseThrow()));
        assertThatThrownBy(() -> chain.save(folder.resolve("chain"))).hasMessageContaining("passes over the rows");
        assertThat(folder).isEmptyDirectory();
    }

    private static EncInt nest(Tracer p, EncInt x, int depth) {
        return depth == 0 ? x : p.repeat(1, x, (_, inner) -> nest(p, inner, depth - 1));
    }

    /** Whatever loads must also compile, or be refused with a {@link GyreException}. */
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        try {
            Program program = load(Resealing.reseal(input));
            // Compiling takes far longer than reading, so only the small files get that far.
            if (input.length < 1000 && !program.graph().rearranges()) {
                Map<String, Long> sizes = new HashMap<>();
                program.graph().inputs().forEach(each -> sizes.put(each.name(), 1L));
                Compiler.compile(program.graph(), 2, 1, sizes);
            }
        } catch (GyreException _) {
            // A refusal is as good as a read.
        }
    }

    @Test
    @Tag("full")
    void jazzerBreaksNeitherTheReaderNorTheCompiler() throws Exception {
        Path seeds = Files.createDirectory(folder.resolve("seeds"));
        ACROSS.save(seeds.resolve("across"));
        STEERED.save(seeds.resolve("steered"));
        for (int seed = 0; seed < 8; seed++) {
            new RandomProgram(seed).program.save(seeds.resolve("random" + seed));
        }
        Jazzer.fuzz(SavedProgramTest.class, "dev.gyre.internal.saved.**:dev.gyre.internal.ir.**", seeds, folder);
    }
}
