package dev.gyre.internal.circuit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A circuit that could break the rules of range or noise cannot be built. */
class CircuitTest {
    private final Circuit circuit = new Circuit(new Strategy(0));

    private Source source(int max) {
        return circuit.stored(new BlockArray(10, 1), 0, max);
    }

    private Block sumOfInputs(int count, int max) {
        return Stream.generate(() -> Block.of(source(max))).limit(count).reduce(Block.ZERO, Block::plus);
    }

    private void assertRefused(Block input) {
        assertThatThrownBy(() -> circuit.lookup(input, v -> v & 1)).hasMessageContaining("cannot enter a bootstrap");
    }

    @Test
    void aBootstrapTakesSixteenValuesAndFiveTimesTheNoise() {
        Block full = sumOfInputs(5, 3);
        assertThat(circuit.lookup(full, v -> v & 1).noise()).isOne();
        assertRefused(sumOfInputs(4, 4));
        assertRefused(sumOfInputs(6, 1));
    }

    /** By variance each of these would pass: six independent blocks count as √6. */
    @Test
    void noiseAddsAsIfAllBlocksWereCopies() {
        Block bit = Block.of(source(1));
        assertRefused(bit.times(3).plus(Block.of(source(1)).times(-3)));
        assertRefused(Stream.iterate(0, row -> row + 1)
                .limit(6)
                .map(row -> bit.slice(row, 1))
                .reduce(Block.ZERO, Block::plus));
        assertThat(Collections.nCopies(16, bit).stream()
                        .reduce(Block.ZERO, Block::plus)
                        .noise())
                .isEqualTo(16);
    }

    @Test
    void onlyTheVerySameBlockCancels() {
        Block digit = Block.of(source(3));
        assertThat(digit.plus(digit.times(-1))).isEqualTo(Block.ZERO);
        assertThat(digit.slice(0, 5).plus(digit.slice(5, 5).times(-1)).noise()).isEqualTo(2);
    }

    @Test
    void aSumRefreshesItsOperandsUntilItMayEnterABootstrap() {
        Block sum = circuit.sum(List.of(sumOfInputs(3, 1), sumOfInputs(3, 1)), i -> i == 0 ? 4 : 1);
        assertThat(sum.noise()).isEqualTo(4);
        assertThat(sum.hi()).isEqualTo(15);
    }

    @Test
    void whatIsStoredIsADigitWithOneBootstrapsNoise() {
        Source target = source(3);
        for (Block bad :
                List.of(sumOfInputs(2, 1), sumOfInputs(1, 4), sumOfInputs(1, 1).plus(-1))) {
            assertThatThrownBy(() -> circuit.store(List.of(new CircuitPart.Store(bad, target))))
                    .hasMessageContaining("cannot be stored");
        }
        assertThat(circuit.nested(() ->
                        circuit.store(List.of(new CircuitPart.Store(circuit.clean(sumOfInputs(3, 1)), target)))))
                .hasExactlyElementsOfTypes(CircuitPart.Lookups.class, CircuitPart.Stores.class);
    }
}
