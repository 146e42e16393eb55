package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.plan.BoundSelect.Aggregate;
import dev.gyre.sql.query.plan.BoundSelect.Grouping;
import dev.gyre.sql.query.plan.BoundSelect.Term;
import dev.gyre.sql.query.syntax.Position;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** The sets of keys that one {@code GROUP BY} groups by. With several, the groups of each follow those of the one before. */
final class GroupingSets {
    private final Terms terms;
    private final int count;
    private final int setId;
    private final List<List<Integer>> sets = new ArrayList<>();

    GroupingSets(Terms terms, int count) {
        this.terms = terms;
        this.count = count;
        this.setId = terms.newId();
    }

    boolean several() {
        return count > 1;
    }

    /** Adds a set, by the places of its keys. */
    void add(List<Integer> keys) {
        sets.add(keys);
    }

    /** A bit for each of these keys, the first highest, that is set if a group's set leaves the key out. */
    Expr leftOut(List<Integer> keys) {
        Exprs exprs = terms.exprs;
        Expr set = exprs.input(setId, new Expr.Traits(Range.of(0, count), false, false, false));
        List<Expr> tests = new ArrayList<>(), masks = new ArrayList<>();
        for (List<Integer> kept : sets) {
            BigInteger mask = BigInteger.ZERO;
            for (int key : keys) {
                mask = mask.shiftLeft(1).add(Values.of(!kept.contains(key)));
            }
            tests.add(exprs.call(Op.EQUAL, set, exprs.number(masks.size())));
            masks.add(exprs.constant(mask));
        }
        return masks.isEmpty() ? exprs.number(0) : exprs.choose(tests.subList(0, masks.size() - 1), masks);
    }

    /** The groups of all sets. Where aggregates merge, the rows are grouped once, by all keys, and each set merges those groups. */
    Node group(Node rows, Grouping grouping, List<Integer> ids, Position at) {
        if (!several()) {
            return new Node.Grouped(rows, grouping, ids);
        }
        int keys = grouping.keys().size();
        if (grouping.aggregates().stream().allMatch(Aggregate::merges)) {
            List<Integer> finest = ids.stream().map(_ -> terms.newId()).toList();
            rows = new Node.Grouped(rows, grouping, finest);
            Iterator<Integer> next = finest.iterator();
            grouping = grouping.map(value -> terms.column(next.next(), value, true));
        }
        List<Node> branches = new ArrayList<>();
        for (List<Integer> set : sets) {
            List<Integer> kept = set.stream().distinct().sorted().toList();
            List<Term> by = kept.stream().map(grouping.keys()::get).toList();
            List<Integer> made = new ArrayList<>();
            List<Expr> values = new ArrayList<>();
            for (Term term : grouping.terms()) {
                boolean absent = values.size() < keys && !kept.contains(values.size());
                if (!absent) {
                    made.add(terms.newId());
                }
                values.add(absent ? terms.exprs.constant(null) : terms.column(made.getLast(), term.value(), true));
            }
            values.add(terms.exprs.number(branches.size()));
            branches.add(
                    terms.output(new Node.Grouped(rows, new Grouping(by, grouping.aggregates()), made), values, at));
        }
        return new Node.Union(
                branches, Stream.concat(ids.stream(), Stream.of(setId)).toList());
    }
}
