package dev.gyre.sql.query.expr;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;

/**
 * An exact quotient, as the key holder holds one until it is shown. The denominator is positive. Fractions of equal value
 * are equal, though they are not reduced: a sum of many has millions of digits, whose common divisor is slow to find.
 */
public record Fraction(BigInteger numerator, BigInteger denominator) implements Comparable<Fraction> {
    /** A quotient below this would show too few of its digits in six places. */
    private static final BigDecimal SMALL = new BigDecimal("0.001");

    private static final MathContext LEADING_DIGITS = new MathContext(6, RoundingMode.HALF_UP);

    static Fraction of(BigInteger numerator, BigInteger denominator) {
        return new Fraction(denominator.signum() < 0 ? numerator.negate() : numerator, denominator.abs());
    }

    /** The sum of one or more, added in halves so that the long numbers meet last. */
    public static Fraction sum(List<Fraction> terms) {
        int half = terms.size() / 2;
        if (half == 0) {
            return terms.getFirst();
        }
        Fraction a = sum(terms.subList(0, half));
        Fraction b = sum(terms.subList(half, terms.size()));
        return new Fraction(
                a.numerator.multiply(b.denominator).add(b.numerator.multiply(a.denominator)),
                a.denominator.multiply(b.denominator));
    }

    /** Rounded half up to so many places or, if it is small and that shows more, to six significant digits. */
    public BigDecimal round(int places) {
        // Cutting digits off never changes a half-up rounding at an earlier place.
        int leadingZeros = Math.max(0, denominator.bitLength() - numerator.bitLength()) / 3 + 1;
        int scale = places + LEADING_DIGITS.getPrecision() + (numerator.signum() == 0 ? 0 : leadingZeros) + 1;
        BigDecimal cut =
                new BigDecimal(numerator.multiply(BigInteger.TEN.pow(scale)).divide(denominator), scale);
        BigDecimal leading = cut.round(LEADING_DIGITS).stripTrailingZeros();
        return cut.abs().compareTo(SMALL) < 0 && leading.scale() > places
                ? leading
                : cut.setScale(places, RoundingMode.HALF_UP);
    }

    @Override
    public int compareTo(Fraction other) {
        return numerator.multiply(other.denominator).compareTo(other.numerator.multiply(denominator));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Fraction fraction && compareTo(fraction) == 0;
    }

    @Override
    public int hashCode() {
        return numerator.shiftLeft(Long.SIZE).divide(denominator).hashCode();
    }
}
