package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.N;
import static dev.gyre.tfhe.cpu.Layout.PITCH;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;
import static dev.gyre.tfhe.cpu.Layout.WRAPPED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.gyre.tfhe.ring.Fft;
import dev.gyre.tfhe.ring.Zeta;
import dev.gyre.tfhe.scan.Gadget;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.IntUnaryOperator;

/** The addresses of a scan's scratch cells, and the constants in the first of them. */
final class ScanCells {
    private final MemorySegment scratch;
    private final Layout layout;
    private final ScanSchedule schedule;

    ScanCells(MemorySegment scratch, Layout layout, ScanSchedule schedule) {
        this.scratch = scratch;
        this.layout = layout;
        this.schedule = schedule;
        scratch.asSlice(0, ScanMemory.PHASES * SPECTRA).fill((byte) 0);
        double[] one = new double[(int) (WRAPPED / Double.BYTES)];
        for (int j = 0; j < Gadget.MAX_SCALE; j++) one[j] = Math.scalb(HostTransform.TURN, -j - 1);
        for (int j = N; j < one.length; j++) one[j] = -one[j - N];
        write(one, cell(ScanMemory.ONE) + WRAPPED);
        storeRoots(layout::phase, cell(ScanMemory.PHASES));
        for (int power : schedule.monomials()) storeRoots(point -> power * Fft.root(point), monomial(power));
    }

    MemorySegment scratch() {
        return scratch;
    }

    /** The address of a cell, which is checked to lie in the scratch. */
    long cell(long index) {
        return scratch.address() + Objects.checkIndex(index, scratch.byteSize() / SPECTRA) * SPECTRA;
    }

    /** The address of the plain spectrum of X^exponent. */
    long monomial(int exponent) {
        int index = schedule.monomial(exponent);
        return cell(ScanMemory.MONOMIALS + index / 2) + index % 2 * PITCH;
    }

    /** The cell of a hidden leaf, by its number. */
    long hidden(int leaf) {
        return cell(ScanMemory.MONOMIALS + schedule.constants() - 1L - leaf);
    }

    /** Stores the hidden leaves, from their {@linkplain HiddenBits#spectra spectra}. */
    void writeHidden(double[] spectra) {
        for (int i = 0; i < spectra.length / N; i++) {
            writeSpectrum(ScanSpectra.pairs(spectra, i), hidden(i / 2) + i % 2 * PITCH);
        }
    }

    void read(long address, double[] values) {
        MemorySegment.copy(scratch, JAVA_DOUBLE, address - scratch.address(), values, 0, values.length);
    }

    void write(double[] values, long address) {
        MemorySegment.copy(values, 0, scratch, JAVA_DOUBLE, address - scratch.address(), values.length);
    }

    /** Stores a spectrum of the scalar transform as a plain one. */
    void writeSpectrum(double[] pairs, long address) {
        layout.store(pairs, scratch, address - scratch.address(), Layout.PAIR);
    }

    void copy(long from, long to, long bytes) {
        MemorySegment.copy(scratch, from - scratch.address(), scratch, to - scratch.address(), bytes);
    }

    private void storeRoots(IntUnaryOperator exponent, long address) {
        double[] pairs = new double[N];
        for (int point = 0; point < Layout.POINTS; point++) {
            int power = exponent.applyAsInt(point);
            pairs[2 * point] = Zeta.cos(power);
            pairs[2 * point + 1] = Zeta.sin(power);
        }
        writeSpectrum(pairs, address);
    }
}
