package dev.gyre.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds devices and opens them by name. */
public final class Devices {
    private Devices() {}

    /** Every GPU, usable or not, then the CPU. Where there is no GPU, one entry says why. */
    public static List<DeviceInfo> list() {
        List<DeviceInfo> found = new ArrayList<>();
        try {
            int count = CudaDriver.get().deviceCount();
            for (int ordinal = 0; ordinal < count; ordinal++) {
                CudaProperties card = CudaProperties.query(ordinal);
                found.add(new DeviceInfo("cuda:" + ordinal, card.description(), card.problem()));
            }
        } catch (DeviceException e) {
            found.add(new DeviceInfo("cuda", "no usable GPU", Optional.of(String.valueOf(e.getMessage()))));
        }
        String host = HostDevice.describe(DeviceOptions.defaults().threads());
        found.add(new DeviceInfo("cpu", host, Optional.empty()));
        return List.copyOf(found);
    }

    /** As {@link #open(String, DeviceOptions)}, with the default options. */
    public static Device open(String name) {
        return open(name, DeviceOptions.defaults());
    }

    /**
     * Opens {@code cpu}; {@code cuda:N}; {@code cuda}, the first usable GPU; or {@code auto}, which is that GPU if one
     * opens and else the CPU. If it passes over a GPU, it logs a warning that says why.
     *
     * @throws IllegalArgumentException for any other name
     * @throws DeviceException if a GPU was asked for and cannot be used, saying why
     */
    public static Device open(String name, DeviceOptions options) {
        if (name.matches("cuda:[0-9]{1,9}")) {
            return CudaDevice.open(Integer.parseInt(name.substring("cuda:".length())), options);
        }
        return switch (name) {
            case "cpu" -> HostDevice.open(options);
            case "cuda" -> firstGpu(options);
            case "auto" -> {
                try {
                    yield firstGpu(options);
                } catch (DeviceException e) {
                    if (!(e instanceof CudaDriver.NoGpu)) {
                        System.getLogger(Devices.class.getPackageName())
                                .log(System.Logger.Level.WARNING, "Using the CPU: " + e.getMessage());
                    }
                    yield HostDevice.open(options);
                }
            }
            default ->
                throw new IllegalArgumentException("unknown device '" + name + "': use auto, cpu, cuda or cuda:N");
        };
    }

    /** Opens each name of a list such as {@code cuda:0,cuda:1}, or none of them. A name may come twice. */
    public static List<Device> openAll(String names, DeviceOptions options) {
        List<Device> opened = new ArrayList<>();
        try {
            for (String name : names.split(",", -1)) {
                opened.add(open(name.strip(), options));
            }
        } catch (RuntimeException e) {
            opened.forEach(Device::close);
            throw e;
        }
        return List.copyOf(opened);
    }

    private static CudaDevice firstGpu(DeviceOptions options) {
        int count = CudaDriver.get().deviceCount();
        List<String> problems = new ArrayList<>();
        for (int ordinal = 0; ordinal < count; ordinal++) {
            try {
                return CudaDevice.open(ordinal, options);
            } catch (DeviceException e) {
                problems.add(String.valueOf(e.getMessage()));
            }
        }
        throw new DeviceException(String.join("; ", problems));
    }
}
