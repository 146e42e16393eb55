package dev.gyre.internal.scan;

import static dev.gyre.internal.scan.NoiseSource.BIAS;
import static dev.gyre.internal.scan.NoiseSource.LEAF;
import static dev.gyre.internal.scan.NoiseSource.LEAF_PEAK;
import static dev.gyre.internal.scan.NoiseSource.PUBLIC_PLANE;
import static dev.gyre.internal.scan.NoiseSource.RELINEARISATION;
import static dev.gyre.internal.scan.NoiseSource.ROUNDING;
import static dev.gyre.internal.scan.NoiseSource.TRANSFORM;
import static dev.gyre.tfhe.ring.Ring.N;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gyre.internal.scan.NoiseTrial.Errors;
import dev.gyre.internal.scan.NoiseTrial.Ratios;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.runtime.Stream;
import dev.gyre.spi.scan.ColumnBit;
import dev.gyre.spi.scan.ColumnSum;
import dev.gyre.spi.scan.RowCondition;
import dev.gyre.spi.scan.RowMeasure;
import dev.gyre.spi.scan.ScanColumn;
import dev.gyre.spi.scan.ScanCompiler;
import dev.gyre.spi.scan.ScanJoins;
import dev.gyre.spi.scan.ScanRequest;
import dev.gyre.tfhe.cpu.HostScanKernels;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.scan.Gadget;
import dev.gyre.tfhe.scan.Leaf;
import dev.gyre.tfhe.scan.LinearForm;
import dev.gyre.tfhe.scan.ScanKernels;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.ScanPrograms;
import dev.gyre.tfhe.scan.ScanStep;
import dev.gyre.tfhe.scan.ScanTestKeys;
import dev.gyre.tfhe.scan.Selector;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The true errors of totals, under real keys, against the bound. Each trial is made for one or two of the bound's terms,
 * and must also show that the bound would be too small without them.
 */
class ScanNoiseTest {
    private static final Gadget USUAL = Gadget.of(9, 18), FIRST = Gadget.of(13, 26), FINE = Gadget.of(9, 18, 26);
    private static final long ALTERNATING = 0x5555_5555_5555_5555L;

    /** The trial that must notice if the bound's variance is halved. */
    private static final NoiseTrial FILTER = new NoiseTrial("filter", chain(USUAL, 3, 1), -1);

    private static final List<NoiseTrial> SMALL = List.of(
            FILTER,
            new NoiseTrial("wide digits", chain(Gadget.of(11, 22), 1, 1), -1, LEAF, TRANSFORM),
            new NoiseTrial("rounding", chain(Gadget.of(8, 16), 1, 1), -1, ROUNDING),
            new NoiseTrial("narrow digits", chain(Gadget.of(5, 11, 17, 23), 1, 1), -1, RELINEARISATION),
            new NoiseTrial("factor, all ones", chain(Gadget.of(8, 16), 1, 4), -1, ROUNDING),
            new NoiseTrial("factor, alternating", chain(Gadget.of(8, 16), 1, 4), ALTERNATING, ROUNDING),
            new NoiseTrial("count", first(Gadget.of(8, 16), 1), -1, BIAS),
            new NoiseTrial("first factor", first(FIRST, 1), -1, LEAF_PEAK),
            new NoiseTrial("wide first factor", first(Gadget.of(6, 13, 20, 26), 8), ALTERNATING),
            new NoiseTrial("public planes", first(FINE, 1), -1, true, 1, Set.of(PUBLIC_PLANE)),
            new NoiseTrial("rows that enter thrice", FILTER.program(), -1, false, 3, Set.of()),
            new NoiseTrial("one partner", onPartner(masked(chain(USUAL, 3, 1)), 3), -1),
            new NoiseTrial("one partner, wide digits", onPartner(masked(chain(Gadget.of(11, 22), 1, 1)), 3), -1),
            new NoiseTrial(
                    "one partner's factor", onPartner(masked(chain(Gadget.of(7, 13, 20), 1, 4)), 3), ALTERNATING),
            new NoiseTrial("one partner, in step", onPartner(FILTER.program(), 0), -1));

