package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.model.Models;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Companion;
import dev.gyre.sql.table.Schema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The expressions of one statement: which columns they read, how conditions come apart, and new column ids. */
final class Terms {
    private static final int MAX_STEPS = 1 << 16;
    private static final int MAX_DEPTH = 200;

    /** The clear column that is equal where an encrypted one of this type is. */
    private record Fingerprint(Expr column, SqlType type, int scale) {}

    final Models models;
    final Exprs exprs;
    final Decimals decimals;

    /** For the heading of a computed column, the name that it also answers to. */
    final Map<String, String> shortNames = new HashMap<>();

    private final Map<Expr, Set<Integer>> inputs = new HashMap<>();
    private final IdentityHashMap<Node, Set<Integer>> made = new IdentityHashMap<>();
    private final IdentityHashMap<Node, Set<Integer>> free = new IdentityHashMap<>();
    private final Map<Integer, Fingerprint> fingerprints = new HashMap<>();
    private int ids;
    private int depth;
    private int steps;

    Terms(Models models) {
        this(models, new Exprs(), 0);
    }

    /** For a fragment's own graph, which has so many columns. */
    Terms(Exprs exprs, int columns) {
        this(new Models(), exprs, columns);
    }

    private Terms(Models models, Exprs exprs, int ids) {
        this.models = models;
        this.exprs = exprs;
        this.decimals = new Decimals(exprs);
        this.ids = ids;
    }

    /** Binds or plans a part of the statement. A name from WITH counts each time that it is read, so the text's length is no bound. */
    <T> T nested(Position at, Supplier<T> work) {
        if (++steps > MAX_STEPS || ++depth > MAX_DEPTH) {
            throw tooLarge(at);
        }
        T result = work.get();
        depth--;
        return result;
    }

    static GyreException tooLarge(Position at) {
        return at.error(
                ErrorCode.LIMIT_EXCEEDED,
                "the query has too many parts: the limit is " + MAX_STEPS + " steps, and " + MAX_DEPTH
                        + " inside one another");
    }

    /** The first of so many new ids. */
    int newIds(int count) {
        ids = Math.addExact(ids, count);
        return ids - count;
    }

    int newId() {
        return newIds(1);
    }

    /** Reads a column that the key holder computed, whose values are those of this expression, or perhaps NULL. */
    Expr column(int id, Expr like, boolean nullable) {
        return exprs.input(id, new Expr.Traits(like.range(), nullable || like.nullable(), like.text(), false));
    }

    /** Reads one of a table's stored columns, in the rows where a filter has left it this bound. */
    Expr stored(Node.Scan scan, int column, Bounds.@Nullable Bound bound) {
        Expr.Traits traits = ColumnValues.traits(scan.catalog().schema().column(column));
        if (!traits.secret()) {
            exprs.noteClear(scan.firstId() + column);
        }
        return scan.catalog().rows() == 0
                ? exprs.constant(null)
                : exprs.input(
                        scan.firstId() + column,
                        bound == null ? traits : new Expr.Traits(bound.range(), false, traits.text(), traits.secret()));
    }

    /** Reads any of a table's columns, before any filter. */
    Expr read(Node.Scan scan, int id) {
        Expr defined = scan.defined().get(id),
                joined = defined == null ? scan.joined().get(id) : column(id, defined, true);
        return joined != null ? joined : stored(scan, id - scan.firstId(), null);
    }

    /** Notes a table's fingerprints, by the stored columns that equality reads. An enum's codes depend on its list, so it has none. */
    void noteFingerprints(Node.Scan scan) {
        Schema schema = scan.catalog().schema();
        for (int column = 0; column < schema.size(); column++) {
            ColumnType type = schema.column(column).type();
            if (schema.fingerprint(column).isPresent() && !(type instanceof ColumnType.Enumerated)) {
                int compared =
                        type instanceof ColumnType.Varchar ? schema.companion(Companion.Kind.HASH, column) : column;
                fingerprints.put(
                        scan.firstId() + compared,
                        new Fingerprint(
                                stored(scan, schema.fingerprint(column).orElseThrow(), null),
                                SqlType.of(type),
                                SqlType.scaleOf(type)));
            }
        }
    }

