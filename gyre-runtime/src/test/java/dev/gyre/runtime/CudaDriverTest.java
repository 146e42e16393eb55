package dev.gyre.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the runtime does with each kind of driver. All but the last test run on a mock. */
class CudaDriverTest {
    private static final long OWN_CONTEXT = 0xD0;

    private static List<String> warningsOfAuto() {
        List<String> warnings = new ArrayList<>();
        Logger log = Logger.getLogger(Devices.class.getPackageName());
        log.setFilter(record -> !warnings.add(record.getMessage()));
        try (Device device = Devices.open("auto")) {
            assertThat(device).isInstanceOf(HostDevice.class);
        } finally {
            log.setFilter(null);
        }
        return warnings;
    }

    @ParameterizedTest
    @CsvSource({"12080, 13000, 90, 13.0", "12020, 12010, 80, 12.4", "12020, 0, 90, 12.4", "13000, 13010, 100, 13.1"})
    void aDriverThatIsTooOldIsNamedAndPassedOver(int driver, int builtWith, int capability, String needed) {
        String reason = "needs " + needed + " or later";
        try (MockDriver _ = new MockDriver(driver, builtWith, capability)) {
            assertThat(Devices.list().getFirst().problem().orElseThrow()).contains(reason);
            assertThatThrownBy(() -> Devices.open("cuda"))
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContaining(reason);
            assertThat(warningsOfAuto()).singleElement().asString().contains("Using the CPU", reason);
        }
    }

    @ParameterizedTest
    @CsvSource({"13000, 13000, 90", "13000, 13010, 90", "12040, 12080, 86", "13010, 12080, 120", "12040, 0, 90"})
    void aDriverThatCanLoadTheKernelsIsUsed(int driver, int builtWith, int capability) {
        try (MockDriver _ = new MockDriver(driver, builtWith, capability);
                Device device = Devices.open("auto")) {
            assertThat(device).isInstanceOf(CudaDevice.class);
        }
    }

    @Test
    void autoSaysWhyACardDoesNotOpen() {
        try (MockDriver driver = new MockDriver(13_000, 13_000, 90)) {
            driver.failures.put("cuDevicePrimaryCtxRetain", CudaDriver.OUT_OF_MEMORY);
            assertThat(warningsOfAuto()).singleElement().asString().contains("opening cuda:0 failed");
        }
    }

    @Test
    void aBuildWithKernelsKnowsItsToolkit() {
        boolean hasKernels = CudaDriver.class.getResource("/META-INF/cuda/contraction.fatbin") != null;
        assertThat(CudaDriver.toolkitVersion() >= 12_000).isEqualTo(hasKernels);
    }

    @Test
    void theCallersContextIsRestored() {
        try (MockDriver driver = new MockDriver(13_000, 13_000, 90)) {
            driver.contexts().push(OWN_CONTEXT);
            try (CudaDevice device = (CudaDevice) Devices.open("cuda");
                    CudaStream stream = device.stream()) {
                stream.synchronize();
                assertThat(stream.callLibrary(
                                "peek", () -> driver.contexts().element().intValue()))
                        .isEqualTo(MockDriver.PRIMARY_CONTEXT);
                assertThatThrownBy(() -> stream.callLibrary("fail", () -> {
                            throw new ArithmeticException();
                        }))
                        .isInstanceOf(ArithmeticException.class);
                assertThat(driver.contexts()).containsExactly(OWN_CONTEXT);
            }
            assertThat(driver.contexts()).containsExactly(OWN_CONTEXT);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {226, 700, 702, 714, 715, 716, 717, 718, 719, 721, 810, 911})
    void anErrorThatNeedsANewProcessIsFatal(int status) {
        try (MockDriver driver = new MockDriver(13_000, 13_000, 90);
                Device device = Devices.open("cuda")) {
            driver.failures.put("cuStreamCreate", CudaDriver.INVALID_VALUE);
            assertThatThrownBy(device::stream).hasMessageNotContaining("until the process restarts");
            driver.failures.put("cuStreamCreate", status);
            assertThatThrownBy(device::stream).hasMessageContaining("until the process restarts");
            driver.failures.clear();
            assertThatThrownBy(device::stream).hasMessageContaining("until the process restarts");
        }
    }

    @Test
    @Tag("gpu")
    void aRealDriverIsLeftWithNoCurrentContext() {
        try (CudaDevice device = TestDevices.gpu();
                Stream stream = device.stream()) {
            stream.synchronize();
            assertThat(CudaDriver.result(out -> CudaDriver.get().call("cuCtxGetCurrent", out)))
                    .isZero();
        }
    }
}
