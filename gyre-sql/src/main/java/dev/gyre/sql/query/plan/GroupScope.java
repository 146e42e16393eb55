package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.ClientOperator.Fold;
import dev.gyre.sql.query.client.ClientOperator.Over;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.query.syntax.Select;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where an expression is of one group, and is computed after decryption. Its inputs are the group's
 * keys and then its aggregates, which this scope collects as it meets them.
 */
final class GroupScope implements Binder.Scope {
    /** A fold of an expression of one row. A count is a sum that is never NULL. */
    record Aggregate(Fold fold, Expr value, boolean count, Position at) {
        boolean sameAs(Aggregate other) {
            return fold.equals(other.fold) && value == other.value && count == other.count;
        }
    }

    private final RowScope rows;
    private final Exprs exprs;
    private final List<Expr> keys;
    private final List<Aggregate> aggregates = new ArrayList<>();
    private List<Select.Item> aliases = List.of();

    GroupScope(RowScope rows, List<Expr> keys) {
        this.rows = rows;
        this.exprs = rows.exprs();
        this.keys = keys;
    }

    List<Aggregate> aggregates() {
        return aggregates;
    }

    /** From now on, a name that is no key may be that of one of these. */
    void allowAliases(List<Select.Item> items) {
        aliases = items;
    }

    static Optional<Syntax> alias(List<Select.Item> items, Syntax.Name name) {
        return items.stream()
                .filter(item -> !name.qualified() && Names.fold(item.name()).equals(Names.fold(name.name())))
                .map(Select.Item::value)
                .findFirst();
    }

    @Override
    public @Nullable Typed resolve(Syntax syntax) {
        if (syntax instanceof Syntax.Aggregate aggregate) {
            return aggregate(aggregate);
        }
        Typed key = key(syntax);
        if (key != null || !(syntax instanceof Syntax.Name name)) {
            return key;
        }
        List<Select.Item> items = aliases;
        Optional<Syntax> aliased = alias(items, name);
        if (aliased.isEmpty()) {
            rows.resolve(name); // An unknown name gets its own message.
            throw name.at()
                    .error(Syntax.Name.spell(name.name()) + " must be in GROUP BY, or inside an aggregate such as MIN");
        }
        aliases = List.of();
        Typed meaning = new Binder(exprs, this).bind(aliased.get());
        aliases = items;
        return meaning;
    }

    /** The key that this expression is, if it is one. */
    private @Nullable Typed key(Syntax syntax) {
        boolean notOfOneRow = syntax.contains(
                part -> part instanceof Syntax.Aggregate || (part instanceof Syntax.Name name && !rows.isColumn(name)));
        if (notOfOneRow
                || !syntax.contains(Syntax.Name.class::isInstance)
                || !(syntax instanceof Syntax.Name || keyIsCompound())) {
            return null;
        }
        Typed value = rows.binder("GROUP BY").bind(syntax);
        int index = keys.indexOf(value.expr());
        Expr key = value.expr();
        return index < 0 ? null : value.with(input(index, key.range(), key.nullable(), key.text()));
    }

    private boolean keyIsCompound() {
        return keys.stream().anyMatch(key -> key.op() != Op.INPUT);
    }

    private Expr input(int index, Range range, boolean nullable, boolean text) {
        return exprs.input(index, new Expr.Traits(range, nullable, text, false));
    }

    private Typed aggregate(Syntax.Aggregate call) {
        Position at = call.at();
        Typed value = call.operands().isEmpty()
                ? Typed.bool(exprs.truth(true))
                : rows.binder("another aggregate").bind(call.operands().getFirst());
        return switch (call.function()) {
            case COUNT -> count(value.expr(), call.distinct(), at);
            case SUM -> sum(value, call);
            case AVG -> Binder.quotient(exprs, sum(value, call), count(value.expr(), call.distinct(), at));
            case MIN -> extreme(Reducer.MIN, value, at);
            case MAX -> extreme(Reducer.MAX, value, at);
        };
    }

    private Typed count(Expr value, boolean distinct, Position at) {
        Fold fold = new Fold(Reducer.SUM, distinct ? Over.ONE_FOR_EACH_DISTINCT_VALUE : Over.ALL_VALUES);
        Aggregate count = new Aggregate(fold, distinct ? value : exprs.isPresent(value), !distinct, at);
        Expr total = fold(count, Range.of(0, rows.catalog().rows()), false);
        return new Typed(exprs.call(Op.COALESCE, total, exprs.number(0)), SqlType.INTEGER, 0);
    }

    private Typed sum(Typed operand, Syntax.Aggregate call) {
        Typed value = operand.kind() == SqlType.BOOLEAN
                ? new Typed(operand.expr(), SqlType.INTEGER, 0)
                : new Conversions(exprs).number(operand, call.function().name(), call.at());
        Fold fold = new Fold(Reducer.SUM, call.distinct() ? Over.DISTINCT_VALUES : Over.ALL_VALUES);
        Range range = value.expr().range().sumOf(rows.catalog().rows());
        return value.with(fold(new Aggregate(fold, value.expr(), false, call.at()), range, false));
    }

    private Typed extreme(Reducer reducer, Typed value, Position at) {
        Aggregate extreme = new Aggregate(new Fold(reducer, Over.ALL_VALUES), value.expr(), false, at);
        return value.with(fold(extreme, value.expr().range(), value.expr().text()));
    }

    private Expr fold(Aggregate aggregate, Range range, boolean text) {
        int index = 0;
        while (index < aggregates.size() && !aggregates.get(index).sameAs(aggregate)) {
            index++;
        }
        if (index == aggregates.size()) {
            aggregates.add(aggregate);
        }
        return input(keys.size() + index, range, true, text);
    }
}