    private static final ScanProgram Q6 = ScanPrograms.q6(USUAL, FIRST);
    private static final ScanProgram Q1 = ScanPrograms.q1(Gadget.of(7, 13, 20), FINE);

    /** Rows that pass, on the longest paths. */
    private static final List<NoiseTrial> QUERIES = List.of(
            new NoiseTrial("Q6, all ones", Q6, lineItem(-1, 7)),
            new NoiseTrial("Q6, alternating", Q6, lineItem(ALTERNATING, 5)),
            new NoiseTrial(
                    "hidden date, equal",
                    ScanPrograms.beforeHiddenDate(USUAL),
                    0xFFFFFFL << ScanPrograms.PRICE.first()),
            new NoiseTrial("hidden date, greater", ScanPrograms.beforeHiddenDate(USUAL), -1),
            new NoiseTrial("on a hidden date", ScanPrograms.onHiddenDate(USUAL), -1).withHidden(0x3FFF),
            new NoiseTrial("in a hidden set", ScanPrograms.inHiddenSet(USUAL), -1).withHidden(0b1010),
            new NoiseTrial("two partners that are one row", twoPartners(), -1),
            new NoiseTrial("Q1, all ones", Q1, lineItem(-1, 15)),
            new NoiseTrial("Q1, alternating", Q1, lineItem(ALTERNATING, 5)));

    /** All trials run before any fails the test, so that one run on a card shows everything. */
    private final List<String> faults = new ArrayList<>();

    @AfterEach
    void noTrialHadAFault() {
        assertThat(faults).isEmpty();
    }

    @Test
    void shortTotalsKeepToTheBound() {
        try (HostDevice host = HostDevice.open()) {
            check(host, ScanTestKeys.SHARED, SMALL, 16, 64);
            check(host, ScanTestKeys.SHARED, QUERIES, 8, 8);
        }
    }

    @Test
    @Tag("full")
    void wholeBlocksKeepToTheBoundUnderSeveralKeys() {
        try (HostDevice host = HostDevice.open()) {
            for (int seed = 2; seed < 4; seed++) {
                ScanTestKeys keys = ScanTestKeys.generate(seed);
                check(host, keys, SMALL, N, N);
                check(host, keys, QUERIES, 256, 256);
            }
            // Only so long a total shows a small error that all rows share, as from ties that are all rounded up.
            check(host, ScanTestKeys.SHARED, List.of(FILTER), 1 << 18, 1);
        }
    }

    /** A total has as many rows as the gate allows, or the 2^18 that a query puts in one at most. */
    @OnEveryDevice
    void theLargestTotalsKeepToTheBoundUnderSeveralKeys(Device device) {
        assumeTrue(!(device instanceof HostDevice), "a CPU would take an hour");
        for (int seed = 5; seed < 8; seed++) {
            ScanTestKeys keys = ScanTestKeys.generate(seed);
            check(device, keys, SMALL, N, 4 * N);
            check(device, keys, SMALL, 1 << 18, 1 << 16);
            check(device, keys, QUERIES, 1 << 18, 1 << 16);
        }
    }

    @Test
    void aHiddenBitMayNotMultiplyWhatRowsShare() {
        var product = new ScanStep.Product(
                0, LinearForm.ZERO, LinearForm.of(LinearForm.ONE), List.of(Selector.hidden(0, 2, 0, false)), FIRST);
        var program = new ScanProgram(0, List.of(), 1, 1, List.of(product, new ScanStep.Emit(0, LinearForm.of(0))));
        assertThat(new NoiseTrial("", program, 0).bound(false).mostRows()).isZero();
    }

