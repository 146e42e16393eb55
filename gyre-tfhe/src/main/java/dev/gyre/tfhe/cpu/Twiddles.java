package dev.gyre.tfhe.cpu;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.gyre.tfhe.ring.Zeta;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * The constant vectors of the vector transform. A twiddle is three vectors: cos, sin and -sin.
 *
 * <p>A radix-4 pass splits a residue modulo X^4u - p^4 into four, modulo X^u - p i^f: input k is multiplied by p^k.
 *
 * <p>The leaf evaluates a residue modulo X^(L^2) - p^(L^2), where L is the number of lanes, at the roots p w^m, where w
 * is a primitive L^2-th root of 1. Slot k, lane c holds coefficient kL + c. Multiplying it by p^kL w^Lkc before a
 * transform across slots makes lane c order its outputs from c on: slot t holds coefficient c of residue t + c. So
 * rotating slot t by t lanes gathers each residue f in lane f, with no transposition. Its coefficients are then in a
 * rotated order, which costs only a phase in each output of the second transform; the backward pass removes it.
 */
final class Twiddles {
    private final Layout layout;
    private final Arena arena;
    private final MemorySegment[] tables;
    private final MemorySegment first, laneSteps, minusRotation, noRotation;

    Twiddles(Layout layout, Arena arena) {
        this.layout = layout;
        this.arena = arena;
        tables = new MemorySegment[layout.passes()];
        Arrays.fill(tables, leaves());
        for (int before = 1; before < layout.radix4Passes(); before++) tables[before - 1] = radix4(before);
        first = radix4(0);
        minusRotation = signs(-1);
        noRotation = signs(0);
        int period = layout.lanes() * layout.lanes();
        laneSteps = allocate(3 * period);
        for (int power = 0; power < period; power++) {
            int step = power * layout.laneStep();
            put(laneSteps, power, lane -> step * lane);
        }
    }

    /** The twiddles of one pass, for each quarter in turn. */
    MemorySegment pass(int pass) {
        return tables[pass];
    }

    /** Twiddle e is the part of X^e that differs between the lanes of a slot. It has period L^2. */
    MemorySegment laneSteps() {
        return laneSteps;
    }

    /** The first pass's twiddles, with room after them for the constants that {@link #setDigits} writes. */
    MemorySegment outer(Arena owner) {
        return owner.allocate((Layout.ROUNDER + 1) * layout.vector(), 64).copyFrom(first);
    }

    void setDigits(MemorySegment outer, Digits digits) {
        fill(outer, Layout.SHIFT, digits.shift());
        fill(outer, Layout.KEEP, Double.longBitsToDouble(digits.keep()));
        fill(outer, Layout.BIAS, digits.bias());
        fill(outer, Layout.PER_TURN, 1 / digits.turn());
        fill(outer, Layout.MINUS_TURN, -digits.turn());
        fill(outer, Layout.ROUNDER, Digits.ROUNDER);
    }

    /** The {@link #signs} that subtract a rotation. */
    MemorySegment minusRotation() {
        return minusRotation;
    }

    /** Those that leave it out. */
    MemorySegment noRotation() {
        return noRotation;
    }

    /** Vector j is {@code factor} times the sign that the negacyclic sequence has in its eighth j of a polynomial. */
    private MemorySegment signs(double factor) {
        MemorySegment signs = allocate(24);
        for (int eighth = 0; eighth < 24; eighth++) fill(signs, eighth, (eighth & 8) == 0 ? factor : -factor);
        return signs;
    }

    private MemorySegment radix4(int passesBefore) {
        int blocks = 1 << (2 * passesBefore);
        MemorySegment table = allocate(9 * blocks);
        for (int block = 0; block < blocks; block++) {
            for (int k = 1; k < 4; k++) {
                int exponent = Zeta.modulus(passesBefore, block) / 4 * k;
                put(table, 3 * block + k - 1, _ -> exponent);
            }
        }
        return table;
    }

    private MemorySegment leaves() {
        int lanes = layout.lanes(), w = layout.laneStep(), leaves = layout.slots() / lanes, each = 2 * (lanes - 1);
        MemorySegment table = allocate(3 * each * leaves);
        for (int leaf = 0; leaf < leaves; leaf++) {
            int p = layout.root(leaf * lanes);
            for (int slot = 1; slot < lanes; slot++) {
                int k = slot;
                put(table, leaf * each + k - 1, c -> k * lanes * (p + w * c));
                put(table, leaf * each + lanes + k - 2, f -> (p + w * f) * (((f - k) & (lanes - 1)) - f));
            }
        }
        return table;
    }

    private MemorySegment allocate(int vectors) {
        return arena.allocate(vectors * layout.vector(), 64);
    }

    private void put(MemorySegment table, int index, IntUnaryOperator exponentOfLane) {
        long lanes = layout.lanes();
        for (int lane = 0; lane < lanes; lane++) {
            int exponent = exponentOfLane.applyAsInt(lane);
            long at = 3 * lanes * index + lane;
            table.setAtIndex(JAVA_DOUBLE, at, Zeta.cos(exponent));
            table.setAtIndex(JAVA_DOUBLE, at + lanes, Zeta.sin(exponent));
            table.setAtIndex(JAVA_DOUBLE, at + 2 * lanes, -Zeta.sin(exponent));
        }
    }

    private void fill(MemorySegment table, long vector, double value) {
        for (int lane = 0; lane < layout.lanes(); lane++) {
            table.setAtIndex(JAVA_DOUBLE, vector * layout.lanes() + lane, value);
        }
    }
}
