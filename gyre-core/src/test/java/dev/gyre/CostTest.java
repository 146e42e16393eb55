package dev.gyre;

import static dev.gyre.IntType.INT64;
import static dev.gyre.IntType.UINT32;
import static dev.gyre.IntType.UINT64;
import static dev.gyre.IntType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.internal.compile.Compiler;
import dev.gyre.internal.compile.Routine;
import dev.gyre.internal.ir.Bindings;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the compiler saves. The limits are those of the table in docs/programs.md, so that none creeps up. */
class CostTest {
    private static final long ROWS = 10_000;

    private static double perRow(Function<Tracer, EncValue> body) {
        return (double) Program.trace(p -> p.output("out", body.apply(p)))
                        .cost(ROWS)
                        .bootstraps()
                / ROWS;
    }

    private static double perRow(IntType type, BiFunction<EncInt, EncInt, EncValue> body) {
        return perRow(p -> body.apply(p.input("a", type), p.input("b", type)));
    }

    @ParameterizedTest
    @CsvSource({
        "add, 16, 5",
        "subtract, 16, 5",
        "and, 16, 1",
        "eq, 16, 3",
        "lt, 16, 4",
        "min, 48, 6",
        "shiftLeft, 156, 9",
        "rotateLeft, 147, 9",
        "bitCount, 16, 5",
        "leadingZeros, 36, 7",
        "multiply, 298, 10",
        "multiplyWide, 640, 11",
        "divide, 621, 112"
    })
    void anOperationOnU32(String name, long bootstrapsARow, long layersOfOneRow) {
        Program program = Operation.named(name).program(UINT32);
        assertThat(program.cost(ROWS).bootstraps()).isLessThanOrEqualTo(bootstrapsARow * ROWS);
        assertThat(program.cost(1).layers()).isLessThanOrEqualTo(layersOfOneRow);
    }

    @Test
    void selectionAndReductionsOfU32() {
        assertThat(perRow(p -> p.boolInput("c").select(p.input("a", UINT32), p.input("b", UINT32))))
                .isLessThanOrEqualTo(32);
        assertThat(perRow(p -> p.boolInput("c").select(p.input("a", UINT32), 0)))
                .isLessThanOrEqualTo(16);
        assertThat(perRow(p -> p.input("a", UINT32).sum(UINT32))).isLessThanOrEqualTo(10.2);
        assertThat(perRow(p -> p.input("a", UINT32).sum(UINT64))).isLessThanOrEqualTo(10.8);
        assertThat(perRow(p -> p.input("a", UINT32).max())).isLessThanOrEqualTo(35);
        assertThat(perRow(p -> p.boolInput("c").count(UINT32))).isLessThanOrEqualTo(0.5);
    }

    @Test
    void layersOfASelection() {
        Program program = Program.trace(p ->
                p.output("out", p.boolInput("c").select(p.input("a", UINT32), p.input("b", UINT32))));
        assertThat(program.cost(1).layers()).isEqualTo(2);
    }

    @Test
    void fewRowsTakeTheFewestLayersAndManyTheFewestBootstraps() {
        Program add = Operation.named("add").program(UINT64);
        assertThat(add.cost(1).layers()).isEqualTo(5);
        assertThat(add.cost(ROWS).bootstraps()).isEqualTo(32 * ROWS);
        assertThat(Operation.named("multiply").program(UINT64).cost(1).layers()).isLessThanOrEqualTo(11);
    }

    @Test
    void oneCpuCoreIsFullWithOneRow() {
        Routine add = Compiler.compile(Operation.named("add").program(UINT64).graph(), 1, 1, Map.of());
        assertThat(add.bootstraps(Bindings.of(Map.of()))).isEqualTo(32);
    }

    @Test
    void constantsFold() {
        assertThat(perRow(p -> p.constant(UINT32, 6).multiply(7).divide(5).everyRow()))
                .isZero();
        assertThat(perRow(
                        UINT32,
                        (a, b) -> a.multiply(16).add(b.and(0)).shiftRight(2).not()))
                .isZero();
    }

    @Test
    void equalWorkIsDoneOnce() {
        double once = perRow(UINT32, EncInt::multiply);
        assertThat(perRow(UINT32, (a, b) -> a.multiply(b).max(a.multiply(b)))).isEqualTo(once);
        // The sum and its overflow flag are two operations, which meet block by block.
        Program checked = Program.trace(p -> {
            EncInt.Checked sum = p.input("a", UINT32).addChecked(p.input("b", UINT32));
            p.output("value", sum.value());
            p.output("overflow", sum.overflow());
        });
        assertThat(checked.cost(ROWS).bootstraps()).isEqualTo(16 * ROWS);
    }

