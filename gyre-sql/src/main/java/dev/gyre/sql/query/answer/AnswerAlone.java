package dev.gyre.sql.query.answer;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.spi.Shares;
import dev.gyre.spi.Washing;
import dev.gyre.sql.query.client.Apply;
import dev.gyre.sql.query.client.ClientOperator;
import dev.gyre.sql.query.client.ClientPlan;
import dev.gyre.sql.query.client.HashJoin;
import dev.gyre.sql.query.client.PartPlan;
import dev.gyre.sql.query.client.TextDomain;
import dev.gyre.sql.query.client.WindowPass;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Labels;
import dev.gyre.sql.query.method.Delivery;
import dev.gyre.sql.query.method.JoinedTables;
import dev.gyre.sql.query.method.QueryCost;
import dev.gyre.sql.query.method.Session;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.plan.StatementPlan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.query.run.PhysicalPlan;
import dev.gyre.sql.query.run.PricedPlan;
import dev.gyre.sql.query.run.QueryExecution;
import dev.gyre.sql.table.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The step that makes a statement's answer at the server, from all that its fragments give. It is first gone through on the
 * clear columns, with zeros for what is encrypted. That prices it, and refuses what cannot be done before any work.
 */
public final class AnswerAlone {
    /** A fragment, with the table that it reads. */
    public record Source(PricedPlan priced, Table table) {
        QueryPlan plan() {
            return priced.physical().plan();
        }

        /** Whether it gives anything that is computed from other people's encrypted values. */
        public boolean pooled() {
            return plan().table().underPublicKey() && secret();
        }

        boolean secret() {
            return plan().columns().stream()
                    .anyMatch(column -> column instanceof QueryPlan.Output output && output.secret());
        }
    }

    /** The result's one part, and the plan with which the key holder reads it. */
    public record Finished(ClientPlan plan, List<Batch> batches, long bootstraps) {}

    private final StatementPlan statement;
    private final List<Source> sources;
    private final Delivery delivery;
    private final boolean washes;
    private final int slots;
    private QueryCost finishing = QueryCost.NONE;
    private QueryCost delivering = QueryCost.NONE;
    private long washing;

    /** The fragments were priced for {@link Delivery#KEPT}. */
    public AnswerAlone(StatementPlan statement, List<Source> sources, Delivery delivery, Engine engine)
            throws IOException {
        this.statement = statement;
        this.sources = sources;
        this.delivery = delivery;
        // The noise that a share's holder adds hides the ciphertext's own.
        this.washes = !Shares.signs(engine) && sources.stream().anyMatch(Source::secret);
        if (washes) {
            Washing.require(engine);
        }
        // What the key holder must not be given to compute is refused here as on any table.
        statement.client(sources.stream().map(Source::plan).toList());
        List<List<Batch>> outlines = new ArrayList<>();
        for (Source source : sources) {
            QueryPlan plan = source.plan();
            if (!plan.client().dictionaries().isEmpty()) {
                throw Unfinishable.because("give, sort or group text that has a sealed dictionary");
            }
            PhysicalPlan physical = source.priced().physical();
            Unfinishable.requireRoom(
                    plan.aggregates()
                            ? source.priced().groups()
                            : source.priced().rows(),
                    List.copyOf(physical.blockTypes().values()));
            outlines.add(new QueryExecution(
                            physical, source.table().files()::get, new JoinedTables(Map.of()), engine, _ -> {})
                    .outline(source.priced().splits()));
        }
        AnswerSlots answer = answer(outlines, (program, _, types, rows) -> {
            finishing = finishing.plus(QueryCost.of(engine.cost(program, rows)));
            return types.stream()
                    .map(type -> Ciphertext.clear(type, new long[rows]))
                    .toList();
        });
        this.slots = answer.count();
        for (Batch batch : batches(answer)) {
            List<Ciphertext> secrets = secrets(batch.columns());
            washing += washes ? secrets.stream().mapToLong(Washing::bootstraps).sum() : 0;
            delivering = delivering.plus(
                    delivery.cost(secrets.stream().map(Ciphertext::type).toList(), List.of(), batch.rows()));
        }
    }

    /**
     * Whether a statement only groups other people's clear columns, in steps that the server has. It is finished here too, so
     * that a group which {@code HAVING} or {@code LIMIT} drops is not in the result.
     */
    public static boolean finishesInTheClear(StatementPlan statement, List<Source> sources) {
        return sources.stream().anyMatch(source -> source.plan().table().underPublicKey())
                && sources.stream().allMatch(source -> source.plan().aggregates() && !source.secret())
                && statement.root().inOrder().stream()
                        .noneMatch(operator -> operator instanceof Apply
                                || operator instanceof HashJoin
                                || operator instanceof WindowPass
                                || operator instanceof ClientOperator.Repeat);
    }

