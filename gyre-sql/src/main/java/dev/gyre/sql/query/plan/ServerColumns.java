package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.Remedy;
import dev.gyre.sql.query.client.TextDomain;
import dev.gyre.sql.query.expr.Bounds;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.Position;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Companion;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.SealedText;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the columns of the server's result. Each request is answered with the expression that gets the wanted value back
 * from those columns after decryption. The first request that passes a limit throws {@link BeyondServer}.
 */
final class ServerColumns {
    /** With the most groups, each may have so many two-bit blocks of aggregates. With fewer groups, each may have more. */
    private static final long BLOCKS_A_GROUP = 128;

    /** With room for more rows, or for a longer varchar, a lookup's sums would save little on sending all the sealed text. */
    private static final int FEW_ROWS = 64, SHORT_VARCHAR = 256;

    /** The most bytes that fit one number, and make whole groups of Base64. */
    private static final int PIECE_BYTES = 30;

    private final Exprs exprs;
    private final Catalog catalog;
    private final Map<Integer, Bounds.Bound> bounds;
    private final Candidates candidates;
    private final int maxGroups;
    private final Map<QueryPlan.Column, Integer> columns = new LinkedHashMap<>();
    private final Map<Integer, TextDomain> domains = new HashMap<>();

    /** Each encrypted key with the number of its values, for a message. */
    private final List<String> keySizes = new ArrayList<>();

    /** Whether the server cannot tell which rows count, or in which group. */
    private boolean masked;

    private BigInteger groups = BigInteger.ONE;
    private BigInteger tested = BigInteger.ZERO;
    private long blocks;

    ServerColumns(
            Exprs exprs, Catalog catalog, Map<Integer, Bounds.Bound> bounds, boolean secretFilter, int maxGroups) {
        this.exprs = exprs;
        this.catalog = catalog;
        this.bounds = bounds;
        this.candidates = new Candidates(bounds, maxGroups);
        this.masked = secretFilter;
        this.maxGroups = maxGroups;
    }

    List<QueryPlan.Column> columns() {
        return List.copyOf(columns.keySet());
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
        if (value.isConstant()) {
            return value;
        }
        // A small lookup sends clear numbers as it does encrypted ones, so that only a few rows' take up room.
        boolean lookup = masked && catalog.lookupRows() > 0;
        if (!value.secret() && (!lookup || value.text() || value.range().bits() > Width.MAX_BITS)) {
            int bytes = lookup && catalog.lookupRows() <= FEW_ROWS ? sealedBytes(value) : 0;
            return bytes > 0 ? inPieces(value, bytes, at) : add(new QueryPlan.Value(value, false, value.range()), null);
        }
        if (value.op() == Op.LABEL) {
            return exprs.call(Op.LABEL, value(value.operand(0), at), value.operand(1));
        }
        TextDomain domain = domain(value, at);
        Expr column = add(
                new QueryPlan.Value(value, true, checked(codes(value, domain).withZero(), at)), domain);
        return value.nullable() ? onlyIf(value(exprs.isPresent(value), at), column) : column;
    }

    /** The length of a value that is the sealed text of a short varchar; 0 for any other. */
    private int sealedBytes(Expr value) {
        Schema schema = catalog.schema();
        for (int column = 0; value.op() == Op.INPUT && column < schema.size(); column++) {
            if (schema.column(column).type() instanceof ColumnType.Varchar type
                    && type.bytes() <= SHORT_VARCHAR
                    && schema.companion(Companion.Kind.SEALED, column) == value.input()) {
                return SealedText.bytes(type);
            }
        }
        return 0;
    }

    /** Text in Base64, of so many bytes, by way of numbers. */
    private Expr inPieces(Expr text, int bytes, Position at) {
        List<Expr> pieces = new ArrayList<>();
        for (int from = 0; from < bytes; from += PIECE_BYTES) {
            int count = Math.min(PIECE_BYTES, bytes - from);
            Range range = new Range(BigInteger.ZERO, new Width(count * Byte.SIZE, false).max());
            Expr call = exprs.builtin("from base64", List.of(text, exprs.number(from), exprs.number(count)));
            Expr number = exprs.restore(Op.CALL, call.operands(), null, new Expr.Traits(range, false, false, false));
            pieces.add(exprs.builtin("to base64", List.of(value(number, at), exprs.number(count))));
        }
        return pieces.stream()
                .reduce((a, b) -> exprs.builtin("concat", List.of(a, b)))
                .orElseThrow();
    }

