package dev.gyre.tfhe.f128;

import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * {@link ScalarArithmetic} on vectors. The loops are flat on purpose: a vector that crosses a call which the compiler
 * declines to inline is boxed, at twenty times the cost.
 */
final class VectorArithmetic implements Arithmetic {
    private static final VectorSpecies<Double> SPECIES =
            DoubleVector.SPECIES_PREFERRED.length() > WIDTH ? DoubleVector.SPECIES_512 : DoubleVector.SPECIES_PREFERRED;
    private static final int LANES = SPECIES.length();

    @Override
    public void multiply(double[] x, double[] factors, int tail) {
        int block = x.length / (factors.length / GROUP);
        for (int end = block, factor = 0; factor < factors.length; end += block, factor += GROUP) {
            for (int lane = 0; lane < WIDTH; lane += LANES) {
                multiplyRun(x, end - tail + lane, end, factors, factor + lane);
            }
        }
    }

    /** (a + ib)(c + id), for one vector in each group. */
    private static void multiplyRun(double[] x, int start, int end, double[] w, int from) {
        DoubleVector c = fromArray(SPECIES, w, from);
        DoubleVector cLow = fromArray(SPECIES, w, from + LOW);
        DoubleVector d = fromArray(SPECIES, w, from + IMAGINARY);
        DoubleVector dLow = fromArray(SPECIES, w, from + IMAGINARY + LOW);
        for (int at = start; at < end; at += GROUP) {
            DoubleVector a = fromArray(SPECIES, x, at);
            DoubleVector aLow = fromArray(SPECIES, x, at + LOW);
            DoubleVector b = fromArray(SPECIES, x, at + IMAGINARY);
            DoubleVector bLow = fromArray(SPECIES, x, at + IMAGINARY + LOW);

            DoubleVector ac = a.mul(c);
            DoubleVector bd = b.mul(d);
            DoubleVector acLow = aLow.fma(c, a.fma(cLow, a.fma(c, ac.neg())));
            DoubleVector bdLow = bLow.fma(d, b.fma(dLow, b.fma(d, bd.neg())));
            DoubleVector re = ac.sub(bd);
            DoubleVector reKept = re.sub(ac);
            re.intoArray(x, at);
            ac.sub(re.sub(reKept)).sub(bd.add(reKept)).add(acLow.sub(bdLow)).intoArray(x, at + LOW);

            DoubleVector ad = a.mul(d);
            DoubleVector bc = b.mul(c);
            DoubleVector adLow = aLow.fma(d, a.fma(dLow, a.fma(d, ad.neg())));
            DoubleVector bcLow = bLow.fma(c, b.fma(cLow, b.fma(c, bc.neg())));
            DoubleVector im = ad.add(bc);
            DoubleVector imKept = im.sub(ad);
            im.intoArray(x, at + IMAGINARY);
            ad.sub(im.sub(imKept)).add(bc.sub(imKept)).add(adLow.add(bcLow)).intoArray(x, at + IMAGINARY + LOW);
        }
    }

    @Override
    public void sumsAndDifferences(double[] x, int half) {
        for (int i = 0; i < x.length / 4; i += LANES) {
            int inFirstHalves = highPart(i);
            int at = inFirstHalves + (inFirstHalves & -half);
            DoubleVector a = fromArray(SPECIES, x, at);
            DoubleVector aLow = fromArray(SPECIES, x, at + LOW);
            DoubleVector b = fromArray(SPECIES, x, at + half);
            DoubleVector bLow = fromArray(SPECIES, x, at + half + LOW);

            DoubleVector sum = a.add(b);
            DoubleVector sumKept = sum.sub(a);
            sum.intoArray(x, at);
            a.sub(sum.sub(sumKept)).add(b.sub(sumKept)).add(aLow.add(bLow)).intoArray(x, at + LOW);

            DoubleVector difference = a.sub(b);
            DoubleVector kept = difference.sub(a);
            difference.intoArray(x, at + half);
            a.sub(difference.sub(kept)).sub(b.add(kept)).add(aLow.sub(bLow)).intoArray(x, at + half + LOW);
        }
    }

    @Override
    public void add(double[] sum, double[] term) {
        for (int i = 0; i < sum.length / 2; i += LANES) {
            int at = highPart(i);
            DoubleVector a = fromArray(SPECIES, sum, at);
            DoubleVector b = fromArray(SPECIES, term, at);
            DoubleVector lows = fromArray(SPECIES, sum, at + LOW).add(fromArray(SPECIES, term, at + LOW));
            DoubleVector high = a.add(b);
            DoubleVector kept = high.sub(a);
            high.intoArray(sum, at);
            a.sub(high.sub(kept)).add(b.sub(kept)).add(lows).intoArray(sum, at + LOW);
        }
    }

    /** Where real number i starts, counting imaginary parts as real numbers too. */
    private static int highPart(int i) {
        return i + (i & -WIDTH);
    }
}
