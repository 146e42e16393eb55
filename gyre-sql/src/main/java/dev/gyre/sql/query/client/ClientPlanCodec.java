package dev.gyre.sql.query.client;

import dev.gyre.container.IoConsumer;
import dev.gyre.container.IoFunction;
import dev.gyre.container.SectionReader;
import dev.gyre.container.SectionWriter;
import dev.gyre.sql.query.client.ClientOperator.Compute;
import dev.gyre.sql.query.client.ClientOperator.Fold;
import dev.gyre.sql.query.client.ClientOperator.Group;
import dev.gyre.sql.query.client.ClientOperator.Order;
import dev.gyre.sql.query.client.ClientOperator.Over;
import dev.gyre.sql.query.client.ClientOperator.Receive;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.table.Limits;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a {@link ClientPlan}. A list is its length and its items; an enum constant is its name; operators are as
 * {@link OperatorCodec} has them. Reading checks every index, so that whatever is read can be evaluated.
 */
public final class ClientPlanCodec {
    public static final int MAX_TEXT_BYTES = 1 << 20;

    static final int MAX_ITEMS = 1 << 24;

    /** Stands where release 0.1, which stored one fixed sequence of steps, began with its column count. */
    private static final int TREE = -1;

    private static final int NULL = 0;
    private static final int NUMBER = 1;
    private static final int TEXT = 2;

    private ClientPlanCodec() {}

    public static void write(ClientPlan plan, SectionWriter out) throws IOException {
        out.writeInt(TREE);
        writeList(plan.parts(), out, part -> writePart(part, out));
        writeList(plan.answer(), out, column -> {
            out.writeString(column.name());
            out.writeString(column.type().name());
            out.writeInt(column.scale());
        });
        OperatorCodec.write(plan.root(), out);
    }

    public static void writePart(PartPlan part, SectionWriter out) throws IOException {
        int columns = part.columns();
        out.writeInt(columns);
        for (int column = 0; column < columns; column++) {
            TextDomain domain = part.domains().get(column);
            out.writeBoolean(domain != null);
            if (domain != null) {
                writeList(domain.parts(), out, words -> {
                    out.writeInt(words.column());
                    out.writeInt(words.size());
                });
                writeList(domain.literals(), out, out::writeString);
            }
        }
        OperatorCodec.write(part.root(), out);
        writeList(part.tested(), out, out::writeInt);
    }

    public static ClientPlan read(SectionReader in) throws IOException {
        int first = in.readInt("the column count", TREE, MAX_ITEMS);
        if (first != TREE) {
            Map<Integer, TextDomain> domains = readDomains(first, in);
            List<AnswerColumn> answer = readAnswer(in);
            ClientOperator steps = readFixedSteps(new Receive(first), answer.size(), in);
            return new ClientPlan(List.of(new PartPlan(domains, steps, List.of())), new Receive(steps.width()), answer);
        }
        List<PartPlan> parts = readList("the parts", MAX_ITEMS, in, _ -> readPart(in));
        List<AnswerColumn> answer = readAnswer(in);
        ClientOperator root = OperatorCodec.read(
                parts.stream().map(part -> part.root().width()).toList(), in);
        if (root.width() < answer.size()) {
            throw in.damaged("its rows are shorter than its answer's");
        }
        return new ClientPlan(parts, root, answer);
    }

    public static PartPlan readPart(SectionReader in) throws IOException {
        int columns = in.readInt("the column count", 0, MAX_ITEMS);
        PartPlan part = new PartPlan(
                readDomains(columns, in),
                OperatorCodec.read(List.of(columns), in),
                readList("the tested columns", MAX_ITEMS, in, _ -> in.readInt("a tested column", 0, MAX_ITEMS)));
        if (part.columns() != columns) {
            throw in.damaged("a part's plan does not read its rows");
        }
        return part;
    }

    private static Map<Integer, TextDomain> readDomains(int columns, SectionReader in) throws IOException {
        Map<Integer, TextDomain> domains = new HashMap<>();
        for (int column = 0; column < columns; column++) {
            if (in.readBoolean("a column's form")) {
                domains.put(column, readDomain(in));
            }
        }
        return domains;
    }

    private static List<AnswerColumn> readAnswer(SectionReader in) throws IOException {
        return readList(
                "the answer's columns",
                MAX_ITEMS,
                in,
                _ -> new AnswerColumn(
                        in.readString("a column's name", MAX_TEXT_BYTES),
                        readName("a column's type", SqlType.values(), in),
                        in.readInt("a column's scale", 0, AnswerColumn.MAX_SCALE)));
    }

    static void writeFolds(List<Fold> folds, SectionWriter out) throws IOException {
        writeList(folds, out, fold -> {
            out.writeString(fold.reducer().name());
            out.writeString(fold.over().name());
        });
    }

