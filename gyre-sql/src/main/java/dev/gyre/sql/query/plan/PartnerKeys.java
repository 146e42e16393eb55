package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Reducer;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Chooses the joins by whose partners the server groups. That is free, where an encrypted key would cost a group for each of its
 * values in every row. A partner's columns are then {@linkplain QueryPlan#uniformColumns uniform}, so they leave as aggregates, and the
 * key holder merges the groups that have equal keys. Any choice gives the same answer. Finer groups tell more than the answer, so
 * this is only for the key holder's own rows.
 */
final class PartnerKeys {
    /** A larger table's rows are groups only if each has, on average, {@link #ROWS_A_GROUP} of the fragment's. */
    private static final long SMALL_TABLE = 4_096;

    private static final long ROWS_A_GROUP = 4;

    private final Exprs exprs;
    private final Catalog catalog;
    private final List<ClearJoin> joins;
    private final List<Term> keys;

    /** The clear keys, and the ids of those that are columns. */
    private final Set<Expr> clearKeys = new HashSet<>();

    private final Set<Integer> keyColumns = new HashSet<>();

    /** The ids of the partners' numbers that are the same in all the rows of a group. */
    private final Set<Integer> fixed = new HashSet<>();

    /** The most groups that the chosen partners make. */
    private double groups = 1;

    /** Takes the partners that the clear keys determine, and those of an encrypted key that has no fewer values than they have rows. */
    PartnerKeys(Exprs exprs, Catalog catalog, List<ClearJoin> joins, List<Term> keys) {
        this.exprs = exprs;
        this.catalog = catalog;
        this.joins = joins;
        this.keys = keys;
        keys.stream().map(Term::value).filter(key -> !key.secret()).forEach(clearKeys::add);
        clearKeys.stream().filter(key -> key.op() == Op.INPUT).forEach(key -> keyColumns.add(key.input()));
        followJoins();
        for (Term key : keys) {
            List<Expr> open = open(key.value());
            if (key.value().secret()
                    && !key.value().sealed()
                    && open.stream().allMatch(input -> hasFewRows(input, key.value()))) {
                open.forEach(this::fix);
            }
        }
    }

    /**
     * Takes the partner of a text column that is not a key, if it has no more rows than the column has codes, and the groups stay
     * few. How many groups a clear key makes is not known yet, so beside one it takes none.
     */
    void offer(Expr text) {
        if (clearKeys.isEmpty() && hasFewRows(text, text) && ROWS_A_GROUP * groups * rows(text) <= catalog.rows()) {
            fix(text);
        }
    }

    /** Whether all the rows of a group have one value of this. */
    boolean fixes(Expr value) {
        return clearKeys.contains(value) || open(value).isEmpty();
    }

    /**
     * As {@link ServerColumns#keys}, of the keys that it was made with.
     *
     * @param others asks the server for those that no partner gives
     */
    List<Expr> keys(ServerColumns server, Function<List<Term>, List<Expr>> others) {
        Iterator<Expr> grouped = others.apply(
                        keys.stream().filter(key -> !ofPartners(key)).toList())
                .iterator();
        List<Expr> values = new ArrayList<>();
        for (Term key : keys) {
            UnaryOperator<Expr> fromColumns = Terms.rewriter(
                    exprs,
                    node -> node.isConstant()
                            ? node
                            : !node.secret()
                                    ? server.keys(List.of(key.with(node))).getFirst()
                                    : node.op() == Op.INPUT ? uniform(server, key.with(node)) : null);
            values.add(ofPartners(key) ? fromColumns.apply(key.value()) : grouped.next());
        }
        return values;
    }

    private boolean ofPartners(Term key) {
        return key.value().secret() && !key.value().sealed() && fixes(key.value());
    }

    private Expr uniform(ServerColumns server, Term column) {
        Expr partner = JoinedColumn.partner(exprs, joined(column.value()).partnerId());
        Objects.requireNonNull(server.keys(List.of(column.with(partner))));
        return server.reduced(Reducer.MAX, column);
    }

    /** The inputs of a value that may differ within a group. */
    private List<Expr> open(Expr value) {
        return Expr.inOrder(List.of(value)).stream()
                .filter(node -> node.op() == Op.INPUT && !keyColumns.contains(node.input()))
                .filter(input ->
                        !isJoined(input) || !fixed.contains(joined(input).partnerId()))
                .toList();
    }

    private boolean hasFewRows(Expr input, Expr key) {
        if (!isJoined(input)) {
            return false;
        }
        long rows = rows(input);
        return BigInteger.valueOf(rows).compareTo(values(key)) <= 0
                && (rows <= SMALL_TABLE || ROWS_A_GROUP * rows <= catalog.rows());
    }

    /** The groups that a key would make, or for text the most that a column of it would. */
    private BigInteger values(Expr key) {
        if (!key.text()) {
            return key.range().size();
        }
        return Expr.inOrder(List.of(key)).stream()
                .filter(node -> node.op() == Op.INPUT && node.secret())
                .map(input -> input.text()
                        ? BigInteger.valueOf(catalog.dictionarySize(input.input()))
                        : input.range().size())
                .reduce(BigInteger.ONE, BigInteger::max);
    }

    private void fix(Expr input) {
        if (fixed.add(joined(input).partnerId())) {
            groups *= (double) rows(input);
            followJoins();
        }
    }

    /** A join that repeats no row has the same partners wherever its keys are the same. Its keys may read earlier joins. */
    private void followJoins() {
        for (ClearJoin join : joins) {
            if (join.repeats() == 1 && (join.keys().stream().allMatch(this::fixes) || hasKeysOfPartner(join))) {
                for (int place = 0;
                        place < join.ids().size();
                        place += join.source().width()) {
                    fixed.add(join.ids().get(place));
                }
            }
        }
    }

    /** Whether the columns that a join looks its partner up by are clear keys. */
    private boolean hasKeysOfPartner(ClearJoin join) {
        Formula search = join.source().search();
        return search.outputs().stream().skip(1).map(search.steps()::get).allMatch(step -> {
            int place = step.op() == Op.INPUT
                    ? join.source().columns().indexOf(step.operands().getFirst())
                    : -1;
            return place >= 0 && keyColumns.contains(join.ids().get(1 + place));
        });
    }

    private boolean isJoined(Expr input) {
        return catalog.joined().containsKey(input.input());
    }

    private JoinedColumn joined(Expr input) {
        return Objects.requireNonNull(catalog.joined().get(input.input()));
    }

    private long rows(Expr input) {
        return joined(input).source().catalog().rows();
    }
}
