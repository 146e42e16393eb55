package dev.gyre;

import static dev.gyre.IntType.UINT32;
import static dev.gyre.Samples.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClearSingleTest {
    private final Program scaled = Program.trace(p -> {
        EncInt rate = p.clearSingle("rate", UINT32);
        p.output("y", p.input("x", UINT32).multiply(rate));
    });

    @Test
    void itCostsWhatAConstantDoes() {
        Program fixed = Program.trace(p -> p.output("y", p.input("x", UINT32).multiply(10)));
        assertThat(scaled.cost(1000, Map.of("rate", 10L))).isEqualTo(fixed.cost(1000));
        assertThat(scaled.cost(1000).bootstraps())
                .isGreaterThan(4 * fixed.cost(1000).bootstraps());
        assertThatThrownBy(() -> scaled.cost(1, Map.of("rate", -1L))).hasMessageContaining("does not fit u32");
    }

    @Test
    void eachRunHasItsOwnValue() {
        ClientKey client = TestKeys.toy();
        Ciphertext x = client.encrypt(UINT32, 7);
        try (Engine engine =
                Engine.open(client.serverKey(), EngineOptions.defaults().withDevices("cpu"))) {
            for (long rate : longs(3, 0, 10, 3)) {
                List<Long> totals = new ArrayList<>();
                Map<String, Ciphertext> out = engine.run(
                        scaled,
                        Map.of("x", x, "rate", Ciphertext.clear(UINT32, rate)),
                        (_, total) -> totals.add(total));
                assertThat(client.decryptLongs(out.get("y"))).containsExactly(7 * rate);
                assertThat(totals)
                        .containsOnly(
                                engine.cost(scaled, 1, Map.of("rate", rate)).bootstraps());
            }
            assertThatThrownBy(() -> engine.run(scaled, Map.of("x", x, "rate", x)))
                    .hasMessageContaining("'rate' is a clear single");
        }
    }

    @Test
    void itMayBeWideAndReachesLoopsAndSorts() {
        IntType wide = IntType.signed(100);
        Program program = Program.trace(p -> {
            EncInt step = p.clearSingle("step", wide);
            p.output("y", p.repeat(3, p.input("x", wide), (_, x) -> x.add(step)).top(1));
        });
        BigInteger step = BigInteger.ONE.shiftLeft(80).negate();
        assertThat(program.simulateBigIntegers(
                                Map.of("x", List.of(BigInteger.ZERO, BigInteger.TEN), "step", List.of(step)))
                        .get("y"))
                .containsExactly(step.multiply(BigInteger.valueOf(3)).add(BigInteger.TEN));
    }
}
