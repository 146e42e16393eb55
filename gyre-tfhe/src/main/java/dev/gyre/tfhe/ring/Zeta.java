package dev.gyre.tfhe.ring;

import static dev.gyre.tfhe.ring.Ring.N;

/** Powers of z = exp(i pi / N). A root of unity is named by its exponent. */
public final class Zeta {
    private static final double[] CIRCLE = new double[4 * N];

    static {
        for (int exponent = 0; exponent < 2 * N; exponent++) {
            CIRCLE[2 * exponent] = exactCos(exponent);
            CIRCLE[2 * exponent + 1] = exactCos(exponent - N / 2);
        }
    }

    private Zeta() {}

    public static double cos(int exponent) {
        return CIRCLE[(2 * exponent) & (4 * N - 1)];
    }

    public static double sin(int exponent) {
        return CIRCLE[(2 * exponent + 1) & (4 * N - 1)];
    }

    /**
     * The r for which block number {@code block}, after {@code passes} radix-4 passes, is a residue modulo X^size - z^r.
     * A real polynomial modulo X^N + 1 starts as a complex one modulo X^(N/2) - i, and each pass takes fourth roots.
     */
    public static int modulus(int passes, int block) {
        return passes == 0 ? N / 2 : modulus(passes - 1, block / 4) / 4 + block % 4 * (N / 2);
    }

    /** Reduces to the first octant before multiplying by pi: any error here becomes noise in ciphertexts. */
    private static double exactCos(int exponent) {
        int angle = Math.abs(((exponent + N) & (2 * N - 1)) - N);
        if (angle > N / 2) return -exactCos(N - angle);
        return angle > N / 4 ? StrictMath.sin(Math.PI * (N / 2.0 - angle) / N) : StrictMath.cos(Math.PI * angle / N);
    }
}
