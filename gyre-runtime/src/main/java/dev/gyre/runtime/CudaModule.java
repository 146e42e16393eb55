package dev.gyre.runtime;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Kernels loaded on one GPU. It belongs to the device, and needs no closing. */
public final class CudaModule {
    private static final int FAT_BINARY = 0xBA55ED50;
    private static final int FAT_HEADER_BYTES = 16;

    private final CudaDevice device;
    private final String name;
    private final long handle;
    private final Map<String, CudaKernel> kernels = new ConcurrentHashMap<>();

    CudaModule(CudaDevice device, String name, byte[] image) {
        this.device = device;
        this.name = name;
        try (Arena arena = Arena.ofConfined()) {
            // The driver is given no length: PTX ends at a zero, and a fat binary states its own size.
            MemorySegment bytes = arena.allocate(image.length + (long) FAT_HEADER_BYTES, 16);
            bytes.copyFrom(MemorySegment.ofArray(image));
            long room = (long) image.length - Short.toUnsignedInt(bytes.get(JAVA_SHORT, 6));
            long body = bytes.get(JAVA_LONG, 8);
            if (bytes.get(JAVA_INT, 0) == FAT_BINARY && (body <= 0 || body > room)) {
                throw new DeviceException("the CUDA module " + name + " is cut short");
            }
            handle = CudaDriver.result(out -> check(device.context.status("cuModuleLoadData", out, bytes.address())));
        }
    }

    private void check(int status) {
        if (status == CudaDriver.NO_BINARY_FOR_GPU || status == CudaDriver.UNSUPPORTED_PTX_VERSION) {
            throw new DeviceException("the CUDA module " + name + " has no code that " + device
                    + " can run: update the driver, or build it for this GPU");
        }
        device.context.check("loading " + name, status);
    }

    /**
     * The kernel that was declared {@code extern "C"} with this name.
     *
     * @throws DeviceException if there is none
     */
    public CudaKernel kernel(String kernel) {
        return kernels.computeIfAbsent(kernel, _ -> {
            device.requireOpen();
            try (Arena arena = Arena.ofConfined()) {
                long text = arena.allocateFrom(kernel).address();
                return new CudaKernel(device, kernel, CudaDriver.result(out -> {
                    int status = device.context.status("cuModuleGetFunction", out, handle, text);
                    if (status == CudaDriver.NOT_FOUND) {
                        throw new DeviceException(
                                "the CUDA module " + name + " has no kernel '" + kernel + "': is it extern \"C\"?");
                    }
                    check(status);
                }));
            }
        });
    }

    void unload() {
        device.context.status("cuModuleUnload", handle);
    }
}
