package dev.gyre.spi.scan;

import static dev.gyre.tfhe.ring.Ring.N;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gyre.internal.scan.ScanNoise;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Span;
import dev.gyre.runtime.Stream;
import dev.gyre.tfhe.ring.Ring;
import dev.gyre.tfhe.scan.IntegerEncoding;
import dev.gyre.tfhe.scan.ScanBatch;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.SimulatedScanKernels;
import dev.gyre.tfhe.scan.Total;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The compiler's programs on the simulated kernels, against exact integers. A row is a map with no entry for a NULL. */
class ScanCompilerTest {
    private static final ScanColumn QUANTITY = column(0, 0, 63), PRICE = column(1, 0, (1 << 24) - 1);
    private static final ScanColumn DISCOUNT = column(2, 0, 15), TAX = column(3, 0, 15), DATE = column(4, 0, 16383);

    private static final List<ScanColumn> COLUMNS = List.of(
            column(0, 0, 1),
            column(1, 2020, 2024),
            column(2, -9, -3),
            new ScanColumn(3, big(-8), big(7), true, false),
            new ScanColumn(4, big(0), big(5), true, true),
            new ScanColumn(5, big(-128), big(127), true, false),
            column(6, Long.MIN_VALUE, Long.MAX_VALUE));

    private record Check(RowCondition condition, Predicate<Map<Integer, BigInteger>> clear) {}

    private record Amount<T>(T symbolic, Function<Map<Integer, BigInteger>, BigInteger> clear) {}

    private record Place(int output, int offset, int width, boolean signed) {
        BigInteger in(List<BigInteger> totals) {
            return IntegerEncoding.field(totals.get(output), offset, width, signed);
        }
    }

    private final Random random = new Random(15);

    @Test
    void randomRequestsGiveExactSums() {
        int refused = 0;
        for (int round = 0; round < 80; round++) {
            Check filter = check(2);
            List<ScanColumn> keys =
                    IntStream.range(0, random.nextInt(3)).mapToObj(_ -> any(5)).toList();
            List<Amount<RowMeasure>> measures = IntStream.range(0, 1 + random.nextInt(4))
                    .mapToObj(_ -> measure(2))
                    .toList();
            ScanColumn own = any(6);
            List<ScanRequest.Sum> sums = new ArrayList<>();
            for (var measure : measures) {
                sums.add(new ScanRequest.Sum(measure.symbolic(), sums.size() == 3 ? List.of(key(own)) : List.of()));
            }
            CompiledScan scan;
            try {
                scan = ScanCompiler.compile(new ScanRequest(
                        filter.condition(),
                        keys.stream().map(ScanCompilerTest::key).toList(),
                        sums,
                        12,
                        1,
                        12,
                        false,
                        round % 2 == 0,
                        round % 3 == 0,
                        ScanJoins.NONE));
            } catch (Unscannable e) {
                refused++;
                continue;
            }
            var rows = IntStream.range(0, scan.rowsInTotal())
                    .mapToObj(_ -> row(COLUMNS))
                    .toList();
            List<BigInteger> totals = run(scan, rows, 0);

            Map<Place, BigInteger> expected = new HashMap<>();
            for (var row : rows) {
                for (int sum = 0; sum < sums.size(); sum++) {
                    List<ScanColumn> all = new ArrayList<>(keys);
                    if (sum == 3) all.addFirst(own);
                    int[] cells = all.stream().mapToInt(key -> cell(key, row)).toArray();
                    BigInteger value =
                            filter.clear().test(row) ? measures.get(sum).clear().apply(row) : ZERO;
                    expected.merge(place(scan, sum, cells, 0), value, BigInteger::add);
                }
            }
            List<BigInteger> rest = new ArrayList<>(totals);
            for (var entry : expected.entrySet()) {
                var field = entry.getKey();
                assertEquals(entry.getValue(), field.in(totals), "round " + round);
                rest.set(
                        field.output(),
                        rest.get(field.output()).subtract(entry.getValue().shiftLeft(field.offset())));
            }
            assertTrue(rest.stream().allMatch(ZERO::equals), "the totals hold nothing else, in round " + round);
        }
        assertTrue(refused <= 8, refused + " were refused");
    }

