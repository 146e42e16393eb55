package dev.gyre.internal.saved;

import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.container.SectionReader;
import dev.gyre.internal.forms.ColumnFormat;
import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.GraphLimits;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Reads a graph that anyone may have written. A node can name only earlier nodes of its own scope, so there is no cycle. */
public final class GraphReader {
    private static final int WORD_BYTES = 64;

    /** Where a scope lies: inside so many loops and branches, of which so many are loops. */
    private record Nesting(int depth, int loops) {}

    private final SectionReader in;
    private final SequencedMap<String, Op.Input> inputs = new LinkedHashMap<>();

    /** The items read so far. A graph's size is no less, so reading stops early at one that is too large. */
    private long items;

    private int operators;

    private GraphReader(SectionReader in) {
        this.in = in;
    }

    public static Graph read(SectionReader in) throws IOException {
        return new GraphReader(in).graph();
    }

    private Graph graph() throws IOException {
        for (int left = in.readInt("the count of inputs", 0, GraphLimits.NAMES); left > 0; left--) {
            Op.Input input = new Op.Input(name(), ColumnFormat.readType(in), constant(Op.Input.Kind.values()));
            if (!NodeRules.allows(input) || inputs.put(input.name(), input) != null) {
                throw in.damaged("its input number " + inputs.size() + " has a name or a type that it cannot have");
            }
        }
        List<Node> results = results(scope(new Nesting(0, 0)));
        SequencedMap<String, Node> outputs = new LinkedHashMap<>();
        for (Node result : results) {
            if (outputs.put(name(), result) != null || outputs.size() > GraphLimits.NAMES) {
                throw in.damaged("it has two outputs of one name, or more than " + GraphLimits.NAMES);
            }
        }
        return Graph.limited(List.copyOf(inputs.values()), outputs);
    }

    private List<Node> scope(Nesting nesting) throws IOException {
        GraphLimits.requireDepth(nesting.depth());
        List<Node> nodes = new ArrayList<>();
        for (int left = count("the count of nodes", 1, GraphLimits.SIZE); left > 0; left--) {
            IntType type = ColumnFormat.readType(in);
            List<Node> operands = references(nodes, 0);
            String word = word();
            Op op = operation(word, nesting);
            if (!NodeRules.allows(op, type, operands, nesting.depth() > 0)) {
                throw in.damaged("node " + nodes.size() + ", a '" + word + "' of type " + type
                        + ", does not go with its operands or its place");
            }
            try {
                nodes.add(new Node(op, type, operands));
            } catch (GyreException e) {
                throw in.damaged(String.valueOf(e.getMessage()));
            }
        }
        return nodes;
    }

    private List<Node> results(List<Node> scope) throws IOException {
        List<Node> results = references(scope, 1);
        if (results.stream().anyMatch(result -> result.op() instanceof Op.Region)) {
            throw in.damaged("a loop or branch stands where a value must");
        }
        return results;
    }

    private List<Node> references(List<Node> scope, int fewest) throws IOException {
        List<Node> nodes = new ArrayList<>();
        for (int left = count("the count of operands or results", fewest, GraphLimits.SIZE); left > 0; left--) {
            nodes.add(scope.get(in.readInt("the number of an earlier node", 0, scope.size() - 1)));
        }
        return List.copyOf(nodes);
    }

    private Op operation(String word, Nesting nesting) throws IOException {
        return switch (word) {
            case "input" -> input();
            case "constant" -> new Op.Constant(number());
            case "broadcast" -> new Op.Broadcast();
            case "cast" -> new Op.Cast();
            case "unary" -> constant(Op.Unary.values());
            case "binary" -> constant(Op.Binary.values());
            case "select" -> new Op.Select();
            case "table" -> {
                List<BigInteger> entries = new ArrayList<>();
                for (int left = count("the count of entries", 0, Op.Pick.MAX_ENTRIES); left > 0; left--) {
                    entries.add(number());
                }
                yield new Op.Table(entries);
            }
            case "pick" -> new Op.Pick();
            case "pick from" -> new Op.PickFromArray(input());
            case "element" -> new Op.Element(input(), formula(nesting));
            case "load" -> new Op.Load(formula(nesting));
            case "reduce" -> constant(Op.Reduce.values());
            case "sort" -> new Op.Sort(in.readBoolean("a sort's direction"), limit());
            case "prefix sum" -> new Op.PrefixSum();
            case "first rows" -> new Op.FirstRows(limit());
            case "loop" ->
                new Op.Loop(formula(nesting), results(scope(new Nesting(nesting.depth() + 1, nesting.loops() + 1))));
            case "branch" -> {
                ClearExpression condition = formula(nesting);
                List<Node> sides = scope(new Nesting(nesting.depth() + 1, nesting.loops()));
                yield new Op.Branch(condition, results(sides), results(sides));
            }
            case "parameter" -> new Op.Parameter(index(), in.readBoolean("whether a parameter is a column"));
            case "result" -> new Op.Result(index());
            default -> throw unknown();
        };
    }

    private ClearExpression formula(Nesting nesting) throws IOException {
        operators = 0;
        return term(nesting);
    }

    private ClearExpression term(Nesting nesting) throws IOException {
        return switch (word()) {
            case "literal" -> new ClearExpression.Literal(in.readLong("a clear number"));
            case "given" -> {
                Op.Input input = input();
                if (input.kind() != Op.Input.Kind.SCALAR && input.kind() != Op.Input.Kind.ARRAY) {
                    throw in.damaged("a clear formula reads an input that is no scalar or array");
                }
                yield new ClearExpression.Given(input.name());
            }
            case "counter" -> new ClearExpression.Counter(in.readInt("the depth of a loop", 0, nesting.loops() - 1));
            case "binary" -> {
                GraphLimits.require(++operators, ClearExpression.MAX_OPERATIONS, "operations in a clear formula");
                GraphLimits.requireSize(++items);
                yield new ClearExpression.Binary(
                        constant(ClearExpression.Operator.values()), term(nesting), term(nesting));
            }
            default -> throw unknown();
        };
    }

    private Op.Input input() throws IOException {
        Op.Input input = inputs.get(name());
        if (input == null) {
            throw in.damaged("it reads an input that it does not declare");
        }
        return input;
    }

    private BigInteger number() throws IOException {
        byte[] bytes = in.readBytes("a constant", IntType.MAX_BITS / Byte.SIZE + 1);
        if (bytes.length == 0) {
            throw in.damaged("a constant has no bytes");
        }
        return new BigInteger(bytes);
    }

    private String name() throws IOException {
        String name = in.readString("a name", GraphLimits.NAME_BYTES);
        if (name.isEmpty()) {
            throw in.damaged("a name is empty");
        }
        return name;
    }

    private int count(String field, int min, int max) throws IOException {
        int count = in.readInt(field, min, max);
        items += count;
        GraphLimits.requireSize(items);
        return count;
    }

    private int index() throws IOException {
        return in.readInt("the number of a parameter or result", 0, GraphLimits.SIZE);
    }

    private long limit() throws IOException {
        return in.readLong("a number of rows", 0, Node.ALL_ROWS);
    }

    private <E extends Enum<E>> E constant(E[] constants) throws IOException {
        String word = word();
        return Arrays.stream(constants)
                .filter(each -> each.name().equals(word))
                .findFirst()
                .orElseThrow(this::unknown);
    }

    private String word() throws IOException {
        return in.readString("the name of an operation", WORD_BYTES);
    }

    private GyreException unknown() {
        return in.tooNew("has an unknown operation or kind of input");
    }
}
