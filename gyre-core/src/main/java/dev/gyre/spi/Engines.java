package dev.gyre.spi;

import dev.gyre.Engine;
import dev.gyre.ServerKey;
import dev.gyre.internal.Access;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.internal.schedule.Scheduler;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import dev.gyre.tfhe.device.Backend;
import java.util.List;

/** Engines, for the modules above: what their keys can do, and how to have them ready early. */
public final class Engines {
    private Engines() {}

    /**
     * Opens devices by name, as an engine would, and loads their kernels. The caller closes them.
     *
     * @throws DeviceException if one of them cannot be used
     */
    public static List<Device> openDevices(String names, long memoryLimit) {
        List<Device> devices = Scheduler.openDevices(names, memoryLimit);
        try {
            devices.forEach(Backend::of);
            return devices;
        } catch (DeviceException e) {
            devices.forEach(Device::close);
            throw e;
        }
    }

    public static boolean has(Engine engine, ServerKey.Feature feature) {
        return Access.scheduler(engine).key().has(Access.kind(feature));
    }

    /** Throws the refusal, with its remedy, unless the engine's key has the feature. */
    public static void require(Engine engine, ServerKey.Feature feature) {
        Access.scheduler(engine).key().require(Access.kind(feature));
    }

    /** Puts the keys that programs need on the devices, ahead of the first run. */
    public static void preload(Engine engine) {
        Access.scheduler(engine).preload(BootstrapKeys.KIND);
    }
}
