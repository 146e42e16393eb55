package dev.gyre;

import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;

/**
 * A value in a program that is being traced. It holds no data: it stands for a <em>column</em>, with a value in each
 * row, or for a <em>single</em> value, which applies to every row. Whatever is computed from a column is a column,
 * except the reductions across rows.
 *
 * <p>A value can be used only inside the {@link Program#trace} call, and the loop body or branch, that made it.
 */
public abstract sealed class EncValue permits EncInt, EncBool {
    final Scope scope;
    final Node node;

    EncValue(Scope scope, Node node) {
        this.scope = scope;
        this.node = node;
    }

    /** {@link IntType#BOOLEAN} for an {@link EncBool}. */
    public final IntType type() {
        return node.type();
    }

    /** Whether this has a value for each row, rather than a single one. */
    final boolean isColumn() {
        return node.perRow();
    }

    /** This value as a column: a single value is repeated in every row. */
    public abstract EncValue everyRow();

    final Recorder recorder() {
        return scope.recorder();
    }

    final EncValue broadcast() {
        return isColumn() ? this : recorder().record(new Op.Broadcast(), type(), this);
    }

    /** A column of all rows that is a constant or the row index, cut to the rows that this value has. */
    final EncValue onOwnRows(EncValue column) {
        return node.limit() == Node.ALL_ROWS
                ? column
                : recorder().record(new Op.FirstRows(node.limit()), column.type(), column);
    }

    final EncValue inOrderOf(EncInt key, boolean descending, long limit) {
        if (limit < 0) {
            throw new GyreException("top takes 0 rows or more, not " + limit);
        }
        return recorder().record(new Op.Sort(descending, limit), type(), key.columnLike(this), columnLike(key));
    }

    final EncValue columnLike(EncValue other) {
        return isColumn() ? this : other.onOwnRows(broadcast());
    }

    final void requireSameType(EncValue other, String operation) {
        if (!type().equals(other.type())) {
            throw new GyreException(
                    ErrorCode.TYPE_MISMATCH,
                    operation + " needs one type, but got " + type() + " and " + other.type() + ": cast one of them");
        }
    }

    @Override
    public final String toString() {
        return (isColumn() ? "column of " : "single ") + type();
    }
}
