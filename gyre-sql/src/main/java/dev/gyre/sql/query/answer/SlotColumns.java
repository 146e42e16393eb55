package dev.gyre.sql.query.answer;

import dev.gyre.Ciphertext;
import dev.gyre.ErrorCode;
import dev.gyre.IntType;
import dev.gyre.sql.query.bootstrap.ExpressionProgram;
import dev.gyre.sql.query.expr.Distribution;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Fraction;
import dev.gyre.sql.query.expr.Labels;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Columns of slots. A column is an expression of inputs that have one value for each slot, in the clear or encrypted. Nothing
 * encrypted is computed until a column is moved or delivered, so one program takes in many steps.
 *
 * <p>Only numbers that cannot be NULL are ever encrypted. Those are a column's <em>parts</em>: the flag and the value of what
 * may be NULL, the code of a {@linkplain Labels label}, and the two terms of a fraction.
 */
final class SlotColumns {
    /** In a list of slots to take, stands for a slot of NULLs. */
    static final int NONE = -1;

    final Exprs exprs = new Exprs();
    private final SlotRunner runner;
    private final List<Batch.Vector> inputs = new ArrayList<>();
    private final Map<Expr, Ciphertext> computed = new HashMap<>();

    SlotColumns(SlotRunner runner) {
        this.runner = runner;
    }

    /** A column of values that the server knows. Its range is just wide enough for them. */
    Expr clear(List<? extends @Nullable Object> given) {
        List<@Nullable Object> values = new ArrayList<>(given);
        List<Object> present =
                values.stream().flatMap(Stream::<Object>ofNullable).toList();
        if (present.isEmpty()) {
            return exprs.constant(null);
        }
        Object first = present.getFirst();
        if (first instanceof Fraction any) {
            List<@Nullable Object> above = new ArrayList<>(values), below = new ArrayList<>(values);
            above.replaceAll(value -> value instanceof Fraction fraction ? fraction.numerator() : null);
            below.replaceAll(value -> (value instanceof Fraction fraction ? fraction : any).denominator());
            return exprs.fraction(clear(above), clear(below));
        }
        boolean nullable = present.size() < values.size();
        if (!nullable && !(first instanceof Distribution) && present.stream().allMatch(first::equals)) {
            return exprs.constant(first);
        }
        Range range = present.stream()
                .map(value -> value instanceof BigInteger number ? Range.only(number) : Range.BOOLEAN)
                .reduce(Range::hull)
                .orElseThrow();
        return input(new Batch.Clear(values), new Expr.Traits(range, nullable, first instanceof String, false));
    }

    Expr secret(Ciphertext values, Range range) {
        Expr input = input(new Batch.Secret(values), new Expr.Traits(range, false, false, true));
        if (input.secret() && values.type().equals(Partial.type(range))) {
            computed.put(input, values);
        }
        return input;
    }

    private Expr input(Batch.Vector values, Expr.Traits traits) {
        inputs.add(values);
        return exprs.input(inputs.size() - 1, traits);
    }

    /** The values of a column that is not secret. */
    List<@Nullable Object> values(Expr column, int slots) {
        Formula formula = Formula.of(List.of(column));
        List<@Nullable Object> values = new ArrayList<>(slots);
        while (values.size() < slots) {
            values.add(formula.evaluate(
                            id -> ((Batch.Clear) inputs.get(id)).values().get(values.size()))
                    .getFirst());
        }
        return values;
    }

