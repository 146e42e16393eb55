package dev.gyre.sql.query.run;

import dev.gyre.Ciphertext;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.runtime.HostDevice;
import dev.gyre.sql.query.plan.Plan;
import dev.gyre.sql.query.result.Batch;
import dev.gyre.sql.table.Schema;
import dev.gyre.sql.table.TableFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A plan as programs: one that looks literals up, once a file; one over the rows; and one that merges partial
 * aggregates. Equal arguments give equal steps on any machine. Immutable, so threads may share it.
 */
public final class Steps {
    private static final int FEW_GROUPS = 64;

    // Half of the blocks that an engine gives a chunk, which leaves the rest for the sums in progress.
    private static final long HOST_BLOCKS = 1 << 15;
    private static final long GPU_BLOCKS = 1 << 19;

    private final Plan plan;
    private final Schema schema;
    private final Delivery delivery;
    private final RowProgram rows;
    private final ClearPass clear;
    private final List<Lookup> lookups;
    private final Merger merger;

    public Steps(Plan plan, Schema schema, Delivery delivery) {
        this.plan = plan;
        this.schema = schema;
        this.delivery = delivery;
        this.rows = new RowProgram(plan, schema);
        this.clear = new ClearPass(plan, rows.feeds());
        this.lookups = Lookup.all(rows.feeds(), schema);
        this.merger = new Merger(plan, rows);
    }

    public Plan plan() {
        return plan;
    }

    /** The encrypted code of each literal in this file's dictionaries. */
    Map<String, Ciphertext> lookUp(TableFile file, Runner runner) throws IOException {
        Map<String, Ciphertext> words = new HashMap<>();
        for (Lookup lookup : lookups) {
            words.putAll(runner.run(lookup.program(), Map.of(Lookup.HASHES, file.hashes(lookup.column()))));
        }
        return words;
    }

    /** The lengths of the runs of the row program that a partition of so many rows takes. All but the last are equal. */
    IntStream runs(int partitionRows, Engine engine) {
        long copied = copiedTypes().mapToLong(IntType::blocks).sum();
        long most =
                plan.aggregates() ? aggregatedRows(engine) : delivery(engine).batchRows(rows.blocks(), copied);
        int length = Math.toIntExact(Math.ceilDiv(partitionRows, Math.ceilDiv(partitionRows, most)));
        return IntStream.iterate(partitionRows, left -> left > 0, left -> left - length)
                .map(left -> Math.min(left, length));
    }

    /**
     * The most rows that one run aggregates. Each group has a circuit of its own, so with many groups few rows fit the
     * device at once. The engine would find that length by compiling the circuit for one guess after another, and hold
     * every chunk's totals until the end. Short runs compile it once, and are merged as they come.
     */
    private long aggregatedRows(Engine engine) {
        if (plan.secretGroups() <= FEW_GROUPS) {
            return Batch.MAX_ROWS;
        }
        long room = engine.devices().stream().allMatch(HostDevice.class::isInstance) ? HOST_BLOCKS : GPU_BLOCKS;
        return Math.clamp(room / (plan.secretGroups() * rows.maskedBlocks()), 2, Batch.MAX_ROWS);
    }

    /** The bootstraps that delivering one row of the result takes. */
    long deliveryBootstraps(Engine engine) {
        return Stream.concat(rows.computed().stream().map(rows::type), copiedTypes())
                .mapToLong(delivery(engine)::bootstraps)
                .sum();
    }

    private Stream<IntType> copiedTypes() {
        return rows.copies().values().stream()
                .map(copy -> copy.presence()
                        ? IntType.BOOLEAN
                        : schema.column(copy.column()).type().intType());
    }

    /** Partial aggregates of different files merge only if they hold no codes. */
    int batchFile(Split split) {
        return plan.finish().dictionaries().isEmpty() ? 0 : split.file();
    }

    /** The table's encrypted columns that are read. */
    List<Integer> storedColumns() {
        return Stream.concat(rows.feeds().stream(), rows.copies().values().stream())
                .filter(Feed.Stored.class::isInstance)
                .map(feed -> ((Feed.Stored) feed).column())
                .distinct()
                .toList();
    }

    /** The encrypted blocks that are read for each row. */
    long inputBlocks() {
        return storedColumns().stream()
                .mapToLong(column -> schema.column(column).blocks())
                .sum();
    }

    Delivery delivery(Engine engine) {
        return delivery.on(engine);
    }

    RowProgram rows() {
        return rows;
    }

    ClearPass clear() {
        return clear;
    }

    List<Lookup> lookups() {
        return lookups;
    }

    Merger merger() {
        return merger;
    }
}
