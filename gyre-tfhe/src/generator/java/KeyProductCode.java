import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The kernels that read keys. {@code Passes} gives their arguments. */
final class KeyProductCode {
    private final Code code;
    private final ComplexCode complex;
    private final int lanes;

    KeyProductCode(Code code, int lanes) {
        this.code = code;
        this.complex = new ComplexCode(code);
        this.lanes = lanes;
    }

    void multiply() {
        code.loop("QUARTER", "SLOT", () -> {
            code.address("a", "data + x");
            code.address("k", "key + x");
            timesMatrix(entry -> complex.load("k + %d * POLYNOMIAL".formatted(entry)));
        });
    }

    void multiplyGroup() {
        IntFunction<String> at = entry -> "%d * GROUP_GGSWS * POLYNOMIAL".formatted(entry);
        code.address("first", "key");
        List<ComplexCode.Complex> sums = IntStream.range(0, 4)
                .mapToObj(entry -> complex.load("first + " + at.apply(entry)))
                .toList();
        code.loop("GROUP_GGSWS - 1", "1", () -> {
            code.line("int power = powers[(int) x + 1];");
            code.address("k", "key + (x + 1) * SLOT");
            code.address("w", "steps + (power & %d) * TWIDDLE".formatted(lanes * lanes - 1));
            var common = new ComplexCode.Complex(
                    code.let("DoubleVector.broadcast(DOUBLES, Zeta.cos(power * root))"),
                    code.let("DoubleVector.broadcast(DOUBLES, Zeta.sin(power * root))"));
            var m = complex.times(common, complex.twiddle("w", 0));
            String minusIm = code.neg(m.im());
            for (int entry = 0; entry < 4; entry++) {
                var g = complex.load("k + " + at.apply(entry));
                var sum = sums.get(entry);
                var next = complex.timesPlus(g, new ComplexCode.Twiddle(m.re(), m.im(), minusIm), sum);
                code.line("%s = %s;", sum.re(), next.re());
                code.line("%s = %s;", sum.im(), next.im());
            }
        });
        code.address("a", "data");
        timesMatrix(sums::get);
    }

    /** Replaces the slots (u, v) at a with their product by the 2 x 2 matrix whose entries are given row by row. */
    private void timesMatrix(IntFunction<ComplexCode.Complex> entry) {
        ComplexCode.Complex u = complex.load("a"), v = complex.load("a + PITCH");
        complex.store(complex.dot(u, entry.apply(0), v, entry.apply(2)), "a");
        complex.store(complex.dot(u, entry.apply(1), v, entry.apply(3)), "a + PITCH");
    }

    void subtractRows() {
        List<String> digits = IntStream.range(0, 4)
                .mapToObj(row -> code.let("IntVector.broadcast(INTS, d%d)", row))
                .toList();
        code.loop("bytes", "VECTOR", () -> {
            code.address("a", "data + x");
            String sum = code.loadInts("a");
            for (int row = 0; row < 4; row++) {
                code.address("k" + row, "key + %d * distance + x".formatted(row));
                sum = code.sub(sum, code.mul(digits.get(row), code.loadInts("k" + row)));
            }
            code.store(sum, "a");
        });
    }
}
