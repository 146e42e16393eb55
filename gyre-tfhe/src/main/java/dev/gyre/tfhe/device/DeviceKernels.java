package dev.gyre.tfhe.device;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.HostDevice;
import dev.gyre.tfhe.cpu.CpuKernels;
import dev.gyre.tfhe.cuda.CudaKernels;
import dev.gyre.tfhe.kernel.Kernels;

/** The real kernels of each kind of device. */
public final class DeviceKernels {
    private DeviceKernels() {}

    /**
     * The kernels that run on a device.
     *
     * @throws DeviceException if this build has none for it
     */
    public static Kernels of(Device device) {
        return switch (device) {
            case HostDevice host -> CpuKernels.of(host);
            case CudaDevice cuda -> CudaKernels.of(cuda);
        };
    }
}
