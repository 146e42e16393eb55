package dev.gyre;

import dev.gyre.internal.ir.ClearExpression;
import dev.gyre.internal.ir.Node;
import dev.gyre.internal.ir.Op;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Traces loops and branches into nodes that hold their bodies. */
final class ControlFlow {
    private record Traced(Op op, List<Node> arguments, List<Node> results) {}

    private final Recorder recorder;
    private int loopDepth;

    ControlFlow(Recorder recorder) {
        this.recorder = recorder;
    }

    <T extends EncValue> List<T> loop(ClearInt count, List<T> initial, BiFunction<ClearInt, List<T>, List<T>> body) {
        ClearExpression times = recorder.resolve(count);
        List<Node> start = initial.stream().map(recorder.current()::resolve).toList();
        BitSet columns = columns(start);
        // A single value that the body turns into a column must be one from the start, so trace until none turns.
        while (true) {
            Traced loop = recorder.nested(scope -> {
                List<Node> state = new ArrayList<>();
                for (int i = 0; i < start.size(); i++) {
                    state.add(scope.parameter(start.get(i), columns.get(i)));
                }
                ClearInt index = recorder.clear(new ClearExpression.Counter(loopDepth++));
                List<T> next;
                try {
                    next = body.apply(index, wrap(scope, state));
                } finally {
                    loopDepth--;
                }
                requireSameTypes(initial, next, "a loop's body must return the types that the loop starts with");
                List<Node> results = resolve(scope, next, columns);
                return new Traced(new Op.Loop(times, results), scope.arguments(), results);
            });
            if (columns(loop.results()).equals(columns)) {
                return results(loop);
            }
            columns.or(columns(loop.results()));
        }
    }

    <T extends EncValue> List<T> branch(ClearBool condition, Supplier<List<T>> ifTrue, Supplier<List<T>> ifFalse) {
        ClearExpression test = recorder.resolve(condition.value);
        return results(recorder.nested(scope -> {
            List<T> yes = List.copyOf(ifTrue.get());
            List<T> no = List.copyOf(ifFalse.get());
            requireSameTypes(yes, no, "both sides of a branch must return the same types");
            BitSet columns = new BitSet();
            for (int i = 0; i < yes.size(); i++) {
                columns.set(i, yes.get(i).isColumn() || no.get(i).isColumn());
            }
            Op.Branch op = new Op.Branch(test, resolve(scope, yes, columns), resolve(scope, no, columns));
            return new Traced(op, scope.arguments(), op.ifTrue());
        }));
    }

    /** Takes {@code next} where the condition holds, and keeps {@code state} elsewhere. */
    <T extends EncValue> List<T> advance(EncBool condition, List<T> next, List<T> state) {
        requireSameTypes(state, next, "a loop's body must return the types that the loop starts with");
        return wrap(
                recorder.current(),
                IntStream.range(0, state.size())
                        .mapToObj(i -> condition.choose(next.get(i), state.get(i)).node)
                        .toList());
    }

    private <T extends EncValue> List<T> results(Traced traced) {
        Scope scope = recorder.current();
        List<Node> region = List.of(scope.node(traced.op(), IntType.BOOLEAN, traced.arguments()));
        return wrap(
                scope,
                IntStream.range(0, traced.results().size())
                        .mapToObj(i -> scope.node(
                                new Op.Result(i), traced.results().get(i).type(), region))
                        .toList());
    }

    private static List<Node> resolve(Scope scope, List<? extends EncValue> values, BitSet columns) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> scope.resolve(columns.get(i) ? values.get(i).everyRow() : values.get(i)))
                .toList();
    }

    private static BitSet columns(List<Node> nodes) {
        BitSet columns = new BitSet();
        for (int i = 0; i < nodes.size(); i++) {
            columns.set(i, nodes.get(i).perRow());
        }
        return columns;
    }

    // A value's type decides its class, and each node has the type of the T that stood in its place.
    @SuppressWarnings("unchecked")
    private static <T extends EncValue> List<T> wrap(Scope scope, List<Node> nodes) {
        return nodes.stream().map(node -> (T) scope.wrap(node)).toList();
    }

    private static void requireSameTypes(List<? extends EncValue> first, List<? extends EncValue> second, String rule) {
        List<IntType> expected = first.stream().map(EncValue::type).toList();
        List<IntType> found = second.stream().map(EncValue::type).toList();
        if (!expected.equals(found)) {
            throw new GyreException(ErrorCode.TYPE_MISMATCH, rule + ", but got " + expected + " and " + found);
        }
    }
}
