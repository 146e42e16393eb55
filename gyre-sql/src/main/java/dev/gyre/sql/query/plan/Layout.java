package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.ClientOperator.Over;
import dev.gyre.sql.query.client.TextDomain;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the columns of the server's result. Each request is answered with the expression that
 * gets the wanted value back from those columns after decryption.
 */
final class Layout {
    private final Exprs exprs;
    private final Catalog catalog;
    private final int maxGroups;
    private final List<QueryPlan.Column> columns = new ArrayList<>();
    private final Map<Integer, TextDomain> domains = new HashMap<>();

    /** Whether the server cannot tell which rows count, or in which group. */
    private boolean masked;

    private long groups = 1;

    Layout(Exprs exprs, Catalog catalog, boolean secretFilter, int maxGroups) {
        this.maxGroups = maxGroups;
        this.exprs = exprs;
        this.catalog = catalog;
        this.masked = secretFilter;
    }

    List<QueryPlan.Column> columns() {
        return List.copyOf(columns);
    }

    Map<Integer, TextDomain> domains() {
        return Map.copyOf(domains);
    }

    /** Whether a row passed the filter. */
    Expr passed() {
        return masked ? add(new QueryPlan.Value(exprs.truth(true), true, Range.BOOLEAN), null) : exprs.truth(true);
    }

    /** An expression's value in each row. */
    Expr value(Expr value, Position at) {
        if (!value.secret()) {
            return value.isConstant() ? value : add(new QueryPlan.Value(value, false, value.range()), null);
        }
        TextDomain domain = domain(value, at);
        Expr column = add(
                new QueryPlan.Value(value, true, checked(codes(value, domain).withZero(), at)), domain);
        return value.nullable() ? orNull(value(exprs.isPresent(value), at), column) : column;
    }

    /** A group's key. All keys must come before any {@link #folded}. */
    Expr key(Expr value, String clause, Position at) {
        if (!value.secret()) {
            return add(new QueryPlan.ClearKey(value), null);
        }
        TextDomain domain = domain(value, at);
        Range range = codes(value, domain);
        List<@Nullable BigInteger> candidates =
                new ArrayList<>(domain == null ? Candidates.of(value) : Candidates.of(range));
        BigInteger count = (candidates.isEmpty() ? range.size() : BigInteger.valueOf(candidates.size()))
                .add(value.nullable() ? BigInteger.ONE : BigInteger.ZERO);
        if (value.nullable()) {
            candidates.add(null);
        }
        QueryPlan.SecretKey key = new QueryPlan.SecretKey(value, candidates);
        BigInteger total = count.multiply(BigInteger.valueOf(groups));
        if (!columns.contains(key)) {
            if (total.compareTo(BigInteger.valueOf(maxGroups)) > 0) {
                throw at.error(clause + " would make " + total + " groups, and the limit is " + maxGroups
                        + ": the server cannot see which values occur, so it makes a group for each of the " + count
                        + " that this could have. Bound the column in WHERE, bucket it with CASE or /, or encrypt with"
                        + " --clear for it");
            }
            groups = total.longValueExact();
        }
        masked = true;
        return add(key, domain);
    }

    /** For each aggregate, what a group of the server's gives to its fold. */
    List<Expr> folded(List<GroupScope.Aggregate> aggregates) {
        Map<GroupScope.Aggregate, Expr> done = new HashMap<>();
        // What codes cannot reduce becomes one more key, and the fold then sees each value that occurs.
        for (GroupScope.Aggregate aggregate : aggregates) {
            Expr value = aggregate.value();
            boolean distinct = aggregate.fold().over() != Over.ALL_VALUES;
            if (distinct || (value.text() && value.secret() && value.op() != Op.INPUT)) {
                done.put(
                        aggregate,
                        key(value, distinct ? "DISTINCT in an aggregate" : "this aggregate of text", aggregate.at()));
            }
        }
        for (GroupScope.Aggregate aggregate : aggregates) {
            if (aggregate.count()) {
                done.put(aggregate, measure(Reducer.SUM, aggregate.value(), aggregate.at()));
            } else if (masked && aggregate.value().text() && !aggregate.value().secret()) {
                done.put(aggregate, add(new QueryPlan.ClearKey(aggregate.value()), null));
            }
        }
        return aggregates.stream()
                .map(aggregate -> done.computeIfAbsent(
                        aggregate,
                        _ -> orNull(
                                anyRowHas(exprs.isPresent(aggregate.value())),
                                measure(aggregate.fold().reducer(), aggregate.value(), aggregate.at()))))
                .toList();
    }

