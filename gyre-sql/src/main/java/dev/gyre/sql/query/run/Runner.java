package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.Program;
import dev.gyre.Progress;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** An engine whose runs, on any threads, add up to one count of bootstraps. */
final class Runner {
    private final Engine engine;
    private final Delivery delivery;
    private final LongConsumer listener;
    private long done;

    Runner(Engine engine, Delivery delivery, LongConsumer listener) {
        this.engine = engine;
        this.delivery = delivery;
        this.listener = listener;
    }

    /** Runs a program whose outputs will be computed on. */
    Map<String, Ciphertext> run(Program program, Map<String, Ciphertext> inputs) {
        return engine.run(program, inputs, meter());
    }

    /** See {@link Delivery#compute}. */
    Map<String, Ciphertext> deliver(Program program, Map<String, Ciphertext> inputs) {
        return delivery.compute(engine, program, inputs, meter());
    }

    /** See {@link Delivery#finish}. */
    Ciphertext deliver(Ciphertext values) {
        return delivery.finish(engine, values, meter());
    }

    private Progress meter() {
        AtomicLong counted = new AtomicLong();
        return (part, _) -> advance(part - counted.getAndSet(part));
    }

    private synchronized void advance(long bootstraps) {
        done += bootstraps;
        listener.accept(done);
    }
}
