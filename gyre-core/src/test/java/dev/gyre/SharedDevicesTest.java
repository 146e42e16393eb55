package dev.gyre;

import static dev.gyre.IntType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.internal.Access;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.schedule.Tasks;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import dev.gyre.runtime.OnEveryDevice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;

/** Many owners' engines on one device. */
class SharedDevicesTest {
    private static final Program SUM =
            Program.trace(p -> p.output("sum", p.input("a", UINT8).add(p.input("b", UINT8))));

    private final List<ClientKey> owners = List.of(TestKeys.toy(), TestKeys.anotherToy());

    private static Engine open(ClientKey owner, Device device) {
        return Engine.open(owner.serverKey(), EngineOptions.defaults().withDevices(List.of(device)));
    }

    private static long add(ClientKey owner, Device device, long a, long b) {
        try (Engine engine = open(owner, device)) {
            Map<String, Ciphertext> in = Map.of("a", owner.encrypt(UINT8, a), "b", owner.encrypt(UINT8, b));
            return owner.decryptLongs(engine.run(SUM, in).get("sum"))[0];
        }
    }

    /** Thread t adds t and 100 under the key of owner t mod 2, all at once. */
    private void addAtOnce(int threads, Device device) throws InterruptedException {
        CyclicBarrier start = new CyclicBarrier(threads);
        List<Callable<Long>> tasks = new ArrayList<>();
        for (int t = 0; t < threads; t++) {
            int number = t;
            tasks.add(() -> {
                start.await();
                return add(owners.get(number % 2), device, number, 100);
            });
        }
        assertThat(Tasks.all(tasks))
                .isEqualTo(LongStream.range(100, 100 + threads).boxed().toList());
    }

    @OnEveryDevice
    void eachKeyIsUploadedOnceAndKeysDoNotMix(Device device) throws InterruptedException {
        add(TestKeys.anotherToy(), device, 1, 1);
        long first = device.cache().statistics().loads();
        add(TestKeys.anotherToy(), device, 1, 1);
        long before = device.cache().statistics().loads();
        long loadsAKey = before - first;

        addAtOnce(16, device);
        assertThat(device.cache().statistics().loads() - before).isPositive().isEqualTo(2 * loadsAKey);

        Map<String, Ciphertext> mixed =
                Map.of("a", owners.get(0).encrypt(UINT8, 1), "b", owners.get(1).encrypt(UINT8, 1));
        try (Engine engine = open(owners.get(0), device)) {
            assertThatThrownBy(() -> engine.run(SUM, mixed)).isInstanceOf(GyreException.class);
        }
    }

    @OnEveryDevice
    void ownersTakeTurnsWhenThereIsRoomForOneKey(Device probe) throws InterruptedException {
        long limit;
        try (Engine engine = open(owners.getFirst(), probe)) {
            limit = Access.scheduler(engine).devices().getFirst().keyBytes(Set.of(BootstrapKeys.KIND))
                    + engine.cost(SUM, 1).peakMemory();
        }
        try (Device device = Devices.open(probe.name(), DeviceOptions.defaults().withMemoryLimit(limit + 4096))) {
            addAtOnce(4, device);
            // On a GPU the room for converting one key holds several toy keys once they are converted.
            for (int turn = 0; turn < 200 && device.cache().statistics().evictions() < 4; turn++) {
                assertThat(add(TestKeys.anotherToy(), device, turn, 1)).isEqualTo(turn + 1);
            }
            assertThat(device.cache().statistics().evictions()).isGreaterThanOrEqualTo(4);
            addAtOnce(4, device);
        }
    }

    @OnEveryDevice
    @Tag("full")
    void memoryInUseStaysFlatOverTenThousandRuns(Device device) {
        ClientKey owner = owners.getFirst();
        Program and = Program.trace(p -> p.output("x", p.boolInput("a").and(p.boolInput("b"))));
        Map<String, Ciphertext> in = Map.of("a", owner.encryptBooleans(true), "b", owner.encryptBooleans(true));
        try (Engine engine = open(owner, device)) {
            engine.run(and, in);
            long inUse = device.memory().statistics().inUse();
            for (int run = 0; run < 10_000; run++) {
                assertThat(owner.decryptBooleans(engine.run(and, in).get("x"))).containsExactly(true);
                assertThat(device.memory().statistics().inUse()).isEqualTo(inUse);
            }
            assertThat(device.pinned().statistics().inUse()).isZero();
        }
    }
}
