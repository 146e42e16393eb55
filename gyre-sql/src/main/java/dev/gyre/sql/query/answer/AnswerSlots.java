package dev.gyre.sql.query.answer;

import dev.gyre.Ciphertext;
import dev.gyre.sql.query.answer.Slots.SortKey;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Fraction;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.result.Batch;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The slots of a result, which depend on the answer and on what is clear, and on nothing else.
 *
 * @param vectors the first says which slots hold rows. In the others, what is secret is 0 in an empty slot and under a NULL
 * @param reading how the key holder makes the answer's rows of those
 */
record AnswerSlots(int count, List<Batch.Vector> vectors, Formula reading) {
    static AnswerSlots of(Slots rows, List<AnswerColumn> answer, SlotColumns columns, SlotOrder order) {
        List<Expr> shown = IntStream.range(0, answer.size())
                .mapToObj(i -> shown(rows.columns().get(i), answer.get(i).scale(), rows.count(), columns))
                .toList();
        Slots sorted = canonical(
                new Slots(rows.count(), rows.live(), shown, rows.order(), columns.exprs.number(0), rows.groupKeys()),
                order);
        Exprs exprs = columns.exprs, reader = new Exprs();
        List<Expr> sent = new ArrayList<>();
        UnaryOperator<Expr> send = column -> {
            if (!sent.contains(column)) {
                sent.add(column);
            }
            return reader.input(sent.indexOf(column), new Expr.Traits(Range.BOOLEAN, true, false, false));
        };
        List<Expr> row = new ArrayList<>(List.of(send.apply(sorted.live())));
        for (Expr column : sorted.columns()) {
            Expr whole = column.op() == Op.FRACTION || (column.op() == Op.LABEL && column.secret())
                    ? column.operand(0)
                    : column;
            Expr read;
            if (whole.secret()) {
                Expr zero = exprs.number(0);
                Expr present = exprs.call(Op.AND, sorted.live(), exprs.isPresent(whole));
                Expr value = exprs.call(Op.IF, sorted.live(), exprs.call(Op.COALESCE, whole, zero), zero);
                read = reader.call(Op.IF, send.apply(present), send.apply(value), reader.constant(null));
            } else {
                read = send.apply(whole);
            }
            row.add(
                    whole == column
                            ? read
                            : column.op() == Op.LABEL
                                    ? reader.call(
                                            Op.LABEL,
                                            read,
                                            reader.constant(column.operand(1).payload()))
                                    : reader.fraction(
                                            read,
                                            reader.constant(column.operand(1).payload())));
        }
        Iterator<Ciphertext> secrets = columns.encrypted(
                        sent.stream().filter(Expr::secret).toList(), sorted.count())
                .iterator();
        List<Batch.Vector> vectors = sent.stream()
                .<Batch.Vector>map(column -> column.secret()
                        ? new Batch.Secret(secrets.next())
                        : new Batch.Clear(columns.values(column, sorted.count())))
                .toList();
        return new AnswerSlots(sorted.count(), vectors, Formula.of(row));
    }

    /** A quotient is rounded to the digits that are shown, over a constant. */
    private static Expr shown(Expr column, int places, int count, SlotColumns columns) {
        if (column.op() != Op.FRACTION) {
            return column;
        }
        if (column.secret()) {
            return new Quotients(columns.exprs).shown(column, places);
        }
        List<@Nullable Object> values = columns.values(column, count);
        values.replaceAll(value -> value instanceof Fraction exact ? exact.round(places) : null);
        int finest = values.stream()
                .mapToInt(value -> value instanceof BigDecimal rounded ? rounded.scale() : places)
                .max()
                .orElse(places);
        values.replaceAll(value ->
                value instanceof BigDecimal rounded ? rounded.setScale(finest).unscaledValue() : null);
        return columns.exprs.fraction(columns.clear(values), columns.exprs.constant(BigInteger.TEN.pow(finest)));
    }

    /**
     * Rows that {@code ORDER BY} leaves tied go by the group keys that are selected, and then by all their values. Empty slots
     * go last, unless each slot's clear values are its own: then the answer itself says which are empty.
     */
    private static Slots canonical(Slots rows, SlotOrder order) {
        int count = rows.count();
        List<SortKey> keys = new ArrayList<>(rows.order());
        rows.groupKeys().stream()
                .filter(place -> place < rows.columns().size())
                .forEach(place -> keys.add(SortKey.ascending(rows.columns().get(place))));
        List<SortKey> values = rows.columns().stream().map(SortKey::ascending).toList();
        keys.addAll(values);
        List<SortKey> clear =
                values.stream().filter(key -> !key.value().secret()).toList();
        Slots bare = new Slots(count, rows.live(), rows.columns(), List.of(), rows.position(), List.of());
        return order.isClear(keys, count) && order.runs(clear, count).size() == count
                ? order.take(bare, order.inClearOrder(keys, count))
                : order.sort(bare, keys, 0, count);
    }
}
