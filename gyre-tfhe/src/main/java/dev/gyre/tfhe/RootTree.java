package dev.gyre.tfhe;

/**
 * The twiddles of a negacyclic FFT that needs no twist and no reordering.
 *
 * <p>A real polynomial modulo X^N + 1 is determined by its remainder modulo X^(N/2) - i, whose real and imaginary parts
 * are its two halves. That modulus is node 1 of a binary tree. Node t splits X^m - r^2 into X^(m/2) - r and X^(m/2) + r,
 * which are nodes 2t and 2t + 1. The root r of a node does not depend on N.
 */
public final class RootTree {
    private static final double[] COS = new double[GlweShape.MAX_POLYNOMIAL_SIZE / 2];
    private static final double[] SIN = new double[COS.length];

    static {
        double[] halfTurns = new double[COS.length];
        for (int t = 1; t < COS.length; t++) {
            halfTurns[t] = t == 1 ? 0.25 : (halfTurns[t / 2] + t % 2) / 2;
            COS[t] = Math.cos(Math.PI * halfTurns[t]);
            SIN[t] = Math.sin(Math.PI * halfTurns[t]);
        }
    }

    private RootTree() {}

    public static double cos(int node) {
        return COS[node];
    }

    public static double sin(int node) {
        return SIN[node];
    }
}
