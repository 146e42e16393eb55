package dev.gyre.sql.query.client;

import dev.gyre.sql.query.client.ClientOperator.Fold;
import dev.gyre.sql.query.client.ClientOperator.Over;
import dev.gyre.sql.query.expr.Distribution;
import dev.gyre.sql.query.expr.Fraction;
import dev.gyre.sql.query.expr.Reducer;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One fold of one group, in progress. */
public final class Accumulator {
    private final Fold fold;
    private final Set<Object> seen = new HashSet<>();

    /** A sum of fractions, by denominator. Adding them as they came would take time quadratic in the rows. */
    private final Map<BigInteger, BigInteger> numerators = new HashMap<>();

    private @Nullable Object value;

    public Accumulator(Fold fold) {
        this.fold = fold;
    }

    public void add(@Nullable Object next) {
        if (next == null || (fold.over() != Over.ALL_VALUES && !seen.add(next))) {
            return;
        }
        Object term = fold.over() == Over.ONE_FOR_EACH_DISTINCT_VALUE ? BigInteger.ONE : next;
        if (fold.reducer() == Reducer.SUM && term instanceof Fraction fraction) {
            numerators.merge(fraction.denominator(), fraction.numerator(), BigInteger::add);
        } else {
            value = fold.reducer().combine(value, term);
        }
    }

    public @Nullable Object result() {
        return numerators.isEmpty()
                ? value
                : Fraction.sum(numerators.entrySet().stream()
                        .map(term -> new Fraction(term.getValue(), term.getKey()))
                        .toList());
    }

    /** How many values it holds. */
    long kept() {
        return (long) seen.size()
                + numerators.size()
                + (value instanceof Distribution all ? all.counts().size() : 0);
    }
}
