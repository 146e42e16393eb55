package dev.gyre.sql.query.plan;

import dev.gyre.sql.query.expr.Formula;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the clear columns of a statement's tables while it is planned. */
public interface ClearRows {
    /** For planning from catalogs alone. No join is then made at the server. */
    ClearRows NONE = (_, _, _) -> false;

    /**
     * Gives a formula's results for each of a table's rows, until the taker says no.
     *
     * @return whether every row was taken
     */
    boolean read(int table, Formula formula, Predicate<List<@Nullable Object>> taker);
}
