import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The kernels that work point by point or coefficient by coefficient. {@code Pointwise} gives their arguments. */
final class PointwiseCode {
    private final Code code;
    private final ComplexCode complex;
    private final int lanes;

    PointwiseCode(Code code, int lanes) {
        this.lanes = lanes;
        this.code = code;
        this.complex = new ComplexCode(code);
    }

    void multiplyAdd() {
        code.loop("QUARTER", "2 * SLOT", () -> {
            for (String at : List.of(" + x", " + x + SLOT")) {
                var sum =
                        complex.timesPlus(complex.load("u" + at), complex.factor("v" + at), complex.load("base" + at));
                complex.store(sum, "data" + at);
            }
        });
    }

    void tensor() {
        code.loop("QUARTER", "SLOT", () -> {
            ComplexCode.Complex a = complex.load("leaf + x"), b = complex.load("leaf + x + PITCH");
            var u = complex.factor("digits + x");
            complex.store(complex.timesPlus(a, u, complex.load("squareBase + x")), "square + x");
            var mask = complex.timesPlus(b, u, complex.load("base + x"));
            var v = complex.factor("digits + x + PITCH");
            complex.store(complex.timesPlus(a, v, mask), "data + x");
            complex.store(complex.timesPlus(b, v, complex.load("base + x + PITCH")), "data + x + PITCH");
        });
    }

    /** Eight sums, a row of the key and two digits just fit sixteen registers. */
    void keyswitch() {
        code.line("long step = (levels & 31) * 2L;");
        code.loop("QUARTER", "SLOT", () -> {
            List<ComplexCode.Complex> sums = new ArrayList<>();
            for (String body : List.of("body + x", "otherBody + x")) {
                sums.add(new ComplexCode.Complex(code.broadcast("0.0"), code.broadcast("0.0")));
                sums.add(complex.load(body));
            }
            code.loop("level", "levels", "1", () -> {
                code.address("k", "key + x * step + level * (2 * SLOT)");
                code.address("d", "digits + x + level * SPECTRA");
                var digits = List.of(complex.load("d"), complex.load("d + PITCH"));
                for (int half = 0; half < 2; half++) {
                    var row = complex.factor("k + %d * SLOT".formatted(half));
                    for (int node = 0; node < 2; node++)
                        complex.addProduct(sums.get(2 * node + half), row, digits.get(node));
                }
            });
            for (int i = 0; i < 4; i++) complex.store(sums.get(i), "data + x + %d * PITCH".formatted(i));
        });
    }

    /**
     * Scalar, because the points of a slot come from different slots, and gathers and blends are slower still. Stores go
     * in order, so that two of them can share a cycle.
     */
    void permute() {
        code.line("long sign = conjugate ? Long.MIN_VALUE : 0;");
        code.loop("QUARTER", "SLOT", () -> {
            code.address("to", "data + x");
            for (int lane = 0; lane < lanes; lane++) {
                code.address(
                        "a" + lane, "source + sources[((int) (x >> 4) + %d) & (sources.length - 1)]".formatted(lane));
            }
            if (lanes <= 4) {
                copySlot("0");
                copySlot("PITCH");
            } else {
                // Written out twice, eight lanes are too many loads and stores for C1 to profile.
                code.loop("half", "2 * PITCH", "PITCH", () -> copySlot("half"));
            }
        });
    }

    private void copySlot(String offset) {
        for (String part : List.of(offset, offset + " + VECTOR")) {
            for (int lane = 0; lane < lanes; lane++) {
                String word = "MEMORY.get(WORD, a%d + (%s))%s"
                        .formatted(lane, part, part.endsWith("VECTOR") ? " ^ sign" : "");
                code.line("MEMORY.set(WORD, to + (%s + %d), %s);", part, 8 * lane, word);
            }
        }
    }

    void children() {
        code.loop("QUARTER", "SLOT", () -> {
            for (String half : List.of(" + x", " + x + PITCH")) {
                List<String> cells = IntStream.range(0, 4)
                        .mapToObj(i -> "data%s + %d * SPECTRA".formatted(half, i))
                        .toList();
                var sums = complex.inverseDft(IntStream.range(0, 4)
                        .mapToObj(u -> complex.load(
                                u == 0 ? "parent" + half : "images%s + %d * PAIR".formatted(half, 2 * u - 2)))
                        .toList());
                complex.store(sums.getFirst(), cells.getFirst());
                for (int c = 1; c < 4; c++) {
                    var child = complex.times(sums.get(c), complex.factor("shift%d + x".formatted(c)));
                    complex.store(child, cells.get(Integer.reverse(c) >>> 30));
                }
            }
        });
    }

    void addRotated() {
        code.line("long bits = Double.doubleToRawLongBits(factor);");
        code.loop("POLYNOMIAL", "2 * VECTOR", () -> {
            for (String x : List.of("x", "x + VECTOR")) {
                String signed = code.broadcast("Double.longBitsToDouble(bits ^ (from + %s) >> 14 << 63)".formatted(x));
                for (String half : List.of("", " + WRAPPED")) {
                    String term = code.load("source + ((from + %s) & (POLYNOMIAL - 1))%s".formatted(x, half));
                    code.store(code.fma(signed, term, code.load("base + " + x + half)), "data + " + x + half);
                }
            }
        });
    }
}
