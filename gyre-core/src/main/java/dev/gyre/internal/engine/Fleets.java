package dev.gyre.internal.engine;

import dev.gyre.internal.key.ServerMaterial;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import dev.gyre.runtime.HostDevice;
import dev.gyre.tfhe.EvaluationKeys;
import dev.gyre.tfhe.cpu.CpuKernels;
import dev.gyre.tfhe.device.DeviceKernels;
import dev.gyre.tfhe.kernel.Evaluator;
import dev.gyre.tfhe.kernel.Kernels;
import dev.gyre.tfhe.kernel.SimulatedKernels;
import java.util.ArrayList;
import java.util.List;

/** Puts a key on devices. */
public final class Fleets {
    private static final System.Logger LOG = System.getLogger("dev.gyre");

    private Fleets() {}

    /** Opens devices by name, for one fleet alone. */
    public static List<Device> openDevices(String names, long memoryLimit) {
        DeviceOptions options =
                DeviceOptions.defaults().withMemoryLimit(memoryLimit == Long.MAX_VALUE ? 0 : memoryLimit);
        List<Device> devices = Devices.openAll(names, options);
        if (names.equals("auto")) {
            try {
                DeviceKernels.of(devices.getFirst());
            } catch (DeviceException noKernels) {
                LOG.log(System.Logger.Level.WARNING, "Using the CPU: {0}", noKernels.getMessage());
                devices.getFirst().close();
                return List.of(HostDevice.open(options));
            }
        }
        return devices;
    }

    /** If {@code owns}, the devices are closed with the fleet, or at once if there cannot be one. */
    public static Fleet of(ServerMaterial key, List<Device> devices, boolean owns, long memoryLimit) {
        List<Device> owned = new ArrayList<>(owns ? devices : List.of());
        try {
            List<Site> sites = new ArrayList<>();
            for (Device device : devices) {
                Kernels kernels = DeviceKernels.of(device);
                EvaluationKeys keys = key.evaluation();
                Capacity capacity = Capacity.of(kernels, key, memoryLimit);
                if (keys != null) {
                    if (device instanceof HostDevice) {
                        CpuKernels.warmUp();
                    }
                    sites.add(new Site(device, new Evaluator.Real(kernels, keys), key, capacity));
                } else {
                    owned.add(simulationHost());
                    sites.add(simulated(owned.getLast(), key, capacity));
                }
            }
            return new Fleet(sites, owned);
        } catch (RuntimeException e) {
            owned.forEach(Device::close);
            throw e;
        }
    }

    /** For a simulated key: a GPU of some width that is not there. */
    public static Fleet imagined(ServerMaterial key, long width) {
        Device host = simulationHost();
        return new Fleet(List.of(simulated(host, key, Capacity.imagined(width))), List.of(host));
    }

    private static Device simulationHost() {
        return HostDevice.open(DeviceOptions.defaults().withThreads(1));
    }

    private static Site simulated(Device host, ServerMaterial key, Capacity capacity) {
        return new Site(host, new SimulatedKernels(capacity.width()), key, capacity.inOneBatch());
    }
}
