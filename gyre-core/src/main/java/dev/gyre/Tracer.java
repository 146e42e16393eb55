package dev.gyre;

import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.internal.ir.Op.Input.Kind;
import java.math.BigInteger;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Declares the inputs, outputs and control flow of a program, inside {@link Program#trace}. It is for one thread.
 *
 * <p>Every input but a {@link #scalar} or a {@link #clearSingle} may be given encrypted or clear when the program runs. All columns of a run have
 * the same number of rows; a program with no column has one row.
 *
 * <p>A plain Java loop or {@code if} runs while tracing, and so is unrolled. The loops here are compiled once, however
 * often they run. Their bodies may be traced more than once, and should have no side effects.
 */
public final class Tracer {
    private final Recorder recorder;
    private final ControlFlow flow;

    Tracer(Recorder recorder) {
        this.recorder = recorder;
        flow = new ControlFlow(recorder);
    }

    /** A column of integers. */
    public EncInt input(String name, IntType type) {
        return recorder.integer(recorder.declare(name, Recorder.requireInteger(type), Kind.COLUMN), type);
    }

    /** A column of booleans. */
    public EncBool boolInput(String name) {
        return recorder.bool(recorder.declare(name, IntType.BOOLEAN, Kind.COLUMN));
    }

    /** One integer, which applies to every row. */
    public EncInt single(String name, IntType type) {
        return recorder.integer(recorder.declare(name, Recorder.requireInteger(type), Kind.SINGLE), type);
    }

    /**
     * One integer that the server knows, given as {@link Ciphertext#clear} when the program runs. It then costs what a
     * {@linkplain #constant(IntType, long) constant} of that value would: the program is compiled for it, but not traced again.
     */
    public EncInt clearSingle(String name, IntType type) {
        return recorder.integer(recorder.declare(name, Recorder.requireInteger(type), Kind.CLEAR_SINGLE), type);
    }

    /** One boolean, which applies to every row. */
    public EncBool singleBool(String name) {
        return recorder.bool(recorder.declare(name, IntType.BOOLEAN, Kind.SINGLE));
    }

    /** Any number of integers, to be read by index. */
    public EncArray array(String name, IntType type) {
        return new EncArray(recorder.current(), recorder.declare(name, Recorder.requireInteger(type), Kind.ARRAY));
    }

    /** One clear integer, which can steer loops and branches. It is given as a clear value that fits a {@code long}. */
    public ClearInt scalar(String name) {
        recorder.declare(name, IntType.INT64, Kind.SCALAR);
        return recorder.clear(new ClearExpression.Given(name));
    }

    /** The column 0, 1, 2, … in an unsigned type. A run is refused if a row's number does not fit it. */
    public EncInt rowIndex(IntType type) {
        return recorder.rowIndex(type);
    }

    /** A single value, which must fit the type. It is part of the program, and so no secret from the server. */
    public EncInt constant(IntType type, BigInteger value) {
        return recorder.constant(type, value);
    }

    /** As {@link #constant(IntType, BigInteger)}. */
    public EncInt constant(IntType type, long value) {
        return constant(type, BigInteger.valueOf(value));
    }

    /** A single boolean that is part of the program. */
    public EncBool constant(boolean value) {
        return recorder.constant(value);
    }

    /** A constant, for where a {@link ClearInt} is needed. */
    public ClearInt clear(long value) {
        return recorder.literal(value);
    }

    /** Names a result: a column gives a value for each row, and a single value gives one. It may share an input's name. */
    public void output(String name, EncValue value) {
        recorder.output(name, value);
    }

    /**
     * Runs {@code state = body(i, state)} for i from 0 to {@code count} − 1, and gives the last state. A count of zero
     * or less gives {@code initial}. The body returns the types that it was given. To carry integers and booleans
     * together, use a {@code List<EncValue>}.
     */
    public <T extends EncValue> List<T> repeat(
            ClearInt count, List<T> initial, BiFunction<ClearInt, List<T>, List<T>> body) {
        return flow.loop(count, initial, body);
    }

    /** As {@link #repeat(ClearInt, List, BiFunction)}, with a constant count. */
    public <T extends EncValue> List<T> repeat(
            long count, List<T> initial, BiFunction<ClearInt, List<T>, List<T>> body) {
        return repeat(clear(count), initial, body);
    }

    /** A loop that carries one value. */
    public <T extends EncValue> T repeat(ClearInt count, T initial, BiFunction<ClearInt, T, T> body) {
        return flow.<T>loop(count, List.of(initial), (i, state) -> List.of(body.apply(i, state.getFirst())))
                .getFirst();
    }

    /** A loop that carries one value, with a constant count. */
    public <T extends EncValue> T repeat(long count, T initial, BiFunction<ClearInt, T, T> body) {
        return repeat(clear(count), initial, body);
    }

    /**
     * A while loop on an encrypted condition. The server cannot see the condition, so it always runs the body {@code
     * bound} times; each row keeps its state from the moment that its condition is false. A row whose condition still
     * holds at the bound just stops there: test the condition on the result to find out.
     */
    public <T extends EncValue> List<T> repeatWhile(
            ClearInt bound, List<T> initial, Function<List<T>, EncBool> condition, UnaryOperator<List<T>> body) {
        return flow.loop(bound, initial, (_, state) -> flow.advance(condition.apply(state), body.apply(state), state));
    }

    /** As {@link #repeatWhile(ClearInt, List, Function, UnaryOperator)}, with a constant bound. */
    public <T extends EncValue> List<T> repeatWhile(
            long bound, List<T> initial, Function<List<T>, EncBool> condition, UnaryOperator<List<T>> body) {
        return repeatWhile(clear(bound), initial, condition, body);
    }

    /** A while loop that carries one value. */
    public <T extends EncValue> T repeatWhile(
            ClearInt bound, T initial, Function<T, EncBool> condition, UnaryOperator<T> body) {
        return this.<T>repeatWhile(
                        bound,
                        List.of(initial),
                        state -> condition.apply(state.getFirst()),
                        state -> List.of(body.apply(state.getFirst())))
                .getFirst();
    }

    /** A while loop that carries one value, with a constant bound. */
    public <T extends EncValue> T repeatWhile(
            long bound, T initial, Function<T, EncBool> condition, UnaryOperator<T> body) {
        return repeatWhile(clear(bound), initial, condition, body);
    }

    /** Runs only the side that a clear condition picks. Both sides give the same type. */
    public <T extends EncValue> T branch(ClearBool condition, Supplier<T> ifTrue, Supplier<T> ifFalse) {
        return flow.<T>branch(condition, () -> List.of(ifTrue.get()), () -> List.of(ifFalse.get()))
                .getFirst();
    }

    /** A branch that gives several values. */
    public <T extends EncValue> List<T> branchAll(
            ClearBool condition, Supplier<List<T>> ifTrue, Supplier<List<T>> ifFalse) {
        return flow.branch(condition, ifTrue, ifFalse);
    }
}
