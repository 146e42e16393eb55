import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The passes of the transform. {@code Twiddles} gives their mathematics, and {@code Passes} their arguments. */
final class TransformCode {
    private final Code code;
    private final ComplexCode complex;
    private final int lanes;

    TransformCode(Code code, int lanes) {
        this.code = code;
        this.complex = new ComplexCode(code);
        this.lanes = lanes;
    }

    /** The first pass. A rotation is an unaligned load, and a digit is the low bits of a shifted mantissa. */
    void decompose() {
        code.address("w", "constants");
        String shift = code.load("w + SHIFT * VECTOR"), bias = code.load("w + BIAS * VECTOR");
        String keep = code.loadInts("w + KEEP * VECTOR");
        IntFunction<ComplexCode.Twiddle> twiddles = fixedTwiddles("w");
        IntFunction<String> digit = eighth -> {
            code.address("r" + eighth, "data + ((from + x + %d * EIGHTH) & (POLYNOMIAL - 1))".formatted(eighth));
            String difference = code.fma(
                    code.load("r" + eighth),
                    code.load("s + %d * VECTOR".formatted(eighth)),
                    code.load("a + %d * EIGHTH".formatted(eighth)));
            return code.let(
                    "%s.add(%s).reinterpretAsInts().and(%s).reinterpretAsDoubles().sub(%s)",
                    difference, shift, keep, bias);
        };
        code.loop("EIGHTH", "VECTOR", () -> {
            code.address("a", "data + x");
            code.address("b", "spectrum + 2 * x");
            code.address("s", "signs + ((from + x) >> 11 & 15) * VECTOR");
            var y = complex.dft(
                    twiddled(4, k -> new ComplexCode.Complex(digit.apply(k), digit.apply(k + 4)), twiddles));
            for (int f = 0; f < 4; f++) complex.store(y.get(f), "b + %d * PAIR".formatted(f));
        });
    }

    /**
     * The first pass, on one balanced digit of a polynomial. Adding the rounder rounds, and the one product by the base
     * is exact, so the digit is the difference of two roundings and needs no rest from the digit above.
     */
    void digits() {
        code.address("w", "constants");
        String rounder = code.load("w + ROUNDER * VECTOR"), coarse = code.broadcast("scale");
        String fine = code.broadcast("scale * base"), minusBase = code.broadcast("-base");
        String offset = code.broadcast("Digits.ROUNDER * (base - 1)");
        IntFunction<ComplexCode.Twiddle> twiddles = fixedTwiddles("w");
        IntFunction<String> digit = eighth -> {
            String x = code.load("a + %d * EIGHTH".formatted(eighth));
            return code.add(code.fma(x, fine, rounder), code.fma(code.fma(x, coarse, rounder), minusBase, offset));
        };
        code.loop("EIGHTH", "VECTOR", () -> {
            code.address("a", "polynomial + x");
            code.address("b", "data + 2 * x");
            var y = complex.dft(
                    twiddled(4, k -> new ComplexCode.Complex(digit.apply(k), digit.apply(k + 4)), twiddles));
            for (int f = 0; f < 4; f++) complex.store(y.get(f), "b + %d * PAIR".formatted(f));
        });
    }

    /** The inverse of the first pass, added to the accumulator modulo one turn. */
    void accumulate() {
        code.address("w", "constants");
        String perTurn = code.load("w + PER_TURN * VECTOR"), minusTurn = code.load("w + MINUS_TURN * VECTOR");
        String rounder = code.load("w + ROUNDER * VECTOR");
        // Three additions would do, but this pass has too many already, and some processors add in separate units.
        UnaryOperator<String> reduced = x -> code.fma(code.sub(code.fma(x, perTurn, rounder), rounder), minusTurn, x);
        IntFunction<ComplexCode.Twiddle> twiddles = fixedTwiddles("w");
        code.loop("EIGHTH", "VECTOR", () -> {
            code.address("a", "data + x");
            code.address("c", "base + x");
            code.address("b", "spectrum + 2 * x");
            var x = complex.inverseDft(list(4, f -> complex.load("b + %d * PAIR".formatted(f))));
            for (int k = 0; k < 4; k++) {
                String low = " + %d * EIGHTH".formatted(k), high = " + %d * EIGHTH".formatted(k + 4);
                var old = new ComplexCode.Complex(code.load("c" + low), code.load("c" + high));
                var sum = k == 0
                        ? complex.add(x.get(k), old)
                        : complex.timesPlus(x.get(k), twiddles.apply(k).conjugate(), old);
                code.store(reduced.apply(sum.re()), "a" + low);
                code.store(reduced.apply(sum.im()), "a" + high);
            }
        });
        code.address("first", "data");
        code.store(code.neg(code.load("first")), "first + POLYNOMIAL");
    }

