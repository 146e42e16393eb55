package dev.gyre.tfhe.kernel;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.Encoding;
import dev.gyre.tfhe.MaskSeed;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.List;

/**
 * Runs layers on clear blocks, on a host device, and fails on whatever could go wrong under encryption. A block is two
 * words: its noise, in multiples of a bootstrap's, and its value times Δ.
 *
 * @param width how many bootstraps the imagined device runs at once
 */
public record SimulatedKernels(long width) implements Evaluator {
    public static final int BLOCK_WORDS = 2;

    @Override
    public int blockWords() {
        return BLOCK_WORDS;
    }

    @Override
    public long keyBytes() {
        return 0;
    }

    @Override
    public long scratchBytes(long bootstraps) {
        return 0;
    }

    @Override
    public Kernels.Hold hold(Stream stream) {
        return () -> {};
    }

    /** There are no masks: a body is the value times Δ. */
    @Override
    public void expand(Stream stream, MaskSeed seed, long firstBlock, Span<Long> bodies, Span<Long> blocks) {
        if (blocks.count() != bodies.count() * BLOCK_WORDS) {
            throw new IllegalArgumentException(bodies + " does not expand to " + blocks);
        }
        ((HostStream) stream).launch("simulated expand", List.of(bodies, blocks), _ -> {
            MemorySegment from = bodies.segment();
            MemorySegment to = blocks.segment();
            for (long i = 0; i < bodies.count(); i++) {
                write(to, i, 1, from.getAtIndex(JAVA_LONG, i) >> Encoding.DELTA_LOG);
            }
        });
    }

    @Override
    public void run(Stream stream, Span<Long> blocks, Layer layer) {
        layer.checkWithin(blocks.count() / BLOCK_WORDS);
        ((HostStream) stream).launch("simulated layer", List.of(blocks), _ -> {
            BitSet written = outputsOf(layer);
            for (Gate gate : layer.gates()) {
                run(gate, blocks.segment(), written);
            }
        });
    }

    /** The values of blocks that have left a program, which must have at most one bootstrap's noise. */
    public static byte[] values(MemorySegment blocks) {
        byte[] values = new byte[Math.toIntExact(blocks.byteSize() / (BLOCK_WORDS * Long.BYTES))];
        for (int i = 0; i < values.length; i++) {
            check(noise(blocks, i) >= 0 && noise(blocks, i) <= 1, "the noise of a result is", noise(blocks, i));
            values[i] = (byte) (value(blocks, i) & 31);
        }
        return values;
    }

    private static BitSet outputsOf(Layer layer) {
        BitSet written = new BitSet();
        for (Gate gate : layer.gates()) {
            for (Output output : gate.outputs()) {
                for (long row = 0; row < gate.rows(); row++) {
                    int block = Math.toIntExact(output.block(row));
                    check(!written.get(block), "a layer writes twice to block", block);
                    written.set(block);
                }
            }
        }
        return written;
    }

    private static void run(Gate gate, MemorySegment blocks, BitSet written) {
        Term[] terms = gate.terms().toArray(Term[]::new);
        Output[] outputs = gate.outputs().toArray(Output[]::new);
        LookupTable table = gate.table();
        for (long row = 0; row < gate.rows(); row++) {
            long value = gate.constant();
            long noise = 0;
            for (Term term : terms) {
                if (row < term.rows()) {
                    long block = term.block(row);
                    check(!written.get(Math.toIntExact(block)), "a layer both reads and writes block", block);
                    value += term.coefficient() * value(blocks, block);
                    noise += Math.abs(term.coefficient()) * noise(blocks, block);
                }
            }
            check(noise >= 0 && noise <= Gate.MAX_NOISE, "the noise of a sum is", noise);
            for (Output output : outputs) {
                if (table == null) {
                    check(value >= -LookupTable.SIZE && value < LookupTable.SIZE, "a sum overflows to", value);
                    write(blocks, output.block(row), noise, value);
                } else {
                    long entry = value + output.offset();
                    check(value >= 0 && entry < LookupTable.SIZE, "a bootstrap overflows its table at", entry);
                    write(blocks, output.block(row), 1, table.coefficient((int) entry * LookupTable.BOX));
                }
            }
        }
    }

    private static long noise(MemorySegment blocks, long block) {
        return blocks.getAtIndex(JAVA_LONG, BLOCK_WORDS * block);
    }

    /** From -16 to 15. */
    private static long value(MemorySegment blocks, long block) {
        return blocks.getAtIndex(JAVA_LONG, BLOCK_WORDS * block + 1) >> Encoding.DELTA_LOG;
    }

    /** Sets one block of a segment. */
    public static void write(MemorySegment blocks, long block, long noise, long value) {
        blocks.setAtIndex(JAVA_LONG, BLOCK_WORDS * block, noise);
        blocks.setAtIndex(JAVA_LONG, BLOCK_WORDS * block + 1, Encoding.encode(value));
    }

    private static void check(boolean holds, String fault, long number) {
        if (!holds) {
            throw new IllegalStateException("unsound circuit: " + fault + " " + number);
        }
    }
}
