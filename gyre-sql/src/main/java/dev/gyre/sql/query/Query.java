package dev.gyre.sql.query;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.Progress;
import dev.gyre.spi.Keys;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.QueryPlanner;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.NamelessFile;
import dev.gyre.sql.query.result.ResultWriter;
import dev.gyre.sql.query.run.MethodChoice;
import dev.gyre.sql.query.run.PhysicalPlan;
import dev.gyre.sql.query.run.PricedPlan;
import dev.gyre.sql.query.run.QueryExecution;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Encryption;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import dev.gyre.sql.table.TableSource;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;

/**
 * A checked query on an open table: the one way in for the library, the command and Spark. What the SQL and the table
 * show to be wrong is refused in {@link #prepare}, with no key. An interrupt is a {@link CancellationException}.
 */
public final class Query implements Closeable {
    /** What a query took. */
    public record Outcome(long bootstraps, long products) {}

    /** Computes a plan's splits, here or on other machines. */
    public interface Executor {
        /** Gives the result's batches in order, and returns how many bootstraps ran. */
        long run(PricedPlan plan, Batch.Sink result) throws IOException;
    }

    /** Work that reads or writes. */
    public interface Io<T> {
        T call() throws IOException;
    }

    private final String sql;
    private final Table table;
    private final QueryOptions options;
    private final MethodChoice choice;

    private Query(String sql, Table table, List<String> names, QueryOptions options, long splitRows)
            throws IOException {
        Catalog files = Catalog.of(table.files());
        this.sql = sql;
        this.table = table;
        this.options = options;
        Catalog catalog =
                new Catalog(names, files.schema(), files.rows(), files.dictionarySizes(), files.underPublicKey());
        this.choice =
                new MethodChoice(maxGroups -> QueryPlanner.plan(sql, catalog, maxGroups), table, options, splitRows);
    }

    /**
     * Refuses all that the SQL and a schema alone show to be wrong, for a table that is yet to be encrypted.
     *
     * @param tableNames what {@code FROM} may call the table, besides {@code t}
     */
    static void check(String sql, Schema schema, long rows, List<String> tableNames) {
        QueryPlanner.plan(
                sql,
                new Catalog(tableNames, schema, rows, Collections.nCopies(schema.size(), 2), false),
                MethodChoice.SCAN_GROUPS);
    }

    /** Opens the files of one table, which {@code FROM} calls {@code t} or by any one's base name. */
    public static Query prepare(String sql, List<Path> files, QueryOptions options) throws IOException {
        List<String> names = files.stream().map(Path::toString).toList();
        return prepare(sql, cancellable(() -> Table.open(files)), names, options);
    }

    /**
     * Encrypts clear rows for one query, into a {@linkplain NamelessFile file that cannot outlast the process}. The SQL
     * is checked first.
     *
     * @param path {@code FROM} calls the table {@code t}, or by the base name of this
     * @param progress is told of rows
     */
    public static Query prepare(
            String sql, TableSource source, String path, ClientKey key, QueryOptions options, Progress progress)
            throws IOException {
        check(sql, source.schema(), source.rows(), List.of(Catalog.baseName(path)));
        Table table = Table.open(
                List.of(path),
                name -> TableFile.open(
                        name,
                        NamelessFile.of(out -> new Encryption(progress).encrypt(source, Encrypter.of(key), out))));
        return prepare(sql, table, List.of(path), options);
    }

    /**
     * Takes over a table, whose files may be on any channels, and closes it if the query is refused.
     *
     * @param paths {@code FROM} calls the table {@code t}, or by the base name of any of these
     */
    public static Query prepare(String sql, Table table, List<String> paths, QueryOptions options) throws IOException {
        return prepare(sql, table, paths, options, Long.MAX_VALUE);
    }

    /** Tests make splits small, so that a few rows cross their edges. */
    static Query prepare(String sql, Table table, List<String> paths, QueryOptions options, long splitRows)
            throws IOException {
        List<String> names = paths.stream().map(Catalog::baseName).distinct().toList();
        try {
            return cancellable(() -> new Query(sql, table, names, options, splitRows));
        } catch (IOException | RuntimeException e) {
            table.close();
            throw e;
        }
    }

    /** The work on this engine's devices, which is what a run there does. The engine may have any owner's key. */
    public Explanation explain(Engine engine) throws IOException {
        return Explanation.of(cancellable(() -> choice.choose(engine)), table, options.method());
    }

    /**
     * Computes the encrypted result on an engine, and leaves the stream open.
     *
     * @param progress is told of {@linkplain QueryCost#work work}
     */
    public Outcome run(Engine engine, OutputStream result, Progress progress) throws IOException {
        return runWith(engine, result, (priced, sink) -> {
            long total = priced.total().work();
            progress.report(0, total);
            QueryExecution execution = new QueryExecution(
                    priced.physical(), table.files()::get, engine, done -> progress.report(done, total));
            execution.run(priced.splits(), true, sink);
            return execution.bootstraps();
        });
    }

    /** Writes the result that an executor computes. The engine only has the key checked and the methods priced. */
    public Outcome runWith(Engine engine, OutputStream result, Executor executor) throws IOException {
        return cancellable(() -> {
            table.keyId().require(Keys.id(engine), table.files().getFirst().name(), "the server key");
            PricedPlan priced = choice.choose(engine);
            PhysicalPlan physical = priced.physical();
            ResultWriter writer =
                    new ResultWriter(result, engine, sql, physical.plan().client(), physical.roles(), table);
            long bootstraps = executor.run(priced, writer::write);
            writer.finish();
            return new Outcome(bootstraps, priced.total().products());
        });
    }

    /** An interrupt closes the channel that a thread is using. That is a cancellation, and no fault of the file's. */
    public static <T> T cancellable(Io<T> work) throws IOException {
        try {
            return work.call();
        } catch (IOException | UncheckedIOException e) {
            if (Thread.currentThread().isInterrupted()) {
                CancellationException cancelled = new CancellationException("the query was interrupted");
                cancelled.initCause(e);
                throw cancelled;
            }
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        table.close();
    }
}
