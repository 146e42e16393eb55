package dev.gyre;

import static dev.gyre.IntType.INT16;
import static dev.gyre.IntType.INT8;
import static dev.gyre.IntType.UINT8;
import static dev.gyre.Samples.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LookUpTest {
    static Stream<IntType> mappable() {
        return Samples.types(1, 2, 3, 4, 5, 6, 7, 8);
    }

    @ParameterizedTest
    @MethodSource("mappable")
    void anyFunctionOfASmallValue(IntType type) {
        LongUnaryOperator function = v -> (short) (v * v * v * 7919 + 13 * v - 5);
        long[] x = ValueArrays.toLongs(Samples.all(type), "");
        Program program = Program.trace(p -> p.output("y", p.input("x", type).map(INT16, function)));
        assertThat(Aim.simulateBoth(program, Map.of("x", x)).get("y"))
                .isEqualTo(Arrays.stream(x).map(function).toArray());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 15, 16, 17, 32, 33, 128, 130})
    void anIndexWithNoEntryGivesZero(int length) {
        long[] entries = new Random(length).longs(length, -128, 128).toArray();
        Program program = Program.trace(p -> {
            EncInt index = p.input("index", INT8);
            p.output("clear", index.lookUp(INT8, entries));
            p.output("encrypted", p.array("entries", INT8).get(index));
        });
        long[] indexes = LongStream.range(-128, 128).toArray();
        long[] expected = Arrays.stream(indexes)
                .map(i -> i >= 0 && i < length ? entries[(int) i] : 0)
                .toArray();
        Map<String, long[]> out = Aim.simulateBoth(program, Map.of("index", indexes, "entries", entries));
        assertThat(out.get("clear")).isEqualTo(expected);
        assertThat(out.get("encrypted")).isEqualTo(expected);
    }

    @Test
    void entriesMayDifferFromRowToRow() {
        Program program = Program.trace(p -> {
            EncInt x = p.input("x", UINT8);
            p.output("y", p.input("index", UINT8).lookUp(List.of(x, x.not(), p.constant(UINT8, 77))));
        });
        assertThat(Aim.simulateBoth(program, Map.of("x", longs(1, 2, 3, 4), "index", longs(0, 1, 2, 3)))
                        .get("y"))
                .containsExactly(1, 253, 77, 0);
    }

    @Test
    void aLongerArrayThanTheLimitIsRefused() {
        Program program = Program.trace(p -> p.output("y", p.array("a", UINT8).get(p.input("index", INT16))));
        assertThatThrownBy(() -> program.cost(1, Map.of("a", 4097L)))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining("at most 4096 entries");
    }
}
