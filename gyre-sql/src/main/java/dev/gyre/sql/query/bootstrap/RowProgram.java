package dev.gyre.sql.query.bootstrap;

import dev.gyre.EncBool;
import dev.gyre.EncInt;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.Tracer;
import dev.gyre.sql.query.client.TextDomain;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.method.ScannedValues;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.QueryPlan;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The program that runs over the table's rows. It gives a blanked column for each value, or a
 * single for each measure of each group.
 */
final class RowProgram {
    private final QueryPlan plan;
    private final Map<Integer, RowInput.Stored> copies = new HashMap<>();
    private final List<Integer> computed = new ArrayList<>();
    private final List<RowInput> feeds = new ArrayList<>();
    private final @Nullable Program program;

    RowProgram(QueryPlan plan, List<Integer> columns, List<ScannedValues> scans) {
        this.plan = plan;
        Catalog table = plan.table();
        for (int column : columns) {
            RowInput.Stored copy = copy(plan, column);
            if (copy == null) {
                computed.add(column);
            } else {
                copies.put(column, copy);
            }
        }
        program = computed.isEmpty()
                ? null
                : Program.trace(p ->
                        trace(p, new RowLowering(p, id -> table.column(id).type()).given(scans)));
    }

    static String output(int column, int group) {
        return column + "/" + group;
    }

    /** Null if the query computes on nothing that is encrypted. */
    @Nullable
    Program program() {
        return program;
    }

    List<RowInput> feeds() {
        return feeds;
    }

    /** The result's columns that are the table's own, and so go out as they are stored. */
    Map<Integer, RowInput.Stored> copies() {
        return copies;
    }

    /** The result's columns that the program computes. */
    List<Integer> computed() {
        return computed;
    }

    IntType type(int column) {
        return Partial.type(plan, column);
    }

    /** About how many blocks each row gives to each group: whether it belongs there, and its values. */
    long maskedBlocks() {
        return 1
                + computed.stream()
                        .mapToLong(column -> {
                            Expr value = plan.columns().get(column).value();
                            return (value.text() ? type(column) : Partial.type(value.range())).blocks();
                        })
                        .sum();
    }

    /** The stored column that one of the result's is, if it is one. */
    static RowInput.@Nullable Stored copy(QueryPlan plan, int column) {
        Expr value = plan.columns().get(column).value();
        boolean presence = value.op() == Op.NOT && value.operand(0).op() == Op.IS_NULL;
        Expr source = presence ? value.operand(0).operand(0) : value;
        boolean whole = !plan.aggregates() && plan.secretFilter().isTrue();
        return whole && source.op() == Op.INPUT ? new RowInput.Stored(source.input(), presence) : null;
    }

    private void trace(Tracer p, RowLowering lowering) {
        for (int group = 0; group < plan.secretGroups(); group++) {
            EncBool member = member(p, lowering, group);
            for (int column : computed) {
                p.output(output(column, group), output(p, lowering, column, member));
            }
        }
        feeds.addAll(lowering.feeds());
    }

    /** Whether a row passes the filter, and has this group's keys. */
    private EncBool member(Tracer p, RowLowering lowering, int group) {
        EncBool member = lowering.is(plan.secretFilter(), true);
        for (int column = 0; column < plan.columns().size(); column++) {
            if (plan.columns().get(column) instanceof QueryPlan.SecretKey key) {
                BigInteger candidate = plan.candidate(column, group);
                EncBool present = lowering.present(key.value());
                member = member.and(
                        candidate == null ? present.not() : present.and(has(p, lowering, column, candidate)));
            }
        }
        return member;
    }

    private EncBool has(Tracer p, RowLowering lowering, int column, BigInteger candidate) {
        Expr key = plan.columns().get(column).value();
        return !key.text() && key.range().isBoolean()
                ? lowering.flag(key).eq(candidate.signum() != 0)
                : value(lowering, column).eq(p.constant(value(lowering, column).type(), candidate));
    }

    private EncInt value(RowLowering lowering, int column) {
        Expr value = plan.columns().get(column).value();
        TextDomain domain = plan.domain(column);
        return domain == null ? lowering.number(value) : lowering.code(value, domain);
    }

    private EncInt output(Tracer p, RowLowering lowering, int column, EncBool member) {
        QueryPlan.Column output = plan.columns().get(column);
        Expr e = output.value();
        IntType type = type(column);
        Reducer reducer = output instanceof QueryPlan.Measure measure ? measure.reducer() : null;
        if (!e.text() && e.range().isBoolean()) {
            EncBool hit = member.and(lowering.is(e, reducer != Reducer.MIN)).everyRow();
            return switch (reducer) {
                case COLLECT -> throw new IllegalArgumentException("only the key holder collects values");
                case null -> hit.cast(type);
                case SUM -> hit.count(type);
                case MAX -> hit.any().cast(type);
                case MIN -> hit.any().not().cast(type);
            };
        }
        EncInt value = value(lowering, column);
        BigInteger neutral = reducer == Reducer.MIN
                ? value.type().max()
                : reducer == Reducer.MAX ? value.type().min() : BigInteger.ZERO;
        boolean nullIsNeutral = neutral.signum() == 0 && RowLowering.zeroUnderNull(e);
        EncBool counts = nullIsNeutral ? member : member.and(lowering.present(e));
        EncInt masked = counts.select(value, p.constant(value.type(), neutral)).everyRow();
        return switch (reducer) {
            case COLLECT -> throw new IllegalArgumentException("only the key holder collects values");
            case null -> masked.cast(type);
            case SUM -> masked.sum(type);
            case MIN -> masked.min();
            case MAX -> masked.max();
        };
    }
}
