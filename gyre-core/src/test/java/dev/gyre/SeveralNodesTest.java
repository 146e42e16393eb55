package dev.gyre;

import static dev.gyre.IntType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.internal.Access;
import dev.gyre.internal.key.BootstrapKeys;
import dev.gyre.runtime.HostDevice;
import dev.gyre.runtime.MockNuma;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SeveralNodesTest {
    @Test
    void eachNodeComputesWithItsOwnCopyOfTheKeys(@TempDir Path root) throws IOException {
        MockNuma host = new MockNuma(root);
        ClientKey client = TestKeys.toy();
        Program increment = Program.trace(p -> p.output("y", p.input("x", UINT8).add(1)));
        try (HostDevice device = host.open(2);
                Engine engine =
                        Engine.open(client.serverKey(), EngineOptions.defaults().withDevices(List.of(device)))) {
            Ciphertext x = client.encrypt(UINT8, LongStream.range(0, 32).toArray());
            assertThat(client.decryptLongs(engine.run(increment, Map.of("x", x)).get("y")))
                    .isEqualTo(LongStream.range(1, 33).toArray());
            assertThat(host.calls).containsSubsequence("move to 0", "move to 2", "move to 0", "move to 2");
            assertThat(device.cache().statistics().bytes())
                    .isEqualTo(Access.scheduler(engine).devices().getFirst().keyBytes(Set.of(BootstrapKeys.KIND)));
        }
    }
}
