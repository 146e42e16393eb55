package dev.gyre.tfhe.cuda;

import static dev.gyre.runtime.ElementType.LONG;

import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.Bits128;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.MaskSeed;
import dev.gyre.tfhe.SeededRows;
import java.util.function.ObjIntConsumer;

/** Expands seeded ciphertexts on the card, so that only their bodies cross the bus. */
public final class SeedExpansion {
    /** The most scratch that {@link #inPieces} takes, unless a single unit is larger. */
    public static final long PIECE_BYTES = 24L << 20;

    private static final int THREADS = 128;

    /** AES-128 of successive counters, less the first {@code skip} bytes. */
    private record Generator(Bits128 key, Bits128 counter, boolean bigEndian, int skip) {
        static Generator of(MaskSeed seed) {
            return switch (seed) {
                case MaskSeed.AesCtr(Bits128 key) -> new Generator(key, Bits128.ZERO, true, 0);
                case MaskSeed.TfheRs(Bits128 key, Bits128 block, int skip) -> new Generator(key, block, false, skip);
            };
        }

        Generator after(long bytes) {
            long offset = Math.addExact(bytes, skip);
            return new Generator(key, counter.plus(new Bits128(offset / 16, 0)), bigEndian, (int) (offset % 16));
        }
    }

    private SeedExpansion() {}

    /** Writes a mask and then a body for each body. The masks are those of the seed's rows from {@code firstRow} on. */
    public static void expand(
            CudaStream stream, GlweShape shape, MaskSeed seed, long firstRow, Span<Long> bodies, Span<Long> rows) {
        long count = bodies.count() / shape.polynomialSize();
        if (firstRow < 0) {
            throw new IllegalArgumentException("negative position in a mask stream: " + firstRow);
        }
        if (bodies.count() % shape.polynomialSize() != 0 || rows.count() != Math.multiplyExact(count, shape.words())) {
            throw new IllegalArgumentException(bodies.count() + " body words do not expand to " + rows.count()
                    + " words, in rows of " + shape.words());
        }
        Generator masks = Generator.of(seed).after(Math.multiplyExact(firstRow, LONG.bytes(shape.maskWords())));
        stream.launch(
                KernelImages.kernel(stream.device(), "expand"),
                Grid.of(count, THREADS),
                masks.key().low(),
                masks.key().high(),
                masks.counter().low(),
                masks.counter().high(),
                masks.bigEndian() ? 1 : 0,
                masks.skip(),
                shape.maskWords(),
                shape.polynomialSize(),
                bodies,
                rows);
    }

    /** Expands a key a piece at a time, each a multiple of {@code unit} rows, and passes it on with its first row. */
    public static void inPieces(CudaStream stream, SeededRows key, int unit, ObjIntConsumer<Span<Long>> consumer) {
        GlweShape shape = key.shape();
        long bodyWords = shape.polynomialSize();
        int most = unit * (int) Math.max(1, PIECE_BYTES / LONG.bytes(unit * (shape.words() + bodyWords)));
        Span<Long> allBodies = Span.of(LONG, key.bodies());
        for (int first = 0; first < key.count(); first += most) {
            long count = Math.min(most, key.count() - first);
            try (Scratch scratch = stream.scratch()) {
                Span<Long> bodies = scratch.upload(allBodies.slice(first * bodyWords, count * bodyWords));
                Span<Long> rows = scratch.allocate(LONG, count * shape.words());
                expand(stream, shape, key.seed(), first, bodies, rows);
                consumer.accept(rows, first);
            }
        }
    }
}
