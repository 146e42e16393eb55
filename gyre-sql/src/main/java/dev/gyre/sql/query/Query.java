package dev.gyre.sql.query;

import dev.gyre.Engine;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.internal.Access;
import dev.gyre.internal.io.AtomicFile;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.Planner;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.ResultWriter;
import dev.gyre.sql.query.run.Bill;
import dev.gyre.sql.query.run.Compressing;
import dev.gyre.sql.query.run.Delivery;
import dev.gyre.sql.query.run.Execution;
import dev.gyre.sql.query.run.Steps;
import dev.gyre.sql.query.run.Survey;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.Table;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** A checked query on an open table. Whatever is refused is refused in {@link #prepare}, with no key and no bootstrap. */
public final class Query implements Closeable {
    private final String sql;
    private final List<Path> paths;
    private final Table table;
    private final Steps steps;
    private final Survey survey;

    private Query(String sql, List<Path> paths, Table table, Delivery delivery, long splitRows) throws IOException {
        this.sql = sql;
        this.paths = List.copyOf(paths);
        this.table = table;
        this.steps = new Steps(Planner.plan(sql, Catalog.of(table.files())), table.schema(), delivery);
        this.survey = Survey.of(steps, table.files(), splitRows);
    }

    /**
     * Refuses all that the SQL and a schema alone show to be wrong, for a table that is yet to be encrypted.
     *
     * @param tableNames what {@code FROM} may call the table, besides {@code t}
     */
    public static void check(String sql, Schema schema, long rows, List<String> tableNames) {
        Planner.plan(sql, new Catalog(tableNames, schema, rows, Collections.nCopies(schema.size(), 2)));
    }

    /** Opens the files, which are the parts of one table, which {@code FROM} calls {@code t} or by any one's base name. */
    public static Query prepare(String sql, List<Path> files) throws IOException {
        return prepare(sql, files, new Compressing(), Batch.MAX_ROWS);
    }

    /** A query whose result leaves in another form. */
    public static Query prepare(String sql, List<Path> files, Delivery delivery) throws IOException {
        return prepare(sql, files, delivery, Batch.MAX_ROWS);
    }

    static Query prepare(String sql, List<Path> files, Delivery delivery, long splitRows) throws IOException {
        Table table = Table.open(files);
        try {
            return new Query(sql, files, table, delivery, splitRows);
        } catch (IOException | RuntimeException e) {
            table.close();
            throw e;
        }
    }

    /** The work on this engine's devices, which is what a run there does. The engine may have any owner's key. */
    public Explanation explain(Engine engine) {
        return Explanation.of(steps.plan(), table, survey, Bill.of(steps, survey, table.files(), engine));
    }

    /**
     * Computes the encrypted result. The file is replaced only once all of it is written.
     *
     * @param progress is told of bootstraps
     */
    public void run(Engine engine, Path result, Progress progress) throws IOException {
        table.keyId().require(Access.keyId(engine), paths.getFirst().toString(), "the server key");
        for (Path path : paths) {
            if (Files.exists(result) && Files.isSameFile(result, path)) {
                throw new GyreException("the result would replace the table " + path + "; write it to another file");
            }
        }
        long total = Bill.of(steps, survey, table.files(), engine).total().bootstraps();
        AtomicFile.replace(result, out -> {
            ResultWriter writer = new ResultWriter(
                    out,
                    table.keyId().and(Access.keyId(engine)),
                    sql,
                    steps.plan().finish(),
                    table.files());
            new Execution(steps, table.files()::get, engine, done -> progress.report(done, total))
                    .run(survey.splits(), writer::write);
            writer.finish();
        });
    }

    @Override
    public void close() throws IOException {
        table.close();
    }
}
