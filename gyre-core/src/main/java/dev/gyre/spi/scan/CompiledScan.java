package dev.gyre.spi.scan;

import dev.gyre.tfhe.scan.ScanProgram;
import java.util.List;

/**
 * A scan that has passed the gate on noise.
 *
 * @param planes what each of the program's planes holds
 * @param rowsInTotal the most rows that a total may hold, over all its places
 */
public record CompiledScan(ScanProgram program, List<Input> planes, FieldLayout layout, int rowsInTotal) {
    /** A plane of a bit. The coarse one is the second that a public key gives it, at the scale 2^-13. */
    public record Input(ColumnBit bit, boolean coarse) {}
}
