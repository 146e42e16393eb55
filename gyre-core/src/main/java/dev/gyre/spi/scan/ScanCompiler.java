package dev.gyre.spi.scan;

import dev.gyre.internal.scan.ScanNoise;
import dev.gyre.spi.scan.ScanAssembler.Assembly;
import dev.gyre.spi.scan.ScanAssembler.Digits;
import dev.gyre.spi.scan.ScanAssembler.Precision;
import dev.gyre.tfhe.scan.Gadget;
import dev.gyre.tfhe.scan.PowerSums;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.ScanStep;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Compiles a request at the precision that costs least. Fewer gadget levels and wider digits mean fewer leaves and more
 * noise, and more noise means fewer rows in a total, and so more totals. Costs are in units of one leaf's expansion.
 */
public final class ScanCompiler {
    private static final double PRODUCT = 0.7;
    private static final double LEVEL = 0.35;
    private static final double LEAF_READ = 0.1;

    /** Rounding, storing and decoding a total, and sending its 7 KB at 100 Mbit/s, against the leaves of a GPU. */
    private static final double STORED_TOTAL = 6_000;

    /** A join is made at the server so that little travels, so its totals count so many times. */
    private static final double JOINED_TOTAL = 4;

    /** One bootstrap to read a bit of a field, and about one more to merge it. */
    private static final double BIT_AS_BLOCK = 1_500;

    /** Searching takes about as long as a CPU does to scan so many rows, which is felt if the program is long. */
    private static final int ROWS_A_SEARCH = 64, LONG_PROGRAM = 256;

    /** Refining a factor takes about as long as a CPU does to scan so many rows, for each step of the program. */
    private static final int ROWS_A_REFINEMENT = 100;

    /** The most ciphertexts that stand for one total, and the rows in a total below which more than one is tried. */
    private static final int MAX_PARTS = 64, FEW_ROWS = 200;

    // Each list goes from the least noise to the fewest leaves.
    private static final List<Gadget> GADGETS =
            List.of(Gadget.of(6, 12, 18, 23), Gadget.of(7, 13, 20), Gadget.of(9, 18));
    private static final List<Gadget> FIRST_GADGETS =
            List.of(Gadget.of(6, 13, 20, 26), Gadget.of(9, 18, 26), Gadget.of(13, 26));
    private static final List<Integer> FIRST_DIGITS = List.of(1, 2, 4, 6, 8);
    private static final List<Integer> LATER_DIGITS = List.of(1, 2, 4);
    private static final List<List<?>> SETTINGS = List.of(GADGETS, FIRST_GADGETS, FIRST_DIGITS, GADGETS, LATER_DIGITS);

    /** @param rows the most that a total would hold; 0 if it is too noisy */
    private record Trial(Precision precision, Assembly assembly, int rows, double cost) {}

    private final ScanRequest request;
    private final int rowsWanted;
    private final FieldLayout layout;
    private final ScanAssembler assembler;
    private final Map<Precision, Trial> trials = new HashMap<>();

    /** What a list of totals costs if its power sums leave in its place; 0 if they do not. */
    private final double sumsCost;

    private ScanCompiler(ScanRequest request, int rowsInTotal, int parts, double sumsCost) {
        FieldPacker packer = new FieldPacker(request, request.rowByRow() ? 1 : rowsInTotal, parts);
        this.request = request;
        this.layout = packer.layout();
        this.rowsWanted = request.rowByRow()
                ? Math.min(rowsInTotal, layout.places() * (sumsCost > 0 ? PowerSums.MAX_TOTALS : 1))
                : rowsInTotal;
        this.assembler = new ScanAssembler(packer.graph(), layout.outputs() * parts, request);
        this.sumsCost = sumsCost;
    }

    /** Throws {@link Unscannable} if the request is too large, or too noisy at every precision. */
    public static CompiledScan compile(ScanRequest request) {
        return compile(request, 0);
    }

    /**
     * The same, for rows that go side by side into lists of totals, of which {@link PowerSums} are taken. The outcome's
     * rows in a total are those of a whole list, whose sums may be stored short.
     *
     * @param sumsCost what one list's sums are worth, in leaves
     */
    public static CompiledScan compile(ScanRequest request, double sumsCost) {
        int rows = Math.clamp(request.rows(), 1, request.rowsInTotal());
        ScanCompiler compiler = new ScanCompiler(request, rows, 1, sumsCost);
        Trial best = compiler.cheapest();
        for (int parts = 4; parts <= MAX_PARTS && compiler.mayGainFromParts(best); parts *= 2) {
            ScanCompiler divided;
            try {
                divided = new ScanCompiler(request, rows, parts, 0);
            } catch (Unscannable _) {
                break;
            }
            Trial trial = divided.cheapest();
            if (best.rows() > 0 && trial.cost() >= best.cost()) break;
            compiler = divided;
            best = trial;
        }
        if (best.rows() == 0) throw new Unscannable("its products would be too noisy to decrypt");
        best = compiler.refined(best);
        if (!request.rowByRow() && best.rows() <= compiler.rowsWanted / 2) {
            // Fields for fewer rows are narrower, and may fill fewer accumulators.
            ScanCompiler narrower = new ScanCompiler(request, best.rows(), compiler.layout.parts(), 0);
            Trial trial = narrower.trial(best.precision());
            if (trial.cost() <= best.cost()) return narrower.result(trial);
        }
        return compiler.result(best);
    }

    /** What a program costs for one row, in leaves. A partner's count as the row's own, though where they lie matters. */
    public static double cost(ScanProgram program) {
        return program.leaves().size() + program.joinedLeaves() + productsCost(program);
    }

