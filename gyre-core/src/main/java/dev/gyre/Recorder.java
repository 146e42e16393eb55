package dev.gyre;

import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.internal.ir.Graph;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Function;

/** The state of one trace: its inputs, its outputs, and the scope that operations now go to. */
final class Recorder {

    private final Scope root = new Scope(this, null);
    private final SequencedMap<String, Op.Input> inputs = new LinkedHashMap<>();
    private final SequencedMap<String, Node> outputs = new LinkedHashMap<>();
    private Scope current = root;
    private boolean finished;

    Scope current() {
        if (finished) {
            throw new IllegalStateException("this program's trace has ended: use its values inside Program.trace");
        }
        return current;
    }

    /** Runs {@code body} with operations going to a new scope. */
    <T> T nested(Function<Scope, T> body) {
        Scope outer = current();
        current = new Scope(this, outer);
        try {
            return body.apply(current);
        } finally {
            current = outer;
        }
    }

    EncValue record(Op op, IntType type, EncValue... operands) {
        Scope scope = current();
        return scope.wrap(
                scope.node(op, type, Arrays.stream(operands).map(scope::resolve).toList()));
    }

    EncInt integer(Op op, IntType type, EncValue... operands) {
        return (EncInt) record(op, requireInteger(type), operands);
    }

    EncBool bool(Op op, EncValue... operands) {
        return (EncBool) record(op, IntType.BOOLEAN, operands);
    }

    EncInt constant(IntType type, BigInteger value) {
        return integer(new Op.Constant(type.require(value)), type);
    }

    EncBool constant(boolean value) {
        return bool(new Op.Constant(value ? BigInteger.ONE : BigInteger.ZERO));
    }

    ClearInt clear(ClearExpression scalar) {
        return new ClearInt(current(), scalar);
    }

    ClearInt literal(long value) {
        return clear(new ClearExpression.Literal(value));
    }

    ClearExpression resolve(ClearInt value) {
        current().requireWithin(value.scope);
        return value.scalar;
    }

    EncInt load(ClearInt value, IntType type) {
        return integer(new Op.Load(resolve(value)), type);
    }

    EncInt rowIndex(IntType type) {
        if (requireInteger(type).isSigned()) {
            throw new GyreException("rows are numbered in an unsigned type, not " + type);
        }
        Op.Input input = Op.Input.rowIndex(type);
        current().requireWithin(root);
        inputs.put(input.name(), input);
        return new EncInt(root, root.node(input, type, List.of()));
    }

    Op.Input declare(String name, IntType type, Op.Input.Kind kind) {
        requireTopLevel("input", name);
        if (name.startsWith(Op.Input.RESERVED)) {
            throw new GyreException("an input's name cannot start with " + Op.Input.RESERVED + ": " + name);
        }
        Op.Input input = new Op.Input(name, type, kind);
        if (inputs.putIfAbsent(name, input) != null) {
            throw new GyreException("there are two inputs named '" + name + "'");
        }
        return input;
    }

    void output(String name, EncValue value) {
        requireTopLevel("output", name);
        if (outputs.putIfAbsent(name, root.resolve(value)) != null) {
            throw new GyreException("there are two outputs named '" + name + "'");
        }
    }

    Graph finish() {
        finished = true;
        if (outputs.isEmpty()) {
            throw new GyreException("the program has no output: call output(name, value)");
        }
        return new Graph(List.copyOf(inputs.values()), outputs);
    }

    static IntType requireInteger(IntType type) {
        if (type.isBoolean()) {
            throw new GyreException(
                    ErrorCode.TYPE_MISMATCH,
                    "an integer type is needed, not bool: booleans come from boolInput, or a comparison such as ne(0)");
        }
        return type;
    }

    private void requireTopLevel(String what, String name) {
        if (current() != root) {
            throw new IllegalStateException(what + " '" + name + "' is inside a loop or branch: declare it outside");
        }
        if (name.isEmpty()) {
            throw new GyreException("an " + what + " needs a name");
        }
    }
}