    /** The refusal of a prepared query, whose last steps are sealed. */
    public static GyreException ofPrepared() {
        return Unfinishable.refusal(
                ErrorCode.NOT_PERMITTED, "finish a prepared query, whose last steps are sealed; send the query's text");
    }

    public QueryCost cost() {
        return finishing.plus(delivering).plus(new QueryCost(washing, 0, 0, 0, 0, 0));
    }

    /** The cost of computing the answer. */
    public QueryCost finishing() {
        return finishing;
    }

    /** The bootstraps that wash it. */
    public long washing() {
        return washing;
    }

    /** How many rows the answer could have. */
    public int slots() {
        return slots;
    }

    /**
     * Computes the answer, and washes it.
     *
     * @param parts each fragment's batches
     * @param done is told how much {@linkplain QueryCost#work work} is done in all
     */
    public Finished run(List<List<Batch>> parts, Engine engine, LongConsumer done) {
        Session session = new Session(engine, delivery, done);
        AnswerSlots answer = answer(parts, (program, inputs, types, _) -> {
            Map<String, Ciphertext> outputs = session.run(program, inputs);
            return IntStream.range(0, types.size())
                    .mapToObj(i -> Objects.requireNonNull(outputs.get(String.valueOf(i))))
                    .toList();
        });
        List<Batch> batches = batches(answer).stream()
                .map(batch -> batch.mapSecrets(values ->
                        session.deliver(washes ? Washing.wash(engine, values, session.bootstrapProgress()) : values)))
                .toList();
        ClientOperator reading = new ClientOperator.Compute(
                new ClientOperator.Receive(answer.vectors().size()), answer.reading());
        ClientPlan plan = new ClientPlan(
                List.of(new PartPlan(Map.of(), reading, List.of())),
                new ClientOperator.Receive(reading.width()),
                statement.answer());
        return new Finished(plan, batches, session.bootstraps());
    }

    private List<Batch> batches(AnswerSlots answer) {
        Batch all = new Batch(0, answer.count(), answer.vectors(), List.of());
        int most = delivery.batchRows(
                secrets(all.columns()).stream().map(Ciphertext::type).toList(), List.of());
        return IntStream.iterate(0, from -> from < all.rows(), from -> from + most)
                .mapToObj(from -> all.slice(from, Math.min(all.rows(), from + most)))
                .toList();
    }

    private static List<Ciphertext> secrets(List<Batch.Vector> vectors) {
        return vectors.stream()
                .flatMap(vector ->
                        vector instanceof Batch.Secret(Ciphertext values) ? Stream.of(values) : Stream.empty())
                .toList();
    }

    private AnswerSlots answer(List<List<Batch>> batches, SlotRunner runner) {
        SlotColumns columns = new SlotColumns(runner);
        SlotOrder order = new SlotOrder(columns, runner);
        SlotOperators operators = new SlotOperators(columns, order);
        List<Slots> parts = new ArrayList<>();
        for (Source source : sources) {
            Slots received = receive(source.plan(), batches.get(parts.size()), columns);
            parts.add(operators.run(source.plan().client().root(), _ -> received));
        }
        return AnswerSlots.of(operators.run(statement.root(), parts::get), statement.answer(), columns, order);
    }

    /** A fragment's batches, end to end. */
    private static Slots receive(QueryPlan plan, List<Batch> batches, SlotColumns columns) {
        List<Expr> received = new ArrayList<>();
        for (QueryPlan.Column column : plan.columns()) {
            int place = received.size();
            Expr values;
            if (!batches.isEmpty() && column instanceof QueryPlan.Output output && output.secret()) {
                values = columns.secret(
                        Ciphertext.concat(batches.stream()
                                .map(batch -> batch.secret(place))
                                .toList()),
                        output.range());
            } else {
                List<@Nullable Object> clear = new ArrayList<>();
                batches.forEach(batch -> clear.addAll(batch.clear(place)));
                values = columns.clear(clear);
            }
            TextDomain domain = plan.domain(place);
            received.add(domain == null ? values : new Labels(columns.exprs).of(values, domain.literals()));
        }
        int count = batches.stream().mapToInt(Batch::rows).sum();
        return Slots.of(columns, count, columns.exprs.truth(true), received, List.of());
    }
}