    /** What release 0.1 stored: the orders, any grouping with the formula after it, the first formula, and the ending. */
    private static ClientOperator readFixedSteps(ClientOperator server, int answer, SectionReader in)
            throws IOException {
        List<Order> orders = readOrders(MAX_ITEMS, in);
        int results = 1 + answer + orders.size();
        ClientOperator rows;
        if (in.readBoolean("whether rows are grouped")) {
            int keys = in.readInt("the key count", 0, MAX_ITEMS);
            List<Fold> folds = readFolds(in);
            Formula last = readFormula(keys + folds.size(), results, in);
            Formula first = readFormula(server.width(), 1 + keys + folds.size(), in);
            rows = new Compute(new Group(new Compute(server, first), keys, folds), last);
        } else {
            rows = new Compute(server, readFormula(server.width(), results, in));
        }
        return ClientOperator.ending(
                rows, in.readBoolean("DISTINCT"), orders, readCount("OFFSET", in), readCount("LIMIT", in));
    }

    static long readCount(String clause, SectionReader in) throws IOException {
        return in.readLong(clause, 0, Long.MAX_VALUE);
    }

    static List<Order> readOrders(int max, SectionReader in) throws IOException {
        return readList(
                "the sort keys",
                max,
                in,
                _ -> new Order(in.readBoolean("a sort's direction"), in.readBoolean("a sort's place for NULL")));
    }

    /** Writes NULL, a number or text. */
    public static void writeValue(@Nullable Object value, SectionWriter out) throws IOException {
        switch (value) {
            case null -> out.writeByte(NULL);
            case String text -> {
                out.writeByte(TEXT);
                out.writeString(text);
            }
            default -> {
                out.writeByte(NUMBER);
                out.writeBytes(Values.number(value).toByteArray());
            }
        }
    }

    public static @Nullable Object readValue(SectionReader in) throws IOException {
        return switch (in.readByte("a value's form")) {
            case NULL -> null;
            case TEXT -> in.readString("a text value", MAX_TEXT_BYTES);
            case NUMBER -> {
                byte[] bytes = in.readBytes("a number", Values.MAX_EVALUATED_BITS / Byte.SIZE + 1);
                yield bytes.length == 0 ? BigInteger.ZERO : new BigInteger(bytes);
            }
            default -> throw in.damaged("a value is of no known form");
        };
    }

    private static TextDomain readDomain(SectionReader in) throws IOException {
        return new TextDomain(
                readList(
                        "a column's dictionaries",
                        Limits.COLUMNS,
                        in,
                        _ -> new TextDomain.Part(
                                in.readInt("a dictionary's column", 0, MAX_ITEMS),
                                in.readInt("a dictionary's size", 0, Limits.DICTIONARY_WORDS))),
                readList("a column's literals", MAX_ITEMS, in, _ -> in.readString("a literal", MAX_TEXT_BYTES)));
    }

    static List<Fold> readFolds(SectionReader in) throws IOException {
        return readList(
                "the aggregates",
                MAX_ITEMS,
                in,
                _ -> new Fold(
                        readName("an aggregate", Reducer.values(), in), readName("an aggregate", Over.values(), in)));
    }

    public static void writeFormula(Formula formula, SectionWriter out) throws IOException {
        writeList(formula.steps(), out, step -> {
            out.writeString(step.op().name());
            for (int operand : step.operands()) {
                out.writeInt(operand);
            }
            if (step.op() == Op.CONSTANT) {
                writeValue(step.constant(), out);
            }
        });
        for (int output : formula.outputs()) {
            out.writeInt(output);
        }
    }

    public static Formula readFormula(int inputs, int outputs, SectionReader in) throws IOException {
        List<Formula.Step> steps = readList("a formula", MAX_ITEMS, in, earlier -> {
            Op op = readName("an operation", Op.values(), in);
            if (op == Op.PARAMETER) {
                throw in.damaged("a formula holds a parameter");
            }
            List<Integer> operands = op == Op.INPUT ? readIndexes(1, inputs, in) : readIndexes(op.arity(), earlier, in);
            return new Formula.Step(op, operands, op == Op.CONSTANT ? readValue(in) : null);
        });
        return new Formula(steps, readIndexes(outputs, steps.size(), in));
    }

    static List<Integer> readIndexes(int count, int bound, SectionReader in) throws IOException {
        List<Integer> indexes = new ArrayList<>();
        while (indexes.size() < count) {
            indexes.add(in.readInt("an index in a formula", 0, bound - 1));
        }
        return indexes;
    }

    public static <T> void writeList(List<T> items, SectionWriter out, IoConsumer<T> writer) throws IOException {
        out.writeInt(items.size());
        for (T item : items) {
            writer.accept(item);
        }
    }

    /** Reads a list. The reader is given the number of items before its own */
    public static <T> List<T> readList(String field, int max, SectionReader in, IoFunction<Integer, T> reader)
            throws IOException {
        int count = in.readInt("the length of " + field, 0, max);
        List<T> items = new ArrayList<>();
        while (items.size() < count) {
            items.add(reader.apply(items.size()));
        }
        return items;
    }

    public static <E extends Enum<E>> E readName(String field, E[] known, SectionReader in) throws IOException {
        String name = in.readString(field, 64);
        return Arrays.stream(known)
                .filter(constant -> constant.name().equals(name))
                .findFirst()
                .orElseThrow(() -> in.damaged(field + " has no known name"));
    }
}
