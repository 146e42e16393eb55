package dev.gyre;

import static dev.gyre.IntType.INT32;
import static dev.gyre.IntType.INT8;
import static dev.gyre.IntType.UINT64;
import static dev.gyre.IntType.UINT8;
import static dev.gyre.Samples.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Values on which such libraries have gone wrong before, with the right results written out. */
class EdgeValuesTest {
    private static final IntType INT2 = IntType.signed(2);

    private static long apply(IntType type, long a, Function<EncInt, EncValue> operation) {
        return apply(type, a, 0, (x, _) -> operation.apply(x));
    }

    private static long apply(IntType type, long a, long b, BiFunction<EncInt, EncInt, EncValue> operation) {
        Program program = Program.trace(p -> p.output("out", operation.apply(p.input("a", type), p.input("b", type))));
        return Objects.requireNonNull(
                Aim.simulateBoth(program, Map.of("a", longs(a), "b", longs(b))).get("out"))[0];
    }

    /** The right side is encrypted, then clear. */
    private static void assertGives(
            IntType type,
            long a,
            long b,
            BiFunction<EncInt, EncInt, EncValue> encrypted,
            BiFunction<EncInt, Long, EncValue> clear,
            long expected) {
        assertThat(longs(apply(type, a, b, encrypted), apply(type, a, x -> clear.apply(x, b))))
                .as("%s %d and %d", type, a, b)
                .containsOnly(expected);
    }

    private static void assertDivides(IntType type, long a, long b, long quotient, long remainder) {
        assertGives(type, a, b, EncInt::divide, EncInt::divide, quotient);
        assertGives(type, a, b, EncInt::remainder, EncInt::remainder, remainder);
    }

    private static void assertSubtracts(IntType type, long a, long b, long value, boolean overflow) {
        assertGives(
                type,
                a,
                b,
                (x, y) -> x.subtractChecked(y).value(),
                (x, y) -> x.subtractChecked(y).value(),
                value);
        assertGives(
                type,
                a,
                b,
                (x, y) -> x.subtractChecked(y).overflow(),
                (x, y) -> x.subtractChecked(y).overflow(),
                overflow ? 1 : 0);
    }

    @Test
    void division() {
        assertDivides(UINT8, 63, 0, 255, 63);
        assertDivides(INT8, -7, 2, -3, -1);
        assertDivides(INT8, -128, -1, -128, 0);
        assertDivides(INT8, -7, 0, -1, -7);
    }

    @Test
    void aShiftByTheWidthOrMoreIsNotMasked() {
        assertGives(UINT8, 1, 8, EncInt::shiftLeft, EncInt::shiftLeft, 0);
        assertGives(IntType.unsigned(10), 1, 12, EncInt::shiftLeft, EncInt::shiftLeft, 0);
        assertGives(INT8, -128, 9, EncInt::shiftRight, EncInt::shiftRight, -1);
        assertThat(apply(UINT8, 255, a -> a.shiftRight(Long.MAX_VALUE))).isZero();
        assertThat(apply(UINT8, 1, a -> a.rotateRight(Long.MIN_VALUE + 1))).isEqualTo(128);
    }

    @Test
    void anAmountNarrowerThanTheValue() {
        Program program = Program.trace(p -> {
            EncInt value = p.input("value", IntType.unsigned(256));
            EncInt amount = p.input("amount", UINT8);
            p.output("shifted", value.shiftLeft(amount));
            p.output("rotated", value.rotateRight(amount));
        });
        List<BigInteger> one = List.of(BigInteger.ONE);
        assertThat(program.simulateBigIntegers(Map.of("value", one, "amount", one)))
                .isEqualTo(Map.of("shifted", List.of(BigInteger.TWO), "rotated", List.of(BigInteger.TWO.pow(255))));
    }

    @Test
    void wideningExtendsTheSign() {
        assertThat(apply(INT8, -1, a -> a.cast(INT32))).isEqualTo(-1);
        assertThat(apply(INT8, -1, a -> a.cast(IntType.signed(128)))).isEqualTo(-1);
    }

    @Test
    void aComparisonTakesAConstantOutsideTheType() {
        assertThat(apply(UINT8, 44, a -> a.eq(300))).isZero();
        assertThat(apply(UINT8, 44, a -> a.ne(300))).isOne();
        assertThat(apply(UINT8, 44, a -> a.lt(300))).isOne();
        assertThat(apply(UINT8, 44, a -> a.ge(300))).isZero();
        assertThat(apply(UINT8, 44, a -> a.gt(-1))).isOne();
        assertThat(apply(UINT8, 44, a -> a.le(-1))).isZero();
        assertThat(apply(UINT64, 44, a -> a.lt(-1))).isZero();
        assertThat(apply(INT8, -128, a -> a.gt(-129))).isOne();
    }

    @Test
    void overflowOfOneBlock() {
        assertSubtracts(INT2, 1, -1, -2, true);
        assertSubtracts(INT2, -2, 1, 1, true);
        assertSubtracts(INT2, 1, 1, 0, false);
    }

    @Test
    void overflowBesideAClearZero() {
        assertSubtracts(INT8, -128, 0, -128, false);
        assertThat(apply(INT8, -128, a -> a.constant(0).subtractChecked(a).value()))
                .isEqualTo(-128);
        assertThat(apply(INT8, -128, a -> a.constant(0).subtractChecked(a).overflow()))
                .isOne();
    }

    /** The simulated kernels add noise as if every block were a copy of every other. */
    @Test
    void oneValueUsedManyTimes() {
        assertThat(apply(UINT8, 3, a -> a.shiftLeft(a))).isEqualTo(24);
        assertThat(apply(UINT8, 3, a -> a.multiply(a))).isEqualTo(9);
        assertThat(apply(UINT8, 3, a -> a.subtract(a))).isZero();
        Program sixteen = Program.trace(p -> p.output(
                "sum",
                Collections.nCopies(16, p.boolInput("flag").cast(UINT8)).stream()
                        .reduce(EncInt::add)
                        .orElseThrow()));
        assertThat(Aim.simulateBoth(sixteen, Map.of("flag", longs(1, 0))).get("sum"))
                .containsExactly(16, 0);
    }

    @Test
    void aResultThatIsNoLongIsRefusedRatherThanCut() {
        Program not = Program.trace(p -> p.output("not", p.input("a", UINT64).not()));
        assertThatThrownBy(() -> not.simulate(Map.of("a", longs(0))))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining("simulateBigIntegers");
    }

    @Test
    void aValueOutsideItsTypeIsRefused() {
        assertThatThrownBy(() -> TestKeys.simulated().encrypt(UINT8, 1, 256))
                .isInstanceOf(GyreException.class)
                .hasMessageContaining("index 1, 256, does not fit u8");
        assertThatThrownBy(() -> TestKeys.simulated().encrypt(UINT64, -1)).hasMessageContaining("does not fit u64");
        assertThatThrownBy(() -> apply(INT8, 128, a -> a)).hasMessageContaining("in the input 'a'");
    }
}
