package dev.gyre;

import dev.gyre.internal.compress.Compression;
import dev.gyre.internal.data.BlockColumn;
import dev.gyre.internal.linear.LinearJob;
import dev.gyre.internal.program.ProgramRun;
import dev.gyre.internal.schedule.Collector;
import dev.gyre.internal.schedule.Scheduler;
import dev.gyre.internal.squash.SquashJob;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/**
 * Runs programs on one owner's ciphertexts, on GPUs or the CPU. It holds no secret. Any number of threads may use it at
 * once, with no set-up, and any thread may close it.
 */
public final class Engine implements AutoCloseable {
    private final Scheduler scheduler;
    private final List<Device> devices;

    private Engine(Scheduler scheduler, List<Device> devices) {
        this.scheduler = scheduler;
        this.devices = devices;
    }

    /** Opens the best device: a GPU if one is usable, or else the CPU. */
    public static Engine open(ServerKey key) {
        return open(key, EngineOptions.defaults());
    }

    /**
     * Opens the devices that the options name. The key goes to each when it is first needed.
     *
     * @throws DeviceException if a GPU was asked for and cannot be used
     */
    public static Engine open(ServerKey key, EngineOptions options) {
        boolean owns = options.shared.isEmpty();
        List<Device> devices = owns ? Scheduler.openDevices(options.names, options.memoryLimit) : options.shared;
        return new Engine(Scheduler.open(key.material(), devices, owns, options.memoryLimit), devices);
    }

    /** The devices that it runs on. */
    public List<Device> devices() {
        return devices;
    }

    /**
     * Runs a program, and gives its outputs by name, in the order in which it declared them.
     *
     * @throws GyreException before any work, if an input is missing or unknown, has another type, key or row count, or
     *     the memory limit is too small
     * @throws DeviceException if a device fails
     * @throws CancellationException if the thread is interrupted, or the engine is closed meanwhile
     */
    public Map<String, Ciphertext> run(Program program, Map<String, Ciphertext> inputs) {
        return run(program, inputs, Progress.NONE);
    }

    /** As {@link #run(Program, Map)}, telling how far it has come. */
    public Map<String, Ciphertext> run(Program program, Map<String, Ciphertext> inputs, Progress progress) {
        return scheduler.call(prepare(program, inputs, Collector.EXPANDED, progress));
    }

    /**
     * Scores each row of features, with no bootstraps. The result gives the weights away: see {@link LinearModel}.
     *
     * @throws GyreException before any work, if the features are under another key, are not the model's in number, have
     *     a type in which a score might not decrypt, or the memory limit or the Java heap is too small
     * @throws CancellationException if the thread is interrupted, or the engine is closed meanwhile
     */
    public WideMatrix run(LinearModel model, WideMatrix features) {
        return new WideMatrix(LinearJob.run(scheduler, model.weights(), features.cells()));
    }

    /** Checks the inputs as {@link #run(Program, Map)} does, and returns. Cancelling the future stops the run. */
    public CompletableFuture<Map<String, Ciphertext>> start(
            Program program, Map<String, Ciphertext> inputs, Progress progress) {
        return scheduler.submit(prepare(program, inputs, Collector.EXPANDED, progress));
    }

    private Callable<Map<String, Ciphertext>> prepare(
            Program program, Map<String, Ciphertext> inputs, Collector collector, Progress progress) {
        Callable<Map<String, BlockColumn>> run = ProgramRun.prepare(
                scheduler, program.graph(), ValueArrays.mapValues(inputs, Ciphertext::column), collector, progress);
        return () -> ValueArrays.mapValues(run.call(), Ciphertext::new);
    }

    /**
     * As {@link #run(Program, Map)}, but each output is {@linkplain #compress compressed} before it leaves the device.
     *
     * @throws GyreException before any work, if the server key lacks {@link ServerKey.Feature#COMPRESSION}
     */
    public Map<String, Ciphertext> runCompressed(Program program, Map<String, Ciphertext> inputs) {
        return runCompressed(program, inputs, Progress.NONE);
    }

    /** As {@link #runCompressed(Program, Map)}, telling how far it has come. */
    public Map<String, Ciphertext> runCompressed(Program program, Map<String, Ciphertext> inputs, Progress progress) {
        return scheduler.call(prepare(program, inputs, Compression.COLLECTOR, progress));
    }

    /**
     * The same values in about 8 bytes for each 2 bits, and at least 1.5 KB. They can be stored, sliced, joined and
     * decrypted. With {@link ServerKey.Feature#DECOMPRESSION} a program takes them as an input, for one more bootstrap
     * for each 2 bits, which neither {@link #cost} nor a run's progress counts.
     *
     * @throws GyreException before any work, if the server key lacks {@link ServerKey.Feature#COMPRESSION}, or the values
     *     are under another key or squashed
     * @throws CancellationException if the thread is interrupted, or the engine is closed meanwhile
     */
    public Ciphertext compress(Ciphertext values) {
        return new Ciphertext(Compression.compress(scheduler, values.column()));
    }

    /**
     * Bootstraps values into ciphertexts modulo 2<sup>128</sup>, whose noise is near 2<sup>64</sup> under a scale of
     * 2<sup>123</sup>: the room that threshold decryption needs. They take 64 KB for each 4 bits of a value. They can be
     * stored, sliced, joined and decrypted, but not computed on.
     *
     * @throws GyreException before any work, if the server key lacks {@link ServerKey.Feature#SQUASHING}, the values
     *     are under another key or squashed already, or the memory limit or the Java heap is too small
     * @throws CancellationException if the thread is interrupted, or the engine is closed meanwhile
     */
    public Ciphertext squash(Ciphertext values) {
        return squash(values, Progress.NONE);
    }

    /** As {@link #squash(Ciphertext)}, telling how far it has come. */
    public Ciphertext squash(Ciphertext values, Progress progress) {
        return new Ciphertext(SquashJob.run(scheduler, values.column(), progress));
    }

    /**
     * What a run takes on this engine's devices. The bootstraps are exactly those that it reports as progress.
     * Compressed inputs and outputs bring keys of their own, which can shorten the chunks under a tight
     * memory limit, and so change the count.
     */
    public Cost cost(Program program, long rows) {
        return cost(program, rows, Map.of());
    }

    /**
     * The cost of a program with scalar or array inputs.
     *
     * @param sizes by name, the value of each scalar and the length of each array. A clear single whose value is not among them is priced as an encrypted one.
     */
    public Cost cost(Program program, long rows, Map<String, Long> sizes) {
        return ProgramRun.cost(scheduler, program.graph(), rows, sizes);
    }

    /**
     * Cancels the runs in flight, waits for them to end, and closes the devices that it opened. Called from a
     * {@link Progress} it returns at once, and the devices are closed when the runs have ended.
     */
    @Override
    public void close() {
        scheduler.close();
    }

    @Override
    public String toString() {
        return "Engine[key " + scheduler.key().id() + " on " + devices + "]";
    }
}
