package dev.gyre.runtime;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The CPU as a device: native memory, asynchronous streams, and a fixed set of threads for its kernels. */
public final class HostDevice extends Device {
    private final int threads;
    final WorkerPool workers;

    /** A stream holds one of these while it has work. They are unbounded, since a stream may wait for another. */
    final ExecutorService streamThreads =
            Executors.newCachedThreadPool(task -> new DeviceThread(task, "gyre-stream", -1));

    private HostDevice(int threads, Numa.Placement placement) {
        super("cpu", placement);
        this.threads = threads;

        workers = new WorkerPool(threads, placement);
    }

    /** Opens the CPU with the default options. */
    public static HostDevice open() {
        return open(DeviceOptions.defaults());
    }

    /** Opens the CPU. */
    public static HostDevice open(DeviceOptions options) {
        return open(options, Numa.HOST);
    }

    static HostDevice open(DeviceOptions options, Numa numa) {
        long limit = options.memoryLimit() > 0 ? options.memoryLimit() : Upstream.Native.PHYSICAL / 2;
        HostDevice device = new HostDevice(options.threads(), numa.workers(options.threads(), limit));
        device.start(options, limit);
        return device;
    }

    /** The number of threads that {@link Workers#forEach} uses. */
    public int threads() {
        return threads;
    }

    /** The number of NUMA nodes that its threads are kept on: 1 if they run wherever the system puts them. */
    public int nodes() {
        return placement.nodes();
    }

    /** Which of the {@link #nodes()} a {@linkplain Workers.Item worker} runs on. */
    public int nodeOf(int worker) {
        return placement.nodeOf(worker);
    }

    @Override
    public String description() {
        return describe(threads);
    }

    static String describe(int threads) {
        return System.getProperty("os.arch") + ", " + threads + (threads == 1 ? " thread" : " threads");
    }

    @Override
    public HostStream stream() {
        return register(() -> new HostStream(this));
    }

    @Override
    Upstream upstream(MemoryKind kind) {
        return new Upstream.Native(this, kind);
    }

    @Override
    void destroy() {
        workers.close();
        streamThreads.shutdown();
    }
}
