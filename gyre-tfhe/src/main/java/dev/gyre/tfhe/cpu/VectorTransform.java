package dev.gyre.tfhe.cpu;

import static dev.gyre.tfhe.cpu.Layout.PAIR;
import static dev.gyre.tfhe.cpu.Layout.PITCH;
import static dev.gyre.tfhe.cpu.Layout.POLYNOMIAL;
import static dev.gyre.tfhe.cpu.Layout.SPECTRA;
import static dev.gyre.tfhe.cpu.Passes.unless;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The generated transform of one vector width, with its twiddles. It is immutable, and checks no address. */
final class VectorTransform implements HostTransform {
    /** The whole address space as one constant, so that C2 knows its bounds. */
    static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    static final long ADDRESS_MASK = (1L << 57) - 1;

    private static final Map<Layout, VectorTransform> SHARED = new ConcurrentHashMap<>();

    private final Passes passes;
    private final Twiddles twiddles;
    private final long constants;
    private final long[][] quarterTwiddles;

    private VectorTransform(Layout layout) {
        passes = Passes.of(layout);
        twiddles = new Twiddles(layout, Arena.global());
        MemorySegment outer = twiddles.outer(Arena.global());
        twiddles.setDigits(outer, new Digits(Math.getExponent(TURN)));
        constants = address(outer);
        quarterTwiddles = new long[4][layout.passes()];
        for (int pass = 0; pass < layout.passes(); pass++) {
            MemorySegment table = twiddles.pass(pass);
            for (int q = 0; q < 4; q++) quarterTwiddles[q][pass] = address(table) + q * table.byteSize() / 4;
        }
    }

    static VectorTransform of(Layout layout) {
        return SHARED.computeIfAbsent(layout, VectorTransform::new);
    }

    static long address(MemorySegment segment) {
        long first = segment.address();
        if (!segment.isNative()
                || !segment.scope().isAlive()
                || first <= 0
                || first > ADDRESS_MASK - segment.byteSize()) {
            throw new IllegalArgumentException("the vector kernels need live native memory below 2^57, not " + segment);
        }
        return first;
    }

    Twiddles twiddles() {
        return twiddles;
    }

    @Override
    public Passes points() {
        return passes;
    }

    @Override
    public void digits(long spectrum, long polynomial, int coarse, int fine, int sign) {
        passes.digits(spectrum, polynomial, constants, sign / TURN * (1L << coarse), (double) (1L << (fine - coarse)));
    }

    @Override
    public void forward(long spectrum, int quarter) {
        long[] tables = quarterTwiddles[quarter];
        for (int pass = 0; pass < tables.length; pass++) passes.forward(pass, spectrum + quarter * PAIR, tables[pass]);
    }

    @Override
    public void backward(long spectrum, int quarter) {
        long[] tables = quarterTwiddles[quarter];
        for (int pass = tables.length - 1; pass >= 0; pass--) {
            passes.backward(pass, spectrum + quarter * PAIR, tables[pass]);
        }
    }

    @Override
    public void accumulate(long data, long base, long spectrum) {
        passes.accumulate(data, base, spectrum, constants);
    }

    /** One call of each of the transform's shared kernels, on two cells. Given true, the call is {@link Passes#IDLE}. */
    List<Consumer<Boolean>> drills(long cells) {
        List<Consumer<Boolean>> drills = new ArrayList<>();
        drills.add(idle -> accumulate(unless(idle, cells + SPECTRA), cells + SPECTRA, cells));
        for (int p = 0; p < quarterTwiddles[0].length; p++) {
            int pass = p;
            drills.add(idle -> passes.forward(pass, unless(idle, cells), quarterTwiddles[0][pass]));
            drills.add(idle -> passes.backward(pass, unless(idle, cells), quarterTwiddles[0][pass]));
        }
        return drills;
    }

    /** The same for every kernel of this interface and of {@link Pointwise}, on memory that is never freed. */
    List<Consumer<Boolean>> drills() {
        long x = address(Arena.global().allocate(8 * SPECTRA, 64)), y = x + 4 * SPECTRA;
        char[] sources = new char[Layout.POINTS / 4];
        List<Consumer<Boolean>> drills = drills(x);
        drills.add(idle -> digits(unless(idle, x), y, 0, 9, 1));
        drills.add(idle -> passes.multiplyAdd(unless(idle, x), y, y, y));
        drills.add(idle -> passes.keyswitch(unless(idle, x), y, y, y, y, 2));
        drills.add(idle -> passes.tensor(unless(idle, x), y, x + 2 * PITCH, y, y, y));
        drills.add(idle -> passes.children(unless(idle, x), y, y, y, y, y));
        drills.add(idle -> passes.addRotated(unless(idle, x), y, y, POLYNOMIAL / 2, 1));
        drills.add(idle -> passes.permute(unless(idle, x), y, sources, false));
        return drills;
    }
}