    /** The fingerprint of a value that is an encrypted column as it stands; null if it has none. */
    @Nullable
    Expr fingerprint(Expr value) {
        Fingerprint found = value.op() == Op.INPUT && value.secret() ? fingerprints.get(value.input()) : null;
        return found == null ? null : found.column();
    }

    /** A condition in which each part that equates two fingerprinted columns of one type equates their fingerprints. */
    Expr onFingerprints(Expr condition) {
        List<Expr> parts = split(Op.AND, condition),
                changed = parts.stream().map(this::equalFingerprints).toList();
        return changed.equals(parts) ? condition : exprs.tree(Op.AND, changed);
    }

    private Expr equalFingerprints(Expr condition) {
        if (condition.op() != Op.EQUAL
                || !condition.secret()
                || !condition.operands().stream().allMatch(side -> side.op() == Op.INPUT)) {
            return condition;
        }
        Fingerprint a = fingerprints.get(condition.operand(0).input()),
                b = fingerprints.get(condition.operand(1).input());
        return a != null && b != null && a.type() == b.type() && a.scale() == b.scale()
                ? exprs.call(Op.EQUAL, a.column(), b.column())
                : condition;
    }

    /** If a condition equates a value of the left columns with one of the right: those two. */
    List<Expr> equated(Expr condition, Collection<Integer> left, Collection<Integer> right) {
        if (condition.op() == Op.EQUAL) {
            for (List<Expr> keys :
                    List.of(condition.operands(), condition.operands().reversed())) {
                Set<Integer> a = inputs(keys.getFirst()), b = inputs(keys.getLast());
                if (!a.isEmpty() && !b.isEmpty() && left.containsAll(a) && right.containsAll(b)) {
                    return keys;
                }
            }
        }
        return List.of();
    }

    /** The ids of the columns that an expression reads. */
    Set<Integer> inputs(Expr value) {
        Set<Integer> read = inputs.get(value);
        if (read == null) {
            read = value.op() == Op.INPUT ? Set.of(value.input()) : Set.of();
            for (Expr operand : value.operands()) {
                Set<Integer> more = inputs(operand);
                read = more.containsAll(read) ? more : read.containsAll(more) ? read : union(read, more);
            }
            inputs.put(value, read);
        }
        return read;
    }

    Set<Integer> inputs(Collection<Expr> values) {
        Set<Integer> all = new TreeSet<>();
        values.forEach(value -> all.addAll(inputs(value)));
        return all;
    }

    static Set<Integer> union(Collection<Integer> a, Collection<Integer> b) {
        Set<Integer> both = new TreeSet<>(a);
        both.addAll(b);
        return both;
    }

    /** The ids of the columns that a node and all below it make. */
    Set<Integer> made(Node node) {
        Set<Integer> all = made.get(node);
        if (all == null) {
            all = new HashSet<>(node.ids());
            for (Node source : node.sources()) {
                all.addAll(made(source));
            }
            made.put(node, all);
        }
        return all;
    }

    /** The ids of the columns of outer queries that a node and all below it read. */
    Set<Integer> free(Node node) {
        Set<Integer> all = free.get(node);
        if (all == null) {
            all = inputs(node.expressions());
            for (Node source : node.sources()) {
                all.addAll(free(source));
            }
            all.removeIf(made(node)::contains);
            free.put(node, all);
        }
        return all;
    }

    /** Whether an expression reads no columns but a node's. */
    boolean within(Expr value, Node node) {
        return made(node).containsAll(inputs(value));
    }

    /** The operands of a run of AND, or of OR. */
    static List<Expr> split(Op op, Expr condition) {
        SequencedSet<Expr> parts = new LinkedHashSet<>();
        Set<Expr> seen = new HashSet<>();
        for (Deque<Expr> open = new ArrayDeque<>(List.of(condition)); !open.isEmpty(); ) {
            Expr next = open.pop();
            if (next.op() != op) {
                parts.add(next);
            } else if (seen.add(next)) {
                next.operands().reversed().forEach(open::push);
            }
        }
        return List.copyOf(parts);
    }

    /** The parts of a condition between its ANDs. What all branches of an OR of several tables ask is a part too, as it may join them. */
    List<Term> conjuncts(Term condition, boolean factor) {
        List<Term> parts = new ArrayList<>();
        for (Expr part : split(Op.AND, condition.value())) {
            if (factor && part.op() == Op.OR) {
                List<Expr> branches = split(Op.OR, part);
                List<Expr> common = new ArrayList<>(split(Op.AND, branches.getFirst()));
                branches.forEach(branch -> common.retainAll(split(Op.AND, branch)));
                common.forEach(shared -> parts.add(condition.with(shared)));
            }
            if (!part.isTrue()) {
                parts.add(condition.with(part));
            }
        }
        return parts;
    }

