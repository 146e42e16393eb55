package dev.gyre.sql.query.method;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.Program;
import dev.gyre.Progress;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** One query's use of an engine. Its runs, on any threads, add up to one count of the work that is done. */
public final class Session {
    private final Engine engine;
    private final Delivery delivery;
    private final LongConsumer listener;
    private QueryCost done = QueryCost.NONE;

    /** @param listener is told, one call at a time, the {@linkplain QueryCost#work work} that is done in all */
    public Session(Engine engine, Delivery delivery, LongConsumer listener) {
        this.engine = engine;
        this.delivery = delivery;
        this.listener = listener;
    }

    public Engine engine() {
        return engine;
    }

    /** Runs a program whose outputs will be computed on. */
    public Map<String, Ciphertext> run(Program program, Map<String, Ciphertext> inputs) {
        return engine.run(program, inputs, bootstrapProgress());
    }

    /** Runs a program whose outputs are rows of the result, and gives them in the result's form. */
    public Map<String, Ciphertext> deliver(Program program, Map<String, Ciphertext> inputs) {
        return delivery.compute(engine, program, inputs, this::bootstrapProgress);
    }

    /** Values in the result's form. Nothing can be computed on them afterwards. */
    public Ciphertext deliver(Ciphertext values) {
        return delivery.finish(engine, values, bootstrapProgress());
    }

    /** The same for values that the server computed, and did not just copy. */
    public Ciphertext deliverComputed(Ciphertext values) {
        return delivery.finishComputed(engine, values, this::bootstrapProgress);
    }

    /** The progress for one run that counts bootstraps. */
    public Progress bootstrapProgress() {
        AtomicLong counted = new AtomicLong();
        return (part, _) -> advance(part - counted.getAndSet(part), 0);
    }

    /** The progress for one scan of so many transforms, which may report in any unit. */
    public Progress scanProgress(long transforms) {
        AtomicLong counted = new AtomicLong();
        return (part, total) -> {
            long now = part >= total ? transforms : (long) ((double) part / total * transforms);
            advance(0, now - counted.getAndSet(now));
        };
    }

    /** The bootstraps that have run. */
    public synchronized long bootstraps() {
        return done.bootstraps();
    }

    private synchronized void advance(long bootstraps, long transforms) {
        done = done.plus(new QueryCost(bootstraps, 0, 0, transforms, 0, 0));
        listener.accept(done.work());
    }
}
