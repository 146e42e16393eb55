import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Complex arithmetic on vectors, emitted as straight-line code. */
record ComplexCode(Code code) {
    /** A vector of real parts and one of imaginary parts. In memory, a slot: the first, then the second. */
    record Complex(String re, String im) {}

    /** A root of unity. It holds -sin too, because C2 has no fused multiply-subtract. */
    record Twiddle(String cos, String sin, String minusSin) {
        Twiddle conjugate() {
            return new Twiddle(cos, minusSin, sin);
        }
    }

    Complex load(String address) {
        return new Complex(code.load(address), code.load(address + " + VECTOR"));
    }

    void store(Complex x, String address) {
        code.store(x.re, address);
        code.store(x.im, address + " + VECTOR");
    }

    Twiddle twiddle(String table, int index) {
        String at = "%s + %d * TWIDDLE".formatted(table, index);
        return new Twiddle(code.load(at), code.load(at + " + VECTOR"), code.load(at + " + 2 * VECTOR"));
    }

    /** The same with one load fewer, for the largest kernels: a load costs C1 ten times what a negation does. */
    Twiddle leanTwiddle(String table, int index) {
        return factor("%s + %d * TWIDDLE".formatted(table, index));
    }

    /** Any slot, ready to multiply others. */
    Twiddle factor(String address) {
        Complex w = load(address);
        return new Twiddle(w.re, w.im, code.neg(w.im));
    }

    Complex add(Complex a, Complex b) {
        return new Complex(code.add(a.re, b.re), code.add(a.im, b.im));
    }

    Complex sub(Complex a, Complex b) {
        return new Complex(code.sub(a.re, b.re), code.sub(a.im, b.im));
    }

    Complex times(Complex x, Twiddle w) {
        return new Complex(
                code.fma(x.im, w.minusSin, code.mul(x.re, w.cos)), code.fma(x.re, w.sin, code.mul(x.im, w.cos)));
    }

    /** x * w + c. */
    Complex timesPlus(Complex x, Twiddle w, Complex c) {
        return new Complex(
                code.fma(x.im, w.minusSin, code.fma(x.re, w.cos, c.re)),
                code.fma(x.re, w.sin, code.fma(x.im, w.cos, c.im)));
    }

    /** Adds w * x to the variables of a sum that a loop carries. Only w needs registers. */
    void addProduct(Complex sum, Twiddle w, Complex x) {
        code.line("%s = %s;", sum.re, code.fma(w.cos, x.re, sum.re));
        code.line("%s = %s;", sum.im, code.fma(w.sin, x.re, sum.im));
        code.line("%s = %s;", sum.re, code.fma(w.minusSin, x.im, sum.re));
        code.line("%s = %s;", sum.im, code.fma(w.cos, x.im, sum.im));
    }

    /** u * g + v * h. */
    Complex dot(Complex u, Complex g, Complex v, Complex h) {
        String re = code.sub(code.fma(v.re, h.re, code.mul(u.re, g.re)), code.fma(v.im, h.im, code.mul(u.im, g.im)));
        String im = code.fma(v.im, h.re, code.fma(v.re, h.im, code.fma(u.im, g.re, code.mul(u.re, g.im))));
        return new Complex(re, im);
    }

    /** Lane c moves to lane c + by. Doubles move as pairs of ints: x86 has no intrinsic for two lanes of doubles. */
    Complex rotate(Complex x, int by) {
        String format = "%s.reinterpretAsInts().rearrange(ROTATE_%d).reinterpretAsDoubles()";
        return by == 0 ? x : new Complex(code.let(format, x.re, by), code.let(format, x.im, by));
    }

    /** Output f is the sum over k of x[k] exp(2 pi i k f / size), for a size of up to 8. */
    List<Complex> dft(List<Complex> x) {
        int half = x.size() / 2;
        if (half == 0) return x;
        List<Complex> even = dft(everyOther(x, 0)), odd = dft(everyOther(x, 1));
        List<Complex> y = new ArrayList<>(x);
        for (int f = 0; f < half; f++) {
            List<Complex> pair = butterfly(even.get(f), odd.get(f), 4 * f / half);
            y.set(f, pair.getFirst());
            y.set(f + half, pair.getLast());
        }
        return y;
    }

    /** The conjugate of {@link #dft}: its inverse, times the size. */
    List<Complex> inverseDft(List<Complex> y) {
        List<Complex> x = dft(y);
        return IntStream.range(0, x.size())
                .mapToObj(k -> x.get(-k & x.size() - 1))
                .toList();
    }

    /** e + w o and e - w o, for w = exp(2 pi i eighths / 8). The odd eighths need the vectors plus and minus. */
    private List<Complex> butterfly(Complex e, Complex o, int eighths) {
        if (eighths == 0) return List.of(add(e, o), sub(e, o));
        if (eighths == 2) {
            return List.of(
                    new Complex(code.sub(e.re, o.im), code.add(e.im, o.re)),
                    new Complex(code.add(e.re, o.im), code.sub(e.im, o.re)));
        }
        // o (1 + i) = d + i s and o (i - 1) = -s + i d; plus and minus hold the remaining factor, 1 / sqrt 2.
        String d = code.sub(o.re, o.im), s = code.add(o.re, o.im);
        if (eighths == 1) {
            return List.of(
                    new Complex(code.fma(d, "plus", e.re), code.fma(s, "plus", e.im)),
                    new Complex(code.fma(d, "minus", e.re), code.fma(s, "minus", e.im)));
        }
        return List.of(
                new Complex(code.fma(s, "minus", e.re), code.fma(d, "plus", e.im)),
                new Complex(code.fma(s, "plus", e.re), code.fma(d, "minus", e.im)));
    }

    private static List<Complex> everyOther(List<Complex> x, int first) {
        return IntStream.range(0, x.size() / 2)
                .mapToObj(k -> x.get(2 * k + first))
                .toList();
    }
}
