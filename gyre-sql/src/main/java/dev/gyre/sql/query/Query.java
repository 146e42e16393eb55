package dev.gyre.sql.query;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.container.IoConsumer;
import dev.gyre.container.IoFunction;
import dev.gyre.container.KeyId;
import dev.gyre.spi.Keys;
import dev.gyre.spi.Shares;
import dev.gyre.sql.Cell;
import dev.gyre.sql.QueryMethod;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.answer.AnswerAlone;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.method.Delivery;
import dev.gyre.sql.query.method.HiddenConstants;
import dev.gyre.sql.query.method.JoinedTables;
import dev.gyre.sql.query.model.Models;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.ClearRows;
import dev.gyre.sql.query.plan.Fragment;
import dev.gyre.sql.query.plan.JoinedColumn;
import dev.gyre.sql.query.plan.PartnerReader;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.plan.QueryPlanner;
import dev.gyre.sql.query.plan.RowTravel;
import dev.gyre.sql.query.plan.StatementPlan;
import dev.gyre.sql.query.prepared.Preparation;
import dev.gyre.sql.query.prepared.PreparedQuery;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.result.NamelessFile;
import dev.gyre.sql.query.result.ResultWriter;
import dev.gyre.sql.query.result.SealedPlan;
import dev.gyre.sql.query.run.ClearPass;
import dev.gyre.sql.query.run.MethodChoice;
import dev.gyre.sql.query.run.PhysicalPlan;
import dev.gyre.sql.query.run.PlannedStatement;
import dev.gyre.sql.query.run.PricedPlan;
import dev.gyre.sql.query.run.QueryExecution;
import dev.gyre.sql.query.run.RowPlan;
import dev.gyre.sql.table.Encrypter;
import dev.gyre.sql.table.Encryption;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Table;
import dev.gyre.sql.table.TableFile;
import dev.gyre.sql.table.TableSource;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A checked query on open tables: the one way in for the library, the command and Spark. What the SQL and the tables
 * show to be wrong is refused in {@link #prepare}, with no key. An interrupt is a {@link CancellationException}.
 */
public final class Query implements Closeable {
    /** What a query took, and how many rows of its tables it sent to the key holder one by one. */
    public record Outcome(long bootstraps, long products, long rowsSent) {}

    /** Computes a fragment's splits, here or on other machines. It is called for one fragment after another. */
    public interface Executor {
        /** Gives the batches of the fragment's part of the result in order, and returns how many bootstraps ran. */
        long run(Table table, PricedPlan plan, Batch.Sink result) throws IOException;
    }

    /** Work that reads or writes. */
    public interface Io<T> {
        T call() throws IOException;
    }

    /** Empty if the query was prepared. */
    private final String sql;

    private final @Nullable SealedPlan sealed;
    private final List<NamedTable> tables;
    private final QueryOptions options;
    private final PlannedStatement planned;
    private final long splitRows;
    private final Models models;

    private Query(String sql, List<NamedTable> tables, QueryOptions options, long splitRows) throws IOException {
        if (options.maxRows() > 0) {
            throw new GyreException(ErrorCode.INVALID_ARGUMENT, "only a prepared query can be a small lookup");
        }
        this.sql = sql;
        this.sealed = null;
        this.tables = List.copyOf(tables);
        this.options = options;
        this.models = Models.read(options.models());
        this.splitRows = splitRows;
        this.planned = withChoices(cut(RowTravel.of(options), this::readClear), options);
    }

    private StatementPlan cut(RowTravel travel, ClearRows clear) {
        return QueryPlanner.plan(sql, tables.stream().map(NamedTable::catalog).toList(), travel, clear, models);
    }

    private PlannedStatement withChoices(StatementPlan statement, QueryOptions asked) throws IOException {
        List<MethodChoice> choices = new ArrayList<>();
        for (Fragment fragment : statement.fragments()) {
            choices.add(new MethodChoice(
                    fragment,
                    statement.fragments().size(),
                    HiddenConstants.NONE,
                    tables.get(fragment.table()).table(),
                    asked,
                    splitRows));
        }
        return new PlannedStatement(statement, choices);
    }

    private Query(PreparedQuery prepared, List<NamedTable> tables, QueryOptions options, long splitRows)
            throws IOException {
        requireNoModel(options);
        this.models = new Models();
        this.sql = "";
        this.sealed = prepared.sealed();
        this.tables = List.copyOf(tables);
        this.options = options;
        this.splitRows = splitRows;
        List<Integer> places = prepared.tables().stream()
                .map(target -> find(prepared, target.binding().names()))
                .toList();
        List<Table> open = tables.stream().map(NamedTable::table).toList();
        List<Fragment> fragments = new ArrayList<>();
        List<MethodChoice> choices = new ArrayList<>();
        PartnerReader partners = new PartnerReader(this::readClear);
        for (PreparedQuery.Piece piece : prepared.fragments()) {
            int place = places.get(piece.table());
            Table table = open.get(place);
            QueryPlan plan = prepared.planOn(piece, open, places, partners, options.revealRows());
            fragments.add(new Fragment(place, plan.table().underPublicKey(), _ -> plan, null, null));
            choices.add(new MethodChoice(
                    fragments.getLast(), prepared.fragments().size(), piece.constants(), table, options, splitRows));
        }
        this.planned =
                new PlannedStatement(new StatementPlan(fragments, new ClientOperator.Outer(0), List.of()), choices);
    }

    private static void requireNoModel(QueryOptions options) {
        if (!options.models().isEmpty()) {
            throw new GyreException(
                    ErrorCode.NOT_SUPPORTED,
                    "a prepared query cannot call a model: the key holder plans it, and the model stays at the server."
                            + " Give the server the SQL");
        }
    }

    /** The place of the table that has one of these names, the earlier the better. */
    private int find(PreparedQuery prepared, List<String> names) {
        return names.stream()
                .flatMap(name -> IntStream.range(0, tables.size())
                        .filter(place -> tables.get(place).names().stream()
                                .map(Names::fold)
                                .anyMatch(Names.fold(name)::equals))
                        .boxed())
                .findFirst()
                .or(() -> tables.size() == 1 ? Optional.of(0) : Optional.empty())
                .orElseThrow(() -> new GyreException(
                        ErrorCode.UNDEFINED_TABLE,
                        prepared.name() + " reads the table " + names.getFirst() + ", which is not given"));
    }

    private boolean readClear(int table, Formula formula, Predicate<List<@Nullable Object>> taker) {
        return ClearPass.read(tables.get(table).table(), formula, taker);
    }

    private Table table(StatementPlan statement, int fragment) {
        return tables.get(statement.fragments().get(fragment).table()).table();
    }

    private JoinedTables joined() {
        return new JoinedTables(IntStream.range(0, tables.size())
                .boxed()
                .collect(Collectors.toMap(
                        place -> place, place -> tables.get(place).table())));
    }

    /** The names of the tables that a query reads, {@linkplain Names#fold folded}, for a caller that has many to open. */
    public static Set<String> tablesRead(String sql, List<Cell> parameters) {
        return QueryPlanner.tablesRead(sql, parameters);
    }

    /** All that planning needs of a table that is yet to be encrypted. */
    private static Catalog catalog(List<String> names, TableSource source) {
        return new Catalog(
                names,
                source.schema(),
                source.rows(),
                Collections.nCopies(source.schema().size(), 2),
                false);
    }

    /**
     * Opens the files of one table, which {@code FROM} calls {@code t} or by any one's base name, and those of the
     * options' {@linkplain QueryOptions#withTable further tables}.
     */
    public static Query prepare(String sql, List<Path> files, QueryOptions options) throws IOException {
        return opening(sql, options, opener(files, options));
    }

    /** The same for a query that the key holder has prepared. */
    public static Query of(PreparedQuery prepared, List<Path> files, QueryOptions options) throws IOException {
        return opening(opener(files, options), tables -> new Query(prepared, tables, options, Long.MAX_VALUE));
    }

    /** Takes over tables, as {@link #prepare(List, String, QueryOptions)} does, for a query that the key holder has prepared. */
    public static Query of(List<NamedTable> tables, PreparedQuery prepared, QueryOptions options) throws IOException {
        return of(tables, prepared, options, Long.MAX_VALUE);
    }

    static Query of(List<NamedTable> tables, PreparedQuery prepared, QueryOptions options, long splitRows)
            throws IOException {
        return opening(all -> all.addAll(tables), all -> new Query(prepared, all, options, splitRows));
    }

    /** The key holder's side of a prepared query. It reads the tables' heads and dictionaries, and leaves them open. */
    public static Preparation hide(
            List<NamedTable> tables, String sql, List<Cell> parameters, ClientKey key, QueryOptions options)
            throws IOException {
        requireNoModel(options);
        SequencedMap<List<String>, Table> named = new LinkedHashMap<>();
        for (NamedTable table : tables) {
            table.table()
                    .keyId()
                    .require(Keys.id(key), table.table().files().getFirst().name(), "the client key");
            named.putIfAbsent(table.names(), table.table());
        }
        return Preparation.of(sql, parameters, named, key, options);
    }

    /** The same, on the files of a table and the options' further tables. */
    public static Preparation hide(String sql, List<Path> files, ClientKey key, QueryOptions options)
            throws IOException {
        return opening(opener(files, options), tables -> {
            Preparation prepared = hide(tables, sql, List.of(), key, options);
            close(tables);
            return prepared;
        });
    }

    /**
     * This query as it runs if it is prepared, for a trial in one process. It takes over the tables. One that divides a
     * decimal by the constant zero cannot be prepared, and stays as it is.
     */
    public Query hiding(ClientKey key) throws IOException {
        try {
            return of(tables, hide(tables, sql, List.of(), key, options).query(), options);
        } catch (GyreException refusal) {
            if (refusal.code() == ErrorCode.DIVISION_BY_ZERO) {
                return this;
            }
            throw refusal;
        }
    }

    private static IoConsumer<List<NamedTable>> opener(List<Path> files, QueryOptions options) {
        return tables -> {
            for (Map.Entry<String, List<Path>> further : options.tables().entrySet()) {
                tables.add(new NamedTable(List.of(further.getKey()), Table.open(further.getValue())));
            }
            if (!files.isEmpty() || tables.isEmpty()) {
                tables.add(NamedTable.main(files.stream().map(Path::toString).toList(), Table.open(files)));
            }
        };
    }

    /**
     * Encrypts clear rows for one query, into {@linkplain NamelessFile files that cannot outlast the process}. The SQL is checked first.
     *
     * @param further more tables, by their names
     * @param path {@code FROM} calls the source {@code t}, or by the base name of this
     * @param progress is told of rows
     */
    public static Query prepare(
            String sql,
            TableSource source,
            String path,
            Map<String, ? extends TableSource> further,
            ClientKey key,
            QueryOptions options,
            Progress progress)
            throws IOException {
        Map<Catalog, TableSource> sources = new LinkedHashMap<>();
        further.forEach((name, rows) -> sources.put(catalog(List.of(name), rows), rows));
        sources.putIfAbsent(catalog(NamedTable.mainNames(List.of(path)), source), source);
        QueryPlanner.plan(
                        sql,
                        List.copyOf(sources.keySet()),
                        RowTravel.ANY,
                        ClearRows.NONE,
                        Models.read(options.models()))
                .check(MethodChoice.SCAN_GROUPS);
        IoConsumer<List<NamedTable>> encrypt = tables -> {
            for (Map.Entry<Catalog, TableSource> entry : sources.entrySet()) {
                NamelessFile.Content encrypted =
                        out -> new Encryption(progress).encrypt(entry.getValue(), Encrypter.of(key), out);
                tables.add(new NamedTable(
                        entry.getKey().names(),
                        Table.open(
                                List.of(entry.getValue().name()),
                                name -> TableFile.open(name, NamelessFile.of(encrypted)))));
            }
        };
        return opening(sql, options, encrypt);
    }

    /** Takes over tables, whose files may be on any channels, and closes them if the query is refused. */
    public static Query prepare(List<NamedTable> tables, String sql, QueryOptions options) throws IOException {
        return opening(sql, options, all -> all.addAll(tables));
    }

    /** Tests make splits small, so that a few rows cross their edges. */
    static Query prepare(List<NamedTable> tables, String sql, QueryOptions options, long splitRows) throws IOException {
        return opening(sql, options, splitRows, all -> all.addAll(tables));
    }

    private static Query opening(String sql, QueryOptions options, IoConsumer<List<NamedTable>> open)
            throws IOException {
        return opening(sql, options, Long.MAX_VALUE, open);
    }

    private static Query opening(String sql, QueryOptions options, long splitRows, IoConsumer<List<NamedTable>> open)
            throws IOException {
        return opening(open, tables -> new Query(sql, tables, options, splitRows));
    }

    /** Closes the tables if their use fails. */
    private static <T> T opening(IoConsumer<List<NamedTable>> open, IoFunction<List<NamedTable>, T> use)
            throws IOException {
        List<NamedTable> tables = new ArrayList<>();
        try {
            return cancellable(() -> {
                open.accept(tables);
                return use.apply(tables);
            });
        } catch (UncheckedIOException e) {
            close(tables);
            throw e.getCause();
        } catch (IOException | RuntimeException e) {
            close(tables);
            throw e;
        }
    }

    /**
     * Each fragment with the methods that are cheapest on an engine.
     *
     * @param alone the step that finishes the query at the server, if the result may hold only the answer
     */
    private record Work(
            StatementPlan statement,
            List<PricedPlan> fragments,
            @Nullable AnswerAlone alone) {
        long ofFragments() {
            return fragments.stream().mapToLong(priced -> priced.total().work()).sum();
        }

        long products() {
            return fragments.stream()
                    .mapToLong(priced -> priced.total().products())
                    .sum();
        }

        long total() {
            return ofFragments() + (alone == null ? 0 : alone.cost().work());
        }
    }

    /** Rows that may travel do only if the server cannot do without the key holder, or not at a fair price. */
    private Work price(Engine engine) throws IOException {
        Work work = price(planned, engine);
        if (sealed != null || work.alone() != null || options.answerOnly() || options.revealRows()) {
            return work;
        }
        RowPlan rows = planned.weighed(work.fragments(), engine);
        if (options.method() != QueryMethod.BOOTSTRAP && rows.mayGainFromScans()) {
            Work scanned = withoutRows(QueryMethod.SCAN, RowPlan::suitsScans, engine);
            if (scanned != null && scanned.alone() == null && rows.losesToScans(scanned.fragments())) {
                return scanned;
            }
        }
        Work joined = rows.leavesFewPairs() ? withoutRows(options.method(), _ -> true, engine) : null;
        return joined != null && rows.losesToFewPairs(joined.fragments(), joined.total()) ? joined : work;
    }

    /** Null if the server cannot do without the key holder by this method, or the plan is not worth pricing. */
    private @Nullable Work withoutRows(QueryMethod method, Predicate<StatementPlan> promising, Engine engine)
            throws IOException {
        try {
            // First as if all joined tables were empty, so that most plans are ruled out before any key is read.
            if (!promising.test(cut(RowTravel.NONE, (_, _, _) -> true))) {
                return null;
            }
            StatementPlan statement = cut(RowTravel.NONE, this::readClear);
            QueryOptions asked = options.withAnswerOnly(true).withMethod(method).withNotes(_ -> {});
            return promising.test(statement) ? price(withChoices(statement, asked), engine) : null;
        } catch (GyreException _) {
            return null;
        }
    }

    private Work price(PlannedStatement cut, Engine engine) throws IOException {
        StatementPlan statement = cut.statement();
        Delivery delivery = Delivery.of(options, engine);
        if (!options.revealRows() && statement.fragments().stream().anyMatch(Fragment::underPublicKey)) {
            List<PricedPlan> kept = cut.price(engine, Delivery.KEPT);
            List<AnswerAlone.Source> sources = IntStream.range(0, kept.size())
                    .mapToObj(i -> new AnswerAlone.Source(kept.get(i), table(statement, i)))
                    .toList();
            if (sources.stream().anyMatch(AnswerAlone.Source::pooled)
                    || (sealed == null && AnswerAlone.finishesInTheClear(statement, sources))) {
                if (sealed != null) {
                    throw AnswerAlone.ofPrepared();
                }
                kept.forEach(priced ->
                        joined().requireOneDictionary(priced.physical().plan()));
                return new Work(statement, kept, new AnswerAlone(statement, sources, delivery, engine));
            }
        }
        List<PricedPlan> fragments = cut.price(engine, models.called() ? delivery.washed(engine) : delivery);
        fragments.forEach(
                priced -> joined().requireOneDictionary(priced.physical().plan()));
        return new Work(statement, fragments, null);
    }

    /** The work on this engine's devices, which is what a run there does. The engine may have any owner's key. */
    public Explanation explain(Engine engine) throws IOException {
        Work work = cancellable(() -> price(engine));
        return Explanation.of(work.statement(), work.fragments(), work.alone(), tables, options.method(), models);
    }

    /**
     * Computes the encrypted result on an engine, and leaves the stream open.
     *
     * @param progress is told of {@linkplain dev.gyre.sql.query.method.QueryCost#work work}
     */
    public Outcome run(Engine engine, OutputStream result, Progress progress) throws IOException {
        return write(engine, result, progress, work -> {
            long total = work.total();
            long[] earlier = {0};
            progress.report(0, total);
            return (table, priced, sink) -> {
                long before = earlier[0];
                QueryExecution execution = new QueryExecution(
                        priced.physical(),
                        table.files()::get,
                        joined(),
                        engine,
                        done -> progress.report(before + done, total));
                execution.run(priced.splits(), true, sink);
                earlier[0] += priced.total().work();
                return execution.bootstraps();
            };
        });
    }

    /** Writes the result that an executor computes. The engine has the key checked and the methods priced, and finishes an {@link AnswerAlone}. */
    public Outcome runWith(Engine engine, OutputStream result, Executor executor) throws IOException {
        return write(engine, result, Progress.NONE, _ -> executor);
    }

    /** The holders of a key's shares go by what the server signs: the query's text, and the files and models that it was given. */
    private Outcome write(Engine engine, OutputStream result, Progress progress, Function<Work, Executor> start)
            throws IOException {
        if (!Shares.signs(engine)) {
            return writeUnsigned(engine, result, progress, start);
        }
        if (sql.isEmpty()) {
            throw new GyreException(
                    ErrorCode.NOT_PERMITTED, "a key in shares takes only queries whose text its holders can read");
        }
        List<String> inputs = new ArrayList<>();
        for (NamedTable named : tables) {
            for (TableFile file : named.table().files()) {
                inputs.add("%s, of %d %s, in the table %s"
                        .formatted(
                                file.name().substring(file.name().lastIndexOf('/') + 1),
                                file.rows(),
                                file.rows() == 1 ? "row" : "rows",
                                named.names().getLast()));
            }
        }
        inputs.addAll(models.identities());
        if (options.revealRows()) {
            inputs.add("permission to reveal rows: the result may hold more than the answer");
        }
        return cancellable(() -> {
            List<Outcome> outcome = new ArrayList<>();
            Shares.sign(
                    engine, inputs, result, content -> outcome.add(writeUnsigned(engine, content, progress, start)));
            return outcome.getFirst();
        });
    }

    private Outcome writeUnsigned(Engine engine, OutputStream result, Progress progress, Function<Work, Executor> start)
            throws IOException {
        return cancellable(() -> {
            KeyId key = Keys.id(engine);
            for (NamedTable named : tables) {
                Table table = named.table();
                table.keyId().require(Keys.id(engine), table.files().getFirst().name(), "the server key");
                key = table.keyId().and(key);
            }
            Work work = price(engine);
            if (work.alone() != null) {
                return writeAlone(work, work.alone(), start.apply(work), engine, key, result, progress);
            }
            List<PricedPlan> fragments = work.fragments();
            List<PhysicalPlan> plans =
                    fragments.stream().map(PricedPlan::physical).toList();
            ResultWriter writer = new ResultWriter(
                    result,
                    key,
                    sql,
                    work.statement()
                            .client(plans.stream().map(PhysicalPlan::plan).toList()),
                    sealed,
                    plans.stream().map(PhysicalPlan::roles).toList());
            Executor executor = start.apply(work);
            long[] bootstraps = {0};
            for (int i = 0; i < fragments.size(); i++) {
                Table table = table(work.statement(), i);
                PricedPlan priced = fragments.get(i);
                Catalog columns = plans.get(i).plan().table();
                writer.part(
                        (file, id) -> {
                            JoinedColumn added = columns.joined().get(id);
                            return added == null
                                    ? table.files().get(file).dictionary(id)
                                    : joined().dictionaryOf(added).dictionary(added.column());
                        },
                        sink -> bootstraps[0] += executor.run(table, priced, sink));
            }
            writer.finish();
            return new Outcome(
                    bootstraps[0],
                    work.products(),
                    fragments.stream().mapToLong(PricedPlan::rowsSent).sum());
        });
    }

    private Outcome writeAlone(
            Work work,
            AnswerAlone alone,
            Executor executor,
            Engine engine,
            KeyId key,
            OutputStream result,
            Progress progress)
            throws IOException {
        List<List<Batch>> parts = new ArrayList<>();
        long bootstraps = 0;
        for (PricedPlan priced : work.fragments()) {
            List<Batch> batches = new ArrayList<>();
            bootstraps += executor.run(table(work.statement(), parts.size()), priced, batches::add);
            parts.add(batches);
        }
        long before = work.ofFragments(), total = work.total();
        AnswerAlone.Finished finished = alone.run(parts, engine, done -> progress.report(before + done, total));
        ResultWriter writer = new ResultWriter(result, key, sql, finished.plan(), null, List.of(List.of()));
        writer.part(table(work.statement(), 0), sink -> {
            for (Batch batch : finished.batches()) {
                sink.accept(batch);
            }
        });
        writer.finish();
        return new Outcome(bootstraps + finished.bootstraps(), work.products(), 0);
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
        close(tables);
    }

    private static void close(List<NamedTable> tables) throws IOException {
        for (NamedTable named : tables) {
            named.table().close();
        }
    }
}