    /** Radix-4 pass number {@code pass} of a quarter, in place; it has 4^pass blocks. */
    void middle(int pass, boolean forward) {
        String row = "(QUARTER / %d)".formatted(4 << 2 * pass);
        if (pass == 0) code.address("w", "twiddles");
        IntFunction<ComplexCode.Twiddle> twiddles = pass == 0 ? fixedTwiddles("w") : k -> complex.twiddle("w", k - 1);
        IntFunction<String> at = k -> "a + %d * %s".formatted(k, row);
        code.loop("QUARTER / 4", "SLOT", () -> {
            code.address("a", pass == 0 ? "data + x" : "data + x + 3 * (x & -%s)".formatted(row));
            if (pass > 0) {
                code.address("w", "twiddles + (x >> %d) * (3 * TWIDDLE)".formatted(10 - 2 * pass));
            }
            IntFunction<ComplexCode.Complex> input = k -> complex.load(at.apply(k));
            if (forward) {
                var y = complex.dft(twiddled(4, input, twiddles));
                for (int f = 0; f < 4; f++) complex.store(y.get(f), at.apply(f));
            } else {
                var x = complex.inverseDft(list(4, input));
                for (int k = 0; k < 4; k++) complex.store(untwiddled(x, k, twiddles), at.apply(k));
            }
        });
    }

    /**
     * A leaf is lanes^2 points: two transforms across its slots, with a rotation of lanes between. This emits the stages
     * from {@code first} to {@code last} of those two, and keeps the leaf in registers between them.
     */
    void leaf(int first, int last, boolean forward) {
        IntFunction<String> at = k -> "a + %d * SLOT".formatted(k);
        if (lanes == 8) {
            code.line("var plus = DoubleVector.fromArray(DOUBLES, DIAGONAL, 0);");
            code.line("var minus = plus.neg();");
        }
        code.loop(Integer.toString(256 / (lanes * lanes)), "1", () -> {
            code.address("a", "data + x * (%d * SLOT)".formatted(lanes));
            code.address("w", "twiddles + x * (%d * TWIDDLE)".formatted(2 * lanes - 2));
            IntFunction<ComplexCode.Complex> slots = k -> complex.load(at.apply(k));
            for (int i = 0; i <= last - first; i++) {
                slots = forward ? forwardStage(first + i, slots) : backwardStage(last - i, slots);
            }
            for (int k = 0; k < lanes; k++) complex.store(slots.apply(k), at.apply(k));
        });
    }

    private IntFunction<ComplexCode.Complex> forwardStage(int stage, IntFunction<ComplexCode.Complex> slots) {
        return complex.dft(twiddled(lanes, k -> complex.rotate(slots.apply(k), stage * k), stageTwiddles(stage)))::get;
    }

    private IntFunction<ComplexCode.Complex> backwardStage(int stage, IntFunction<ComplexCode.Complex> slots) {
        var x = complex.inverseDft(list(lanes, slots));
        return k -> complex.rotate(untwiddled(x, k, stageTwiddles(stage)), -stage * k & lanes - 1);
    }

    private IntFunction<ComplexCode.Twiddle> stageTwiddles(int stage) {
        int first = stage * (lanes - 1) - 1;
        return k -> lanes == 8 && stage == 1 ? complex.leanTwiddle("w", first + k) : complex.twiddle("w", first + k);
    }

    /** Twiddles that a whole loop shares: in registers where there are 32, else read at each use. */
    private IntFunction<ComplexCode.Twiddle> fixedTwiddles(String table) {
        if (lanes < 8) return k -> complex.twiddle(table, k - 1);
        var held = list(3, k -> complex.twiddle(table, k));
        return k -> held.get(k - 1);
    }

    private List<ComplexCode.Complex> twiddled(
            int size, IntFunction<ComplexCode.Complex> input, IntFunction<ComplexCode.Twiddle> twiddles) {
        var x = new ArrayList<ComplexCode.Complex>();
        for (int k = 1; k < size; k++) x.add(complex.times(input.apply(k), twiddles.apply(k)));
        x.addFirst(input.apply(0));
        return x;
    }

    private ComplexCode.Complex untwiddled(
            List<ComplexCode.Complex> x, int k, IntFunction<ComplexCode.Twiddle> twiddles) {
        return k == 0 ? x.get(k) : complex.times(x.get(k), twiddles.apply(k).conjugate());
    }

    private static <T> List<T> list(int size, IntFunction<T> element) {
        return IntStream.range(0, size).mapToObj(element).toList();
    }
}
