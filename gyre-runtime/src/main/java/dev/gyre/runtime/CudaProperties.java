package dev.gyre.runtime;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/**
 * What a GPU is.
 *
 * @param computeCapability ten times the major number plus the minor: 90 for an H100
 * @param memory in bytes
 * @param sharedMemoryPerBlock the most bytes of shared memory that a block can ask for
 */
public record CudaProperties(
        String model,
        int computeCapability,
        int multiprocessors,
        long memory,
        int sharedMemoryPerBlock,
        int clockKilohertz,
        String driverVersion) {
    private static final int OLDEST_CAPABILITY = 80;

    // Values of CUdevice_attribute.
    private static final int CLOCK_RATE = 13;
    private static final int MULTIPROCESSOR_COUNT = 16;
    private static final int CAPABILITY_MAJOR = 75;
    private static final int CAPABILITY_MINOR = 76;
    private static final int SHARED_PER_BLOCK_OPT_IN = 97;

    static int handle(int ordinal) {
        CudaDriver driver = CudaDriver.get();
        int count = driver.deviceCount();
        if (ordinal < 0 || ordinal >= count) {
            throw new DeviceException("there is no cuda:" + ordinal + ": the driver sees " + count
                    + (count == 1 ? " GPU" : " GPUs") + ", numbered from 0");
        }
        return (int) CudaDriver.result(out -> driver.check("finding a GPU", driver.call("cuDeviceGet", out, ordinal)));
    }

    static CudaProperties query(int ordinal) {
        CudaDriver driver = CudaDriver.get();
        int card = handle(ordinal);
        String action = "asking about cuda:" + ordinal;
        IntUnaryOperator attribute = which -> (int)
                CudaDriver.result(out -> driver.check(action, driver.call("cuDeviceGetAttribute", out, which, card)));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment model = arena.allocate(256);
            driver.check(action, driver.call("cuDeviceGetName", model.address(), 255, card));
            return new CudaProperties(
                    model.getString(0),
                    10 * attribute.applyAsInt(CAPABILITY_MAJOR) + attribute.applyAsInt(CAPABILITY_MINOR),
                    attribute.applyAsInt(MULTIPROCESSOR_COUNT),
                    CudaDriver.result(out -> driver.check(action, driver.call("cuDeviceTotalMem_v2", out, card))),
                    attribute.applyAsInt(SHARED_PER_BLOCK_OPT_IN),
                    attribute.applyAsInt(CLOCK_RATE),
                    driver.versionName());
        }
    }

    /** Where the card lies, such as {@code 0000:3B:00.0}; or nothing, if the driver will not say. */
    static String busId(int ordinal) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment id = arena.allocate(32);
            return CudaDriver.get().call("cuDeviceGetPCIBusId", id.address(), 31, handle(ordinal)) == CudaDriver.SUCCESS
                    ? id.getString(0)
                    : "";
        }
    }

    String description() {
        return model + ", sm_" + computeCapability + ", " + multiprocessors + " multiprocessors, "
                + Sizes.format(memory) + ", CUDA " + driverVersion;
    }

    Optional<String> problem() {
        return computeCapability >= OLDEST_CAPABILITY
                ? CudaDriver.get().problem(computeCapability)
                : Optional.of(model + " is sm_" + computeCapability + ", and sm_80 (Ampere) or later is needed");
    }
}
