package dev.gyre.internal.compile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.internal.circuit.Block;
import dev.gyre.internal.circuit.BlockArray;
import dev.gyre.internal.circuit.Circuit;
import dev.gyre.internal.circuit.Source;
import dev.gyre.internal.circuit.Strategy;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BootstrapTest {
    /** Tables share a bootstrap only while each value of each has a whole box of the sixteen. */
    @ParameterizedTest
    @CsvSource({"2, 5", "3, 4", "4, 3", "5, 2", "7, 2", "8, 1", "15, 1"})
    void tablesShareWhatTheRangeLeaves(int largest, int tablesABootstrap) {
        Circuit circuit = new Circuit(new Strategy(0));
        Block input = Block.of(circuit.stored(new BlockArray(1, 1), 0, largest));
        List<Source> lookups = IntStream.rangeClosed(1, 6)
                .mapToObj(k -> circuit.lookup(input, v -> v == 1 ? k : 0)
                        .summands()
                        .getFirst()
                        .source())
                .toList();
        List<Bootstrap> bootstraps = Bootstrap.share(lookups);
        assertThat(bootstraps.getFirst().outputs()).hasSize(tablesABootstrap);
        for (Bootstrap bootstrap : bootstraps) {
            for (int i = 0; i < bootstrap.outputs().size(); i++) {
                int offset = bootstrap.offset(i);
                assertThat(bootstrap.table().entries().subList(offset, offset + largest + 1))
                        .isEqualTo(Objects.requireNonNull(
                                        bootstrap.outputs().get(i).lookup())
                                .table());
            }
        }
    }
}
