package dev.gyre.sql.query.client;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds window functions' values to rows that end in their partition's keys and then their sort keys, and are sorted by
 * those. It holds one partition at a time.
 */
public record WindowPass(ClientOperator source, int partitionKeys, List<Order> orders, Frame frame, List<Call> calls)
        implements ClientOperator.OneSource {
    /** What a frame's ends count. Result files hold these names. */
    public enum Unit {
        ROWS,
        /** Runs of rows with equal sort keys, which are called peers. */
        GROUPS,
        /** The value of the one sort key. */
        RANGE
    }

    /** The rows that a function sees. An end is a distance from the current row, negative before it, or null for no bound. */
    public record Frame(
            Unit unit, @Nullable BigInteger start, @Nullable BigInteger end) {}

    /** All window functions are made of these. Result files hold the names. */
    public enum Measure {
        ROW_NUMBER,
        RANK,
        DENSE_RANK,
        /** The number of the current row's last peer. */
        LAST_PEER,
        PARTITION_ROWS,
        /** The first argument in the row that is so many after this one, as the second says. */
        SHIFTED,
        /** The first argument in the frame's nth row, as the second says; or in its last, if that is -1. */
        NTH,
        /** A fold of the first argument over the frame. */
        FOLD
    }

    /** A measure whose arguments are a row's values at {@code first} and the place after it. */
    public record Call(Measure measure, int first, Fold fold) {}

    @Override
    public int width() {
        return source.width() + calls.size();
    }

    @Override
    public RowStream rows(Evaluation evaluation) {
        int keys = source.width() - orders.size();
        Workspace.Lease lease = evaluation.workspace().lease();
        return source.rows(evaluation).runs(Sorter.ascending(keys - partitionKeys, partitionKeys), run -> {
            List<List<@Nullable Object>> rows = new ArrayList<>();
            lease.release();
            run.forEach(row -> {
                rows.add(new ArrayList<>(row));
                if (!lease.add(row)) {
                    throw evaluation.workspace().full("the rows of one partition of a window");
                }
            });
            calls.forEach(new WindowPartition(this, rows, keys)::add);
            return RowStream.of(rows);
        });
    }
}
