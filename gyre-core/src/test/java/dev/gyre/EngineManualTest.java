package dev.gyre;

import static dev.gyre.IntType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.runtime.Device;
import dev.gyre.runtime.DeviceOptions;
import dev.gyre.runtime.Devices;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The snippets of docs/programs.md. */
class EngineManualTest {
    private final Program program =
            Program.trace(p -> p.output("x", p.input("x", UINT8).multiply(3)));
    private final ClientKey owner = TestKeys.toy();

    @Test
    void optionsCostAndProgress() {
        ServerKey key = owner.serverKey();
        Map<String, Ciphertext> inputs = Map.of("x", owner.encrypt(UINT8, 5, 6));
        List<Long> shown = new ArrayList<>();

        EngineOptions options = EngineOptions.defaults().withDevices("cpu").withMemoryLimit(256L << 20);
        try (Engine engine = Engine.open(key, options)) {
            Cost cost = engine.cost(program, inputs.get("x").rows());
            Map<String, Ciphertext> out = engine.run(program, inputs, (done, total) -> shown.add(done));
            assertThat(shown).endsWith(cost.bootstraps());
            assertThat(owner.decryptLongs(out.get("x"))).containsExactly(15, 18);
        }
    }

    @Test
    void twoOwnersOnOneDevice() {
        ClientKey other = TestKeys.anotherToy();
        ServerKey aliceKey = owner.serverKey();
        ServerKey bobKey = other.serverKey();

        try (Device device = Devices.open("auto", DeviceOptions.defaults())) {
            EngineOptions shared = EngineOptions.defaults().withDevices(List.of(device));
            try (Engine alice = Engine.open(aliceKey, shared);
                    Engine bob = Engine.open(bobKey, shared)) {
                assertThat(thrice(alice, owner, 1)).containsExactly(3);
                assertThat(thrice(bob, other, 2)).containsExactly(6);
            }
        }
    }

    private long[] thrice(Engine engine, ClientKey client, long x) {
        return client.decryptLongs(
                engine.run(program, Map.of("x", client.encrypt(UINT8, x))).get("x"));
    }
}