    @Test
    void blocksThatNoOutputNeedsAreDropped() {
        assertThat(perRow(UINT64, (a, b) -> a.xor(b).cast(UINT8))).isEqualTo(perRow(UINT8, EncInt::xor));
    }

    @Test
    void aWidenedValueCostsLikeANarrowOne() {
        assertThat(perRow(UINT8, (a, b) -> a.cast(UINT64).add(b.cast(UINT64)))).isEqualTo(perRow(UINT8, EncInt::add));
        assertThat(perRow(UINT8, (a, b) -> a.cast(INT64).lt(b.cast(INT64)))).isEqualTo(perRow(UINT8, EncInt::lt));
        assertThat(perRow(UINT8, (a, b) -> a.cast(UINT64).multiply(b.cast(UINT64))))
                .isEqualTo(perRow(UINT8, EncInt::multiplyWide));
    }

    @Test
    void tablesFuse() {
        assertThat(perRow(IntType.unsigned(4), (a, _) -> a.ge(5).and(a.le(11)).xor(a.eq(7))))
                .isEqualTo(1);
    }

    @Test
    void tablesOfANarrowValueShareABootstrap() {
        assertThat(perRow(IntType.unsigned(2), (a, _) -> a.lookUp(UINT8, 0x1b, 0x6c, 0xd2, 0xb1)))
                .isEqualTo(1);
    }

    @Test
    void aChainOfSumsCarriesOnce() {
        double chain = perRow(p -> IntStream.range(0, 9)
                .mapToObj(i -> p.input("x" + i, UINT32))
                .reduce(EncInt::add)
                .orElseThrow());
        assertThat(chain).isLessThan(0.75 * 8 * perRow(UINT32, EncInt::add));
    }

    @Test
    void workOnSingleValuesIsNotRepeatedInEachRow() {
        Function<Tracer, EncInt> product = p -> p.single("s", UINT32).multiply(p.single("t", UINT32));
        assertThat(perRow(p -> p.input("a", UINT32).add(product.apply(p)))).isLessThan(16.1);
        assertThat(perRow(p -> p.boolInput("c").select(product.apply(p), 0))).isLessThan(16.1);
        assertThat(perRow(p -> p.input("a", UINT32).add(p.single("s", UINT32)).sum(UINT32)))
                .isLessThan(10.3);
    }

    /** The shape of TPC-H's Q6: the mask goes on the narrow factor, and the product is never carried in a row. */
    @Test
    void aFilteredSumOfProducts() {
        double fused = perRow(p -> {
            EncInt price = p.input("price", IntType.unsigned(24)).cast(UINT64);
            EncInt discount = p.input("discount", IntType.unsigned(4)).cast(UINT64);
            return p.boolInput("kept").select(price.multiply(discount), 0).sum(UINT64);
        });
        assertThat(fused).isLessThanOrEqualTo(76);
    }

    @Test
    void memoryHoldsInputsAndOutputsAndReusesScratch() {
        long value = 16 * 2049 * 8;
        assertThat(Operation.named("add").program(UINT32).cost(ROWS).peakMemory())
                .isBetween(3 * value * ROWS, 7 * value * ROWS / 2);
        assertThat(Operation.named("divide").program(UINT32).cost(ROWS).peakMemory())
                .isLessThan(12 * value * ROWS);
    }

    @Test
    void aProgramWithoutColumnsHasOneRow() {
        Program program =
                Program.trace(p -> p.output("sum", p.single("a", UINT8).sum(UINT32)));
        assertThat(program.cost(ROWS)).isEqualTo(program.cost(1));
    }

    @Test
    void impossibleSizesAreRefused() {
        Program multiply = Operation.named("multiply").program(UINT64);
        assertThatThrownBy(() -> multiply.cost(-1)).isInstanceOf(GyreException.class);
        assertThatThrownBy(() -> multiply.cost(Long.MAX_VALUE)).isInstanceOf(GyreException.class);
        Program endless = Program.trace(
                p -> p.output("x", p.repeat(Long.MAX_VALUE, p.input("x", UINT8), (_, x) -> x.multiply(x))));
        assertThatThrownBy(() -> endless.cost(ROWS))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining("loops");
    }

    @Test
    void plansAreKeptByRowsAndWidthAndTheOldestGivesWay() {
        Program add = Operation.named("add").program(UINT8);
        Routine first = Compiler.compile(add.graph(), 100, 528, Map.of());
        assertThat(Compiler.compile(add.graph(), 100, 528, Map.of("a scalar", 5L)))
                .isSameAs(first);
        assertThat(Compiler.compile(add.graph(), 100, 2, Map.of())).isNotSameAs(first);
        for (int rows = 1; rows <= 16; rows++) {
            add.cost(rows);
        }
        assertThat(Compiler.compile(add.graph(), 100, 528, Map.of()))
                .isNotSameAs(first)
                .isEqualTo(first);
    }
}