    /** The same without the leaves' expansion. */
    public static double productsCost(ScanProgram program) {
        double cost = 0;
        for (ScanStep step : program.steps()) {
            if (step instanceof ScanStep.Product product) {
                cost += PRODUCT
                        + product.gadget().levels()
                                * (LEVEL + LEAF_READ * product.by().size());
            }
        }
        return cost;
    }

    /** Only the key holder can add parts up, so blocks cannot be made of them. */
    private boolean mayGainFromParts(Trial best) {
        return best.rows() < Math.min(rowsWanted, FEW_ROWS)
                && sumsCost == 0
                && !request.asBlocks()
                && assembler.factors().contains(false);
    }

    private CompiledScan result(Trial trial) {
        return result(trial.assembly(), trial.rows());
    }

    private CompiledScan result(Assembly assembly, int rows) {
        return new CompiledScan(assembly.program(), assembly.planes(), assembly.joined(), layout, rows);
    }

    /** Starts from a precision that suits most queries, or else from the safest, and changes one setting at a time. */
    private Trial cheapest() {
        // A partner's leaves weigh far more in a total, so its factors want narrow digits.
        int[] choice = request.joins().columns().isEmpty() ? new int[] {1, 1, 2, 1, 0} : new int[] {1, 1, 2, 0, 1};
        if (trial(choice).rows() == 0) choice = new int[SETTINGS.size()];
        boolean worthIt = request.rows() >= ROWS_A_SEARCH
                || trial(choice).assembly().program().steps().size() < LONG_PROGRAM;
        for (boolean improved = worthIt; improved; ) {
            improved = false;
            for (int setting = 0; setting < choice.length; setting++) {
                for (int step : new int[] {1, -1}) {
                    int[] other = choice.clone();
                    for (other[setting] += step;
                            other[setting] >= 0
                                    && other[setting] < SETTINGS.get(setting).size();
                            other[setting] += step) {
                        double gain = trial(choice).cost() - trial(other).cost();
                        if (gain < 0) break;
                        if (gain > 0) {
                            choice = other.clone();
                            improved = true;
                        }
                    }
                }
            }
        }
        return trial(choice);
    }

    /**
     * Gives factors settings of their own, the one that gains most first. A factor whose product is multiplied no further
     * can be much coarser than one whose noise later factors amplify.
     */
    private Trial refined(Trial start) {
        List<Boolean> factors = assembler.factors();
        int steps = start.assembly().program().steps().size();
        if (request.rows() < (long) ROWS_A_REFINEMENT * factors.size() * steps) return start;
        for (Trial best = start; ; start = best) {
            for (int factor = 0; factor < factors.size(); factor++) {
                for (Gadget gadget : factors.get(factor) ? FIRST_GADGETS : GADGETS) {
                    for (int bits : factors.get(factor) ? FIRST_DIGITS : LATER_DIGITS) {
                        Precision other = start.precision().with(factor, new Digits(gadget, bits));
                        // Bounding the noise is the dear part, and is skipped where no bound could make a gain.
                        double least = cost(assembler.assemble(other).program()) + closingCost() / rowsWanted;
                        if (least < best.cost() && trial(other).cost() < best.cost()) best = trial(other);
                    }
                }
            }
            if (best.cost() == start.cost()) return best;
        }
    }

    private Trial trial(int[] choice) {
        return trial(new Precision(
                GADGETS.get(choice[0]),
                new Digits(FIRST_GADGETS.get(choice[1]), FIRST_DIGITS.get(choice[2])),
                new Digits(GADGETS.get(choice[3]), LATER_DIGITS.get(choice[4])),
                Map.of()));
    }

    private Trial trial(Precision precision) {
        return trials.computeIfAbsent(precision, _ -> {
            Assembly assembly = assembler.assemble(precision);
            Set<Integer> clear = new HashSet<>();
            for (int plane = 0; plane < assembly.planes().size(); plane++) {
                if (assembly.planes().get(plane).bit().clear()) clear.add(plane);
            }
            // No set of totals is empty, so there are no more sets than rows.
            long totals = Math.multiplyExact(
                    Math.max(1, request.rows()), (long) assembly.program().outputs() * request.scans());
            Set<Integer> publicTables = IntStream.range(0, assembly.joined().size())
                    .filter(table -> request.joins()
                            .tables()
                            .get(assembly.joined().get(table).table())
                            .publicPlanes())
                    .boxed()
                    .collect(Collectors.toSet());
            int repeats = request.joins().repeats();
            var setting = new ScanNoise.Setting(
                    request.publicPlanes(), publicTables, clear, repeats, totals, request.asBlocks());
            ScanNoise noise = ScanNoise.of(assembly.program(), setting);
            int rows = (int) Math.min(rowsWanted, sumsCost > 0 ? noise.mostRowsIfShort() : noise.mostRows());
            if (request.publicPlanes() && rows > 0) {
                ScanProgram owners = result(assembly, rows).programForOwnersFile();
                var own = new ScanNoise.Setting(false, publicTables, clear, repeats, totals, request.asBlocks());
                rows = (int) Math.min(rows, ScanNoise.of(owners, own).mostRows());
            }
            return new Trial(precision, assembly, rows, cost(assembly.program()) + closingCost() / rows);
        });
    }

    private double closingCost() {
        double stored = STORED_TOTAL * (request.joins().columns().isEmpty() ? 1 : JOINED_TOTAL);
        return layout.outputs()
                * layout.parts()
                * (sumsCost + stored + (request.asBlocks() ? layout.span() * BIT_AS_BLOCK : 0));
    }
}
