package dev.gyre.runtime;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A host with several nodes: a sysfs tree in a folder, and system calls that are only written down. */
public final class MockNuma implements NumaCalls {
    public final List<String> calls = new CopyOnWriteArrayList<>();
    final ThreadLocal<String> cpusOfThread = new ThreadLocal<>();
    boolean allowed = true;
    private final Path root;

    /** Node 0 has two CPUs, node 2 has four, and node 3 has memory alone. */
    public MockNuma(Path root) throws IOException {
        this.root = root;
        write("sys/devices/system/node/online", "0,2-3");
        write("sys/devices/system/node/node0/cpulist", "0-1");
        write("sys/devices/system/node/node2/cpulist", "2-3,6-7");
        write("sys/devices/system/node/node3/cpulist", "");
        restrict("0-3,6-7", "0,2-3\nSeccomp:\t0");
    }

    void restrict(String cpus, String nodes) throws IOException {
        write("proc/self/status", "Name:\tjava\nCpus_allowed_list:\t" + cpus + "\nMems_allowed_list:\t" + nodes);
    }

    void write(String file, String line) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), line + "\n");
    }

    Numa numa() {
        return new Numa(root, this);
    }

    public HostDevice open(int threads) {
        return HostDevice.open(DeviceOptions.defaults().withThreads(threads).withMemoryLimit(2L << 30), numa());
    }

    @Override
    public boolean mayPlace() {
        return allowed;
    }

    @Override
    public void allocateOn(BitSet nodes) {
        calls.add("allocate on " + nodes);
    }

    @Override
    public void move(MemorySegment memory, int node) {
        calls.add("move to " + node);
    }

    @Override
    public void runOn(BitSet cpus) {
        cpusOfThread.set(cpus.toString());
        calls.add("run on " + cpus);
    }
}
