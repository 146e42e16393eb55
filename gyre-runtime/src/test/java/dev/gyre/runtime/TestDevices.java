package dev.gyre.runtime;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;

/** The devices that tests run on. */
public final class TestDevices {
    private TestDevices() {}

    /** {@code cpu}, and {@code cuda} if a GPU is usable. */
    public static List<String> names() {
        return Devices.list().getFirst().isUsable() ? List.of("cpu", "cuda") : List.of("cpu");
    }

    /** Opens a GPU, or skips the test with the reason why there is none. */
    public static CudaDevice gpu() {
        DeviceInfo first = Devices.list().getFirst();
        assumeTrue(first.isUsable(), () -> first.problem().orElseThrow());
        return (CudaDevice) Devices.open("cuda");
    }
}