    @Test
    void aPartnersLeafCountsInEveryRow() {
        Function<ScanProgram, ScanNoise> bound = program -> new NoiseTrial("", program, 0).bound(false);
        ScanProgram twelve = masked(chain(USUAL, 12, 1));
        ScanNoise own = bound.apply(twelve), joined = bound.apply(onPartner(twelve, 3));
        assertThat(own.shared()).isZero();
        assertThat(joined.variance()).isEqualTo(own.variance());
        assertThat(joined.inStep()).isFalse();
        assertThat(joined.mostRows()).isBetween(own.mostRows() / 100, own.mostRows() / 10);
        // Twelve bits have twelve different leaves, but twelve partners may all be one row.
        double one = bound.apply(onPartner(masked(chain(USUAL, 1, 1)), 3)).shared();
        assertThat(joined.shared()).isEqualTo(one);
        assertThat(bound.apply(ScanPrograms.joined(twelve, List.of(12), product -> product - 3))
                        .shared())
                .isCloseTo(12 * one, withinPercentage(1));
    }

    /** What enters a total twice, as a repeated row or as one value emitted twice, brings the same leaf's noise twice. */
    @Test
    void aPartnersShareAddsInStep() {
        ScanProgram once = onPartner(masked(chain(USUAL, 1, 1)), 3);
        List<ScanStep> steps = new ArrayList<>(once.steps());
        steps.add(steps.getLast());
        var twice = new ScanProgram(once.planes(), once.leaves(), 1, 1, steps, once.joined());
        double share = new NoiseTrial("", once, 0).bound(false).shared();
        assertThat(share).isPositive();
        assertThat(new NoiseTrial("", twice, 0).bound(false).shared()).isEqualTo(4 * share);
        assertThat(new NoiseTrial("", once, 0, false, 2, Set.of()).bound(false).shared())
                .isEqualTo(2 * share);
    }

    /** An own bit in the first product keeps rows out of step, but not if the masks of x and 1 - x then cancel. */
    @Test
    void rowsAreInStepIfTheirOwnMasksCanCancel() {
        assertThat(new NoiseTrial("", onPartner(FILTER.program(), 1), 0)
                        .bound(false)
                        .inStep())
                .isFalse();
        ScanProgram plain = FILTER.program();
        List<ScanStep> steps = new ArrayList<>(plain.steps());
        LinearForm one = LinearForm.of(LinearForm.ONE);
        steps.add(1, new ScanStep.Product(1, one, LinearForm.ZERO, ((ScanStep.Product) steps.getFirst()).by(), FINE));
        var second = (ScanStep.Product) steps.get(2);
        steps.set(
                2,
                new ScanStep.Product(0, LinearForm.ZERO, LinearForm.of(0).plus(LinearForm.of(1)), second.by(), USUAL));
        var cancelling = new ScanProgram(plain.planes(), plain.leaves(), 2, 1, steps);
        assertThat(new NoiseTrial("", onPartner(cancelling, 2), 0).bound(false).inStep())
                .isTrue();
    }

    @Test
    void aClearBitMasksNothing() {
        ScanProgram program = onPartner(masked(chain(USUAL, 1, 1)), 3);
        Function<Set<Integer>, ScanNoise> bound =
                clear -> ScanNoise.of(program, new ScanNoise.Setting(false, Set.of(), clear, 1, 1, false));
        assertThat(bound.apply(Set.of()).inStep()).isFalse();
        assertThat(bound.apply(Set.of(0)).inStep()).isTrue();
    }

