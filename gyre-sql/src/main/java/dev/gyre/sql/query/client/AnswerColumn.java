package dev.gyre.sql.query.client;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.SqlType;
import dev.gyre.sql.query.expr.Values;
import org.jspecify.annotations.Nullable;

/**
 * A column of the answer.
 *
 * @param scale the places of its decimals, or else 0. A small quotient has more, so that it keeps its leading digits
 */
public record AnswerColumn(String name, SqlType type, int scale) {
    /** The most decimal places that an expression may have. */
    public static final int MAX_SCALE = 200;

    /** The cell that a {@linkplain Values value} of this column stands for. */
    public Cell cell(@Nullable Object value) {
        return value == null ? Cell.NULL : type.cell(value, scale, name);
    }
}
