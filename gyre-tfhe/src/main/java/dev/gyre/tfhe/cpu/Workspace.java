package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Core.BATCH;
import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_BYTES;
import static dev.gyre.tfhe.kernel.Kernels.BLOCK_WORDS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.tfhe.Decomposition;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.kernel.Gate;
import dev.gyre.tfhe.kernel.LookupTable;
import dev.gyre.tfhe.kernel.Output;
import dev.gyre.tfhe.kernel.Term;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Takes up to {@link Core#BATCH} ciphertexts at a time through the steps of a gate, on one thread, and allocates
 * nothing once warm. Blocks are copied in and out with bounds checks.
 */
final class Workspace {

    private final VectorPath path;
    private final ScalarCore scalar = new ScalarCore();
    private @Nullable VectorCore vector;

    private final long[] block = new long[BLOCK_WORDS], term = new long[BLOCK_WORDS];
    private final long[] bodies = new long[BATCH], wordDigits = new long[SwitchTable.MAX_LEVELS];
    private final byte[][] digits = new byte[BATCH][N * SwitchTable.MAX_LEVELS];
    private final int[][] words = new int[BATCH][Core.WORDS];
    private final double[][] accumulators = new double[BATCH][2 * N];
    private long[] switched = new long[0];

    Workspace(VectorPath path) {
        this.path = path;
    }

    /** Runs {@code count} rows of gates that have no table. */
    void add(GateRows rows, long first, int count, MemorySegment blocks) {
        for (long index = first; index < first + count; index++) {
            Gate gate = rows.gate(index);
            long row = rows.row(index);
            sum(gate, row, blocks);
            for (int o = 0; o < gate.outputs().size(); o++) {
                write(blocks, gate.outputs().get(o).block(row));
            }
        }
    }

    /** Runs {@code count} rows of gates that have tables. */
    void bootstrap(GateRows rows, long first, int count, MemorySegment blocks, SwitchTable switchKey, FourierKey key) {
        for (int b = 0; b < count; b++) {
            sum(rows.gate(first + b), rows.row(first + b), blocks);
            decompose(b, switchKey.decomposition());
        }
        keyswitch(switchKey, count);
        for (int b = 0; b < count; b++) startRotation(b, rows.table(first + b), key);
        core().rotate(key, words, accumulators, count);
        for (int b = 0; b < count; b++) {
            Gate gate = rows.gate(first + b);
            for (int o = 0; o < gate.outputs().size(); o++) {
                Output output = gate.outputs().get(o);
                extract(b, output.offset() * LookupTable.BOX, key.digits());
                write(blocks, output.block(rows.row(first + b)));
            }
        }
    }

    /** Switches blocks [first, first + count) to the ciphertexts of 32-bit words that have the same numbers. */
    void keyswitch(MemorySegment blocks, long first, int count, SwitchTable key, MemorySegment out) {
        for (int b = 0; b < count; b++) {
            read(blocks, first + b, block);
            decompose(b, key.decomposition());
        }
        keyswitch(key, count);
        int length = key.dimension() + 1;
        for (int b = 0; b < count; b++) {
            MemorySegment.copy(words[b], 0, out, JAVA_INT, (first + b) * length * Integer.BYTES, length);
        }
    }

    /** Bootstraps ciphertexts [first, first + count) of 32-bit words to the blocks that have the same numbers. */
    void rotate(MemorySegment in, long first, int count, LookupTable table, FourierKey key, MemorySegment blocks) {
        int length = key.dimension() + 1;
        for (int b = 0; b < count; b++) {
            MemorySegment.copy(in, JAVA_INT, (first + b) * length * Integer.BYTES, words[b], 0, length);
            startRotation(b, table, key);
        }
        core().rotate(key, words, accumulators, count);
        for (int b = 0; b < count; b++) {
            extract(b, 0, key.digits());
            write(blocks, first + b);
        }
    }

    private Core core() {
        if (!path.ready()) return scalar;
        if (vector == null) vector = new VectorCore(path.layout());
        return vector;
    }

    private void sum(Gate gate, long row, MemorySegment blocks) {
        Arrays.fill(block, 0);
        block[N] = Encoding.encode(gate.constant());
        for (int t = 0; t < gate.terms().size(); t++) {
            Term summand = gate.terms().get(t);
            if (row >= summand.rows()) continue;
            read(blocks, summand.block(row), term);
            long coefficient = summand.coefficient();
            for (int j = 0; j < BLOCK_WORDS; j++) block[j] += coefficient * term[j];
        }
    }

    private void decompose(int b, Decomposition decomposition) {
        int levels = decomposition.levels();
        byte[] target = digits[b];
        for (int i = 0; i < N; i++) {
            decomposition.decompose(block[i], wordDigits);
            for (int level = 0; level < levels; level++) target[i * levels + level] = (byte) wordDigits[level];
        }
        bodies[b] = block[N];
    }

    /** The key's part, then the body, then the correction that leaves the modulus switch only plain rounding. */
    private void keyswitch(SwitchTable key, int count) {
        core().keyswitch(key, digits, words, count);
        int n = key.dimension();
        if (switched.length != n + 1) switched = new long[n + 1];
        for (int b = 0; b < count; b++) {
            for (int i = 0; i < n; i++) switched[i] = (long) words[b][i] << 32;
            words[b][n] += SwitchTable.top(bodies[b] + key.modulusSwitch().correction(switched, N));
        }
    }

    /** ACC = (0, the table's polynomial times X^-body). */
    private void startRotation(int b, LookupTable table, FourierKey key) {
        int body = Core.power(words[b][key.dimension()]);
        double unit = key.digits().unit();
        double[] accumulator = accumulators[b];
        Arrays.fill(accumulator, 0, N, 0);
        for (int j = 0; j < N; j++) accumulator[N + j] = (double) Encoding.encode(table.coefficient(j + body)) * unit;
    }

    /** The LWE ciphertext of the accumulator's coefficient h. */
    private void extract(int b, int h, Digits unit) {
        double[] accumulator = accumulators[b];
        for (int j = 0; j <= h; j++) block[j] = unit.word(accumulator[h - j]);
        for (int j = h + 1; j < N; j++) block[j] = -unit.word(accumulator[N + h - j]);
        block[N] = unit.word(accumulator[N + h]);
    }

    private static void read(MemorySegment blocks, long number, long[] target) {
        MemorySegment.copy(blocks, JAVA_LONG, Math.multiplyExact(number, BLOCK_BYTES), target, 0, BLOCK_WORDS);
    }

    private void write(MemorySegment blocks, long number) {
        MemorySegment.copy(block, 0, blocks, JAVA_LONG, Math.multiplyExact(number, BLOCK_BYTES), BLOCK_WORDS);
    }
}
