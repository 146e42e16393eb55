package dev.gyre.internal.data;

import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Evaluator;
import java.lang.foreign.MemorySegment;

/** A stream of a device, with the kernels and the key that work there. */
public record Workplace(Stream stream, Backend backend, Evaluator evaluator, ServerMaterial key) {
    /** Queues expanding a column to the start of {@code blocks}. Its payloads pass through scratch memory. */
    public void load(BlockColumn column, Span<Long> blocks) {
        int words = evaluator.blockWords();
        long at = 0;
        for (BlockData piece : column.pieces()) {
            long[] payload = new long[Math.toIntExact(piece.payloadWords(words))];
            piece.writePayload(MemorySegment.ofArray(payload), words);
            Span<Long> target = blocks.slice(at, (long) piece.count() * words);
            try (Scratch scratch = stream.scratch()) {
                piece.expand(this, scratch.upload(Span.of(payload)), target);
            }
            at += target.count();
        }
    }
}
