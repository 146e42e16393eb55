package dev.gyre.tfhe.pack;

import static dev.gyre.tfhe.ring.Ring.N;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.gyre.runtime.ElementType;
import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Residence;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cpu.PolynomialMatrix;
import dev.gyre.tfhe.kernel.Kernels;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/**
 * The packing keyswitch on the host, with its key in the Fourier domain.
 *
 * <p>Block h is keyswitched and multiplied by Y^h. Summed over h, each key row k_r is multiplied by the polynomial d_r
 * whose coefficient h is block h's digit for that row; through an FFT that takes a thirtieth of the arithmetic.
 *
 * <p>A pack's polynomials are an eighth of the size of the transform's. With Y = X^8, one product does eight rows: in
 * (the sum of X^r d_r) times (the sum of X^-r k_r), the powers of Y are the sum of d_r k_r. The sums of one tile stay near
 * 2^40, so they are exact.
 */
final class FourierPackingKey {
    private static final int LEVELS = Pack.DECOMPOSITION.levels();
    private static final int POLYNOMIALS = Pack.SHAPE.k() + 1;

    /** Mask words whose digits of one level share a product. */
    private static final int WOVEN = N / Pack.CAPACITY;

    private static final int GROUPS = PackingKey.INPUT_DIMENSION / WOVEN;

    /** Such groups of words in one thread's piece of work. */
    private static final int TILE_GROUPS = 8, TILES = GROUPS / TILE_GROUPS;

    static final long KEY_BYTES = PolynomialMatrix.bytes(GROUPS * LEVELS, POLYNOMIALS);

    /** The top bits of a word that its digits depend on: those that they stand for, and the one that rounds. */
    private static final int DECIDING_BITS = Pack.DECOMPOSITION.bits() + 1;

    /** By those bits and level. */
    private static final byte[] DIGITS = digitTable();

    private final PolynomialMatrix matrix;

    private FourierPackingKey(PackingKey key, Residence residence, int lanes) {
        Span<Byte> memory = residence.allocate(ElementType.BYTE, KEY_BYTES);
        matrix = PolynomialMatrix.in(memory.segment(), GROUPS * LEVELS, POLYNOMIALS, lanes);
        ((HostStream) residence.stream())
                .launch(
                        "convert the packing key",
                        List.of(memory),
                        workers -> workers.forEach(GROUPS, (_, group) -> convert(key, (int) group)));
    }

    /** Queues the addition of each pack's GLWE to {@code glwes}. For the lanes, see {@link PolynomialMatrix#in}. */
    static void keyswitch(HostStream stream, PackingKey key, Span<Long> blocks, Span<Integer> glwes, int lanes) {
        Object id = List.of(key.hash(), lanes);
        try (Lease<FourierPackingKey> lease = stream.device()
                .cache()
                .lease(id, FourierPackingKey.class, stream, r -> new FourierPackingKey(key, r, lanes))) {
            PolynomialMatrix matrix = lease.value().matrix;
            long packs = glwes.count() / Pack.SHAPE.words();
            stream.launch("pack", List.of(blocks, glwes), workers -> {
                var sums = new PolynomialMatrix.RowSum[workers.count()];
                try (Arena arena = Arena.ofShared()) {
                    workers.forEach(packs * TILES, (worker, item) -> {
                        if (sums[worker] == null) sums[worker] = matrix.new RowSum(arena);
                        // Tile by tile, so that the packs find its part of the key in the cache.
                        long pack = item % packs;
                        int[] part = tile((int) (item / packs), blocksOf(pack, blocks), sums[worker]);
                        synchronized (sums) {
                            add(
                                    part,
                                    glwes.slice(pack * part.length, part.length).segment());
                        }
                    });
                }
            });
        }
    }

    private void convert(PackingKey key, int group) {
        int[] rows = key.topHalves(group * WOVEN * LEVELS, WOVEN * LEVELS), woven = new int[N];
        for (int level = 0; level < LEVELS; level++) {
            for (int p = 0; p < POLYNOMIALS; p++) {
                for (int r = 0; r < WOVEN; r++) {
                    int from = ((r * LEVELS + level) * POLYNOMIALS + p) * Pack.CAPACITY;
                    for (int j = 1; j < Pack.CAPACITY; j++) woven[WOVEN * j - r] = rows[from + j];
                    woven[-r & (N - 1)] = r == 0 ? rows[from] : -rows[from];
                }
                matrix.set(group * LEVELS + level, p, woven);
            }
        }
    }

    private static MemorySegment blocksOf(long pack, Span<Long> blocks) {
        long words = (long) Pack.CAPACITY * Kernels.BLOCK_WORDS;
        return blocks.slice(pack * words, Math.min(words, blocks.count() - pack * words))
                .segment();
    }

    /** What one tile of the key adds to a pack. The first tile also brings the bodies. */
    private static int[] tile(int tile, MemorySegment blocks, PolynomialMatrix.RowSum sum) {
        int count = (int) (blocks.byteSize() / Long.BYTES / Kernels.BLOCK_WORDS);
        byte[][] digits = new byte[LEVELS][N];
        for (int group = tile * TILE_GROUPS; group < (tile + 1) * TILE_GROUPS; group++) {
            decompose(blocks, count, group, digits);
            for (int level = 0; level < LEVELS; level++) sum.add(group * LEVELS + level, digits[level]);
        }
        int[] products = sum.take(), glwe = new int[Pack.SHAPE.words()];
        Arrays.setAll(glwe, i -> -products[WOVEN * i]);
        for (int h = 0; tile == 0 && h < count; h++) {
            long body = blocks.getAtIndex(JAVA_LONG_UNALIGNED, (h + 1L) * Kernels.BLOCK_WORDS - 1);
            glwe[Pack.SHAPE.maskWords() + h] += PackingKey.topHalf(body << Pack.SHIFT);
        }
        return glwe;
    }

    private static void decompose(MemorySegment blocks, int count, int group, byte[][] digits) {
        for (int i = 0; i < count * WOVEN; i++) {
            int at = i / WOVEN * Kernels.BLOCK_WORDS + group * WOVEN + i % WOVEN;
            int top = (int) (blocks.getAtIndex(JAVA_LONG_UNALIGNED, at) << Pack.SHIFT >>> (Long.SIZE - DECIDING_BITS));
            for (int level = 0; level < LEVELS; level++) digits[level][i] = DIGITS[top * LEVELS + level];
        }
    }

    private static byte[] digitTable() {
        byte[] table = new byte[LEVELS << DECIDING_BITS];
        long[] digits = new long[LEVELS];
        for (int top = 0; top < 1 << DECIDING_BITS; top++) {
            Pack.DECOMPOSITION.decompose((long) top << (Long.SIZE - DECIDING_BITS), digits);
            for (int level = 0; level < LEVELS; level++) {
                table[top * LEVELS + level] = (byte) digits[level];
            }
        }
        return table;
    }

    private static void add(int[] part, MemorySegment sum) {
        for (int i = 0; i < part.length; i++) {
            sum.setAtIndex(JAVA_INT_UNALIGNED, i, sum.getAtIndex(JAVA_INT_UNALIGNED, i) + part[i]);
        }
    }
}
