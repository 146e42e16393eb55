package dev.gyre.sql.query.method;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.spi.Ciphertexts;
import dev.gyre.spi.Engines;
import dev.gyre.spi.Shares;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.result.Batch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The form in which blocks leave the server. A stored plan holds these names. */
public enum Delivery {
    /** As the device holds them. A batch is at most 256 MiB. */
    PLAIN(16_384, 16_392),

    /** As the device holds them, for the server to finish the query on. */
    KEPT(16_384, 16_392),

    /** Packed as they leave the device, with no bootstraps, so a batch can be long enough for every layer to fill it. */
    COMPRESSED(1 << 22, 8) {
        @Override
        Map<String, Ciphertext> compute(
                Engine engine, Program program, Map<String, Ciphertext> inputs, Supplier<Progress> progress) {
            return engine.runCompressed(program, inputs, progress.get());
        }

        @Override
        Ciphertext finish(Engine engine, Ciphertext values, Progress progress) {
            return Ciphertexts.shrinksWhenCompressed(values) ? engine.compress(values) : values;
        }
    },

    /** {@linkplain Engine#squash Squashed}, even those that are only copied from the table. */
    SQUASHED(1_024, 32_776) {
        @Override
        Ciphertext finish(Engine engine, Ciphertext values, Progress progress) {
            return engine.squash(values, progress);
        }
    };

    /** About what a block takes in a table, and so in a result that only copies it. */
    private static final long STORED_BYTES = 12;

    /** The least that a column of a batch takes. */
    private static final long LEAST_BYTES = 1_536;

    private final long batchBlocks;
    private final long blockBytes;

    Delivery(long batchBlocks, long blockBytes) {
        this.batchBlocks = batchBlocks;
        this.blockBytes = blockBytes;
    }

    /** The form that the options ask for or that shares need, or else the smallest that the engine's key can give. */
    public static Delivery of(QueryOptions options, Engine engine) {
        if (options.squash() || Shares.signs(engine)) {
            Engines.require(engine, ServerKey.Feature.SQUASHING);
            return SQUASHED;
        }
        return Engines.has(engine, ServerKey.Feature.COMPRESSION) ? COMPRESSED : PLAIN;
    }

    /** Whether a result in this form may hold a scan's totals as they are. */
    boolean allowsTotals() {
        return this != SQUASHED && this != KEPT;
    }

    /** The most rows to deliver at once, if each has values of these types that are computed, and that are copied. */
    public int batchRows(List<IntType> computed, List<IntType> copied) {
        long blocks = blocks(computed) + (this == SQUASHED ? blocks(copied) : 0);
        return blocks == 0 ? Batch.USUAL_ROWS : Math.clamp(batchBlocks / blocks, 1, Batch.USUAL_ROWS);
    }

    /** What delivering one batch takes. */
    public QueryCost cost(List<IntType> computed, List<IntType> copied, long rows) {
        long pairs = Stream.concat(computed.stream(), copied.stream())
                .mapToLong(type -> Math.ceilDiv(type.blocks(), 2))
                .sum();
        long rowBytes = this == SQUASHED
                ? 2 * pairs * blockBytes
                : blocks(computed) * blockBytes + blocks(copied) * STORED_BYTES;
        return new QueryCost(
                this == SQUASHED ? pairs * rows : 0,
                0,
                0,
                0,
                0,
                Math.max(rows * rowBytes, computed.size() * LEAST_BYTES));
    }

    private static long blocks(List<IntType> types) {
        return types.stream().mapToLong(IntType::blocks).sum();
    }

    Map<String, Ciphertext> compute(
            Engine engine, Program program, Map<String, Ciphertext> inputs, Supplier<Progress> progress) {
        Map<String, Ciphertext> outputs = new HashMap<>(engine.run(program, inputs, progress.get()));
        outputs.replaceAll((_, values) -> finish(engine, values, progress.get()));
        return outputs;
    }

    Ciphertext finish(Engine engine, Ciphertext values, Progress progress) {
        return values;
    }
}
