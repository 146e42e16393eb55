package dev.gyre.sql.query.result;

import dev.gyre.sql.query.expr.Reducer;
import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one column's values lie in a scan's totals, and how they are put together. Places and steps count bits through
 * the totals end to end, so a field's place is a sum of steps.
 *
 * <p>The server does not know which word of a text column equals a literal. It keeps the codes apart and computes each
 * <em>case</em>: one class of words for each tested column, counted through like digits, the first fastest. A value is
 * the reduction, over the codes, of the fields of the case that their words are in.
 *
 * @param groups how many values one place has
 * @param parts how many of the batch's ciphertexts, one after another, add up to each total
 * @param signed whether fields have a sign, and borrow from those above
 * @param otherwise the value of no rows; null for NULL
 * @param cases for each case, the index of its fields, or -1 if no row passes in it
 */
public record FieldMap(
        int groups,
        int parts,
        boolean signed,
        Reducer reducer,
        @Nullable BigInteger otherwise,
        List<TextAxis> texts,
        List<Integer> cases,
        List<Fields> fields) {
    /**
     * The fields of one sum.
     *
     * @param groups the step to each group
     * @param codes for each text axis, the step to each code if it is {@link Every}, and otherwise none
     * @param cells the step to each of the values, or a single 0 if there are none
     * @param values none if a field is the value itself. Otherwise a field counts the rows that have a value, or is unused
     *     where that is null
     */
    public record Fields(
            int width,
            List<Integer> groups,
            List<List<Integer>> codes,
            List<Integer> cells,
            List<@Nullable BigInteger> values) {}

    /**
     * A tested column of the table.
     *
     * @param classes that of each literal, and then that of all other words
     */
    public record TextAxis(int column, List<String> literals, List<Integer> classes, Codes codes) {
        int classCount() {
            return classes.stream().mapToInt(Integer::intValue).max().orElseThrow() + 1;
        }
    }

    /** Which of a column's codes a value is made from. */
    public sealed interface Codes {}

    /** Each of so many codes has fields of its own. */
    public record Every(int size) implements Codes {}

    /** The column is a key, so each group has one code. */
    public record OfGroup(List<Integer> codes) implements Codes {}

    /** The value is one row's, whose code is in a field. */
    public record Stored(int step, int width) implements Codes {}
}