    @Test
    void theGateLeavesTheMarginItShould() {
        for (boolean asBlocks : new boolean[] {false, true}) {
            ScanNoise bound = QUERIES.getFirst().bound(asBlocks);
            long rows = bound.mostRows();
            double sigmas = ((asBlocks ? 0.215 : 0.5) - bound.bias() * rows) / Math.sqrt(bound.variance() * rows);
            // 2^23 totals of 2^11 digits each need a Gaussian tail of 2^-162, which lies at 14.7 deviations.
            assertThat(sigmas).isBetween(14.8, 18.0);
            assertThat(rows).isGreaterThan(asBlocks ? 500 : 1_000);
        }
        assertThat(new NoiseTrial("", chain(Gadget.of(13), 40, 4), 0)
                        .bound(false)
                        .mostRows())
                .isZero();
    }

    /** Totals have up to {@code most} rows, and a trial makes as many of them as {@code budget} rows fill, or one. */
    private void check(Device device, ScanTestKeys keys, List<NoiseTrial> trials, int most, int budget) {
        if (device instanceof HostDevice) HostScanKernels.awaitFullSpeed();
        ScanKernels kernels = Backend.of(device).scan(keys::key);
        try (Stream stream = device.stream()) {
            for (NoiseTrial trial : trials) {
                int stored = (int) Math.min(most, trial.bound(false).mostRows() / trial.repeats());
                Errors errors = trial.measure(kernels, stream, keys, stored, Math.clamp(budget / stored, 1, 32));
                for (boolean asBlocks : new boolean[] {false, true}) {
                    check(trial, errors, asBlocks);
                }
            }
        }
    }

    private void check(NoiseTrial trial, Errors errors, boolean asBlocks) {
        ScanNoise bound = trial.bound(asBlocks);
        Ratios ratios = errors.against(bound);
        String what = "%s, %s of %d totals of %d rows (at most %d)"
                .formatted(
                        trial.name(),
                        asBlocks ? "coefficients" : "digits",
                        errors.digits().size(),
                        errors.rows(),
                        bound.mostRows());
        System.out.printf("%-90s variance %.3f of the bound, worst %.3f%n", what, ratios.variance(), ratios.worst());
        if (!ratios.hold()) faults.add(what + " passes the bound: " + ratios);

        if (!errors.wrong().isEmpty()) faults.add(what + " has the wrong totals " + errors.wrong());

        // What is allowed for bias hides a variance that is too small, once it nears the deviation.
        double allowed = bound.bias() * errors.rows() / Math.sqrt(bound.variance() * errors.rows());
        if (allowed > 0.05 && !trial.needs().contains(BIAS)) return;
        List<ScanNoise> tooSmall = new ArrayList<>();
        for (NoiseSource source : trial.needs()) {
            // These two lie in a few digits, where one total is one sample, and may be small by chance.
            boolean sparse = source == LEAF_PEAK || source == PUBLIC_PLANE;
            if (!asBlocks && (!sparse || errors.digits().size() >= 4)) tooSmall.add(trial.bound(false, source));
        }
        if (trial.equals(FILTER))
            tooSmall.add(new ScanNoise(bound.setting(), bound.variance() / 2, bound.bias(), 0, false));
        if (bound.inStep()) tooSmall.add(new ScanNoise(bound.setting(), bound.variance(), bound.bias(), 0, false));
        if (trial.repeats() > 1) tooSmall.add(FILTER.bound(asBlocks));
        for (ScanNoise mutant : tooSmall) {
            Ratios against = errors.against(mutant);
            if (against.hold()) faults.add(what + " would not notice " + mutant + ": " + against);
        }
    }

    private static long lineItem(long bits, long discount) {
        return 23L << ScanPrograms.QUANTITY.first()
                | (bits & 0xFFFFFF) << ScanPrograms.PRICE.first()
                | discount << ScanPrograms.DISCOUNT.first()
                | 9129L << ScanPrograms.DATE.first()
                | (bits & 0x7F) << ScanPrograms.TAX.first();
    }

