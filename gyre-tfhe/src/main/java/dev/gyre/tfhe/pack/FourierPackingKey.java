package dev.gyre.tfhe.pack;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Residence;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.cpu.InnerProducts;
import dev.gyre.tfhe.kernel.Kernels;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/**
 * The packing keyswitch on the host, with its key in the Fourier domain.
 *
 * <p>Block h is keyswitched and multiplied by X^h. Summed over h, each key row is multiplied by the polynomial whose
 * coefficient h is block h's digit for that row; through an FFT that takes a thirtieth of the arithmetic. The sums of
 * one tile stay near 2^40, so they round to the exact integers, on vectors of any width or on none.
 */
final class FourierPackingKey {
    static final long KEY_BYTES = (long) PackingKey.ROWS * Pack.SHAPE.words() * Double.BYTES;

    private static final int LEVELS = Pack.DECOMPOSITION.levels();
    private static final int POLYNOMIALS = Pack.SHAPE.k() + 1;

    /** Mask words in one thread's piece of work, whose digits then fit the second-level cache. */
    private static final int TILE_WORDS = 64;

    private static final int TILE_ROWS = TILE_WORDS * LEVELS;
    private static final int TILES = PackingKey.INPUT_DIMENSION / TILE_WORDS;

    /** The top bits of a word that its digits depend on: those that they stand for, and the one that rounds. */
    private static final int DECIDING_BITS = Pack.DECOMPOSITION.bits() + 1;

    /** By those bits and level. */
    private static final byte[] DIGITS = digitTable();

    /** By tile and polynomial; a lane is a key row. */
    private final Lanes[][] spectra = new Lanes[TILES][POLYNOMIALS];

    private FourierPackingKey(PackingKey key, Residence residence) {
        residence.chargeHeap(KEY_BYTES);
        ((HostStream) residence.stream())
                .launch(
                        "convert the packing key",
                        List.of(),
                        workers -> workers.forEach(TILES, (_, tile) -> convert(key, (int) tile)));
    }

    /** Queues the addition of each pack's GLWE to {@code glwes}. */
    static void keyswitch(
            HostStream stream, PackingKey key, Span<Long> blocks, Span<Integer> glwes, InnerProducts products) {
        try (Lease<FourierPackingKey> lease = stream.device()
                .cache()
                .lease(key.hash(), FourierPackingKey.class, stream, r -> new FourierPackingKey(key, r))) {
            FourierPackingKey packer = lease.value();
            long packs = glwes.count() / Pack.SHAPE.words();
            stream.launch("pack", List.of(blocks, glwes), workers -> {
                Lanes[] digits = new Lanes[workers.count()];
                Object adding = new Object();
                workers.forEach(packs * TILES, (worker, item) -> {
                    if (digits[worker] == null) {
                        digits[worker] = new Lanes(TILE_ROWS);
                    }
                    // Tile by tile, so that the packs find its part of the key in the cache.
                    long pack = item % packs;
                    int[] part = packer.tile((int) (item / packs), blocksOf(pack, blocks), digits[worker], products);
                    synchronized (adding) {
                        add(part, glwes.slice(pack * part.length, part.length).segment());
                    }
                });
            });
        }
    }

    private void convert(PackingKey key, int tile) {
        int[] rows = key.topHalves(tile * TILE_ROWS, TILE_ROWS);
        for (int p = 0; p < POLYNOMIALS; p++) {
            Lanes lanes = new Lanes(TILE_ROWS);
            for (int j = 0; j < Pack.CAPACITY; j++) {
                double[] coefficients = lanes.coefficient(j);
                for (int row = 0; row < TILE_ROWS; row++) {
                    coefficients[row] = rows[(row * POLYNOMIALS + p) * Pack.CAPACITY + j];
                }
            }
            lanes.forward();
            spectra[tile][p] = lanes;
        }
    }

    private static MemorySegment blocksOf(long pack, Span<Long> blocks) {
        long words = (long) Pack.CAPACITY * Kernels.BLOCK_WORDS;
        return blocks.slice(pack * words, Math.min(words, blocks.count() - pack * words))
                .segment();
    }

    /** What one tile of the key adds to a pack. The first tile also brings the bodies. */
    private int[] tile(int tile, MemorySegment blocks, Lanes digits, InnerProducts products) {
        int count = (int) (blocks.byteSize() / Long.BYTES / Kernels.BLOCK_WORDS);
        for (int h = 0; h < Pack.CAPACITY; h++) {
            if (h < count) {
                decompose(blocks, h * Kernels.BLOCK_WORDS + tile * TILE_WORDS, digits.coefficient(h));
            } else {
                Arrays.fill(digits.coefficient(h), 0);
            }
        }
        digits.forward();
        Lanes sums = new Lanes(POLYNOMIALS);
        sums.setToInnerProducts(digits, spectra[tile], products);
        sums.backward();
        int[] glwe = new int[Pack.SHAPE.words()];
        Arrays.setAll(glwe, i ->
                (int) -Math.round(sums.coefficient(i % Pack.CAPACITY)[i / Pack.CAPACITY] / Lanes.POINTS));
        for (int h = 0; tile == 0 && h < count; h++) {
            long body = blocks.getAtIndex(JAVA_LONG_UNALIGNED, (h + 1L) * Kernels.BLOCK_WORDS - 1);
            glwe[Pack.SHAPE.maskWords() + h] += PackingKey.topHalf(body << Pack.SHIFT);
        }
        return glwe;
    }

    private static void decompose(MemorySegment blocks, int firstWord, double[] rows) {
        for (int i = 0; i < TILE_WORDS; i++) {
            long word = blocks.getAtIndex(JAVA_LONG_UNALIGNED, firstWord + i) << Pack.SHIFT;
            int top = (int) (word >>> (Long.SIZE - DECIDING_BITS));
            for (int level = 0; level < LEVELS; level++) {
                rows[i * LEVELS + level] = DIGITS[top * LEVELS + level];
            }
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
