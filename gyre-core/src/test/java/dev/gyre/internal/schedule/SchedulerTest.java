package dev.gyre.internal.schedule;

import static dev.gyre.IntType.UINT8;
import static dev.gyre.runtime.ElementType.BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.Ciphertext;
import dev.gyre.ClientKey;
import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Program;
import dev.gyre.Progress;
import dev.gyre.ServerKey;
import dev.gyre.TestKeys;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.Scratch;
import dev.gyre.runtime.plan.Buffer;
import dev.gyre.runtime.plan.Scalar;
import dev.gyre.runtime.plan.Thunk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class SchedulerTest {
    private static final long MIB = 1 << 20;
    private static final Program SUM =
            Program.trace(p -> p.output("sum", p.input("x", UINT8).add(1)));

    /** A job with no keys that takes so many bytes a row, does something once a device, and gives its chunks' first rows. */
    private record Filler(long rowBytes, long scratchBytes, Runnable action) implements Job<Long> {
        Filler(long rowBytes, Runnable action) {
            this(rowBytes, 0, action);
        }

        @Override
        public Set<KeyKind<?>> keys() {
            return Set.of();
        }

        @Override
        public long bytes(DeviceContext device, long chunkRows) {
            return rowBytes * chunkRows + scratchBytes;
        }

        @Override
        public long scratchBytes(DeviceContext device, long chunkRows) {
            return scratchBytes;
        }

        @Override
        public long cost(DeviceContext device, long chunkRows) {
            return chunkRows;
        }

        @Override
        public Thunk thunks(DeviceContext device, List<ChunkRange> ranges, Consumer<Long> sink) {
            Buffer<Byte> memory = Buffer.temporary(
                    "filler", BYTE, rowBytes * ranges.getFirst().chunkRows());
            return Thunk.sequence(
                    Thunk.inspect(List.of(memory), frame -> {
                        try (Scratch scratch = frame.stream().scratch()) {
                            scratch.allocate(BYTE, scratchBytes);
                            action.run();
                        }
                    }),
                    ChunkRange.loops(
                            ranges,
                            (range, first) -> Thunk.sequence(
                                    Thunk.inspect(List.of(), frame -> sink.accept(frame.value(first))),
                                    Thunk.progress(Scalar.of(range.chunkRows())))));
        }
    }

    /** An action at which a run waits, with its memory, until the test lets it go on. */
    private static final class Gate implements Runnable {
        private final CompletableFuture<Boolean> arrived = new CompletableFuture<>();
        private final CompletableFuture<Boolean> opened = new CompletableFuture<>();

        @Override
        public void run() {
            arrived.complete(true);
            opened.join();
        }

        void awaitArrival() {
            arrived.join();
        }

        void open() {
            opened.complete(true);
        }
    }

    private static HostDevice host(long limit) {
        return HostDevice.open(DeviceOptions.defaults().withMemoryLimit(limit));
    }

    private static Scheduler open(ClientKey owner, Device device) {
        return Scheduler.open(Access.material(owner.serverKey()), List.of(device), false, Long.MAX_VALUE);
    }

    /** Starts a run, and returns once its thread is waiting for something. */
    private static Thread queue(Scheduler scheduler, Job<?> job) throws InterruptedException {
        return queue(() -> scheduler.run(job, 1, Progress.NONE));
    }

    private static Thread queue(Runnable work) throws InterruptedException {
        Thread thread = Thread.ofPlatform().start(work);
        while (thread.getState() != Thread.State.WAITING) {
            assertThat(thread.join(Duration.ofMillis(1))).isFalse();
        }
        return thread;
    }

    @Test
    void rowsGoThroughInChunksThatFitAndComeBackInOrder() {
        try (Device device = host(32 * MIB);
                Scheduler scheduler = open(TestKeys.toy(), device)) {
            List<Long> reports = new ArrayList<>();
            List<Long> firstRows = scheduler.run(new Filler(12 * MIB, () -> {}), 5, (done, _) -> reports.add(done));
            assertThat(firstRows).containsExactly(0L, 2L, 4L);
            assertThat(reports).containsExactly(0L, 2L, 4L, 5L);
        }
    }

    @Test
    void ownersTakeTurnsHoweverManyRunsOneHasQueued() throws InterruptedException {
        List<String> order = new CopyOnWriteArrayList<>();
        Gate gate = new Gate();
        try (Device device = host(32 * MIB);
                Scheduler busy = open(TestKeys.toy(), device);
                Scheduler other = open(TestKeys.anotherToy(), device)) {
            List<Thread> threads = new ArrayList<>(List.of(queue(busy, new Filler(20 * MIB, gate))));
            gate.awaitArrival();
            for (String name : List.of("a1", "a2", "a3", "b1", "b2")) {
                threads.add(queue(name.startsWith("a") ? busy : other, new Filler(20 * MIB, () -> order.add(name))));
            }
            gate.open();
            for (Thread thread : threads) {
                thread.join();
            }
        }
        assertThat(order).containsExactly("a1", "b1", "a2", "b2", "a3");
    }

    @Test
    void aKeyThatIsLoadedEarlyWaitsItsTurn() throws InterruptedException {
        Gate gate = new Gate();
        try (Device device = host(32 * MIB);
                Scheduler busy = open(TestKeys.toy(), device);
                Scheduler other = open(TestKeys.anotherToy(), device)) {
            long key = other.devices().getFirst().keyBytes(Set.of(BootstrapKeys.KIND));
            Thread run = queue(busy, new Filler(32 * MIB - key / 2, gate));
            gate.awaitArrival();
            Thread loader;
            try {
                loader = queue(() -> other.preload(BootstrapKeys.KIND));
                assertThat(device.cache().statistics().loads()).isZero();
            } finally {
                gate.open();
            }
            run.join();
            loader.join();
            assertThat(device.cache().statistics().loads()).isPositive();
        }
    }

    /** A small run that sits in a large slab leaves a third run bytes enough, but not in one piece. */
    @Test
    void aRunThatFindsThePoolFragmentedWaitsItsTurn() throws Exception {
        Gate gate = new Gate();
        try (Device device = host(32 * MIB);
                Scheduler scheduler = open(TestKeys.toy(), device)) {
            scheduler.run(new Filler(20 * MIB, () -> {}), 1, Progress.NONE);
            Thread small = queue(scheduler, new Filler(8 * MIB, gate));
            gate.awaitArrival();
            AtomicLong ran = new AtomicLong();
            Thread large = queue(scheduler, new Filler(16 * MIB, ran::incrementAndGet));
            assertThat(ran).hasValue(0);
            gate.open();
            small.join();
            large.join();
            assertThat(ran).hasValue(1);
        }
    }

    @Test
    @Tag("full")
    void threeOwnersShareADeviceThatHoldsTwoOfTheirKeys() throws InterruptedException {
        List<ClientKey> owners = List.of(ClientKey.generate(), ClientKey.generate(), ClientKey.generate());
        try (Device device = host(200 * MIB)) {
            AtomicLong next = new AtomicLong();
            Callable<Long> adder = () -> {
                long done = 0;
                for (long turn = next.getAndIncrement(); turn < 12; turn = next.getAndIncrement(), done++) {
                    ClientKey owner = owners.get((int) turn % 3);
                    try (Engine engine = Engine.open(
                            owner.serverKey(), EngineOptions.defaults().withDevices(List.of(device)))) {
                        Ciphertext sum = engine.run(SUM, Map.of("x", owner.encrypt(UINT8, turn)))
                                .get("sum");
                        assertThat(owner.decryptLongs(sum)).containsExactly(turn + 1);
                    }
                }
                return done;
            };
            assertThat(Tasks.all(List.of(adder, adder)).stream()
                            .mapToLong(Long::longValue)
                            .sum())
                    .isEqualTo(12);
        }
    }

    @ParameterizedTest
    @CsvSource({"cpu, 0", "cpu, 1", "'cpu,cpu', 1"})
    void closingFromAListenerCancels(String devices, long after) {
        ClientKey owner = TestKeys.simulated();
        Engine engine = Engine.open(owner.serverKey(), EngineOptions.defaults().withDevices(devices));
        Progress closing = (done, _) -> {
            if (done >= after) {
                engine.close();
            }
        };
        assertThatThrownBy(() -> engine.run(SUM, Map.of("x", owner.encrypt(UINT8, new long[50])), closing))
                .isInstanceOf(CancellationException.class);
        assertThat(Thread.currentThread().isInterrupted()).isFalse();
        assertThat(engine.devices()).allMatch(Device::isClosed);
    }

    @Test
    void aLargeCardIsPlannedWithinEightGibibytesWhateverTheRows() {
        try (Device device = host(32 * MIB);
                Scheduler scheduler = open(TestKeys.toy(), device)) {
            DeviceContext host = scheduler.devices().getFirst();
            Capacity card = Capacity.ofGpu(528, Long.MAX_VALUE, 140L << 30);
            List<DeviceContext> gpu = List.of(new DeviceContext(host.backend(), host.model(), host.key(), card));
            Filler job = new Filler(MIB, () -> {});
            for (long rows : List.of(250_000L, 1L << 32)) {
                assertThat(3 * Partition.spread(job, rows, gpu).peakBytes()).isBetween(4L << 30, card.allowance());
            }
            assertThat(card.allowance()).isLessThan(8L << 30);
            assertThat(Partition.whole(job, 20_000, gpu.getFirst()).peakBytes()).isGreaterThan(card.allowance());
        }
    }

    /** Runs a job as on a card that allows an engine 28 MiB. */
    private static void onASmallCard(Scheduler scheduler, long scratch, Runnable action) {
        onASmallCard(scheduler, new Filler(1024, scratch, action));
    }

    private static void onASmallCard(Scheduler scheduler, Filler job) {
        DeviceContext host = scheduler.devices().getFirst();
        Capacity card = new Capacity(true, 1, 1, 256 * MIB, 28 * MIB, 28 * MIB);
        Partition partition =
                Partition.spread(job, 1, List.of(new DeviceContext(host.backend(), host.model(), host.key(), card)));
        scheduler.call(() -> scheduler.execute(partition, job, scheduler.meter(Progress.NONE, 1)));
    }

    /** Starts such a run, and returns once it has its scratch, which it holds until the gate opens. */
    private static Thread holding(Scheduler scheduler, long scratch, Gate gate) {
        Thread thread = Thread.ofPlatform().start(() -> onASmallCard(scheduler, scratch, gate));
        gate.awaitArrival();
        return thread;
    }

    @Test
    void slabsThatScratchHasOutgrownAreGivenBack() {
        try (Device device = host(256 * MIB);
                Scheduler scheduler = open(TestKeys.toy(), device)) {
            List<Long> reserved = new ArrayList<>();
            for (int scratch : List.of(4, 8, 12, 16, 24)) {
                onASmallCard(
                        scheduler,
                        scratch * MIB,
                        () -> reserved.add(device.memory().statistics().reserved()));
            }
            assertThat(reserved).hasSize(5).allMatch(bytes -> bytes <= 28 * MIB);
        }
    }

    @Test
    void soAreThoseThatLongerBuffersWouldTakeFromTheScratch() {
        try (Device device = host(256 * MIB);
                Scheduler scheduler = open(TestKeys.toy(), device)) {
            onASmallCard(scheduler, 20 * MIB, () -> {});
            onASmallCard(scheduler, new Filler(4 * MIB, 20 * MIB, () -> {}));
            assertThat(device.memory().statistics().reserved()).isBetween(24 * MIB, 28 * MIB);
        }
    }

    /** The second run stays while the first ends, and the third is like the second. */
    @Test
    void soAreThoseOfARunThatEndsBesideAnother() throws InterruptedException {
        try (Device device = host(256 * MIB);
                Scheduler scheduler = open(TestKeys.toy(), device)) {
            Gate firstGate = new Gate(), secondGate = new Gate();
            Thread first = holding(scheduler, 11 * MIB, firstGate), second = holding(scheduler, 12 * MIB, secondGate);
            firstGate.open();
            first.join();
            AtomicLong reserved = new AtomicLong();
            onASmallCard(
                    scheduler,
                    12 * MIB,
                    () -> reserved.set(device.memory().statistics().reserved()));
            secondGate.open();
            second.join();
            assertThat(reserved.get()).isBetween(24 * MIB, 28 * MIB);
        }
    }

    @Test
    void aRunIsChargedOnlyForTheKeysThatItUses() {
        ClientKey owner = TestKeys.simulated();
        Map<String, Ciphertext> in = Map.of("x", owner.encrypt(UINT8, 41));
        ServerKey all = owner.serverKey(ServerKey.Feature.values());
        EngineOptions cpu = EngineOptions.defaults().withDevices("cpu");
        long limit;
        try (Engine roomy = Engine.open(all, cpu)) {
            limit = roomy.cost(SUM, 1).peakMemory()
                    + Access.scheduler(roomy).devices().getFirst().keyBytes(Set.of(BootstrapKeys.KIND));
        }
        try (Engine tight = Engine.open(all, cpu.withMemoryLimit(limit + 256))) {
            assertThat(owner.decryptLongs(tight.run(SUM, in).get("sum"))).containsExactly(42);
            assertThatThrownBy(() -> tight.runCompressed(SUM, in))
                    .isInstanceOfSatisfying(
                            GyreException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.OUT_OF_MEMORY));
        }
    }
}