    @Test
    void rowsShareATotalAndThoseThatFailAreBlank() {
        ScanColumn value = COLUMNS.get(5);
        CompiledScan scan = ScanCompiler.compile(new ScanRequest(
                RowCondition.isNegative(ColumnSum.of(COLUMNS.get(3))),
                List.of(),
                List.of(sum(of(value))),
                10_000,
                1,
                10_000,
                true,
                false,
                false,
                ScanJoins.NONE));
        assertEquals(N / 9, scan.rowsInTotal());
        var rows = IntStream.range(0, scan.rowsInTotal())
                .mapToObj(_ -> row(COLUMNS))
                .toList();
        List<BigInteger> totals = run(scan, rows, scan.layout().span());
        for (int i = 0; i < rows.size(); i++) {
            var row = rows.get(i);
            assertEquals(
                    row.getOrDefault(3, ZERO).signum() < 0 ? row.getOrDefault(5, ZERO) : ZERO,
                    place(scan, 0, new int[0], i * scan.layout().span()).in(totals));
        }
    }

    @Test
    void q6TakesFewProductsLeavesAndRegisters() {
        CompiledScan scan = compile(
                RowCondition.all(List.of(between(DATE, 8766, 9130), between(DISCOUNT, 5, 7), between(QUANTITY, 0, 23))),
                List.of(),
                List.of(sum(of(PRICE).times(of(column(2, 5, 7)))), sum(RowMeasure.ONE)));
        assertWithin(scan, 30, 54, 3);
    }

    @Test
    void q1SharesItsMeasures() {
        RowMeasure hundred = RowMeasure.of(big(100)), net = of(PRICE).times(hundred.minus(of(DISCOUNT)));
        CompiledScan scan = compile(
                between(DATE, 0, 10471),
                List.of(key(column(5, 0, 3)), key(column(6, 0, 1))),
                List.of(
                        sum(of(QUANTITY)),
                        sum(of(PRICE)),
                        sum(net),
                        sum(net.times(hundred.plus(of(TAX)))),
                        sum(of(DISCOUNT)),
                        sum(RowMeasure.ONE)));
        assertWithin(scan, 18, 66, 4);
        assertEquals(1, scan.layout().outputs());
    }

    @Test
    void groupsCostAProductForEachAccumulatorFilled() {
        ScanColumn column = column(0, -32768, 32767);
        CompiledScan scan = compile(RowCondition.TRUE, List.of(key(column)), List.of(sum(RowMeasure.ONE)));
        int outputs = scan.layout().outputs();
        assertTrue(outputs <= 65_536 / 64, outputs + " totals");
        assertWithin(scan, outputs + 8, 64, 12);
        var rows = IntStream.range(0, 8).mapToObj(_ -> row(List.of(column))).toList();
        List<BigInteger> totals = run(scan, rows, 0);
        for (var row : rows) {
            var field = place(scan, 0, new int[] {cell(column, row)}, 0);
            assertEquals(big(rows.stream().filter(row::equals).count()), field.in(totals));
        }
    }

    @Test
    void whatIsTooLargeOrTooNoisyIsRefused() {
        ColumnSum wide = ColumnSum.of(COLUMNS.get(6)), other = ColumnSum.of(column(7, 0, Long.MAX_VALUE));
        refused(
                "products a row",
                RowCondition.isNegative(wide.times(big(1_000_003)).minus(other)),
                List.of(),
                RowMeasure.ONE);
        refused("totals", RowCondition.TRUE, List.of(key(DATE), key(column(7, 0, 65_535))), RowMeasure.ONE);
        RowMeasure power = RowMeasure.ONE;
        for (int i = 0; i < 12; i++) power = power.times(RowMeasure.of(wide));
        refused("too noisy", RowCondition.TRUE, List.of(), power);
        assertThrows(Unscannable.class, () -> key(PRICE));
    }

    private static Place place(CompiledScan scan, int sum, int[] cells, int shift) {
        FieldLayout.BitField field = scan.layout().fields().get(sum);
        int bit = field.output() * N + field.offset() + shift;
        for (int key = 0; key < cells.length; key++)
            bit += field.strides().get(key).step(cells[key]);
        return new Place(bit / N, bit % N, field.width(), scan.layout().signed());
    }

    private static void refused(String cause, RowCondition filter, List<GroupingKey> keys, RowMeasure measure) {
        var e = assertThrows(Unscannable.class, () -> compile(filter, keys, List.of(sum(measure))));
        assertTrue(String.valueOf(e.getMessage()).contains(cause), e.getMessage());
    }

