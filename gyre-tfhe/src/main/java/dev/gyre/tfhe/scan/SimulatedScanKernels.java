package dev.gyre.tfhe.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.gyre.runtime.HostStream;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.ring.Ring;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs scans on clear planes, on a host device, in exact integers. A total has a mask of zeros, and its body is the
 * integer's phase. It fails on a selector whose leaves do not hold one number at the gadget's scales.
 */
public final class SimulatedScanKernels implements ScanKernels {
    @Override
    public long keyBytes() {
        return 0;
    }

    @Override
    public long scratchBytes(ScanProgram program, long rows) {
        return 0;
    }

    @Override
    public Kernels.Hold hold(Stream stream) {
        return () -> {};
    }

    @Override
    public void run(Stream stream, ScanBatch batch) {
        ((HostStream) stream).launch("simulated scan", batch.spans(), _ -> new Interpreter(batch).run());
    }

    private static final class Interpreter {
        private final ScanBatch batch;
        private final long[] leaves;
        private final BigInteger[] registers;
        private int block, row;

        /** By the index of the total's first word. */
        private final Map<Long, BigInteger> sums = new HashMap<>();

        Interpreter(ScanBatch batch) {
            this.batch = batch;
            leaves = new long[batch.program().leaves().size()];
            registers = new BigInteger[batch.program().registers()];
        }

        void run() {
            MemorySegment placements = batch.placements().segment();
            MemorySegment totals = batch.totals().segment();
            long at = 0;
            for (block = 0; block < batch.rows().size(); block++) {
                for (row = 0; row < batch.rows().get(block); row++) {
                    int slot = placements.getAtIndex(JAVA_INT, at++), shift = placements.getAtIndex(JAVA_INT, at++);
                    if (batch.places(slot, shift)) {
                        Arrays.setAll(
                                leaves,
                                leaf -> expand(
                                        batch.program().leaves().get(leaf),
                                        batch.planes(),
                                        batch.planeAt(block, 0),
                                        row));
                        for (ScanStep step : batch.program().steps()) run(step, slot, shift);
                    }
                }
            }
            sums.forEach((total, sum) -> {
                long word = total + N;
                for (int x : IntegerEncoding.encode(sum)) {
                    totals.setAtIndex(JAVA_INT, word, totals.getAtIndex(JAVA_INT, word++) + x);
                }
            });
        }

        /** A row's leaf, in the stripe whose planes start at word {@code first}. */
        private static long expand(Leaf leaf, Span<Long> planes, long first, int row) {
            long sum = 0;
            for (Leaf.Raised raised : leaf.planes()) {
                long body = first + (long) raised.plane() * ScanBatch.PLANE_WORDS + N + Ring.reversed(row);
                sum += raised.factor() * planes.segment().getAtIndex(JAVA_LONG, body);
            }
            return sum;
        }

        private long leaf(Selector selector, int level) {
            if (!selector.joined()) return leaves[selector.leaves().get(level)];
            JoinedLeaves table = batch.program().joined().get(selector.table());
            ScanBatch.Partners partners = batch.partnersOf(block).get(selector.table());
            int partner = partners.rows()[row * table.partners() + selector.partner()];
            long first = (long) Math.floorDiv(partner, N) * table.planes() * ScanBatch.PLANE_WORDS;
            return expand(batch.program().leaf(selector, level), partners.planes(), first, partner % N);
        }

        private void run(ScanStep step, int slot, int shift) {
            switch (step) {
                case ScanStep.Product product -> {
                    BigInteger m = BigInteger.ZERO, low = value(product.low());
                    for (Selector selector : product.by()) m = m.add(value(selector, product.gadget()));
                    BigInteger result = low.add(m.multiply(value(product.high()).subtract(low)));
                    registers[product.to()] = result.bitLength() > N ? result.mod(IntegerEncoding.MODULUS) : result;
                }
                case ScanStep.Emit emit ->
                    sums.merge(
                            batch.totalAt(slot, emit.output()),
                            value(emit.value()).shiftLeft(shift),
                            BigInteger::add);
            }
        }

        private BigInteger value(Selector selector, Gadget gadget) {
            if (selector.hidden()) {
                int bit =
                        batch.hidden().simulated(selector.hiddenLeaf(gadget, 0).bit()) ? 1 : 0;
                return BigInteger.valueOf(selector.negative() ? -bit : bit).shiftLeft(selector.shift());
            }
            long number = leaf(selector, gadget.levels() - 1)
                    >> (Long.SIZE - gadget.scales().getLast());
            for (int level = 0; level < gadget.levels(); level++) {
                if (leaf(selector, level) != number << (Long.SIZE - gadget.scale(level))) {
                    throw new IllegalStateException("unsound scan: " + selector + " is not one number in " + gadget);
                }
            }
            return BigInteger.valueOf(selector.negative() ? -number : number).shiftLeft(selector.shift());
        }

        private BigInteger value(LinearForm form) {
            BigInteger sum = BigInteger.ZERO;
            for (LinearForm.Shifted term : form.terms()) {
                BigInteger x = term.register() == LinearForm.ONE ? BigInteger.ONE : registers[term.register()];
                sum = sum.add((term.negative() ? x.negate() : x).shiftLeft(term.shift()));
            }
            return sum;
        }
    }
}
