package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.PartPlan;
import dev.gyre.sql.query.client.TextDomain;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One fragment of a statement: what the server computes, and how the key holder reads that part of the result.
 * Its tree is one table, its filters and
 * one computation, so this also gives the methods those parts directly. The table's column ids are its schema's indexes.
 *
 * @param obstacle if the server only sends columns, for the key holder to compute on: why it cannot do more
 */
public record QueryPlan(
        Relation.Computation server,
        PartPlan client,
        @Nullable String obstacle) {
    /** The most groups that encrypted keys may make at the server, unless a method can take more. */
    public static final int MAX_SECRET_GROUPS = 1_024;

    /** One column of the server's result. */
    public sealed interface Column {
        Expr value();
    }

    /** A column that a program computes, if it is secret, and otherwise the server in the clear. */
    public sealed interface Output extends Column {
        boolean secret();

        /** What its type must hold. */
        Range range();
    }

    /** A value for each row. If secret, it is 0 where it would be NULL and where the row is blanked. */
    public record Value(Expr value, boolean secret, Range range) implements Output {}

    /** A reduction of a group's values that are not NULL. If secret, it is meaningless where there are none. */
    public record Measure(Reducer reducer, Expr value, boolean secret, Range range) implements Output {}

    /** A key on clear columns. The server sorts the rows by it, at no cost in bootstraps. */
    public record ClearKey(Expr value) implements Column {}

    /**
     * An encrypted key. The server makes a group for every value that it could have.
     *
     * @param candidates those values, or for text its codes; null stands for NULL
     */
    public record SecretKey(Expr value, List<@Nullable BigInteger> candidates) implements Column {}

    /** The columns of the server's result. */
    public List<Column> columns() {
        return server.columns();
    }

    /** Whether the server gives groups, and not rows. */
    public boolean aggregates() {
        return server instanceof Relation.Aggregate;
    }

    /** The table that it reads, with what its joins add. */
    public Catalog table() {
        return nodes(server, Relation.TableScan.class)
                .findFirst()
                .orElseThrow()
                .table()
                .joining(joins());
    }

    /**
     * The places of the <em>uniform</em> columns. Each is the MIN or MAX of an encrypted column of a partner by which the server
     * groups, or of whether that is NULL. All the rows of a group have the same.
     */
    public List<Integer> uniformColumns() {
        Map<Integer, JoinedColumn> joined = table().joined();
        Set<Integer> keys = columns().stream()
                .filter(column -> column instanceof ClearKey && column.value().op() == Op.INPUT)
                .map(column -> column.value().input())
                .collect(Collectors.toSet());
        return IntStream.range(0, columns().size())
                .filter(place -> {
                    Expr read = columnOf(columns().get(place).value());
                    JoinedColumn added = read.op() == Op.INPUT && read.secret() ? joined.get(read.input()) : null;
                    return columns().get(place) instanceof Measure measure
                            && measure.reducer() != Reducer.SUM
                            && added != null
                            && keys.contains(added.partnerId());
                })
                .boxed()
                .toList();
    }

    /** What a test for not being NULL tests; any other value as it is. */
    private static Expr columnOf(Expr value) {
        return value.op() == Op.NOT && value.operand(0).op() == Op.IS_NULL
                ? value.operand(0).operand(0)
                : value;
    }

    /** A plan that gives these {@linkplain #uniformColumns uniform columns} for each row, even one that fails the encrypted filter. */
    public QueryPlan rowsOf(List<Integer> uniform) {
        Exprs exprs = new Exprs();
        List<Column> values = new ArrayList<>();
        Map<Integer, TextDomain> domains = new HashMap<>();
        for (int place : uniform) {
            Expr asked = columns().get(place).value(), read = columnOf(asked);
            // The filter may have narrowed the column.
            Expr stored = exprs.input(read.input(), ColumnValues.traits(table().column(read.input())));
            Expr value = read == asked ? stored : exprs.isPresent(stored);
            if (value.text()) {
                TextDomain.Part words = new TextDomain.Part(read.input(), table().dictionarySize(read.input()));
                domains.put(values.size(), new TextDomain(List.of(words), List.of()));
            }
            values.add(new Value(value, true, value.range().withZero()));
        }
        Relation passed = ((Relation.Unary) server.source()).source();
        return new QueryPlan(
                new Relation.Project(new Relation.Filter(passed, exprs.truth(true)), server.firstId(), values),
                new PartPlan(domains, new ClientOperator.Receive(values.size()), List.of()),
                null);
    }

    /** All that the server computes: the two filters, and each column's value. */
    public List<Expr> expressions() {
        return Stream.concat(
                        Stream.of(clearFilter(), secretFilter()),
                        columns().stream().map(Column::value))
                .toList();
    }

    /** Whether the server can compute all of that, as it can of the planner's own plans. */
    public boolean withinServerLimits() {
        return expressions().stream().allMatch(new ServerLimits(expressions(), table())::allow);
    }

    /** The joins that add columns to the table's, in order. */
    public List<ClearJoin> joins() {
        return nodes(server, Relation.Join.class)
                .map(Relation.Join::join)
                .toList()
                .reversed();
    }

    /** Rows that fail it are dropped before any work on ciphertexts. */
    public Expr clearFilter() {
        return filters().getLast();
    }

    /** Rows that fail it are blanked, or add nothing to their group. */
    public Expr secretFilter() {
        return filters().getFirst();
    }

    private List<Expr> filters() {
        return nodes(server, Relation.Filter.class)
                .map(Relation.Filter::condition)
                .toList();
    }

    private static <T> Stream<T> nodes(Relation root, Class<T> type) {
        return Stream.concat(
                Stream.of(root).filter(type::isInstance).map(type::cast),
                root.sources().stream().flatMap(source -> nodes(source, type)));
    }

    /** The codes of a column that holds encrypted text. */
    public @Nullable TextDomain domain(int column) {
        return client.domains().get(column);
    }

    /** How many groups the encrypted keys make. */
    public int secretGroups() {
        return columns().stream()
                .mapToInt(column ->
                        column instanceof SecretKey key ? key.candidates().size() : 1)
                .reduce(1, Math::multiplyExact);
    }

    /** Which candidate a secret key has in a group. Groups count through the keys like digits, the first fastest. */
    public @Nullable BigInteger candidate(int column, int group) {
        int rest = group;
        for (int i = 0; i <= column; i++) {
            if (columns().get(i) instanceof SecretKey key) {
                if (i == column) {
                    return key.candidates().get(rest % key.candidates().size());
                }
                rest /= key.candidates().size();
            }
        }
        throw new IllegalArgumentException("column " + column + " is not a secret key");
    }

    /** How many rows that pass the clear filter are enough to answer. */
    public long rowsNeeded() {
        return nodes(server, Relation.Limit.class)
                .mapToLong(Relation.Limit::rows)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** A phrase for each thing that the key holder does, in order. */
    public List<String> finishing() {
        return client.root().inOrder().stream()
                .flatMap(operator -> switch (operator) {
                    case ClientOperator.Receive _ ->
                        aggregates()
                                ? Stream.<String>of()
                                : Stream.of(
                                        obstacle == null
                                                ? "drop blanked rows"
                                                : "drop blanked rows, compute on the rest (" + obstacle + ")");

                    case ClientOperator.Group _ ->
                        Stream.of(aggregates() ? "finish the aggregates and any HAVING" : "aggregate");
                    case ClientOperator.Distinct _ -> Stream.of("DISTINCT");
                    case ClientOperator.Sort _ -> Stream.of("ORDER BY");
                    case ClientOperator.Slice _ -> Stream.of("LIMIT");
                    default -> Stream.<String>of();
                })
                .toList();
    }
}
