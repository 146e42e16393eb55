package dev.gyre.cli;

import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.Cluster;
import dev.gyre.sql.query.Query;
import dev.gyre.sql.query.prepared.PreparedQuery;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that stands in the place of SQL, for a server. */
final class PreparedFlag {
    @Option(
            names = "--prepared",
            paramLabel = "Q.gyre",
            description = "A query from 'gyre prepare', in the place of SQL.")
    @Nullable
    Path file;

    /** The query that the arguments or the flag give, on its tables' files. */
    Query open(QueryArguments arguments, QueryOptions options) throws IOException {
        return file == null
                ? Query.prepare(arguments.sql(), arguments.files(), options)
                : Query.of(PreparedQuery.read(file), arguments.files(), options);
    }

    /** The same, on tables that a cluster opens. */
    Cluster.Opener opener(QueryArguments arguments, QueryOptions options) throws IOException {
        if (file == null) {
            return tables -> Query.prepare(tables, arguments.sql(), options);
        }
        PreparedQuery query = PreparedQuery.read(file);
        return tables -> Query.of(tables, query, options);
    }
}