    Expr all(List<Term> conditions) {
        return conditions.isEmpty()
                ? exprs.truth(true)
                : exprs.tree(
                        Op.AND, conditions.stream().map(Term::value).distinct().toList());
    }

    Node filter(Node source, List<Term> conditions) {
        return conditions.isEmpty()
                ? source
                : new Node.Filter(source, conditions.getFirst().with(all(conditions)));
    }

    /** These values alone, of which only the form is known. */
    Node.Output output(Node source, List<Expr> values, Position at) {
        return output(
                source,
                values.stream()
                        .map(value -> new BoundSelect.Result(new Typed(value, SqlType.NULL), at))
                        .toList(),
                Node.Ending.NONE);
    }

    Node.Output output(Node source, List<BoundSelect.Result> results, Node.Ending ending) {
        return new Node.Output(
                source,
                results.stream()
                        .map(result -> decimals.foldable(result.value()))
                        .toList(),
                results,
                results.stream().map(_ -> newId()).toList(),
                ending);
    }

    /** Puts values in the place of the columns that have their ids. What then reads an encrypted column becomes secret. */
    UnaryOperator<Expr> substitution(Map<Integer, Expr> values) {
        Map<Expr, Expr> done = new HashMap<>();
        return value -> {
            if (Collections.disjoint(values.keySet(), inputs(value))) {
                return value;
            }
            for (Expr node : Expr.inOrder(List.of(value))) {
                done.computeIfAbsent(
                        node,
                        _ -> node.op() == Op.INPUT
                                ? values.getOrDefault(node.input(), node)
                                : over(
                                        node,
                                        node.operands().stream()
                                                .map(operand -> Objects.requireNonNull(done.get(operand)))
                                                .toList()));
            }
            return Objects.requireNonNull(done.get(value));
        };
    }

    private Expr over(Expr node, List<Expr> operands) {
        if (operands.equals(node.operands())) {
            return node;
        }
        if (node.op() != Op.SEALED && operands.stream().anyMatch(operand -> operand.op() == Op.LABEL)) {
            // What is done to an enum can be done to its list.
            return exprs.call(node.op(), operands.toArray(Expr[]::new));
        }
        boolean folds = IntStream.range(0, operands.size())
                .anyMatch(i -> operands.get(i).isConstant() && !node.operand(i).isConstant());
        if (folds && node.op() != Op.SEALED && node.op() != Op.FRACTION) {
            // The columns of an empty table are NULL.
            return exprs.call(node.op(), operands.toArray(Expr[]::new));
        }
        boolean secret = node.op() == Op.SEALED || operands.stream().anyMatch(Expr::secret);
        boolean compares = node.op() == Op.EQUAL || node.op() == Op.LESS;
        if (compares && secret && !node.sealed() && operands.stream().anyMatch(Expr::text)) {
            // It was bound before its text was known to be encrypted, or to be a choice, as a left join's is.
            return new TextComparison(exprs, node.op(), new Position(1, 1)).of(operands.getFirst(), operands.getLast());
        }
        return exprs.restore(
                node.op(),
                operands,
                node.payload(),
                new Expr.Traits(node.range(), node.nullable(), node.text(), secret));
    }

    /** Rebuilds expressions in a graph, with the nodes for which the function gives another replaced. Traits stay as they were. */
    static UnaryOperator<Expr> rewriter(Exprs into, Function<Expr, @Nullable Expr> replacement) {
        return new UnaryOperator<>() {
            private final Map<Expr, Expr> done = new HashMap<>();

            @Override
            public Expr apply(Expr node) {
                Expr result = done.get(node);
                if (result == null) {
                    result = replacement.apply(node);
                    if (result == null) {
                        List<Expr> operands = new ArrayList<>();
                        for (Expr operand : node.operands()) {
                            operands.add(apply(operand));
                        }
                        result = into.restore(node.op(), List.copyOf(operands), node.payload(), node.traits());
                    }
                    done.put(node, result);
                }
                return result;
            }
        };
    }
}