    private static void assertWithin(CompiledScan scan, int products, int leaves, int registers) {
        ScanProgram program = scan.program();
        String found = "%d products, %d leaves, %d registers, %d rows a total"
                .formatted(program.products(), program.leaves().size(), program.registers(), scan.rowsInTotal());
        assertTrue(
                program.products() <= products
                        && program.leaves().size() <= leaves
                        && program.registers() <= registers
                        && scan.rowsInTotal() >= 500,
                found);
    }

    private static CompiledScan compile(RowCondition filter, List<GroupingKey> keys, List<ScanRequest.Sum> sums) {
        return ScanCompiler.compile(
                new ScanRequest(filter, keys, sums, 6_000_000, 1, 1 << 18, false, false, false, ScanJoins.NONE));
    }

    @Test
    void theScansOfAStatementShareItsChanceOfAWrongTotal() {
        RowCondition filter = RowCondition.isNegative(
                ColumnSum.of(column(0, 0, 65_535)).minus(ColumnSum.of(ScanColumn.hidden(0, big(0), big(65_536)))));
        List<ScanRequest.Sum> sums = List.of(sum(of(column(1, 0, 255))));
        IntUnaryOperator rows = scans -> ScanCompiler.compile(new ScanRequest(
                        filter, List.of(), sums, 6_000_000, scans, 1 << 22, false, false, false, ScanJoins.NONE))
                .rowsInTotal();
        // The logarithm of the odds grows from 113 to 120.
        assertEquals(0.94, (double) rows.applyAsInt(1_024) / rows.applyAsInt(1), 0.02);
    }

    @Test
    void aBitOfTheRowsOwnKeepsRowsWithOnePartnerOutOfStep() {
        Map<Integer, ScanJoins.PartnerColumn> columns = Map.of(
                DATE.id(), new ScanJoins.PartnerColumn(0, 0, 0), QUANTITY.id(), new ScanJoins.PartnerColumn(0, 0, 1));
        List<ScanRequest.Sum> sums = List.of(sum(RowMeasure.of(ONE)), sum(of(QUANTITY)));
        BiFunction<@Nullable ColumnBit, Integer, CompiledScan> compile =
                (own, repeats) -> ScanCompiler.compile(new ScanRequest(
                        between(DATE, 8766, 9130),
                        List.of(),
                        sums,
                        600_000,
                        1,
                        1 << 18,
                        false,
                        false,
                        false,
                        new ScanJoins(List.of(new ScanJoins.Other(1, false)), columns, repeats, own)));
        CompiledScan masked = compile.apply(TAX.bit(0), 1), inStep = compile.apply(null, 1);
        assertEquals(
                List.of(TAX.bit(0)),
                masked.planes().stream().map(CompiledScan.Input::bit).toList());
        assertEquals(20, masked.joined().getFirst().planes().size());
        String found = masked.rowsInTotal() + " and " + inStep.rowsInTotal();
        assertTrue(masked.rowsInTotal() > 1_000 && inStep.rowsInTotal() < 100, found);
        assertTrue(compile.apply(TAX.bit(0), 8).rowsInTotal() < masked.rowsInTotal() / 2);
    }

    /** The program numbers only the tables that it reads, so the request's second is its first. */
    @Test
    void aJoinedTableUnderAPublicKeyIsNoisier() {
        ScanJoins.Other owners = new ScanJoins.Other(1, false), others = new ScanJoins.Other(1, true);
        CompiledScan own = onSecondTable(others, owners), open = onSecondTable(owners, others);
        assertTrue(own.joined().getFirst().planes().stream().noneMatch(CompiledScan.Input::coarse));
        assertTrue(open.joined().getFirst().planes().stream().anyMatch(CompiledScan.Input::coarse));
        Function<Set<Integer>, Long> rows = tables -> ScanNoise.of(
                        open.program(), new ScanNoise.Setting(false, tables, Set.of(), 1, 600_000, false))
                .mostRows();
        assertEquals(rows.apply(Set.of(0)), open.rowsInTotal());
        assertTrue(rows.apply(Set.of()) > open.rowsInTotal());
    }

    @Test
    void morePartnersThanAGpuCanNumberAreRefused() {
        ScanJoins.Other one = new ScanJoins.Other(1, false);
        assertEquals(
                2_000,
                onSecondTable(one, new ScanJoins.Other(2_000, false)).program().partners());
        var e = assertThrows(Unscannable.class, () -> onSecondTable(one, new ScanJoins.Other(2_047, false)));
        assertTrue(String.valueOf(e.getMessage()).contains("rows of joined tables"), e.getMessage());
    }

