package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.Program;
import dev.gyre.Progress;
import dev.gyre.internal.Access;
import dev.gyre.internal.data.ExpandedBlocks;
import dev.gyre.internal.data.PublicBlocks;
import dev.gyre.internal.key.CompressionKey;
import java.util.Map;

/** Packs a result if the engine's key can, and else leaves it as it is. Packing takes no bootstraps. */
public final class Compressing implements Delivery {
    /** The most blocks that one run packs, which is 32 MiB in full packs. */
    private static final long PACKED_BLOCKS = 1 << 22;

    @Override
    public Delivery on(Engine engine) {
        return Access.fleet(engine).key().find(CompressionKey.class).isPresent() ? this : PLAIN;
    }

    @Override
    public Map<String, Ciphertext> compute(
            Engine engine, Program program, Map<String, Ciphertext> inputs, Progress progress) {
        return engine.runCompressed(program, inputs, progress);
    }

    /** A column that is still seeded is already as small as its packs would be. */
    @Override
    public Ciphertext finish(Engine engine, Ciphertext values, Progress progress) {
        boolean shrinks = Access.column(values).pieces().stream()
                .anyMatch(piece -> piece instanceof ExpandedBlocks || piece instanceof PublicBlocks);
        return shrinks ? engine.compress(values) : values;
    }

    /** Blocks are packed as they leave the device, so a run can be long enough for every layer to fill it. */
    @Override
    public long batchRows(long computedBlocks, long copiedBlocks) {
        return Math.max(1, PACKED_BLOCKS / Math.max(1, computedBlocks));
    }
}
