package dev.gyre.spi.scan;

import java.math.BigInteger;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** A constant plus whole multiples of columns. */
public record ColumnSum(Map<ScanColumn, BigInteger> multiples, BigInteger constant) {
    public static ColumnSum of(BigInteger constant) {
        return new ColumnSum(Map.of(), constant);
    }

    public static ColumnSum of(ScanColumn column) {
        return new ColumnSum(Map.of(column, BigInteger.ONE), BigInteger.ZERO);
    }

    public boolean isConstant() {
        return multiples.isEmpty();
    }

    public ColumnSum plus(ColumnSum other) {
        Map<ScanColumn, BigInteger> sum = new LinkedHashMap<>(multiples);
        other.multiples.forEach((column, multiple) -> sum.merge(column, multiple, BigInteger::add));
        sum.values().removeIf(multiple -> multiple.signum() == 0);
        return new ColumnSum(Collections.unmodifiableMap(sum), constant.add(other.constant));
    }

    public ColumnSum minus(ColumnSum other) {
        return plus(other.times(BigInteger.ONE.negate()));
    }

    public ColumnSum times(BigInteger factor) {
        Map<ScanColumn, BigInteger> product = new LinkedHashMap<>();
        if (factor.signum() != 0)
            multiples.forEach((column, multiple) -> product.put(column, multiple.multiply(factor)));
        return new ColumnSum(Collections.unmodifiableMap(product), constant.multiply(factor));
    }

    public BigInteger min() {
        BigInteger min = constant;
        for (var term : multiples.entrySet()) {
            ScanColumn column = term.getKey();
            min = min.add(term.getValue().multiply(term.getValue().signum() > 0 ? column.min() : column.max()));
        }
        return min;
    }

    public BigInteger max() {
        return times(BigInteger.ONE.negate()).min().negate();
    }
}