    private static CompiledScan onSecondTable(ScanJoins.Other first, ScanJoins.Other second) {
        var columns = Map.of(DISCOUNT.id(), new ScanJoins.PartnerColumn(1, 0, 0));
        var joins = new ScanJoins(List.of(first, second), columns, 1, TAX.bit(0));
        return ScanCompiler.compile(new ScanRequest(
                RowCondition.TRUE,
                List.of(),
                List.of(sum(of(DISCOUNT))),
                600_000,
                1,
                1 << 18,
                false,
                false,
                false,
                joins));
    }

    /** Each level multiplies the clear 1, and so adds to the bias. The gate must see that, and not a difference of ciphertexts. */
    @Test
    void choicesThatCancelAreWrittenAsWhatTheyLeave() {
        List<RowMeasure> level = IntStream.rangeClosed(0, 6)
                .mapToObj(count -> RowMeasure.of(big(count)))
                .toList();
        for (int id = 0; id < 6; id++) {
            RowCondition unset = RowCondition.isZero(ColumnSum.of(column(id, 0, 1)));
            List<RowMeasure> below = level;
            level = IntStream.range(1, below.size())
                    .mapToObj(count -> RowMeasure.choose(unset, below.get(count - 1), below.get(count)))
                    .toList();
        }
        CompiledScan scan = compile(RowCondition.TRUE, List.of(), List.of(sum(level.getFirst())));
        assertEquals(6, scan.program().products());
        List<ScanColumn> columns =
                IntStream.range(0, 6).mapToObj(id -> column(id, 0, 1)).toList();
        var rows = IntStream.range(0, 20).mapToObj(_ -> row(columns)).toList();
        assertEquals(
                rows.stream().flatMap(row -> row.values().stream()).reduce(ZERO, BigInteger::add),
                run(scan, rows, 0).getFirst());
    }

    @Test
    void choicesAlsoCancelBeforeAFactorMultipliesThem() {
        RowCondition unset = RowCondition.isZero(ColumnSum.of(column(0, 0, 1)));
        RowMeasure one = RowMeasure.count(unset).plus(RowMeasure.count(unset.not()));
        CompiledScan scan = compile(RowCondition.TRUE, List.of(), List.of(sum(one.times(of(column(1, 0, 1))))));
        assertEquals(1, scan.program().products());
    }

    private Check check(int depth) {
        int kind = random.nextInt(depth == 0 ? 3 : 7);
        if (kind == 0) {
            ScanColumn column = any(7);
            return new Check(RowCondition.present(column), row -> row.containsKey(column.id()));
        } else if (kind < 3) {
            Amount<ColumnSum> sum = columnSum();
            return kind == 1
                    ? new Check(
                            RowCondition.isNegative(sum.symbolic()),
                            row -> sum.clear().apply(row).signum() < 0)
                    : new Check(
                            RowCondition.isZero(sum.symbolic()),
                            row -> sum.clear().apply(row).signum() == 0);
        }
        Check a = check(depth - 1), b = check(depth - 1);
        return switch (kind) {
            case 3 -> new Check(a.condition().not(), a.clear().negate());
            case 4 -> new Check(a.condition().and(b.condition()), a.clear().and(b.clear()));
            default -> new Check(a.condition().or(b.condition()), a.clear().or(b.clear()));
        };
    }

    /** Small multiples of columns, less what they come to in some row, so that the sum is often near zero. */
    private Amount<ColumnSum> columnSum() {
        ColumnSum sum = ColumnSum.of(ZERO);
        for (int i = random.nextInt(3); i >= 0; i--) {
            sum = sum.plus(ColumnSum.of(any(7)).times(big(random.nextInt(-3, 4))));
        }
        ColumnSum centred = sum.minus(ColumnSum.of(value(sum, row(COLUMNS))));
        return new Amount<>(centred, row -> value(centred, row));
    }

