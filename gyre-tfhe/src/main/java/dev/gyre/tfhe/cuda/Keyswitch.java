package dev.gyre.tfhe.cuda;

import static dev.gyre.runtime.ElementType.BYTE;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Grid;
import dev.gyre.runtime.Residence;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.Span;
import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.ModulusSwitch;
import dev.gyre.tfhe.cuda.GateTable.Items;

/**
 * A keyswitch key on the card, and the launches that apply it. See {@code keyswitch.cu}.
 *
 * @param planes the key's top 32 bits, as four matrices of bytes
 */
record Keyswitch(int n, Decomposition decomposition, ModulusSwitch modulusSwitch, Span<Byte> planes) {
    private static final int INPUT_WORDS = 2048;
    private static final int RUN_WORDS = 32;
    private static final int RUNS = INPUT_WORDS / RUN_WORDS;
    private static final int TILE_ITEMS = 128;
    private static final int TILE_WORDS = 32;
    private static final int MOST_SLICES = 16;

    static void requireSupported(KeyswitchKey key) {
        Decomposition digits = key.decomposition();
        if (key.inputDimension() != INPUT_WORDS || key.outputDimension() > FourierKey.MAX_DIMENSION) {
            throw new IllegalArgumentException("the GPU keyswitches from " + INPUT_WORDS + " words to at most "
                    + FourierKey.MAX_DIMENSION + ", not from " + key.inputDimension() + " to " + key.outputDimension());
        }
        if (digits.baseLog() > 7 || digits.baseLog() * digits.levels() > 30) {
            throw new IllegalArgumentException(
                    "the GPU keyswitches with digits of at most 7 bits, and 30 in all, not with " + digits);
        }
    }

    static long keyBytes(int n, Decomposition decomposition) {
        return (long) paddedWords(n) * INPUT_WORDS * decomposition.levels() * Integer.BYTES;
    }

    static long scratchBytes(Decomposition decomposition, int items) {
        return (long) paddedItems(items) * INPUT_WORDS * decomposition.levels();
    }

    static Keyswitch load(Residence residence, KeyswitchKey key) {
        CudaStream stream = (CudaStream) residence.stream();
        int n = key.outputDimension();
        int levels = key.decomposition().levels();
        int rowsPerRun = RUN_WORDS * levels;
        Span<Byte> planes = residence.allocate(BYTE, keyBytes(n, key.decomposition()));
        SeedExpansion.inPieces(
                stream,
                key.rows(),
                rowsPerRun,
                (rows, firstRow) -> stream.launch(
                        KernelImages.kernel(stream.device(), "keyswitch_key"),
                        Grid.of(paddedWords(n) / 8, rows.count() / (n + 1) / rowsPerRun, 32 * levels),
                        rows,
                        firstRow / rowsPerRun,
                        levels,
                        n,
                        planes));
        return new Keyswitch(n, key.decomposition(), key.modulusSwitch(), planes);
    }

    /** Forms each item's sum from {@code blocks}, and writes its n + 1 words to {@code switched}. */
    void run(CudaStream stream, Items items, Span<Long> blocks, Span<Integer> switched) {
        CudaDevice device = stream.device();
        int count = items.count();
        int levels = decomposition.levels();
        try (Scratch scratch = stream.scratch()) {
            Span<Byte> digits = scratch.allocate(BYTE, scratchBytes(decomposition, count));
            stream.launch(
                    KernelImages.kernel(device, "keyswitch", "keyswitch_digits"),
                    Grid.of(paddedItems(count) / 16, RUNS / 8, 256),
                    items.table(),
                    items.gates(),
                    items.first(),
                    count,
                    blocks,
                    decomposition.baseLog(),
                    levels,
                    n,
                    digits,
                    switched);
            stream.launch(
                    KernelImages.kernel(device, "keyswitch", "keyswitch_product"),
                    productGrid(device, count),
                    digits,
                    planes,
                    count,
                    levels,
                    n,
                    switched);
        }
        if (modulusSwitch == ModulusSwitch.CENTRED) {
            stream.launch(
                    KernelImages.kernel(device, "keyswitch", "keyswitch_centre"),
                    Grid.of(Math.ceilDiv(count, 4), 128),
                    switched,
                    count,
                    n);
        }
    }

    /** A small batch cuts the sum into slices, to give every multiprocessor work. */
    private Grid productGrid(CudaDevice device, int count) {
        int columns = paddedWords(n) / TILE_WORDS;
        int rows = paddedItems(count) / TILE_ITEMS;
        int slices = 1;
        while (slices < MOST_SLICES
                && columns * rows * slices < 3 * device.properties().multiprocessors()) {
            slices *= 2;
        }
        return new Grid(columns, rows, slices, 128, 1, 1, 0);
    }

    private static int paddedWords(int n) {
        return Math.ceilDiv(n + 1, TILE_WORDS) * TILE_WORDS;
    }

    private static int paddedItems(int items) {
        return Math.ceilDiv(items, TILE_ITEMS) * TILE_ITEMS;
    }
}
