package dev.gyre.internal.schedule;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import dev.gyre.Progress;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.key.KeyKind;
import dev.gyre.internal.key.KnownParameters;
import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.OutOfDeviceMemoryException;
import dev.gyre.runtime.Stream;
import dev.gyre.runtime.plan.Arguments;
import dev.gyre.runtime.plan.Plan;
import dev.gyre.tfhe.device.Backend;
import dev.gyre.tfhe.kernel.Kernels;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The inside of an engine: one owner's keys on some devices. Every kind of {@link Job} runs through it, and it alone cuts
 * chunks, admits runs to devices, reports progress and cancels.
 */
public final class Scheduler implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("dev.gyre");

    private final List<DeviceContext> devices;
    private final ActiveRuns runs;

    /** Closing it closes the {@code owned} devices. */
    private Scheduler(List<DeviceContext> devices, List<Device> owned) {
        this.devices = List.copyOf(devices);
        runs = new ActiveRuns(() -> owned.forEach(Device::close));
    }

    /** Opens devices by name. {@code auto} takes the CPU if this build has no kernels for the GPU. */
    public static List<Device> openDevices(String names, long memoryLimit) {
        DeviceOptions options =
                DeviceOptions.defaults().withMemoryLimit(memoryLimit == Long.MAX_VALUE ? 0 : memoryLimit);
        List<Device> devices = Devices.openAll(names, options);
        if (names.equals("auto")) {
            try {
                Backend.of(devices.getFirst());
            } catch (DeviceException noKernels) {
                LOG.log(System.Logger.Level.WARNING, "Using the CPU: {0}", noKernels.getMessage());
                devices.getFirst().close();
                return List.of(HostDevice.open(options));
            }
        }
        return devices;
    }

    /**
     * Chooses each device's kernels: its own or, for a simulated key, the simulated ones. If {@code owns}, the devices are
     * closed with the scheduler, or at once if there cannot be one.
     */
    public static Scheduler open(ServerMaterial key, List<Device> devices, boolean owns, long memoryLimit) {
        List<Device> owned = new ArrayList<>(owns ? devices : List.of());
        try {
            List<DeviceContext> contexts = new ArrayList<>();
            for (Device device : devices) {
                Backend real = Backend.of(device);
                long width = BootstrapKeys.evaluator(real, key).width();
                Backend backend = KnownParameters.isSimulated(key.id()) ? simulated(width, owned) : real;
                contexts.add(new DeviceContext(backend, real, key, Capacity.of(device, width, memoryLimit)));
            }
            return new Scheduler(contexts, owned);
        } catch (RuntimeException e) {
            owned.forEach(Device::close);
            throw e;
        }
    }

    /** For a simulated key: a device of some width that is not there, and has no limit. */
    public static Scheduler imagined(ServerMaterial key, long width) {
        List<Device> owned = new ArrayList<>();
        Backend backend = simulated(width, owned);
        Capacity capacity = new Capacity(false, width, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, 16L << 30);
        return new Scheduler(List.of(new DeviceContext(backend, backend, key, capacity)), owned);
    }

    private static Backend simulated(long width, List<Device> owned) {
        HostDevice host = HostDevice.open(DeviceOptions.defaults().withThreads(1));
        owned.add(host);
        return Backend.simulated(host, width);
    }

    /** Refuses {@code what}, the results of doing {@code verb}, if they could never fit the Java heap: better now than hours later. */
    public static void requireHeap(long rows, long rowBytes, String what, String verb) {
        long heap = Runtime.getRuntime().maxMemory();
        if (rows > heap / rowBytes) {
            throw new GyreException(
                    ErrorCode.OUT_OF_MEMORY,
                    "%,d %s take %,d bytes each, but the Java heap has %,d MiB: %s a slice at a time, or raise -Xmx"
                            .formatted(rows, what, rowBytes, heap >> 20, verb));
        }
    }

    public ServerMaterial key() {
        return devices.getFirst().key();
    }

    public List<DeviceContext> devices() {
        return devices;
    }

    /** Puts a key on the devices ahead of its first use, where it fits with room to spare. It waits its turn as a run does. */
    public void preload(KeyKind<?> kind) {
        Set<KeyKind<?>> keys = Set.of(kind);
        for (DeviceContext device : devices) {
            if (device.keyBytes(keys) <= device.capacity().limit() / 2) {
                call(() -> preload(device, keys));
            }
        }
    }

    private static boolean preload(DeviceContext device, Set<KeyKind<?>> keys) throws InterruptedException {
        try (Admission.Ticket _ = Admission.await(device, keys, 0, false);
                Stream stream = device.device().stream();
                Kernels.Hold _ = device.hold(keys, stream)) {
            return true;
        } catch (OutOfDeviceMemoryException _) {
            // The pool is fragmented. The run that needs the key will wait until it has the device to itself.
            return false;
        }
    }

    /**
     * Runs a job over so many rows, on all devices, and gives its results in the order of the rows.
     *
     * @throws GyreException before any work, if the key lacks a kind that the job needs, or the memory limit is too small
     * @throws CancellationException if the thread is interrupted, or this is closed meanwhile
     */
    public <R> List<R> run(Job<R> job, long rows, Progress progress) {
        Partition partition = Partition.spread(job, rows, devices);
        return call(() -> execute(partition, job, meter(progress, partition.cost())));
    }

    /** Does work of several {@linkplain #execute passes} on this thread, which is interrupted if this is closed. */
    public <T> T call(Callable<T> work) {
        return runs.call(work);
    }

    /** As {@link #call}, on another thread, which is also interrupted if the future is cancelled. */
    public <T> CompletableFuture<T> submit(Callable<T> work) {
        return runs.submit(work);
    }

    /** Reports the start of work that costs {@code total}. */
    public ProgressMeter meter(Progress progress, long total) {
        ProgressMeter meter = new ProgressMeter(progress, total, runs);
        meter.advance(0);
        return meter;
    }

    /** One pass of the work that was given to {@link #call} or {@link #submit}. */
    public <R> List<R> execute(Partition partition, ChunkThunks<R> thunks, ProgressMeter meter)
            throws InterruptedException {
        if (partition.assignments().size() == 1) {
            // One device needs no further thread.
            return execute(partition, partition.assignments().getFirst(), thunks, meter);
        }
        List<Callable<List<R>>> tasks = new ArrayList<>();
        partition.assignments().forEach(assignment -> tasks.add(() -> execute(partition, assignment, thunks, meter)));
        return Tasks.all(tasks).stream().flatMap(List::stream).toList();
    }

    /**
     * Admission counts bytes, but a pool also needs them in long enough pieces, and other runs' keys and scratch may lie
     * in the way. A run that finds so starts again once it has the device to itself, with the pool emptied.
     */
    private static <R> List<R> execute(
            Partition partition, Partition.Assignment assignment, ChunkThunks<R> thunks, ProgressMeter meter)
            throws InterruptedException {
        DeviceContext context = assignment.device();
        Device device = context.device();
        Set<KeyKind<?>> keys = partition.work().keys();
        long bytes = partition.work().bytes(context, assignment.ranges());
        long scratch = partition
                .work()
                .scratchBytes(context, assignment.ranges().getFirst().chunkRows());
        SpareSlabs spare = SpareSlabs.of(device);
        AtomicLong reported = new AtomicLong();
        Arguments arguments = Arguments.none().withProgress(units -> {
            if (units > reported.get()) {
                meter.advance(units - reported.getAndSet(units));
            }
        });
        for (boolean alone = false; ; alone = true) {
            List<R> results = new ArrayList<>();
            Plan plan = Plan.of(thunks.thunks(context, assignment.ranges(), results::add));
            try (Admission.Ticket _ = Admission.await(context, keys, bytes, alone)) {
                if (alone) {
                    device.cache().clear();
                    spare.giveBack(device.memory());
                } else {
                    spare.makeRoom(context, bytes, plan.peakBytes(), scratch);
                }
                try (Stream stream = device.stream();
                        Kernels.Hold _ = context.hold(partition.cost(assignment) > 0 ? keys : Set.of(), stream)) {
                    plan.run(stream, arguments);
                } finally {
                    spare.leave(plan.peakBytes(), scratch);
                }
                return results;
            } catch (OutOfDeviceMemoryException e) {
                if (alone) {
                    throw e;
                }
            }
        }
    }

    /** Cancels the runs in flight, and closes the devices that it owns once those have ended. */
    @Override
    public void close() {
        runs.close();
    }
}
