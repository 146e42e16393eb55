package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Range;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the key holder encrypts for one {@code Op.PARAMETER} or {@code Op.MEMBER} of a plan.
 *
 * @param bits how many a scan reads: for a parameter its own and their parity
 * @param range that of a parameter; null for a set, whose value has a bit for each code
 * @param column the text column from whose words it is worked out, or -1
 * @param value its value, given those words
 */
public record HiddenValue(int bits, @Nullable Range range, int column, Function<List<String>, BigInteger> value) {
    @Override
    public String toString() {
        return "HiddenValue[" + bits + " bits]";
    }
}
