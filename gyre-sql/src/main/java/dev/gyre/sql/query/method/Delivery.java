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
import dev.gyre.spi.Washing;
import dev.gyre.sql.QueryOptions;
import dev.gyre.sql.query.result.Batch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * How blocks leave the server.
 *
 * @param washes whether computed blocks are washed first, so that they tell their values and nothing of how they were made
 */
public record Delivery(Form form, boolean washes) {
    public static final Delivery KEPT = new Delivery(Form.KEPT, false);
    public static final Delivery COMPRESSED = new Delivery(Form.COMPRESSED, false);

    /** About what a block takes in a table, and so in a result that only copies it. */
    private static final long STORED_BYTES = 12;

    /** The least that a column of a batch takes. */
    private static final long LEAST_BYTES = 1_536;

    /** A stored plan holds these names. */
    public enum Form {
        /** As the device holds them. A batch is at most 256 MiB. */
        PLAIN(16_384, 16_392),

        /** As the device holds them, for the server to finish the query on. */
        KEPT(16_384, 16_392),

        /** Packed as they leave the device, with no bootstraps, so a batch can be long enough for every layer to fill it. */
        COMPRESSED(1 << 22, 8),

        /** {@linkplain Engine#squash Squashed}, even those that are only copied from the table. */
        SQUASHED(1_024, 32_776);

        private final long batchBlocks;
        private final long blockBytes;

        Form(long batchBlocks, long blockBytes) {
            this.batchBlocks = batchBlocks;
            this.blockBytes = blockBytes;
        }
    }

    /** The form that the options ask for or that shares need, or else the smallest that the engine's key can give. */
    public static Delivery of(QueryOptions options, Engine engine) {
        if (options.squash() || Shares.signs(engine)) {
            Engines.require(engine, ServerKey.Feature.SQUASHING);
            return new Delivery(Form.SQUASHED, false);
        }
        return Engines.has(engine, ServerKey.Feature.COMPRESSION) ? COMPRESSED : new Delivery(Form.PLAIN, false);
    }

    /** The same with washing, for a result that a model went into. Shares need none: the noise that their holders add hides the rest. */
    public Delivery washed(Engine engine) {
        if (Shares.signs(engine)) {
            return this;
        }
        Washing.require(engine);
        return new Delivery(form, true);
    }

    /** Whether a result in this form may hold a scan's totals as they are. */
    boolean allowsTotals() {
        return form != Form.SQUASHED && form != Form.KEPT;
    }

    /** The most rows to deliver at once, if each has values of these types that are computed, and that are copied. */
    public int batchRows(List<IntType> computed, List<IntType> copied) {
        long blocks = blocks(computed) + (form == Form.SQUASHED ? blocks(copied) : 0);
        // Washing takes blocks as the device holds them.
        long most = washes ? Math.min(form.batchBlocks, Form.PLAIN.batchBlocks) : form.batchBlocks;
        return blocks == 0 ? Batch.USUAL_ROWS : Math.clamp(most / blocks, 1, Batch.USUAL_ROWS);
    }

    /** What delivering one batch takes. */
    public QueryCost cost(List<IntType> computed, List<IntType> copied, long rows) {
        long pairs = Stream.concat(computed.stream(), copied.stream())
                .mapToLong(type -> Math.ceilDiv(type.blocks(), 2))
                .sum();
        long rowBytes = form == Form.SQUASHED
                ? 2 * pairs * form.blockBytes
                : blocks(computed) * form.blockBytes + blocks(copied) * STORED_BYTES;
        return new QueryCost(
                (form == Form.SQUASHED ? pairs * rows : 0) + (washes ? Washing.bootstraps(blocks(computed) * rows) : 0),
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
        if (form == Form.COMPRESSED && !washes) {
            return engine.runCompressed(program, inputs, progress.get());
        }
        Map<String, Ciphertext> outputs = new HashMap<>(engine.run(program, inputs, progress.get()));
        outputs.replaceAll((_, values) -> finishComputed(engine, values, progress));
        return outputs;
    }

    Ciphertext finishComputed(Engine engine, Ciphertext values, Supplier<Progress> progress) {
        return finish(engine, washes ? Washing.wash(engine, values, progress.get()) : values, progress.get());
    }

    Ciphertext finish(Engine engine, Ciphertext values, Progress progress) {
        return switch (form) {
            case PLAIN, KEPT -> values;
            case COMPRESSED -> Ciphertexts.shrinksWhenCompressed(values) ? engine.compress(values) : values;
            case SQUASHED -> engine.squash(values, progress);
        };
    }
}
