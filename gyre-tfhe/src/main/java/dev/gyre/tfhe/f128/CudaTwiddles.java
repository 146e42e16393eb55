package dev.gyre.tfhe.f128;

import dev.gyre.runtime.CudaStream;
import dev.gyre.runtime.Lease;
import dev.gyre.runtime.Span;

/** The table that {@code Transform} in fft128.cuh reads, resident in a GPU's cache. */
public record CudaTwiddles(Span<Double> table) {
    private record Id(PolynomialSize size) {}

    public static Lease<CudaTwiddles> lease(CudaStream stream, PolynomialSize size) {
        return stream.device()
                .cache()
                .lease(
                        new Id(size),
                        CudaTwiddles.class,
                        stream,
                        home -> new CudaTwiddles(home.upload(Span.of(compute(size)))));
    }

    private static double[] compute(PolynomialSize size) {
        int points = size.points();
        double[] table = new double[6 * points];
        if (size.logPoints() % 2 == 0) {
            splitInFour(size, table, 1, points);
        } else {
            store(size, table, 1, 1, points / 2);
            splitInFour(size, table, 2, points / 2);
            splitInFour(size, table, 3, points / 2 + size.coefficients());
        }
        return table;
    }

    /** Factor f is X^L - exp(i pi exponent / N), and splits into the factors 4f to 4f + 3. */
    private static void splitInFour(PolynomialSize size, double[] table, int factor, int exponent) {
        if (factor >= size.points() / 2) {
            return;
        }
        for (int power = 1; power <= 3; power++) {
            store(size, table, factor, power, exponent / 4);
        }
        for (int child = 0; child < 4; child++) {
            splitInFour(size, table, 4 * factor + child, exponent / 4 + child * size.points());
        }
    }

    private static void store(PolynomialSize size, double[] table, int factor, int power, int exponent) {
        double[] root = Roots.power(size, power * exponent);
        int at = 2 * ((power - 1) * size.points() + factor);
        System.arraycopy(root, 0, table, at, 2);
        System.arraycopy(root, 2, table, at + size.points(), 2);
    }
}
