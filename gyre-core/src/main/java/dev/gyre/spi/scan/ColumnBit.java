package dev.gyre.spi.scan;

/**
 * One bit of a column, which a block of rows has as a plane.
 *
 * @param column the caller's number for the column; negative for a {@linkplain ScanColumn#hidden hidden constant}
 * @param bit counted from the lowest, in two's complement; or {@link #PRESENT}
 * @param clear whether the server knows it
 */
public record ColumnBit(int column, int bit, boolean clear) {
    /** The bit that is set where the column is not NULL. */
    public static final int PRESENT = -1;

    boolean hidden() {
        return column < 0;
    }

    /** Its number among the hidden bits. */
    int hiddenNumber() {
        return ~column + bit;
    }
}
