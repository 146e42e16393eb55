package dev.gyre.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.bench.measure.Suite;
import dev.gyre.runtime.Device;
import dev.gyre.runtime.HostDevice;
import dev.gyre.spi.Keys;
import dev.gyre.spi.Shares;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each suite decrypts and checks what it timed, and throws if that is wrong. */
@Tag("full")
class KeySuitesTest {
    private static List<String> rows(Suite suite) throws IOException {
        List<String> names = new ArrayList<>();
        try (Device device = HostDevice.open()) {
            suite.run(device, row -> names.add(row.name()));
        }
        return names;
    }

    @Test
    void client() throws IOException {
        assertThat(rows(new ClientSuite()))
                .containsExactly(
                        "keygen", "keygen-multi-bit", "encrypt", "decrypt", "encrypt-public", "decrypt-public");
    }

    /** Simulated, since a CPU takes many minutes to make the real result. */
    @Test
    void shares() throws IOException {
        assertThat(rows(new SharesSuite((threshold, parties) -> Shares.deal(threshold, parties, Keys.simulated()))))
                .containsExactly("part-2-of-3", "combine-2-of-3", "part-4-of-7", "combine-4-of-7");
    }

    @Test
    void compression() throws IOException {
        assertThat(rows(new CompressionSuite())).containsExactly("compress", "decompress");
    }
}
