package dev.gyre.internal.scan;

import static dev.gyre.tfhe.ring.Ring.N;

import dev.gyre.tfhe.scan.FieldKernels;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.Total;
import java.util.EnumSet;
import java.util.Set;

/**
 * The gate on a scan's noise: how many rows a total may hold, whatever the data, if all the totals of a query together
 * may be wrong with probability 2^-128. cryptography.md derives it, and states its model.
 *
 * <p>What must stay small is each digit of a stored total, or each coefficient of one that is turned into blocks.
 *
 * @param variance the most that one row adds to the variance of any of those
 * @param bias the most that one row adds to its mean
 * @param shared the most of a row's variance that one Gaussian carries, of those that all rows may get from a partner
 * @param inStep whether rows that share a partner may have one and the same noise
 */
public record ScanNoise(Setting setting, double variance, double bias, double shared, boolean inStep) {
    /**
     * What the noise depends on besides the program.
     *
     * @param publicPlanes whether the rows' own encrypted planes were made with a public key
     * @param publicTables the program's joined tables of which that is so
     * @param clearPlanes the program's planes that the server makes from clear values
     * @param repeats how often one stored row may enter one total; each time counts as a row
     * @param totals at least as many as the query will have
     * @param asBlocks whether totals are turned into blocks
     */
    public record Setting(
            boolean publicPlanes,
            Set<Integer> publicTables,
            Set<Integer> clearPlanes,
            int repeats,
            long totals,
            boolean asBlocks) {}

    private static final int FAILURE_BITS = 128;

    /** What rounding a total to its stored form adds to a coefficient's variance. */
    private static final double STORED = Math.scalb(RowNoise.PHASE / 12, -2 * Total.STORED_BITS);

    public static ScanNoise of(ScanProgram program, Setting setting) {
        return of(program, setting, EnumSet.allOf(NoiseSource.class));
    }

    /** Tests leave sources out, to show that their measurements would notice. */
    static ScanNoise of(ScanProgram program, Setting setting, Set<NoiseSource> sources) {
        PartnerNoise partners = new PartnerNoise(program);
        double variance = 0, bias = 0, shared = 0;
        for (RowNoise.Noise output : new RowNoise(program, setting, sources).outputs()) {
            ArcVariance read =
                    setting.asBlocks ? output.variance() : output.variance().times(ArcVariance.TO_DIGITS);
            variance = Math.max(variance, read.mean());
            shared = Math.max(
                    shared,
                    partners.peak(output.variance().shares()) * (setting.asBlocks ? 1 : ArcVariance.TO_DIGITS.mean()));
            bias = Math.max(bias, output.bias().largest());
        }
        // A row that enters k times adds k^2 times its variance.
        boolean inStep = !program.joined().isEmpty() && !partners.masksAreOwn(setting.clearPlanes);
        return new ScanNoise(setting, variance * setting.repeats, bias, shared * setting.repeats, inStep);
    }

    /** The most rows that one total may hold; 0 if the program is too noisy for any. */
    public long mostRows() {
        return mostRows(STORED);
    }

    /** The same, for a total that is {@linkplain Total#shortened stored short}. */
    public long mostRowsIfShort() {
        return mostRows(
                (Math.scalb(RowNoise.PHASE, -2 * Total.SHORT_MASK_BITS) + Math.scalb(1.0, -2 * Total.SHORT_BODY_BITS))
                        / 12);
    }

    private long mostRows(double stored) {
        long most = 0;
        for (long step = 1L << 30; step > 0; step >>= 1) {
            if (error(most + step, stored) < (setting.asBlocks ? FieldKernels.MARGIN : 0.5)) most += step;
        }
        return most;
    }

    /**
     * The error that no total of so many rows reaches. Noise is a sum of products of two Gaussians, whose tails are
     * heavier than a Gaussian's. As no one leaf's noise carries more than a row's variance, they are within those of a
     * Gaussian with sigmas^2 more rows. A partner's leaf carries its share of every row. Rows that are in step are bounded one by one.
     */
    private double error(long rows, double stored) {
        double sigmasSquared = 2 * (FAILURE_BITS * Math.log(2) + Math.log(2.0 * N * setting.totals));
        double closing = setting.asBlocks ? stored + FieldKernels.ADDED_VARIANCE : 5 * stored;
        double spread = inStep
                ? variance * (1 + sigmasSquared) * rows * rows
                : variance * (rows + sigmasSquared * setting.repeats) + sigmasSquared * shared * rows;
        return bias * rows + Math.sqrt(sigmasSquared * (spread + closing));
    }
}
