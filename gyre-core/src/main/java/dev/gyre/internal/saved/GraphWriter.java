package dev.gyre.internal.saved;

import dev.gyre.container.SectionWriter;
import dev.gyre.internal.forms.ColumnFormat;
import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.io.IOException;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Writes what {@link GraphReader} reads. The words here, and the names of the enums' constants, must never change. */
public final class GraphWriter {
    private final SectionWriter out;

    private GraphWriter(SectionWriter out) {
        this.out = out;
    }

    public static void write(Graph graph, SectionWriter out) throws IOException {
        out.writeInt(graph.inputs().size());
        for (Op.Input input : graph.inputs()) {
            out.writeString(input.name());
            ColumnFormat.writeType(input.type(), out);
            out.writeString(input.kind().name());
        }
        new GraphWriter(out).scope(List.of(List.copyOf(graph.outputs().values())));
        for (String name : graph.outputs().keySet()) {
            out.writeString(name);
        }
    }

    private void scope(List<List<Node>> bodies) throws IOException {
        List<Node> nodes = Node.inOrder(bodies.stream().flatMap(List::stream).toList());
        Map<Node, Integer> numbers = new HashMap<>();
        out.writeInt(nodes.size());
        for (Node node : nodes) {
            ColumnFormat.writeType(node.type(), out);
            references(node.operands(), numbers);
            operation(node.op());
            numbers.put(node, numbers.size());
        }
        for (List<Node> results : bodies) {
            references(results, numbers);
        }
    }

    private void references(List<Node> nodes, Map<Node, Integer> numbers) throws IOException {
        out.writeInt(nodes.size());
        for (Node node : nodes) {
            out.writeInt(Objects.requireNonNull(numbers.get(node)));
        }
    }

    private void operation(Op op) throws IOException {
        switch (op) {
            case Op.Input input -> words("input", input.name());
            case Op.Constant(BigInteger value) -> words("constant").writeBytes(value.toByteArray());
            case Op.Broadcast _ -> words("broadcast");
            case Op.Cast _ -> words("cast");
            case Op.Unary unary -> words("unary", unary.name());
            case Op.Binary binary -> words("binary", binary.name());
            case Op.Select _ -> words("select");
            case Op.Table(List<BigInteger> entries) -> {
                words("table").writeInt(entries.size());
                for (BigInteger entry : entries) {
                    out.writeBytes(entry.toByteArray());
                }
            }
            case Op.Pick _ -> words("pick");
            case Op.PickFromArray(Op.Input array) -> words("pick from", array.name());
            case Op.Element(Op.Input array, ClearExpression index) -> {
                words("element", array.name());
                formula(index);
            }
            case Op.Load(ClearExpression value) -> {
                words("load");
                formula(value);
            }
            case Op.Reduce reduce -> words("reduce", reduce.name());
            case Op.Sort(boolean descending, long limit) -> {
                words("sort").writeBoolean(descending);
                out.writeLong(limit);
            }
            case Op.PrefixSum _ -> words("prefix sum");
            case Op.FirstRows(long limit) -> words("first rows").writeLong(limit);
            case Op.Loop loop -> region("loop", loop.count(), loop);
            case Op.Branch branch -> region("branch", branch.condition(), branch);
            case Op.Parameter(int index, boolean perRow) -> {
                words("parameter").writeInt(index);
                out.writeBoolean(perRow);
            }
            case Op.Result(int index) -> words("result").writeInt(index);
        }
    }

    private void region(String word, ClearExpression steering, Op.Region region) throws IOException {
        words(word);
        formula(steering);
        scope(region.bodies());
    }

    private void formula(ClearExpression formula) throws IOException {
        switch (formula) {
            case ClearExpression.Literal(long value) -> words("literal").writeLong(value);
            case ClearExpression.Given(String name) -> words("given", name);
            case ClearExpression.Counter(int depth) -> words("counter").writeInt(depth);
            case ClearExpression.Binary(var operator, ClearExpression left, ClearExpression right) -> {
                words("binary", operator.name());
                formula(left);
                formula(right);
            }
        }
    }

    private SectionWriter words(String... words) throws IOException {
        for (String word : words) {
            out.writeString(word);
        }
        return out;
    }
}
