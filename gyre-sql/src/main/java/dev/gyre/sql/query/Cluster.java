package dev.gyre.sql.query;

import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.sql.QueryOptions;
import java.io.IOException;
import java.util.List;

/** Runs a query on several machines. It is a service, so that the command needs Spark only when asked to use it. */
public interface Cluster {
    /**
     * A query, with paths as the cluster's file systems spell them.
     *
     * @param table files, or folders of files
     */
    record Request(List<String> table, Opener query, String result, QueryOptions options) {
        public Request(List<String> table, String sql, String result, QueryOptions options) {
            this(table, tables -> Query.prepare(tables, sql, options), result, options);
        }
    }

    /** Checks a query, which may be SQL or prepared, against its tables, and takes those over. */
    interface Opener {
        Query on(List<NamedTable> tables) throws IOException;
    }

    /** What a query took, and the size of its result. */
    record Written(Query.Outcome outcome, long resultBytes) {}

    /**
     * Connects, runs one query, and disconnects.
     *
     * @param memoryLimit for each device, or {@link Long#MAX_VALUE}
     * @param progress is told of tasks
     */
    Written query(String master, long memoryLimit, ServerKey key, Request request, Progress progress)
            throws IOException;
}
