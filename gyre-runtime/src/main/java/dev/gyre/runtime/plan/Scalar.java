package dev.gyre.runtime.plan;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.ToLongFunction;

/** A whole number that is known only when a plan runs. Arithmetic that overflows fails the run. */
public sealed class Scalar permits Variable {
    private final ToLongFunction<Frame> function;
    private final List<Buffer<?>> buffers;

    Scalar(ToLongFunction<Frame> function, List<Buffer<?>> buffers) {
        this.function = function;
        this.buffers = buffers;
    }

    /** A constant. */
    public static Scalar of(long constant) {
        return new Scalar(_ -> constant, List.of());
    }

    /** Any function of the variables, which it gets from {@link Frame#value}. It must have no side effects. */
    public static Scalar computed(ToLongFunction<Frame> function) {
        return new Scalar(function, List.of());
    }

    /** The first element of a buffer. Each evaluation waits for the work queued so far. */
    public static Scalar readLong(Buffer<Long> buffer) {
        return new Scalar(
                frame -> frame.run.read(frame.resolve(buffer).slice(0, 1)).get(JAVA_LONG, 0), List.of(buffer));
    }

    /** The first element of a buffer. Each evaluation waits for the work queued so far. */
    public static Scalar readInt(Buffer<Integer> buffer) {
        return new Scalar(
                frame -> frame.run.read(frame.resolve(buffer).slice(0, 1)).get(JAVA_INT, 0), List.of(buffer));
    }

    /** The sum. */
    public Scalar plus(Scalar other) {
        return combine(other, Math::addExact);
    }

    /** The sum with a constant. */
    public Scalar plus(long other) {
        return plus(of(other));
    }

    /** The difference. */
    public Scalar minus(Scalar other) {
        return combine(other, Math::subtractExact);
    }

    /** The product. */
    public Scalar times(Scalar other) {
        return combine(other, Math::multiplyExact);
    }

    /** The product with a constant. */
    public Scalar times(long other) {
        return times(of(other));
    }

    /** The quotient, rounded up: how many chunks of a size cover this many items. */
    public Scalar ceilDiv(long divisor) {
        return combine(of(divisor), Math::ceilDivExact);
    }

    /** The smaller of this and a constant. */
    public Scalar min(long other) {
        return combine(of(other), Math::min);
    }

    /** Any function of two scalars. */
    Scalar combine(Scalar other, LongBinaryOperator operator) {
        List<Buffer<?>> both = new ArrayList<>(buffers);
        both.addAll(other.buffers);
        return new Scalar(frame -> operator.applyAsLong(evaluate(frame), other.evaluate(frame)), List.copyOf(both));
    }

    long evaluate(Frame frame) {
        return function.applyAsLong(frame);
    }

    /** The buffers that evaluating it reads. */
    List<Buffer<?>> buffers() {
        return buffers;
    }
}
