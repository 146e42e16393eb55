package dev.gyre.tfhe.wash;

import static dev.gyre.runtime.ElementType.LONG;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;

import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.CompactPublicKey;
import dev.gyre.tfhe.Pieces;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.kernel.Evaluator;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.Layer;
import dev.gyre.tfhe.kernel.LookupTable;
import dev.gyre.tfhe.kernel.Output;
import dev.gyre.tfhe.kernel.Term;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/**
 * Washes on any real device. A block is cut into two bits, each as a sign: 1/4 for 0, and -1/4 for 1. A round adds a flooded
 * encryption of zero, which the host makes, and bootstraps the sum back to its sign.
 */
public record BootstrapWasher(Evaluator evaluator, Supplier<CompactPublicKey> key, SecretRandom random)
        implements Washer {
    /** A quarter of the torus, in the units of a block. */
    private static final int QUARTER = 8;

    private static final long FLOOD_WORD = (long) Math.scalb(FLOOD, Long.SIZE);
    private static final int ZEROS_AN_UPLOAD = 512;

    private static final LookupTable HALVE = LookupTable.of(value -> value / 2 % 4);

    @Override
    public void wash(Stream stream, Span<Long> blocks) {
        long count = blocks.count() / BLOCK_WORDS;
        long bits = 2 * count;
        try (Scratch scratch = stream.scratch()) {
            // The scratch has the zeros, and then two places for the signs, with the low bits before the high ones.
            Span<Long> work = scratch.allocate(LONG, SCRATCH_BLOCKS * blocks.count());
            long signs = bits;
            stream.copy(blocks, work.slice(0, blocks.count()));
            evaluator.run(
                    stream,
                    work,
                    Layer.of(Gate.lookup(count, 0, bit(0), signs), Gate.lookup(count, 0, bit(1), signs + count)));
            for (int round = 1; round <= ROUNDS; round++) {
                for (long first = 0; first < bits; first += ZEROS_AN_UPLOAD) {
                    long[] zeros = floodedZeros((int) Math.min(ZEROS_AN_UPLOAD, bits - first));
                    stream.upload(Span.of(zeros), work.slice(first * BLOCK_WORDS, zeros.length));
                }
                long next = 3 * bits - signs;
                List<Term> sum = List.of(new Term(1, signs, 1, bits), new Term(1, 0, 1, bits));
                LookupTable table = sign(round < ROUNDS ? QUARTER : 1);
                evaluator.run(stream, work, Layer.of(new Gate(bits, sum, 0, table, List.of(new Output(next, 1)))));
                signs = next;
            }
            // For the signs s and t of a block's two bits, now ±1, 3 - s - 2 t is twice the block.
            List<Term> both = List.of(new Term(-1, signs, 1, count), new Term(-2, signs + count, 1, count));
            evaluator.run(stream, work, Layer.of(new Gate(count, both, 3, HALVE, List.of(new Output(0, 1)))));
            stream.copy(work.slice(0, blocks.count()), blocks);
        }
    }

    static LookupTable bit(int place) {
        return LookupTable.of(value -> (value >> place & 1) == 0 ? QUARTER : -QUARTER);
    }

    /** A bootstrap's two halves are opposite, so this gives the size with its input's sign. */
    static LookupTable sign(int size) {
        return new LookupTable(Collections.nCopies(LookupTable.SIZE, size), 0);
    }

    /** Each is encrypted by itself: blocks of one list share a mask, which would cancel between them. */
    long[] floodedZeros(int count) {
        CompactPublicKey publicKey = key.get();
        long[] words = new long[count * BLOCK_WORDS];
        var streams = random.fork();
        Pieces.forEach(count, 8, (from, to) -> {
            var stream = streams.apply(from);
            SecretRandom own = SecretRandom.fromSeed(stream.nextBytes(32));
            for (int i = from; i < to; i++) {
                MemorySegment block = MemorySegment.ofArray(words).asSlice((long) i * BLOCK_WORDS * Long.BYTES);
                publicKey.encrypt(new byte[1], own).expand(0, 1, block);
                long flood;
                do {
                    flood = stream.nextLittleEndian(Long.BYTES);
                } while (flood < -FLOOD_WORD || flood > FLOOD_WORD);
                words[(i + 1) * BLOCK_WORDS - 1] += flood;
            }
        });
        return words;
    }
}
