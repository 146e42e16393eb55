package dev.gyre.spi.scan;

import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.Leaf;
import dev.gyre.tfhe.scan.ScanProgram;
import java.util.List;

/**
 * A scan that has passed the gate on noise.
 *
 * @param planes what each of the program's planes holds
 * @param joined one for each of the program's joined tables
 * @param rowsInTotal the most rows that a total may hold, over all its places
 */
public record CompiledScan(
        ScanProgram program, List<Input> planes, List<JoinedInputs> joined, FieldLayout layout, int rowsInTotal) {
    /** A plane of a bit. The coarse one is the second that a public key gives it, at the scale 2^-13. */
    public record Input(ColumnBit bit, boolean coarse) {}

    /**
     * What the planes of a joined table hold, by its {@linkplain ScanJoins.PartnerColumn#stored stored} columns.
     *
     * @param table its place among the request's
     */
    public record JoinedInputs(int table, List<Input> planes) {}

    /**
     * The program for a file that the client key made, in a table whose other files are under the public key. That file
     * has no coarse planes, so each stands for the ordinary plane of its bit, raised further.
     */
    public ScanProgram programForOwnersFile() {
        List<Leaf> leaves = program.leaves().stream()
                .map(leaf ->
                        new Leaf(leaf.planes().stream().map(this::fromFinePlane).toList()))
                .toList();
        return new ScanProgram(
                program.planes(), leaves, program.registers(), program.outputs(), program.steps(), program.joined());
    }

    private Leaf.Raised fromFinePlane(Leaf.Raised term) {
        int further = planes.get(term.plane()).coarse() ? Planes.SCALE - Planes.COARSE_SCALE : 0;
        return new Leaf.Raised(term.plane(), term.raise() + further, term.negative());
    }
}
