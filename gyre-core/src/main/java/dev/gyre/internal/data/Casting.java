package dev.gyre.internal.data;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;

import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.CastingKey;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.kernel.Evaluator;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.LookupTable;
import java.util.List;
import java.util.stream.IntStream;

/** Bootstraps {@link CastBlocks} into blocks on a device. Runs that lie side by side share their batches. */
public final class Casting {
    private static final int MIN_BATCH = 128;

    private Casting() {}

    /** The most device memory that casting takes, beside its keys. */
    public static long scratchBytes(Evaluator evaluator) {
        int batch = batch(evaluator);
        return LONG.bytes(2L * batch * BLOCK_WORDS) + evaluator.scratchBytes(batch);
    }

    /** Whether two runs can share batches. */
    public static boolean together(BlockData one, BlockData other) {
        return one instanceof CastBlocks a
                && other instanceof CastBlocks b
                && a.origin().dedicated() == b.origin().dedicated();
    }

    /** Queues casting runs that go {@link #together}, whose payloads and whose blocks lie end to end. */
    public static void expand(LoadContext place, List<CastBlocks> runs, Span<Long> payload, Span<Long> blocks) {
        EvaluationKeys usual = place.key().key(BootstrapKeys.KIND).get();
        EvaluationKeys keys = runs.getFirst().origin().dedicated()
                ? CastingKey.before(place.key().key(CastingKey.KIND).get(), usual)
                : usual;
        Evaluator caster = place.backend().evaluator(keys.parameters(), () -> keys);
        List<LookupTable> tables = runs.stream()
                .flatMap(run -> IntStream.range(0, run.count()).mapToObj(run::tableOf))
                .toList();
        int batch = Math.min(tables.size(), batch(place.evaluator()));
        Stream stream = place.stream();
        try (Scratch scratch = stream.scratch()) {
            Span<Long> both = scratch.allocate(LONG, 2L * batch * BLOCK_WORDS);
            for (int first = 0; first < tables.size(); first += batch) {
                int count = Math.min(batch, tables.size() - first);
                stream.copy(part(payload, first, count), part(both, 0, count));
                caster.run(stream, both, layer(tables.subList(first, first + count), batch));
                stream.copy(part(both, batch, count), part(blocks, first, count));
            }
        }
    }

    private static Layer layer(List<LookupTable> tables, long firstOutput) {
        return new Layer(IntStream.range(0, tables.size())
                .mapToObj(i -> Gate.lookup(1, i, tables.get(i), firstOutput + i))
                .toList());
    }

    private static int batch(Evaluator evaluator) {
        int width = Math.toIntExact(evaluator.width());
        return width * Math.ceilDiv(MIN_BATCH, width);
    }

    private static Span<Long> part(Span<Long> blocks, long first, long count) {
        return blocks.slice(first * BLOCK_WORDS, count * BLOCK_WORDS);
    }
}
