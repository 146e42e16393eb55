package dev.gyre.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NumaTest {
    @TempDir
    Path root;

    private MockNuma host;

    @BeforeEach
    void writeTheTree() throws IOException {
        host = new MockNuma(root);
    }

    /** Has every worker run, and loads a value with a copy for each node. Gives each worker's CPUs. */
    private Map<Integer, String> use(HostDevice device) {
        Map<Integer, String> cpus = new ConcurrentHashMap<>();
        Phaser all = new Phaser(device.threads());
        try (HostStream stream = device.stream();
                Lease<Integer> copies = device.cache()
                        .lease(
                                "key",
                                Integer.class,
                                stream,
                                home -> home.allocateOnEachNode(ElementType.BYTE, 1024)
                                        .size())) {
            assertThat(copies.value()).isEqualTo(device.nodes());
            stream.launch(
                    "meet",
                    List.of(),
                    workers -> workers.forEach(workers.count(), (worker, _) -> {
                        cpus.put(worker, String.valueOf(host.cpusOfThread.get()));
                        all.arriveAndAwaitAdvance();
                    }));
            stream.synchronize();
        }
        return cpus;
    }

    @Test
    void workersSlabsAndCopiesGoToTheNodesThatHaveCpus() {
        try (HostDevice device = host.open(6)) {
            assertThat(IntStream.range(0, 6).map(device::nodeOf)).containsExactly(0, 1, 1, 0, 1, 1);
            assertThat(use(device))
                    .hasSize(6)
                    .allSatisfy((worker, cpus) ->
                            assertThat(cpus).isEqualTo(device.nodeOf(worker) == 0 ? "{0, 1}" : "{2, 3, 6, 7}"));
            assertThat(host.calls).containsSubsequence("allocate on {0, 2}", "move to 0", "move to 2");
        }
    }

    @Test
    void workersStayOnTheCpusThatTheProcessWasGiven() throws IOException {
        host.restrict("1-2", "0,2-3");
        try (HostDevice device = host.open(2)) {
            assertThat(use(device)).isEqualTo(Map.of(0, "{1}", 1, "{2}"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "one node",
                "refused",
                "seccomp",
                "no sysfs",
                "garbled",
                "one node's CPUs",
                "CPUs without memory",
                "one thread"
            })
    void nothingChanges(String why) throws IOException {
        switch (why) {
            case "one node" -> host.write("sys/devices/system/node/online", "0");
            case "refused" -> host.allowed = false;
            case "seccomp" -> host.restrict("0-3,6-7", "0,2-3\nSeccomp:\t2\nSeccomp_filters:\t1");
            case "no sysfs" -> Files.delete(root.resolve("sys/devices/system/node/online"));
            case "garbled" -> host.write("sys/devices/system/node/node3/cpulist", "x");
            case "one node's CPUs" -> host.restrict("2-3", "0,2-3");
            case "CPUs without memory" -> host.restrict("0-7", "0,2-3");
            default -> {}
        }
        try (HostDevice device = host.open(why.equals("one thread") ? 1 : 4)) {
            use(device);
            assertThat(device.nodes()).isOne();
            assertThat(host.calls).isEmpty();
        }
    }

    @Test
    void aSmallLimitIsNotSpentOnCopies() {
        assertThat(host.numa().workers(4, (2L << 30) - 1).nodes()).isOne();
    }

    @Test
    void pinnedMemoryComesFromTheNodeOfTheCard() throws IOException {
        host.write("sys/bus/pci/devices/0000:3b:00.0/numa_node", "2");
        host.write("sys/bus/pci/devices/0000:af:00.0/numa_node", "-1");
        for (String unplaced : List.of("0000:AF:00.0", "0000:01:00.0")) {
            assertThat(host.numa().near(() -> unplaced).allocate(Thread::currentThread))
                    .isSameAs(Thread.currentThread());
        }
        assertThat(host.calls).isEmpty();

        Numa.Placement card = host.numa().near(() -> "0000:3B:00.0");
        assertThat(card.allocate(Thread::currentThread)).isNotSameAs(Thread.currentThread());
        assertThat(host.calls).containsExactly("allocate on {2}");
        assertThatThrownBy(() -> card.allocate(() -> {
                    throw new OutOfMemoryError("refused");
                }))
                .isInstanceOf(OutOfMemoryError.class);
    }

    /** Whatever this host's nodes are, a card has a bus id, and pins memory under the policy of the tree's node 2. */
    @OnEveryDevice
    void aDeviceAllocatesUnderAPolicy(Device device) throws IOException {
        if (device instanceof CudaDevice) {
            assertThat(CudaProperties.busId(0)).matches("\\p{XDigit}{4}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d");
            host.write("sys/bus/pci/devices/" + CudaProperties.busId(0).toLowerCase(Locale.ROOT) + "/numa_node", "2");
        }
        try (Device placed = device instanceof CudaDevice
                ? CudaDevice.open(0, DeviceOptions.defaults(), host.numa())
                : host.open(2)) {
            Span<Long> pinned = placed.pinned().allocate(ElementType.LONG, 1024);
            pinned.segment().fill((byte) 1);
            placed.pinned().free(pinned);
            assertThat(host.calls)
                    .containsOnly(device instanceof CudaDevice ? "allocate on {2}" : "allocate on {0, 2}");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theKernelTakesTheRealCalls() throws Exception {
        LinuxNumaCalls calls = new LinuxNumaCalls();
        assumeTrue(calls.mayPlace(), "this system does not allow a memory policy");
        FutureTask<Boolean> onItsOwnThread = new FutureTask<>(() -> {
            int cpu = Integer.parseInt(status("Cpus_allowed_list").split("\\D", -1)[0]);
            int node = Integer.parseInt(status("Mems_allowed_list").split("\\D", -1)[0]);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment memory = arena.allocate(1 << 20, 1 << 16);
                calls.move(memory, node);
                assertThat(Files.readString(Path.of("/proc/self/numa_maps")))
                        .contains(Long.toHexString(memory.address()) + " prefer:" + node);
            }
            calls.runOn(bits(cpu));
            assertThat(status("Cpus_allowed_list")).isEqualTo(Integer.toString(cpu));
            calls.allocateOn(bits(node));
            assertThat(calls.policy()).isEqualTo(LinuxNumaCalls.PREFERRED);
            // The kernel passes over a node that is not there.
            calls.allocateOn(bits(node, node + 1));
            assertThat(calls.policy()).isEqualTo(LinuxNumaCalls.INTERLEAVE);
            return calls.mayPlace();
        });
        Thread.ofPlatform().start(onItsOwnThread);
        assertThat(onItsOwnThread.get())
                .as("a thread with a policy is left alone")
                .isFalse();
        assertThat(calls.policy()).isEqualTo(LinuxNumaCalls.DEFAULT);
    }

    private static BitSet bits(int... numbers) {
        BitSet bits = new BitSet();
        IntStream.of(numbers).forEach(bits::set);
        return bits;
    }

    private static String status(String field) throws IOException {
        return Files.readString(Path.of("/proc/thread-self/status"))
                .replaceAll("(?s).*" + field + ":\\s*(\\S+).*", "$1");
    }
}
