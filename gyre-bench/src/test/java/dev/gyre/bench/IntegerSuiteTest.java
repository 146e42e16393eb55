package dev.gyre.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.ClientKey;
import dev.gyre.EncInt;
import dev.gyre.Engine;
import dev.gyre.IntType;
import dev.gyre.Program;
import dev.gyre.TestKeys;
import dev.gyre.bench.IntegerSuite.Operation;
import dev.gyre.bench.measure.Measurement;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class IntegerSuiteTest {
    private final ClientKey key = TestKeys.simulated();

    @Test
    void reportsLatencyBesideItsLayersAndThroughput() {
        List<Measurement> rows = new ArrayList<>();
        try (Engine engine = Engine.open(key.serverKey())) {
            new IntegerSuite(key, engine, "").measureAll(rows::add);
        }
        for (String name : List.of("u8-add", "u32-lt", "u64-add", "u64-multiply")) {
            assertThat(rows)
                    .filteredOn(row -> row.name().equals(name))
                    .satisfiesExactly(
                            latency -> {
                                assertThat(latency.batch()).isOne();
                                assertThat(latency.details()).containsKeys("layers", "layers_milliseconds");
                            },
                            throughput -> assertThat(throughput.batch()).isGreaterThan(1));
        }
    }

    @Test
    void aWrongResultFailsTheRun() {
        Operation wrong = new Operation("wrong", EncInt::add, BigInteger::subtract);
        Program program = IntegerSuite.program(wrong, IntType.UINT32);
        try (Engine engine = Engine.open(key.serverKey())) {
            assertThatThrownBy(() -> new IntegerSuite(key, engine, "").measure(wrong, IntType.UINT32, program, 3))
                    .hasMessageContaining("u32-wrong gave a wrong result");
        }
    }
}