    /** A group's keys. They must all come before any aggregate. */
    List<Expr> keys(List<Term> keys) {
        List<Expr> added = keys.stream().map(this::key).toList();
        if (!keys.isEmpty()) {
            checkGroups(
                    groups,
                    maxGroups,
                    String.join(" × ", keySizes),
                    keys.getFirst().at());
        }
        return added;
    }

    private Expr key(Term term) {
        if (term.value().sealed()) {
            // The key holder merges the groups of its parts.
            return new Concealer(exprs, catalog).lift(term.value(), part -> wholeKey(term.with(part)));
        }
        return wholeKey(term);
    }

    private Expr wholeKey(Term term) {
        Expr value = narrowed(term.value());
        if (!value.secret()) {
            return add(new QueryPlan.ClearKey(value), null);
        }
        if (value.op() == Op.LABEL) {
            return exprs.call(Op.LABEL, key(term.with(value.operand(0))), value.operand(1));
        }
        TextDomain domain = domain(value, term.at());
        List<@Nullable BigInteger> values =
                new ArrayList<>(domain == null ? candidates.of(value) : candidates.of(codes(value, domain)));
        BigInteger count = domain == null ? candidates.count(value) : BigInteger.valueOf(domain.size());
        if (value.nullable()) {
            values.add(null);
            count = count.add(BigInteger.ONE);
        }
        QueryPlan.SecretKey key = new QueryPlan.SecretKey(value, values);
        if (!columns.containsKey(key)) {
            groups = groups.multiply(count);
            keySizes.add(count + " for " + term.text());
        }
        masked = true;
        return add(key, domain);
    }

    /** A text column that the filter holds to a few literals, as a choice among those. */
    private Expr narrowed(Expr key) {
        Bounds.Bound bound = key.op() == Op.INPUT && key.text() && key.secret() ? bounds.get(key.input()) : null;
        if (bound == null || bound.values().isEmpty() || bound.values().size() >= catalog.dictionarySize(key.input())) {
            return key;
        }
        List<Expr> words = bound.values().stream()
                .sorted(Values::compare)
                .map(exprs::constant)
                .toList();
        return exprs.choose(
                words.stream()
                        .limit(words.size() - 1L)
                        .map(word -> exprs.call(Op.EQUAL, key, word))
                        .toList(),
                words);
    }

    /** For each value that a number could have, whether a group has it. Unlike keys, several of these add their costs. */
    Map<BigInteger, Expr> occurrences(Term term) {
        Expr value = term.value();
        BigInteger count = candidates.count(value);
        String keys = keySizes.isEmpty() ? "" : String.join(" × ", keySizes) + ", each with ";
        tested = tested.add(count);
        String sizes = tested + " for the DISTINCTs up to " + term.text();
        checkGroups(groups.multiply(tested), maxGroups, keys + sizes, term.at());
        // Each value is an aggregate of its own, which a scan makes no more cheaply than any other.
        checkGroups(tested, QueryPlan.MAX_SECRET_GROUPS, sizes, term.at());
        Map<BigInteger, Expr> occurs = new LinkedHashMap<>();
        for (BigInteger candidate : candidates.of(value)) {
            Expr equal = exprs.call(Op.EQUAL, value, exprs.constant(candidate));
            Expr hit = exprs.call(Op.COALESCE, equal, exprs.truth(false));
            occurs.put(candidate, measure(Reducer.MAX, term.with(hit)));
        }
        return occurs;
    }

    private static void checkGroups(BigInteger total, int limit, String sizes, Position at) {
        if (total.compareTo(BigInteger.valueOf(limit)) > 0) {
            throw new BeyondServer(
                    at,
                    ErrorCode.LIMIT_EXCEEDED,
                    "the server would make " + total + " groups (" + sizes + "), and the limit is " + limit,
                    "it cannot see which values occur, so it makes a group for each that could. Bound a key in WHERE,"
                            + " or bucket it with CASE or /",
                    Remedy.of("let the server read a key", Remedy.Setting.CLEAR));
        }
    }

