package dev.gyre.sql.query.client;

import static dev.gyre.sql.query.client.ClientPlanCodec.MAX_ITEMS;
import static dev.gyre.sql.query.client.ClientPlanCodec.readCount;
import static dev.gyre.sql.query.client.ClientPlanCodec.readFolds;
import static dev.gyre.sql.query.client.ClientPlanCodec.readFormula;
import static dev.gyre.sql.query.client.ClientPlanCodec.readIndexes;
import static dev.gyre.sql.query.client.ClientPlanCodec.readList;
import static dev.gyre.sql.query.client.ClientPlanCodec.readName;
import static dev.gyre.sql.query.client.ClientPlanCodec.readOrders;
import static dev.gyre.sql.query.client.ClientPlanCodec.readValue;
import static dev.gyre.sql.query.client.ClientPlanCodec.writeFolds;
import static dev.gyre.sql.query.client.ClientPlanCodec.writeFormula;
import static dev.gyre.sql.query.client.ClientPlanCodec.writeList;
import static dev.gyre.sql.query.client.ClientPlanCodec.writeValue;

import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.sql.query.client.ClientOperator.Compute;
import dev.gyre.sql.query.client.ClientOperator.Concat;
import dev.gyre.sql.query.client.ClientOperator.Distinct;
import dev.gyre.sql.query.client.ClientOperator.Fold;
import dev.gyre.sql.query.client.ClientOperator.Group;
import dev.gyre.sql.query.client.ClientOperator.Order;
import dev.gyre.sql.query.client.ClientOperator.Outer;
import dev.gyre.sql.query.client.ClientOperator.Receive;
import dev.gyre.sql.query.client.ClientOperator.Repeat;
import dev.gyre.sql.query.client.ClientOperator.Slice;
import dev.gyre.sql.query.client.ClientOperator.Sort;
import dev.gyre.sql.query.expr.Values;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored form of a tree of operators: each is its name, its sources, and then its fields. Reading checks every width and index. */
final class OperatorCodec {
    private enum Name {
        RECEIVE,
        OUTER,
        CONCAT,
        COMPUTE,
        GROUP,
        DISTINCT,
        SORT,
        SLICE,
        REPEAT,
        JOIN,
        APPLY,
        WINDOW
    }

    private final List<Integer> parts;
    private final SectionReader in;

    private OperatorCodec(List<Integer> parts, SectionReader in) {
        this.parts = parts;
        this.in = in;
    }

    static void write(ClientOperator operator, SectionWriter out) throws IOException {
        switch (operator) {
            case Receive receive -> begin(Name.RECEIVE, operator, out).writeInt(receive.part());
            case Outer outer -> begin(Name.OUTER, operator, out).writeInt(outer.width());
            case Concat concat -> {
                out.writeString(Name.CONCAT.name());
                writeList(concat.sources(), out, source -> write(source, out));
            }
            case Compute compute -> {
                begin(Name.COMPUTE, operator, out).writeInt(compute.width());
                writeFormula(compute.formula(), out);
            }
            case Group group -> {
                begin(Name.GROUP, operator, out).writeInt(group.keys());
                writeFolds(group.folds(), out);
            }
            case Distinct _ -> begin(Name.DISTINCT, operator, out);
            case Repeat _ -> begin(Name.REPEAT, operator, out);
            case Sort sort -> {
                writeOrders(sort.orders(), begin(Name.SORT, operator, out));
                out.writeLong(sort.wanted());
            }
            case Slice slice -> {
                begin(Name.SLICE, operator, out).writeLong(slice.offset());
                out.writeLong(slice.limit());
            }
            case HashJoin join -> {
                begin(Name.JOIN, operator, out).writeString(join.kind().name());
                writeList(join.leftKeys(), out, out::writeInt);
                writeList(join.rightKeys(), out, out::writeInt);
                writeFormula(join.condition(), out);
            }
            case Apply apply -> {
                out.writeString(Name.APPLY.name());
                write(apply.source(), out);
                writeList(apply.binding(), out, out::writeInt);
                write(apply.subquery(), out);
                out.writeBoolean(apply.exists());
            }
            case WindowPass window -> {
                writeOrders(window.orders(), begin(Name.WINDOW, operator, out));
                out.writeInt(window.partitionKeys());
                out.writeString(window.frame().unit().name());
                writeValue(window.frame().start(), out);
                writeValue(window.frame().end(), out);
                writeFolds(window.calls().stream().map(WindowPass.Call::fold).toList(), out);
                for (WindowPass.Call call : window.calls()) {
                    out.writeString(call.measure().name());
                    out.writeInt(call.first());
                }
            }
        }
    }

