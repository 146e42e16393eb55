package dev.gyre.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.KeyEntry;
import dev.gyre.internal.key.OwnerSecrets;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OnEveryDevice;
import dev.gyre.spi.Keys;
import dev.gyre.spi.ScanRows;
import dev.gyre.spi.ScanRows.Source;
import dev.gyre.spi.Scans;
import dev.gyre.tfhe.SecretRandom;
import dev.gyre.tfhe.plane.PlaneCipher;
import dev.gyre.tfhe.plane.Planes;
import dev.gyre.tfhe.scan.FieldColumn;
import dev.gyre.tfhe.scan.Gadget;
import dev.gyre.tfhe.scan.HiddenBits;
import dev.gyre.tfhe.scan.JoinedLeaves;
import dev.gyre.tfhe.scan.Leaf;
import dev.gyre.tfhe.scan.LinearForm;
import dev.gyre.tfhe.scan.ScanBatch;
import dev.gyre.tfhe.scan.ScanProgram;
import dev.gyre.tfhe.scan.ScanStep;
import dev.gyre.tfhe.scan.Selector;
import dev.gyre.tfhe.scan.Total;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScanJobTest {
    private static final ClientKey SIMULATED = Keys.simulated();
    private static final ClientKey REAL = ClientKey.generate();
    private static final LinearForm ONE = LinearForm.of(LinearForm.ONE);
    private static final Gadget GADGET = Gadget.of(9, 18);

    /** Counts rows, and sums a column of two bits where a column of one bit is set. */
    private static final ScanProgram PROGRAM = new ScanProgram(
            3,
            List.of(twoBits(17), twoBits(8), Leaf.of(2, 17), Leaf.of(2, 8)),
            1,
            2,
            List.of(
                    new ScanStep.Emit(0, ONE),
                    new ScanStep.Product(0, LinearForm.ZERO, ONE, selector(0), GADGET),
                    new ScanStep.Product(0, LinearForm.ZERO, LinearForm.of(0), selector(2), GADGET),
                    new ScanStep.Emit(1, LinearForm.of(0))));

    /** So many that a CPU has room for the partners of only 96 rows at a time. */
    private static final int PARTNERS = 40;

    /** Multiplies two bits of a row's last partner in one table by a bit of its partner in another. */
    private static final ScanProgram JOINED = new ScanProgram(
            0,
            List.of(),
            1,
            1,
            List.of(
                    new ScanStep.Product(0, LinearForm.ZERO, ONE, partner(0, PARTNERS - 1), GADGET),
                    new ScanStep.Product(0, LinearForm.ZERO, LinearForm.of(0), partner(1, 0), GADGET),
                    new ScanStep.Emit(0, LinearForm.of(0))),
            List.of(
                    new JoinedLeaves(2, List.of(twoBits(17), twoBits(8)), PARTNERS),
                    new JoinedLeaves(1, List.of(Leaf.of(0, 17), Leaf.of(0, 8)), 1)));

    private final SplittableRandom random = new SplittableRandom(1);
    private final List<ScanRows> rows = new ArrayList<>();
    private final long[] expected = new long[2 * 12];

    @Test
    void devicesShareTheBlocksAndTheirTotalsAddUp() {
        add(5000, ScanJobTest::clear, row -> row % 7 == 0 ? -1 : row / 900 * 2);
        add(3, ScanJobTest::clear, _ -> 11);
        add(4100, ScanJobTest::clear, row -> row >= 2048 && row < 4096 ? -1 : row % 3);
        add(0, ScanJobTest::clear, _ -> 0);
        List<Long> reports = new ArrayList<>();
        try (Device first = HostDevice.open();
                Device second = HostDevice.open();
                Engine engine = open(SIMULATED.serverKey(), first, second)) {
            check(SIMULATED, Scans.run(engine, PROGRAM, rows, 12, (done, total) -> reports.add(done)));
            assertThat(reports).isSorted().startsWith(0L).endsWith(9103L).hasSize(7);
            assertThat(Scans.run(engine, PROGRAM, List.of(), 1, Progress.NONE)).hasSize(2);
        }
    }

    /** The server key has no other kind, so none can have been read. */
    @OnEveryDevice
    void storedAndClearPlanesNeedOnlyTheScanKey(Device device) throws IOException {
        OwnerSecrets owner = Access.secrets(REAL);
        var keys = owner.keys();
        BiFunction<Integer, long[], Planes> encrypted = (bits, values) ->
                PlaneCipher.encrypt(keys, bits, values.length, Planes.Source.of(values), SecretRandom.create());
        add(device instanceof HostDevice ? 2060 : 70_000, encrypted, row -> row < 20 || row >= 2048 ? row % 12 : -1);
        add(9, (bits, values) -> bits == 1 ? clear(bits, values) : encrypted.apply(bits, values), _ -> 3);
        var saved = new ByteArrayOutputStream();
        keyOf(owner, KeyEntry.generate(ScanningKey.KIND, owner)).save(saved);
        try (Engine engine = open(ServerKey.load(new ByteArrayInputStream(saved.toByteArray())), device)) {
            check(REAL, Scans.run(engine, PROGRAM, rows, 12, Progress.NONE));
        }
    }

    /** One table is in pieces that end within their stripes, and the other has one row. Each row has a place of its own. */
    @OnEveryDevice
    void partnersAreFoundInEveryPieceAndWindow(Device device) {
        OwnerSecrets owner = Access.secrets(REAL);
        BiFunction<Integer, long[], Planes> encrypted = (bits, values) ->
                PlaneCipher.encrypt(owner.keys(), bits, values.length, Planes.Source.of(values), SecretRandom.create());
        long[] values = random.longs(2056, 0, 16).toArray();
        List<List<Source>> pieces = new ArrayList<>();
        int first = 0;
        for (int end : new int[] {2050, 2050, 2051, 2056}) {
            Planes piece = encrypted.apply(4, Arrays.copyOfRange(values, first, end));
            pieces.add(List.of(new Source(piece, 1), new Source(piece, 2)));
            first = end;
        }
        int count = 2 * 2048 + 3;
        int[] placements = new int[2 * count], partners = new int[count * PARTNERS];
        Arrays.fill(placements, ScanBatch.LEFT_OUT);
        Arrays.fill(partners, Integer.MAX_VALUE);
        int[] placed = {0, 95, 96, 97, 700, 701, 1500, 2047, 4096, 4097, 4098};
        int[] read = {2055, 0, 2047, 2048, 2049, 2050, 2051, 2055, 2053, 1024, 2049};
        BigInteger sum = BigInteger.ZERO;
        for (int i = 0; i < placed.length; i++) {
            placements[2 * placed[i]] = 0;
            placements[2 * placed[i] + 1] = 2 * i;
            Arrays.fill(partners, placed[i] * PARTNERS, (placed[i] + 1) * PARTNERS, 2052);
            partners[(placed[i] + 1) * PARTNERS - 1] = read[i];
            sum = sum.add(BigInteger.valueOf(values[read[i]] >> 1 & 3).shiftLeft(2 * i));
        }
        var single = List.of(List.of(new Source(encrypted.apply(1, new long[] {1}), 0)));
        var joined = List.of(new ScanRows.Partners(pieces, partners), new ScanRows.Partners(single, new int[count]));
        var scanned = List.of(new ScanRows(count, List.of(), placements, HiddenBits.NONE, joined));
        try (Engine engine = open(keyOf(owner, KeyEntry.generate(ScanningKey.KIND, owner)), device)) {
            Scans.preload(engine);
            long idle = device.memory().statistics().inUse();
            assertThat(Scans.run(engine, JOINED, scanned, 1, Progress.NONE).stream()
                            .map(Scans.decryption(REAL)))
                    .containsExactly(sum);
            assertThat(device.memory().statistics().inUse()).isEqualTo(idle);
        }
    }

    @Test
    void partnersThatDoNotFitTheProgramAreRefused() {
        Source two = new Source(clear(1, new long[2]), 0), three = new Source(clear(1, new long[3]), 0);
        var second = new ScanRows.Partners(List.of(List.of(two)), new int[1]);
        try (Engine engine = Engine.open(SIMULATED.serverKey())) {
            BiFunction<List<Source>, Integer, List<Total>> run = (piece, partners) -> {
                var joined = List.of(new ScanRows.Partners(List.of(piece), new int[partners]), second);
                var one = new ScanRows(1, List.of(), new int[2], HiddenBits.NONE, joined);
                return Scans.run(engine, JOINED, List.of(one), 1, Progress.NONE);
            };
            assertThat(run.apply(List.of(two, two), PARTNERS)).hasSize(1);
            assertThatThrownBy(() -> run.apply(List.of(two, two), PARTNERS - 1)).hasMessageContaining("its partners");
            assertThatThrownBy(() -> run.apply(List.of(two, two, two), PARTNERS))
                    .hasMessageContaining("its partners");
            assertThatThrownBy(() -> run.apply(List.of(two, three), PARTNERS)).hasMessageContaining("its partners");
        }
    }

    @OnEveryDevice
    void fieldsOfTotalsBecomeIntegers(Device device) {
        fieldsBecomeIntegers(REAL, device, device instanceof HostDevice ? 2 : 1500);
    }

    @Test
    void devicesShareTheRowsOfFields() {
        try (Device first = HostDevice.open();
                Device second = HostDevice.open()) {
            fieldsBecomeIntegers(SIMULATED, first, 700, second);
        }
    }

    private void fieldsBecomeIntegers(ClientKey key, Device device, int slots, Device... more) {
        int[] placements = new int[2 * 3 * slots];
        for (int row = 0; row < 3 * slots; row++) {
            placements[2 * row] = row / 3;
            placements[2 * row + 1] = 4;
        }
        long[] values = random.longs(3L * slots, 0, 4).toArray(), ones = new long[values.length];
        Arrays.fill(ones, 1);
        Planes pairs = clear(2, values);
        var sources = List.of(
                new ScanRows.Source(pairs, 0), new ScanRows.Source(pairs, 1), new ScanRows.Source(clear(1, ones), 0));
        Device[] devices = Stream.concat(Stream.of(device), Stream.of(more)).toArray(Device[]::new);
        try (Engine engine = open(key.serverKey(), devices)) {
            var scanned = List.of(new ScanRows(values.length, sources, placements, HiddenBits.NONE));
            List<Total> totals = Scans.run(engine, PROGRAM, scanned, slots, Progress.NONE);
            List<FieldColumn> columns = IntStream.range(0, 2)
                    .mapToObj(output -> new FieldColumn(
                            2 + 3 * output,
                            IntStream.range(0, slots)
                                    .mapToObj(slot -> new FieldColumn.Place(totals.get(2 * slot + output), 4))
                                    .toList()))
                    .toList();
            var fields = Scans.fields(engine, columns, Progress.NONE);
            assertThat(key.decryptLongs(fields.get(0))).hasSize(slots).containsOnly(3);
            assertThat(key.decryptLongs(fields.get(1)))
                    .containsExactly(IntStream.range(0, slots)
                            .mapToLong(slot -> Arrays.stream(values, 3 * slot, 3 * slot + 3)
                                    .sum())
                            .toArray());
        }
    }

    @Test
    void memoryIsFlatInTheRowsAndTheSlots() {
        try (Engine engine = Engine.open(SIMULATED.serverKey())) {
            assertThat(Scans.peakBytes(engine, PROGRAM, 3, 0, 1L << 32, 1 << 20, 2))
                    .isEqualTo(Scans.peakBytes(engine, PROGRAM, 3, 0, 1 << 16, 1 << 8, 2));
        }
    }

    @Test
    void anInterruptEndsARunInTheMiddleOfABlock() {
        OwnerSecrets owner = Access.secrets(REAL);
        add(50 * 2048, ScanJobTest::clear, _ -> 0);
        try (Device device = HostDevice.open();
                Engine engine = open(keyOf(owner, KeyEntry.generate(ScanningKey.KIND, owner)), device)) {
            Scans.preload(engine);
            long idle = device.memory().statistics().inUse();
            Thread caller = Thread.currentThread();
            Thread.ofPlatform().start(() -> {
                while (device.memory().statistics().inUse() < idle + (4 << 20)) LockSupport.parkNanos(1_000_000);
                caller.interrupt();
            });
            List<Long> reports = new ArrayList<>();
            assertThatThrownBy(() -> Scans.run(engine, PROGRAM, rows, 1, (done, _) -> reports.add(done)))
                    .isInstanceOf(CancellationException.class);
            assertThat(Thread.interrupted()).isTrue();
            assertThat(reports.getLast()).isLessThan(25 * 2048);
        }
    }

    @Test
    void anOldKeyAndBadPlacementsAreRefused() {
        assertThat(SIMULATED.serverKey().has(ServerKey.Feature.SCAN)).isTrue();
        add(3, ScanJobTest::clear, row -> row);
        try (Engine engine = Engine.open(SIMULATED.serverKey());
                Engine old = Engine.open(keyOf(Access.secrets(SIMULATED)))) {
            assertThat(Scans.available(old)).isFalse();
            assertThatThrownBy(() -> Scans.run(old, PROGRAM, rows, 3, Progress.NONE))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContaining("cannot scan");
            assertThatThrownBy(() -> Scans.run(engine, PROGRAM, rows, 2, Progress.NONE))
                    .hasMessageContaining("no row goes to slot 2 of 2");
        }
    }

    private void add(int count, BiFunction<Integer, long[], Planes> planes, IntUnaryOperator slot) {
        long[] values = random.longs(count, 0, 4).toArray(),
                flags = random.longs(count, 0, 2).toArray();
        int[] placements = new int[2 * count];
        for (int row = 0; row < count; row++) {
            int to = slot.applyAsInt(row), shift = random.nextInt(30);
            placements[2 * row] = to;
            placements[2 * row + 1] = shift;
            if (to >= 0) {
                expected[2 * to] += 1L << shift;
                expected[2 * to + 1] += (values[row] * flags[row]) << shift;
            }
        }
        Planes value = planes.apply(2, values), flag = planes.apply(1, flags);
        var sources = new ArrayList<>(List.of(new Source(value, 0), new Source(value, 1), new Source(flag, 0)));
        if (rows.size() % 2 == 1) {
            // The same bits, as some of a wider column's planes.
            Arrays.setAll(values, row -> values[row] << 2 | 2 | flags[row]);
            Planes wide = planes.apply(5, values);
            sources.set(0, new Source(wide, 2));
            sources.set(1, new Source(wide, 3));
        }
        rows.add(new ScanRows(count, sources, placements, HiddenBits.NONE));
    }

    private void check(ClientKey key, List<Total> totals) {
        assertThat(totals.stream().map(Scans.decryption(key)))
                .containsExactlyElementsOf(
                        Arrays.stream(expected).mapToObj(BigInteger::valueOf).toList());
    }

    private static Planes clear(int bits, long[] values) {
        return Planes.clear(bits, 1, values.length, Planes.Source.of(values));
    }

    private static ServerKey keyOf(OwnerSecrets owner, KeyEntry... entries) {
        return Access.serverKey(new ServerMaterial(owner.id(), owner.parameters(), List.of(entries)));
    }

    private static Engine open(ServerKey key, Device... devices) {
        return Engine.open(key, EngineOptions.defaults().withDevices(List.of(devices)));
    }

    private static Leaf twoBits(int raise) {
        return new Leaf(List.of(new Leaf.Raised(0, raise, false), new Leaf.Raised(1, raise + 1, false)));
    }

    private static List<Selector> partner(int table, int partner) {
        return List.of(new Selector(List.of(0, 1), 0, false, table, partner));
    }

    private static List<Selector> selector(int firstLeaf) {
        return List.of(new Selector(List.of(firstLeaf, firstLeaf + 1), 0, false));
    }
}
