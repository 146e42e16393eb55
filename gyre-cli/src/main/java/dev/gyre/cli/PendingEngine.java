package dev.gyre.cli;

import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import dev.gyre.ServerKey;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.schedule.Scheduler;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.HostDevice;
import dev.gyre.tfhe.cpu.CpuKernels;
import dev.gyre.tfhe.device.DeviceKernels;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * An engine that is made ready while the caller reads its table and its SQL. One thread opens the devices and loads or
 * warms their kernels, another gets the key, and the later of the two puts the key on the devices.
 */
final class PendingEngine implements AutoCloseable {
    private final String names;
    private final CompletableFuture<List<Device>> devices;
    private final CompletableFuture<ServerKey> key;
    private final CompletableFuture<Engine> engine;

    /** A dry run is not {@code real}, and spends nothing on compiling the CPU's kernels. */
    PendingEngine(String names, long memory, boolean real, Callable<ServerKey> source) {
        this.names = names;
        devices = inBackground("gyre-devices", () -> open(names, memory, real));
        key = inBackground("gyre-key", source);
        engine = devices.thenCombine(key, (opened, loaded) -> start(loaded, opened, memory));
    }

    /** Waits for the engine, and says what it runs on. */
    Engine await(Terminal terminal) {
        for (Device device : devices.join()) {
            boolean noGpu = names.equals("auto") && device instanceof HostDevice;
            terminal.say("Device: " + device.name() + " (" + device.description() + ")"
                    + (noGpu ? "; `gyre devices` says why no GPU is used." : "."));
        }
        return engine.join();
    }

    /** Does not wait for a key that is still being made, so that a refusal is quick. */
    @Override
    public void close() {
        key.cancel(false);
        if (succeeds(engine)) {
            engine.join().close();
        }
        if (succeeds(devices)) {
            devices.join().forEach(Device::close);
        }
    }

    private static List<Device> open(String names, long memory, boolean real) {
        List<Device> opened = new ArrayList<>();
        try {
            opened.addAll(Scheduler.openDevices(names, memory));
            opened.forEach(DeviceKernels::of);
        } catch (DeviceException e) {
            opened.forEach(Device::close);
            throw new GyreException(
                    "cannot use --device " + names + ": " + e.getMessage() + ". --device cpu needs no GPU", e);
        }
        if (real && opened.stream().anyMatch(HostDevice.class::isInstance)) {
            CpuKernels.warmUp();
        }
        return opened;
    }

    private static Engine start(ServerKey key, List<Device> devices, long memory) {
        Engine engine =
                Engine.open(key, EngineOptions.defaults().withDevices(devices).withMemoryLimit(memory));
        Access.scheduler(engine).preload(BootstrapKeys.KIND);
        return engine;
    }

    private static boolean succeeds(CompletableFuture<?> work) {
        return work.handle((_, failure) -> failure == null).join();
    }

    private static <T> CompletableFuture<T> inBackground(String name, Callable<T> work) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return work.call();
                    } catch (Exception e) {
                        throw new CompletionException(e);
                    }
                },
                task -> Thread.ofPlatform().name(name).daemon().start(task));
    }
}
