package dev.gyre.tfhe.cuda;

import dev.gyre.runtime.CudaDevice;
import dev.gyre.runtime.CudaKernel;
import dev.gyre.runtime.DeviceException;
import java.io.IOException;
import java.io.InputStream;

/** The fat binaries that the build puts in this module's jar, one for each {@code .cu} file. */
public final class KernelImages {
    private KernelImages() {}

    /** False if the build found no {@code nvcc}. */
    public static boolean present() {
        return KernelImages.class.getResource(path("keyswitch")) != null;
    }

    /** The kernel that is named as its file is. */
    public static CudaKernel kernel(CudaDevice device, String file) {
        return kernel(device, file, file);
    }

    public static CudaKernel kernel(CudaDevice device, String file, String name) {
        return device.module(path(file), () -> read(file)).kernel(name);
    }

    static DeviceException missing() {
        return new DeviceException(
                "this build of Gyre has no GPU kernels: install the CUDA toolkit (nvcc) and build it again");
    }

    private static String path(String file) {
        return "/META-INF/cuda/" + file + ".fatbin";
    }

    private static byte[] read(String file) {
        try (InputStream in = KernelImages.class.getResourceAsStream(path(file))) {
            if (in == null) {
                throw missing();
            }
            return in.readAllBytes();
        } catch (IOException e) {
            throw new DeviceException("cannot read " + path(file) + ": " + e.getMessage(), e);
        }
    }
}