    private Amount<RowMeasure> measure(int depth) {
        int kind = random.nextInt(depth == 0 ? 1 : 4);
        if (kind == 0) {
            Amount<ColumnSum> sum = columnSum();
            return new Amount<>(RowMeasure.of(sum.symbolic()), sum.clear());
        }
        Amount<RowMeasure> a = measure(depth - 1);
        if (kind == 1) {
            ScanColumn by = any(4);
            return new Amount<>(
                    a.symbolic().times(of(by)), row -> a.clear().apply(row).multiply(row.getOrDefault(by.id(), ZERO)));
        }
        Amount<RowMeasure> b = measure(depth - 1);
        Check check = check(1);
        return kind == 2
                ? new Amount<>(
                        a.symbolic().minus(b.symbolic()),
                        row -> a.clear().apply(row).subtract(b.clear().apply(row)))
                : new Amount<>(
                        RowMeasure.choose(check.condition(), a.symbolic(), b.symbolic()),
                        row -> (check.clear().test(row) ? a : b).clear().apply(row));
    }

    private Map<Integer, BigInteger> row(List<ScanColumn> columns) {
        Map<Integer, BigInteger> row = new HashMap<>();
        for (ScanColumn column : columns) {
            BigInteger size = column.max().subtract(column.min()).add(ONE);
            BigInteger value = switch (random.nextInt(5)) {
                case 0 -> column.min();
                case 1 -> column.max();
                default -> column.min().add(new BigInteger(80, random).mod(size));
            };
            if (!column.nullable() || random.nextInt(4) > 0) row.put(column.id(), value);
        }
        return row;
    }

    /** The integer of each total, with the rows placed so many bits apart. */
    private static List<BigInteger> run(CompiledScan scan, List<Map<Integer, BigInteger>> rows, int step) {
        long[] planes = new long[scan.planes().size() * 2 * N];
        int[] placements = new int[2 * rows.size()],
                totals = new int[scan.layout().outputs() * Total.WORDS];
        for (int row = 0; row < rows.size(); row++) {
            placements[2 * row + 1] = row * step;
            for (int plane = 0; plane < scan.planes().size(); plane++) {
                CompiledScan.Input input = scan.planes().get(plane);
                BigInteger value = rows.get(row).get(input.bit().column());
                if (value != null
                        && (input.bit().bit() == ColumnBit.PRESENT
                                || value.testBit(input.bit().bit()))) {
                    planes[(2 * plane + 1) * N + Ring.reversed(row)] = 1L << (input.coarse() ? 51 : 38);
                }
            }
        }
        try (HostDevice device = HostDevice.open();
                Stream stream = device.stream()) {
            new SimulatedScanKernels()
                    .run(
                            stream,
                            new ScanBatch(
                                    scan.program(),
                                    List.of(rows.size()),
                                    Span.of(planes),
                                    Span.of(placements),
                                    Span.of(totals)));
            stream.synchronize();
        }
        return IntStream.range(0, scan.layout().outputs())
                .mapToObj(
                        index -> IntegerEncoding.decode(Total.of(totals, index).body()))
                .map(total -> scan.layout().signed() ? IntegerEncoding.signed(total) : total)
                .toList();
    }

    private static BigInteger value(ColumnSum sum, Map<Integer, BigInteger> row) {
        return sum.multiples().entrySet().stream()
                .map(term ->
                        term.getValue().multiply(row.getOrDefault(term.getKey().id(), ZERO)))
                .reduce(sum.constant(), BigInteger::add);
    }

    private ScanColumn any(int among) {
        return COLUMNS.get(random.nextInt(among));
    }

    private static int cell(ScanColumn column, Map<Integer, BigInteger> row) {
        BigInteger value = row.get(column.id());
        return value == null ? GroupingKey.nullCell(column) : GroupingKey.cell(column, value);
    }

    private static RowCondition between(ScanColumn column, long min, long max) {
        ColumnSum value = ColumnSum.of(column);
        return RowCondition.isNegative(value.minus(ColumnSum.of(big(min))))
                .not()
                .and(RowCondition.isNegative(value.minus(ColumnSum.of(big(max + 1)))));
    }

    private static GroupingKey key(ScanColumn column) {
        return GroupingKey.of(column, column.nullable());
    }

    private static ScanRequest.Sum sum(RowMeasure measure) {
        return new ScanRequest.Sum(measure, List.of());
    }

    private static RowMeasure of(ScanColumn column) {
        return RowMeasure.of(ColumnSum.of(column));
    }

    private static ScanColumn column(int id, long min, long max) {
        return new ScanColumn(id, big(min), big(max), false, false);
    }

    private static BigInteger big(long value) {
        return BigInteger.valueOf(value);
    }
}