    /** How many of a group's rows have the value of a key. That tells more than a percentile does, so the rows must be one's own. */
    Expr frequency(Term key) {
        if (catalog.underPublicKey()) {
            throw new BeyondServer(
                    key.at(),
                    ErrorCode.NOT_PERMITTED,
                    key.text() + " would show how often each value occurs",
                    "count the rows on each side of a bound instead");
        }
        return measure(Reducer.SUM, key.with(exprs.isPresent(key.value())));
    }

    /** Whether this is clear text that the server cannot reduce, as it does not know which rows count. */
    boolean hidesRowsOf(Expr value) {
        return masked && value.text() && !value.secret();
    }

    /** A reduction of a group's values, or NULL if it has none. */
    Expr reduced(Reducer reducer, Term term) {
        return onlyIf(anyRowHas(exprs.isPresent(term.value())), measure(reducer, term));
    }

    /** A reduction that is meaningless if a group has no values, unless it is a sum. */
    Expr measure(Reducer reducer, Term term) {
        Expr value = term.value();
        boolean secret = masked || value.secret();
        TextDomain domain = domain(value, term.at());
        Range range = reducer == Reducer.SUM ? value.range().sumOf(catalog.rows()) : codes(value, domain);
        Expr column =
                add(new QueryPlan.Measure(reducer, value, secret, secret ? checked(range, term.at()) : range), domain);
        // One more block may follow, which says whether the group has rows.
        if (groups.longValueExact() * (blocks + 1) > BLOCKS_A_GROUP * maxGroups) {
            throw new BeyondServer(
                    term.at(),
                    ErrorCode.LIMIT_EXCEEDED,
                    "the aggregates up to this one take " + (blocks + 1) + " blocks in each of " + groups
                            + " groups, and the limit is " + BLOCKS_A_GROUP * maxGroups + " blocks in all",
                    "group by fewer values, or ask for fewer aggregates");
        }
        return column;
    }

    /** Whether a group has any rows; only keys can make one that has none. */
    Expr occupied() {
        boolean keyed = columns.keySet().stream().anyMatch(column -> !(column instanceof QueryPlan.Measure));
        return keyed ? anyRowHas(exprs.truth(true)) : exprs.truth(true);
    }

    /** Uses a count if the query has one, and otherwise tells the key holder only yes or no. */
    private Expr anyRowHas(Expr condition) {
        boolean secret = masked || condition.secret();
        QueryPlan.Measure count = new QueryPlan.Measure(
                Reducer.SUM, condition, secret, condition.range().sumOf(catalog.rows()));
        QueryPlan.Measure any = new QueryPlan.Measure(Reducer.MAX, condition, secret, Range.BOOLEAN);
        return exprs.call(Op.LESS, exprs.number(0), add(columns.containsKey(count) ? count : any, null));
    }

    private static Range checked(Range range, Position at) {
        if (range.bits() > Width.MAX_BITS) {
            throw ServerLimits.tooWide(range.bits(), at);
        }
        return range;
    }

    private Expr onlyIf(Expr condition, Expr value) {
        return exprs.call(Op.IF, condition, value, exprs.constant(null));
    }

    private Expr add(QueryPlan.Column column, @Nullable TextDomain domain) {
        int index = columns.computeIfAbsent(column, _ -> {
            if (column instanceof QueryPlan.Measure measure && measure.secret()) {
                blocks += Math.ceilDiv(measure.range().bits(), 2);
            }
            return columns.size();
        });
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
                        .map(leaf -> new TextDomain.Part(leaf.input(), catalog.dictionarySize(leaf.input())))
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
            for (Expr branch : text.operands()) {
                if (branch.text()) {
                    collectLeaves(branch, leaves, at);
                }
            }
        } else if (text.isConstant() || text.secret()) {
            leaves.add(text);
        } else {
            throw new BeyondServer(
                    at,
                    ErrorCode.NOT_SUPPORTED,
                    "the server cannot choose clear text by an encrypted value, as that text has no dictionary",
                    "choose among literals");
        }
    }
}
