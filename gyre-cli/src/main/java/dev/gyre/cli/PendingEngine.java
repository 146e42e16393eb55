package dev.gyre.cli;

import dev.gyre.Engine;
import dev.gyre.EngineOptions;
import dev.gyre.GyreException;
import dev.gyre.ServerKey;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.HostDevice;
import dev.gyre.spi.Engines;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * An engine that is made ready while the caller reads its table and its SQL. One thread opens the devices and loads their
 * kernels, and another gets the key. The query puts on the devices those parts of the key that its method needs.
 */
final class PendingEngine implements AutoCloseable {
    private final String names;
    private final CompletableFuture<List<Device>> devices;
    private final CompletableFuture<ServerKey> key;
    private final CompletableFuture<Engine> engine;

    PendingEngine(String names, long memory, Callable<ServerKey> source) {
        this.names = names;
        devices = inBackground("gyre-devices", () -> open(names, memory));
        key = inBackground("gyre-key", source);
        engine = devices.thenCombine(
                key,
                (opened, loaded) -> Engine.open(
                        loaded, EngineOptions.defaults().withDevices(opened).withMemoryLimit(memory)));
    }

    /** Waits for the engine, and says what it runs on. */
    Engine await(Terminal terminal) {
        announce(names, devices.join(), terminal);
        return engine.join();
    }

    static void announce(String names, List<Device> devices, Terminal terminal) {
        for (Device device : devices) {
            boolean noGpu = names.equals("auto") && device instanceof HostDevice;
            terminal.say("Device: " + device.name() + " (" + device.description() + ")"
                    + (noGpu ? "; `gyre devices` says why no GPU is used." : "."));
        }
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

    static List<Device> open(String names, long memory) {
        try {
            return Engines.openDevices(names, memory);
        } catch (DeviceException e) {
            throw new GyreException(
                    "cannot use --device " + names + ": " + e.getMessage() + ". --device cpu needs no GPU", e);
        }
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
