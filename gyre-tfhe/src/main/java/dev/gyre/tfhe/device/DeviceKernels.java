package dev.gyre.tfhe.device;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceException;
import dev.gyre.runtime.HostDevice;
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
        switch (device) {
            case HostDevice host -> throw new DeviceException("this build has no kernels for " + host);

            case CudaDevice cuda -> {
                return CudaKernels.of(cuda);
            }
        }
    }
}
