package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.POINTS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.gyre.tfhe.BootstrapKey;
import dev.gyre.tfhe.GlweShape;
import dev.gyre.tfhe.KeyswitchKey;
import dev.gyre.tfhe.ring.Fft;
import java.lang.foreign.MemorySegment;

/** Expands seeded keys into the forms that the kernels read, in pieces that any thread may take. */
final class KeyConversion {
    private static final int ROWS_A_PIECE = 128, GGSWS_A_PIECE = Layout.GROUP_GGSWS;

    /** Beyond this, a product's rounding error in doubles is more than a block has room for. */
    private static final int MAX_DIGIT_BITS = 30;

    private KeyConversion() {}

    /** The size of a key's {@link SwitchTable}. Refuses a key that the kernels cannot use. */
    static long bytes(KeyswitchKey key) {
        if (key.inputDimension() != N) {
            throw new IllegalArgumentException(
                    "the CPU kernels switch from dimension %d, not %d".formatted(N, key.inputDimension()));
        }
        return SwitchTable.bytes(key.outputDimension(), key.decomposition());
    }

    /** The size of a key's {@link FourierKey}. Refuses a key that the kernels cannot use. */
    static long bytes(BootstrapKey key) {
        if (!key.shape().equals(new GlweShape(1, N))
                || key.decomposition().levels() != 1
                || key.decomposition().baseLog() > MAX_DIGIT_BITS) {
            throw new IllegalArgumentException(
                    "the CPU kernels take k = 1, N = %d and one level of up to %d bits, not %s and %s"
                            .formatted(N, MAX_DIGIT_BITS, key.shape(), key.decomposition()));
        }
        return FourierKey.bytes(key.inputDimension(), key.groupSize());
    }

    static SwitchTable view(KeyswitchKey key, MemorySegment data) {
        return new SwitchTable(data, key.outputDimension(), key.decomposition(), key.modulusSwitch());
    }

    static FourierKey view(BootstrapKey key, Layout layout, MemorySegment data) {
        Digits digits = new Digits(key.decomposition().baseLog());
        return new FourierKey(data, layout, key.inputDimension(), key.groupSize(), digits);
    }

    static int pieces(KeyswitchKey key) {
        return key.rows().count() / ROWS_A_PIECE;
    }

    static int pieces(BootstrapKey key) {
        return Math.ceilDiv(key.ggswCount(), GGSWS_A_PIECE);
    }

    static void convert(KeyswitchKey key, int piece, SwitchTable target) {
        int length = key.outputDimension() + 1, first = piece * ROWS_A_PIECE;
        long[] rows = key.rows().expand(first, ROWS_A_PIECE);
        int[] row = new int[SwitchTable.rowWords(key.outputDimension())];
        for (int r = 0; r < ROWS_A_PIECE; r++) {
            round(rows, r * length, row, length);
            MemorySegment.copy(row, 0, target.data(), JAVA_INT, (first + r) * target.rowBytes(), row.length);
        }
    }

    private static void round(long[] words, int from, int[] tops, int length) {
        for (int j = 0; j < length; j++) tops[j] = SwitchTable.top(words[from + j]);
    }

    static void convert(BootstrapKey key, int piece, FourierKey target) {
        int each = target.ggswsPerStep(),
                first = piece * GGSWS_A_PIECE,
                lanes = target.layout().lanes();
        int[] places = new int[POINTS];
        for (int point = 0; point < POINTS; point++) places[point] = target.place(point);
        long[] words = new long[4 * N];
        double[] spectrum = new double[N], step = new double[4 * N * each];
        for (int ggsw = first; ggsw < Math.min(first + GGSWS_A_PIECE, key.ggswCount()); ggsw++) {
            key.rows().expand(2 * ggsw, 2, MemorySegment.ofArray(words));
            for (int entry = 0; entry < 4; entry++) {
                fold(words, entry * N, target.scale(), spectrum);
                Fft.forward(spectrum);
                scatter(spectrum, places, lanes, step, entry * N * each + ggsw % each * 2 * lanes);
            }
            if (ggsw % each == each - 1) {
                MemorySegment.copy(step, 0, target.data(), JAVA_DOUBLE, ggsw / each * target.stepBytes(), step.length);
            }
        }
    }

    private static void fold(long[] words, int from, double scale, double[] pairs) {
        for (int j = 0; j < POINTS; j++) {
            pairs[2 * j] = (double) words[from + j] * scale;
            pairs[2 * j + 1] = (double) words[from + POINTS + j] * scale;
        }
    }

    private static void scatter(double[] spectrum, int[] places, int lanes, double[] target, int at) {
        for (int point = 0; point < POINTS; point++) {
            target[at + places[point]] = spectrum[2 * point];
            target[at + places[point] + lanes] = spectrum[2 * point + 1];
        }
    }
}
