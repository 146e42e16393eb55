package dev.gyre.spi.scan;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/**
 * What sorts the rows into cells.
 *
 * @param bits those of a row's cell number, lowest first; just enough for the cells
 * @param cells more than the number of any row that counts
 */
public record GroupingKey(List<RowCondition> bits, int cells) {
    /** The most values that a key may have, besides NULL. */
    public static final int MAX_VALUES = 1 << 16;

    /** A column's cells are numbered by its own low bits, so no row needs a comparison to find its cell. */
    public static GroupingKey of(ScanColumn column, boolean cellForNull) {
        int low = lowBits(column);
        List<RowCondition> bits = new ArrayList<>();
        for (int bit = 0; bit < low; bit++) bits.add(new RowCondition.Bit(column.bit(bit)));
        if (cellForNull) {
            bits.add(new RowCondition.Bit(column.bit(ColumnBit.PRESENT)).not());
            return new GroupingKey(bits, nullCell(column) + 1);
        }
        int last = cell(column, column.max());
        return new GroupingKey(bits, cell(column, column.min()) <= last ? last + 1 : 1 << low);
    }

    /**
     * The same for a column's value over 2^shift, rounded down, which must have more than two values. A quotient's cell is its
     * low bits, and that of NULL comes after all of those.
     */
    public static GroupingKey ofHighBits(ScanColumn column, int shift, boolean cellForNull) {
        int count = column.max()
                .shiftRight(shift)
                .subtract(column.min().shiftRight(shift))
                .bitLength();
        List<RowCondition> bits = new ArrayList<>();
        for (int bit = 0; bit < count; bit++) bits.add(new RowCondition.Bit(column.bit(shift + bit)));
        if (cellForNull) bits.add(new RowCondition.Bit(column.bit(ColumnBit.PRESENT)).not());
        return new GroupingKey(bits, (1 << count) + (cellForNull ? 1 : 0));
    }

    /** A cell for each of some conditions, of which one holds in every row that counts. */
    public static GroupingKey of(List<RowCondition> cases) {
        List<RowCondition> bits = new ArrayList<>();
        for (int weight = 1; weight < cases.size(); weight *= 2) {
            List<RowCondition> set = new ArrayList<>();
            for (int cell = 0; cell < cases.size(); cell++) {
                if ((cell & weight) != 0) set.add(cases.get(cell));
            }
            bits.add(RowCondition.any(set));
        }
        return new GroupingKey(bits, cases.size());
    }

    /** The cell of a value in a column's key. */
    public static int cell(ScanColumn column, BigInteger value) {
        return value.intValue() & (nullCell(column) - 1);
    }

    /** The cell of NULL in a column's key. */
    public static int nullCell(ScanColumn column) {
        return 1 << lowBits(column);
    }

    private static int lowBits(ScanColumn column) {
        BigInteger span = column.max().subtract(column.min());
        if (span.compareTo(BigInteger.valueOf(MAX_VALUES)) >= 0) {
            throw new Unscannable("it would tell " + span.add(BigInteger.ONE)
                    + " values of a column apart, and the limit is " + MAX_VALUES);
        }
        return span.bitLength();
    }
}
