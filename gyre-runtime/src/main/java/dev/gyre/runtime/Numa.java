package dev.gyre.runtime;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/**
 * The host's NUMA nodes, each of which is some CPUs with the memory that is nearest to them, and what goes on which.
 * With one node, or where placing is not allowed, it knows of none and makes no call.
 */
final class Numa {
    /** Each node gets a copy of the keys, which must not crowd out the work. */
    private static final long LEAST_BYTES_A_NODE = 1L << 30;

    static final Numa HOST = new Numa(Path.of("/"), new LinuxNumaCalls());

    /** A node whose memory this process may use, with those of its CPUs that it may run on. */
    private record NumaNode(int id, BitSet cpus) {}

    private final Path root;
    private final NumaCalls calls;
    private final List<NumaNode> nodes = new ArrayList<>();
    private final BitSet cpus = new BitSet();

    /** Reads {@code sys} and {@code proc} under {@code root}. */
    Numa(Path root, NumaCalls calls) {
        this.root = root;
        this.calls = calls;
        try {
            Path folder = root.resolve("sys/devices/system/node");
            BitSet usable = parse(Files.readString(folder.resolve("online")));
            usable.and(parse(status("Mems_allowed_list:")));
            // A filter on system calls may end the process at one that it forbids, as systemd's does, so none is tried.
            boolean filtered = status("Seccomp:").matches("[1-9]");
            if (usable.cardinality() > 1 && !filtered && calls.mayPlace()) {
                cpus.or(parse(status("Cpus_allowed_list:")));
                for (int id : usable.stream().toArray()) {
                    BitSet own = parse(Files.readString(folder.resolve("node" + id + "/cpulist")));
                    own.and(cpus);
                    nodes.add(new NumaNode(id, own));
                }
            }
        } catch (IOException | NumberFormatException _) {
            // Not Linux, or a sandbox that hides these files.
            nodes.clear();
        }
    }

    private String status(String label) throws IOException {
        return Files.readAllLines(root.resolve("proc/self/status"), StandardCharsets.ISO_8859_1).stream()
                .filter(line -> line.startsWith(label))
                .map(line -> line.substring(label.length()).strip())
                .findFirst()
                .orElse("");
    }

    /** A list such as {@code 0-3,8}. */
    private static BitSet parse(String list) {
        BitSet numbers = new BitSet();
        for (String range : list.strip().split(",", -1)) {
            if (!range.isEmpty()) {
                String[] ends = range.split("-", 2);
                numbers.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
            }
        }
        return numbers;
    }

    /**
     * Spreads a host device's workers over the nodes, in proportion to their CPUs. They are left to the system if there are
     * fewer workers than nodes, if memory is short, or if some CPUs have no memory of their own and so would go unused.
     */
    Placement workers(int threads, long memoryLimit) {
        List<NumaNode> homes =
                nodes.stream().filter(node -> !node.cpus().isEmpty()).toList();
        boolean spread = homes.size() > 1
                && threads >= homes.size()
                && memoryLimit / homes.size() >= LEAST_BYTES_A_NODE
                && homes.stream().mapToInt(node -> node.cpus().cardinality()).sum() == cpus.cardinality();
        return spread ? new Placement(homes, threads) : nowhere();
    }

    /** The node that a PCI device hangs on. Its id, such as {@code 0000:3B:00.0}, is asked for only if there are several. */
    Placement near(Supplier<String> busId) {
        if (nodes.isEmpty()) {
            return nowhere();
        }
        try {
            Path device =
                    root.resolve("sys/bus/pci/devices").resolve(busId.get().toLowerCase(Locale.ROOT));
            int id = Integer.parseInt(
                    Files.readString(device.resolve("numa_node")).strip());
            return new Placement(nodes.stream().filter(node -> node.id() == id).toList(), 0);
        } catch (IOException | NumberFormatException _) {
            return nowhere();
        }
    }

    private Placement nowhere() {
        return new Placement(List.of(), 0);
    }

    /** The nodes of one device's host memory and workers, numbered from 0. With none, all is left to the system. */
    final class Placement {
        private final List<NumaNode> homes;
        private final int[] homeOfWorker;

        private Placement(List<NumaNode> homes, int threads) {
            this.homes = homes;
            homeOfWorker = new int[threads];
            long[] taken = new long[homes.size()];
            for (int worker = 0; worker < threads; worker++) {
                int emptiest = 0;
                for (int home = 1; home < taken.length; home++) {
                    if (taken[home] * homes.get(emptiest).cpus().cardinality()
                            < taken[emptiest] * homes.get(home).cpus().cardinality()) {
                        emptiest = home;
                    }
                }
                homeOfWorker[worker] = emptiest;
                taken[emptiest]++;
            }
        }

        int nodes() {
            return Math.max(1, homes.size());
        }

        int nodeOf(int worker) {
            return homes.isEmpty() ? 0 : homeOfWorker[worker];
        }

        /** Keeps the calling thread, which is that worker's, on its node. */
        void enter(int worker) {
            if (!homes.isEmpty()) {
                calls.runOn(homes.get(homeOfWorker[worker]).cpus());
            }
        }

        void move(MemorySegment memory, int node) {
            if (!homes.isEmpty()) {
                calls.move(memory, homes.get(node).id());
            }
        }

        /**
         * Runs an allocation that touches or pins its pages, so that they come from these nodes. A memory policy belongs
         * to a thread, so the allocation gets a thread of its own, and the caller's is left as it was.
         */
        <T> T allocate(Supplier<T> allocation) {
            if (homes.isEmpty()) {
                return allocation.get();
            }
            BitSet ids = new BitSet();
            homes.forEach(home -> ids.set(home.id()));
            try {
                return CompletableFuture.supplyAsync(
                                () -> {
                                    calls.allocateOn(ids);
                                    return allocation.get();
                                },
                                task -> new DeviceThread(task, "gyre-allocate", -1).start())
                        .join();
            } catch (CompletionException e) {
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw e.getCause() instanceof RuntimeException cause ? cause : e;
            }
        }
    }
}