    /** Whether a group has any rows; only keys can make one that has none. */
    Expr occupied() {
        boolean keyed = columns.stream().anyMatch(column -> !(column instanceof QueryPlan.Measure));
        return keyed ? anyRowHas(exprs.truth(true)) : exprs.truth(true);
    }

    /** Uses a count if the query has one, and otherwise tells the key's holder only yes or no. */
    private Expr anyRowHas(Expr condition) {
        boolean secret = masked || condition.secret();
        QueryPlan.Measure count = new QueryPlan.Measure(
                Reducer.SUM, condition, secret, condition.range().sumOf(catalog.rows()));
        QueryPlan.Measure any = new QueryPlan.Measure(Reducer.MAX, condition, secret, Range.BOOLEAN);
        return exprs.call(Op.LESS, exprs.number(0), add(columns.contains(count) ? count : any, null));
    }

    private Expr measure(Reducer reducer, Expr value, Position at) {
        boolean secret = masked || value.secret();
        TextDomain domain = domain(value, at);
        Range range = reducer == Reducer.SUM ? value.range().sumOf(catalog.rows()) : codes(value, domain);
        return add(new QueryPlan.Measure(reducer, value, secret, secret ? checked(range, at) : range), domain);
    }

    private static Range checked(Range range, Position at) {
        if (range.bits() > Width.MAX_BITS) {
            throw at.error("this needs " + range.bits() + " bits to be exact, and the limit is " + Width.MAX_BITS
                    + "; narrow its columns with WHERE or --type");
        }
        return range;
    }

    private Expr orNull(Expr condition, Expr value) {
        return exprs.call(Op.IF, condition, value, exprs.constant(null));
    }

    private Expr add(QueryPlan.Column column, @Nullable TextDomain domain) {
        if (!columns.contains(column)) {
            columns.add(column);
        }
        int index = columns.indexOf(column);
        if (domain != null) {
            domains.put(index, domain);
        }
        Range range = column instanceof QueryPlan.Output output
                ? output.range()
                : column.value().range();
        return exprs.input(
                index,
                new Expr.Traits(range.hull(Range.BOOLEAN), true, column.value().text(), false));
    }

    private static Range codes(Expr value, @Nullable TextDomain domain) {
        return domain == null ? value.range() : Range.of(0, domain.size() - 1L);
    }

    /** The codes of a value, if it is encrypted text. */
    private @Nullable TextDomain domain(Expr value, Position at) {
        if (!value.text() || !value.secret()) {
            return null;
        }
        List<Expr> leaves = new ArrayList<>();
        collectLeaves(value, leaves, at);
        return new TextDomain(
                leaves.stream()
                        .filter(Expr::secret)
                        .map(leaf -> new TextDomain.Part(
                                leaf.input(), catalog.dictionarySizes().get(leaf.input())))
                        .distinct()
                        .toList(),
                leaves.stream()
                        .filter(Expr::isConstant)
                        .map(leaf -> String.valueOf(leaf.payload()))
                        .distinct()
                        .toList());
    }

    private static void collectLeaves(Expr text, List<Expr> leaves, Position at) {
        if (text.op() == Op.IF || text.op() == Op.COALESCE) {
            text.operands().stream().filter(Expr::text).forEach(branch -> collectLeaves(branch, leaves, at));
        } else if (text.isConstant() || text.secret()) {
            leaves.add(text);
        } else {
            throw at.error("choosing clear text by an encrypted value is not supported, as it has no dictionary;"
                    + " encrypt that column too");
        }
    }
}
