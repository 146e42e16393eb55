package dev.gyre.sql.query.result;

import dev.gyre.internal.io.IoConsumer;
import dev.gyre.internal.io.IoFunction;
import dev.gyre.internal.io.SectionReader;
import dev.gyre.internal.io.SectionWriter;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Kind;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.table.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The stored form of a {@link Finish}. A list is its length and its items; an enum constant is its
 * name. Reading checks every index, so that whatever is read can be evaluated.
 */
final class FinishCodec {
    private static final int MAX_ITEMS = 1 << 24;

    private FinishCodec() {}

    static void write(Finish finish, SectionWriter out) throws IOException {
        out.writeInt(finish.columns());
        for (int column = 0; column < finish.columns(); column++) {
            TextDomain domain = finish.domains().get(column);
            out.writeBoolean(domain != null);
            if (domain != null) {
                writeList(domain.parts(), out, part -> {
                    out.writeInt(part.column());
                    out.writeInt(part.size());
                });
                writeList(domain.literals(), out, out::writeString);
            }
        }
        writeList(finish.fields(), out, field -> {
            out.writeString(field.name());
            out.writeString(field.kind().name());
            out.writeInt(field.scale());
        });
        writeList(finish.order(), out, order -> {
            out.writeBoolean(order.descending());
            out.writeBoolean(order.nullsFirst());
        });
        Finish.Grouping grouping = finish.grouping();
        out.writeBoolean(grouping != null);
        if (grouping != null) {
            out.writeInt(grouping.keys());
            writeList(grouping.folds(), out, fold -> {
                out.writeString(fold.reducer().name());
                out.writeString(fold.over().name());
            });
            writeFormula(grouping.select(), out);
        }
        writeFormula(finish.scan(), out);
        out.writeBoolean(finish.distinct());
        out.writeLong(finish.offset());
        out.writeLong(finish.limit());
    }

    static Finish read(SectionReader in) throws IOException {
        int columns = in.readInt("the column count", 0, MAX_ITEMS);
        Map<Integer, TextDomain> domains = new HashMap<>();
        for (int column = 0; column < columns; column++) {
            if (in.readBoolean("a column's form")) {
                domains.put(column, readDomain(in));
            }
        }
        List<Field> fields = readList(
                "the fields",
                MAX_ITEMS,
                in,
                _ -> new Field(
                        in.readString("a field's name", BatchCodec.MAX_TEXT_BYTES),
                        readName("a field's type", Kind.values(), in),
                        in.readInt("a field's scale", 0, Field.MAX_SCALE)));
        List<Finish.Order> order = readList(
                "the sort keys",
                MAX_ITEMS,
                in,
                _ -> new Finish.Order(in.readBoolean("a sort's direction"), in.readBoolean("a sort's place for NULL")));
        int candidate = 1 + fields.size() + order.size();
        Finish.Grouping grouping = in.readBoolean("whether rows are grouped") ? readGrouping(candidate, in) : null;
        Formula scan = readFormula(
                columns,
                grouping == null
                        ? candidate
                        : 1 + grouping.keys() + grouping.folds().size(),
                in);
        return new Finish(
                columns,
                domains,
                scan,
                grouping,
                fields,
                in.readBoolean("DISTINCT"),
                order,
                in.readLong("OFFSET", 0, Long.MAX_VALUE),
                in.readLong("LIMIT", 0, Long.MAX_VALUE));
    }

    private static TextDomain readDomain(SectionReader in) throws IOException {
        return new TextDomain(
                readList(
                        "a column's dictionaries",
                        Limits.COLUMNS,
                        in,
                        _ -> new TextDomain.Part(
                                in.readInt("a dictionary's column", 0, Limits.COLUMNS - 1),
                                in.readInt("a dictionary's size", 0, Limits.DICTIONARY_WORDS))),
                readList(
                        "a column's literals",
                        MAX_ITEMS,
                        in,
                        _ -> in.readString("a literal", BatchCodec.MAX_TEXT_BYTES)));
    }

    private static Finish.Grouping readGrouping(int candidate, SectionReader in) throws IOException {
        int keys = in.readInt("the key count", 0, MAX_ITEMS);
        List<Finish.Fold> folds = readList(
                "the aggregates",
                MAX_ITEMS,
                in,
                _ -> new Finish.Fold(
                        readName("an aggregate", Reducer.values(), in),
                        readName("an aggregate", Finish.Over.values(), in)));
        return new Finish.Grouping(keys, folds, readFormula(keys + folds.size(), candidate, in));
    }

    private static void writeFormula(Formula formula, SectionWriter out) throws IOException {
        writeList(formula.steps(), out, step -> {
            out.writeString(step.op().name());
            for (int operand : step.operands()) {
                out.writeInt(operand);
            }
            if (step.op() == Op.CONSTANT) {
                BatchCodec.writeValue(step.constant(), out);
            }
        });
        for (int output : formula.outputs()) {
            out.writeInt(output);
        }
    }

    private static Formula readFormula(int inputs, int outputs, SectionReader in) throws IOException {
        List<Formula.Step> steps = readList("a formula", MAX_ITEMS, in, earlier -> {
            Op op = readName("an operation", Op.values(), in);
            List<Integer> operands = op == Op.INPUT ? readIndexes(1, inputs, in) : readIndexes(op.arity(), earlier, in);
            return new Formula.Step(op, operands, op == Op.CONSTANT ? BatchCodec.readValue(in) : null);
        });
        return new Formula(steps, readIndexes(outputs, steps.size(), in));
    }

    private static List<Integer> readIndexes(int count, int bound, SectionReader in) throws IOException {
        List<Integer> indexes = new ArrayList<>();
        while (indexes.size() < count) {
            indexes.add(in.readInt("an index in a formula", 0, bound - 1));
        }
        return indexes;
    }

    private static <T> void writeList(List<T> items, SectionWriter out, IoConsumer<T> writer) throws IOException {
        out.writeInt(items.size());
        for (T item : items) {
            writer.accept(item);
        }
    }

    /** @param reader is given the number of items before its own */
    private static <T> List<T> readList(String field, int max, SectionReader in, IoFunction<Integer, T> reader)
            throws IOException {
        int count = in.readInt("the length of " + field, 0, max);
        List<T> items = new ArrayList<>();
        while (items.size() < count) {
            items.add(reader.apply(items.size()));
        }
        return items;
    }

    private static <E extends Enum<E>> E readName(String field, E[] known, SectionReader in) throws IOException {
        String name = in.readString(field, 64);
        return Arrays.stream(known)
                .filter(constant -> constant.name().equals(name))
                .findFirst()
                .orElseThrow(() -> in.damaged(field + " has no known name"));
    }
}