    private static SectionWriter begin(Name name, ClientOperator operator, SectionWriter out) throws IOException {
        out.writeString(name.name());
        for (ClientOperator source : operator.sources()) {
            write(source, out);
        }
        return out;
    }

    private static void writeOrders(List<Order> orders, SectionWriter out) throws IOException {
        writeList(orders, out, order -> {
            out.writeBoolean(order.descending());
            out.writeBoolean(order.nullsFirst());
        });
    }

    /** @param parts the width of each part that may be received */
    static ClientOperator read(List<Integer> parts, SectionReader in) throws IOException {
        return new OperatorCodec(parts, in).read(0, ClientOperator.MAX_DEPTH);
    }

    /** @param outer how many values the outer row has */
    private ClientOperator read(int outer, int depth) throws IOException {
        require(depth > 0);
        Name name = readName("an operator", Name.values(), in);
        switch (name) {
            case RECEIVE -> {
                int part = in.readInt("a part", 0, parts.size() - 1);
                return new Receive(part, parts.get(part));
            }
            case OUTER -> {
                return new Outer(in.readInt("an outer row's length", 0, outer));
            }
            case CONCAT -> {
                List<ClientOperator> sources = readList("the sources", MAX_ITEMS, in, _ -> read(outer, depth - 1));
                require(sources.stream().map(ClientOperator::width).distinct().count() == 1);
                return new Concat(sources);
            }
            default -> {}
        }
        ClientOperator source = read(outer, depth - 1);
        int width = source.width();
        return switch (name) {
            case COMPUTE -> new Compute(source, readFormula(width, 1 + in.readInt("a row's length", 0, MAX_ITEMS), in));
            case GROUP -> {
                Group group = new Group(source, in.readInt("the key count", 0, MAX_ITEMS), readFolds(in));
                require(group.width() == width);
                yield group;
            }
            case DISTINCT -> new Distinct(source);
            case REPEAT -> {
                require(width > 0);
                yield new Repeat(source);
            }
            case SORT -> new Sort(source, readOrders(width, in), readCount("LIMIT", in));
            case SLICE -> new Slice(source, readCount("OFFSET", in), readCount("LIMIT", in));
            case JOIN -> {
                ClientOperator right = read(outer, depth - 1);
                require(width + right.width() <= MAX_ITEMS);
                yield new HashJoin(
                        readName("a join", HashJoin.Kind.values(), in),
                        source,
                        right,
                        places(width),
                        places(right.width()),
                        readFormula(width + right.width(), 1, in));
            }
            case APPLY -> {
                List<Integer> binding = places(width);
                Apply apply =
                        new Apply(source, read(binding.size(), depth - 1), binding, in.readBoolean("a subquery's use"));
                require(apply.exists() || apply.subquery().width() > 0);
                yield apply;
            }
            default -> window(source);
        };
    }

    private WindowPass window(ClientOperator source) throws IOException {
        int width = source.width();
        List<Order> orders = readOrders(width, in);
        int keys = in.readInt("a window's keys", 0, width - orders.size());
        WindowPass.Frame frame =
                new WindowPass.Frame(readName("a frame", WindowPass.Unit.values(), in), distance(), distance());
        require(frame.unit() != WindowPass.Unit.RANGE || orders.size() == 1);
        List<WindowPass.Call> calls = new ArrayList<>();
        for (Fold fold : readFolds(in)) {
            calls.add(new WindowPass.Call(
                    readName("a window function", WindowPass.Measure.values(), in),
                    in.readInt("an argument", 0, width - 2),
                    fold));
        }
        return new WindowPass(source, keys, orders, frame, calls);
    }

    private @Nullable BigInteger distance() throws IOException {
        Object value = readValue(in);
        return value == null ? null : Values.number(value);
    }

    private List<Integer> places(int width) throws IOException {
        return readIndexes(in.readInt("the key count", 0, MAX_ITEMS), width, in);
    }

    private void require(boolean sound) {
        if (!sound) {
            throw in.damaged("an operator does not fit its rows");
        }
    }
}