    /** Parts, each encrypted in the type of its range. Those that are new take one run together. */
    List<Ciphertext> encrypted(List<Expr> parts, int slots) {
        List<Expr> wanted = parts.stream()
                .filter(part -> part.secret() && !computed.containsKey(part))
                .distinct()
                .toList();
        for (Expr node : Expr.inOrder(parts)) {
            int bits = node.workRange().bits();
            if (bits > Width.MAX_BITS) {
                throw Unfinishable.refusal(
                        ErrorCode.LIMIT_EXCEEDED,
                        "compute with numbers of " + bits + " bits: the limit is " + Width.MAX_BITS);
            }
        }
        Unfinishable.requireRoom(slots, types(parts));
        if (!wanted.isEmpty()) {
            ExpressionProgram program = new ExpressionProgram(wanted, id -> ((Batch.Secret) inputs.get(id)).values());
            Iterator<Ciphertext> outputs = runner.run(
                            program.program(),
                            program.inputs(slots, clear -> values(clear, slots)),
                            types(wanted),
                            slots)
                    .iterator();
            wanted.forEach(part -> computed.put(part, outputs.next()));
        }
        return parts.stream()
                .map(part -> part.secret()
                        ? Objects.requireNonNull(computed.get(part))
                        : Ciphertext.clear(
                                Partial.type(part.range()),
                                values(part, slots).stream().map(Values::number).toList()))
                .toList();
    }

    private static List<IntType> types(List<Expr> parts) {
        return parts.stream().map(part -> Partial.type(part.range())).toList();
    }

    /** The columns with these of their slots, in this order. */
    List<Expr> take(List<Expr> columns, int slots, List<Integer> from) {
        if (from.equals(IntStream.range(0, slots).boxed().toList())) {
            return columns;
        }
        Expr there = clear(from.stream().map(slot -> Values.of(slot != NONE)).toList());
        if (there.isConstant() && !there.isTrue()) {
            return Collections.nCopies(columns.size(), exprs.constant(null));
        }
        List<Integer> some = from.stream().map(slot -> Math.max(0, slot)).toList();
        List<Expr> secret = parts(columns.stream().filter(Expr::secret).toList()).stream()
                .filter(Expr::secret)
                .toList();
        Iterator<Ciphertext> values = encrypted(secret, slots).iterator();
        Map<Expr, Expr> taken = new HashMap<>();
        secret.forEach(part -> taken.put(part, secret(take(values.next(), some), part.range())));
        return columns.stream()
                .map(column -> column.secret()
                        ? rebuild(
                                column,
                                there,
                                part -> part.secret()
                                        ? Objects.requireNonNull(taken.get(part))
                                        : takeClear(part, slots, some))
                        : takeClear(column, slots, from))
                .toList();
    }

    private Expr takeClear(Expr column, int slots, List<Integer> from) {
        List<@Nullable Object> values = values(column, slots), taken = new ArrayList<>();
        from.forEach(slot -> taken.add(slot == NONE ? null : values.get(slot)));
        return clear(taken);
    }

    private static Ciphertext take(Ciphertext values, List<Integer> from) {
        return Ciphertext.concat(
                from.stream().map(slot -> values.slice(slot, slot + 1L)).toList());
    }

    /** The parts of columns whose text is all labels, without those that are constant. */
    List<Expr> parts(List<Expr> columns) {
        Set<Expr> parts = new LinkedHashSet<>();
        for (Expr column : columns) {
            rebuild(column, exprs.truth(true), part -> {
                parts.add(part);
                return part;
            });
        }
        return List.copyOf(parts);
    }

    /** The column with others in the place of its parts, and NULL where a condition does not hold. */
    Expr rebuild(Expr column, Expr condition, UnaryOperator<Expr> change) {
        Expr always = exprs.truth(true);
        if (column.op() == Op.LABEL) {
            return new Labels(exprs).of(rebuild(column.operand(0), condition, change), Labels.list(column));
        }
        if (column.op() == Op.FRACTION) {
            return exprs.fraction(
                    rebuild(column.operand(0), condition, change), rebuild(column.operand(1), always, change));
        }
        if (column.isConstant() || !column.nullable()) {
            return exprs.call(
                    Op.IF, condition, column.isConstant() ? column : change.apply(column), exprs.constant(null));
        }
        // What this method gave is taken apart again at no cost.
        boolean flagged = column.op() == Op.IF
                && column.operand(2).isNull()
                && !column.operand(0).nullable()
                && !column.operand(1).nullable();
        Expr present = flagged ? column.operand(0) : exprs.isPresent(column);
        Expr value = flagged ? column.operand(1) : exprs.call(Op.COALESCE, column, exprs.number(0));
        return rebuild(value, exprs.call(Op.AND, condition, rebuild(present, always, change)), change);
    }
}
