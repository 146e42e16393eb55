package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.Progress;
import dev.gyre.internal.Access;
import dev.gyre.internal.data.SquashedBlocks;
import dev.gyre.internal.key.SquashingKey;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Every encrypted value leaves {@linkplain Engine#squash squashed}, also one that is only copied from the table. */
public final class SquashedDelivery implements Delivery {
    /** Squashed, so many take 32 MiB, or twice that if all are booleans; and several batches are in flight at once. */
    private static final long MOST_BLOCKS = 1024;

    @Override
    public void check(Engine engine) {
        SquashingKey.in(Access.fleet(engine).key());
    }

    @Override
    public Map<String, Ciphertext> compute(
            Engine engine, Program program, Map<String, Ciphertext> inputs, Progress progress) {
        AtomicLong known = new AtomicLong();
        Map<String, Ciphertext> outputs = new LinkedHashMap<>(engine.run(program, inputs, next(known, progress)));
        outputs.replaceAll((_, values) -> engine.squash(values, next(known, progress)));
        return outputs;
    }

    /** The progress of one more step, counted on from the {@code known} bootstraps of those before it. */
    private static Progress next(AtomicLong known, Progress whole) {
        long before = known.get();
        return (done, total) -> {
            known.set(before + total);
            whole.report(before + done, before + total);
        };
    }

    @Override
    public Ciphertext finish(Engine engine, Ciphertext values, Progress progress) {
        return engine.squash(values, progress);
    }

    @Override
    public long bootstraps(IntType type) {
        return SquashedBlocks.pairs(type);
    }

    @Override
    public long batchRows(long computedBlocks, long copiedBlocks) {
        return Math.max(1, MOST_BLOCKS / Math.max(1, computedBlocks + copiedBlocks));
    }
}