    /**
     * As the compiler writes it: an own bit chooses between y and x - 1, for the same bit of two partners. Where those are one row,
     * the two choices cancel, which the compiler cannot know.
     */
    private static ScanProgram twoPartners() {
        RowMeasure measure = RowMeasure.choose(
                isSet(0),
                RowMeasure.count(isSet(2)),
                RowMeasure.choose(isSet(1), RowMeasure.ZERO, RowMeasure.of(BigInteger.ONE.negate())));
        var joins = new ScanJoins(
                List.of(new ScanJoins.Other(2, false)),
                Map.of(1, new ScanJoins.PartnerColumn(0, 0, 0), 2, new ScanJoins.PartnerColumn(0, 1, 0)),
                1,
                new ColumnBit(0, 0, false));
        List<ScanRequest.Sum> sums = List.of(new ScanRequest.Sum(measure, List.of()));
        return ScanCompiler.compile(
                        new ScanRequest(RowCondition.TRUE, List.of(), sums, 600_000, 1, 64, false, false, false, joins))
                .program();
    }

    private static RowCondition isSet(int column) {
        var bit = new ScanColumn(column, BigInteger.ZERO, BigInteger.ONE, false, false);
        return RowCondition.isZero(ColumnSum.of(bit)).not();
    }

    /** The same program, with a partner's bits in its products from this one on. */
    private static ScanProgram onPartner(ScanProgram program, int from) {
        return ScanPrograms.joined(program, List.of(1), product -> product < from ? -1 : 0);
    }

    /** A chain whose first bit x multiplies the choice by x between 1 - x and x, and not the clear 1. */
    private static ScanProgram masked(ScanProgram chain) {
        List<ScanStep> steps = new ArrayList<>(chain.steps());
        List<Selector> x = ((ScanStep.Product) steps.getFirst()).by();
        LinearForm rest = LinearForm.of(LinearForm.ONE).plus(LinearForm.of(0, 0, true));
        steps.add(1, new ScanStep.Product(0, rest, LinearForm.of(0), x, FINE));
        steps.add(2, new ScanStep.Product(0, LinearForm.ZERO, LinearForm.of(0), x, FINE));
        return new ScanProgram(chain.planes(), chain.leaves(), 1, 1, steps);
    }

    /** The clear 1 times a number of some bits, in one leaf a level. */
    private static ScanProgram first(Gadget gadget, int bits) {
        List<Leaf> leaves = new ArrayList<>();
        var product = new ScanStep.Product(
                0, LinearForm.ZERO, LinearForm.of(LinearForm.ONE), List.of(digit(leaves, gadget, 0, bits, 0)), gadget);
        return new ScanProgram(bits, leaves, 1, 1, List.of(product, new ScanStep.Emit(0, LinearForm.of(0))));
    }

    /** A bit, with next to no noise, times so many factors of so many bits each. */
    private static ScanProgram chain(Gadget gadget, int factors, int bits) {
        ScanProgram start = first(FINE, 1);
        List<Leaf> leaves = new ArrayList<>(start.leaves());
        List<ScanStep> steps = new ArrayList<>(start.steps());
        for (int factor = 0; factor < factors; factor++) {
            int lowest = 1 + factor * bits;
            List<Selector> by = IntStream.range(0, bits)
                    .mapToObj(bit -> digit(leaves, gadget, lowest + bit, 1, bit))
                    .toList();
            steps.add(1 + factor, new ScanStep.Product(0, LinearForm.ZERO, LinearForm.of(0), by, gadget));
        }
        return new ScanProgram(1 + factors * bits, leaves, 1, 1, steps);
    }

    private static Selector digit(List<Leaf> leaves, Gadget gadget, int plane, int bits, int shift) {
        List<Integer> indices = new ArrayList<>();
        for (int scale : gadget.scales()) {
            indices.add(leaves.size());
            leaves.add(new Leaf(IntStream.range(0, bits)
                    .mapToObj(bit -> new Leaf.Raised(plane + bit, Gadget.MAX_SCALE - scale + bit, false))
                    .toList()));
        }
        return new Selector(indices, shift, false);
    }
}
