package dev.gyre.sql.query.expr;

import dev.gyre.ErrorCode;
import dev.gyre.GyreException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Expressions as straight-line code, to evaluate in the clear or to store.
 *
 * @param outputs the step that gives each result
 */
public record Formula(List<Step> steps, List<Integer> outputs) {
    /**
     * One operation.
     *
     * @param operands earlier steps; for an input, its index
     * @param constant a constant's {@linkplain Values value}
     */
    public record Step(
            Op op, List<Integer> operands, @Nullable Object constant) {}

    public static Formula of(List<Expr> results) {
        return of(results, id -> id);
    }

    /** The same, for rows in which a column's place is not its id. */
    public static Formula of(List<Expr> results, IntUnaryOperator placeOfColumn) {
        Map<Expr, Integer> places = new HashMap<>();
        List<Step> steps = new ArrayList<>();
        for (Expr node : Expr.inOrder(results)) {
            if (node.op() == Op.SEALED) {
                places.put(node, Objects.requireNonNull(places.get(node.operand(0))));
                continue;
            }
            places.put(node, steps.size());
            steps.add(
                    node.op() == Op.INPUT
                            ? new Step(Op.INPUT, List.of(placeOfColumn.applyAsInt(node.input())), null)
                            : new Step(node.op(), placesOf(node.operands(), places), node.payload()));
        }
        return new Formula(steps, placesOf(results, places));
    }

    private static List<Integer> placesOf(List<Expr> nodes, Map<Expr, Integer> places) {
        return nodes.stream()
                .map(node -> Objects.requireNonNull(places.get(node)))
                .toList();
    }

    /** The results for one row of inputs. A bad value is an error only if a result depends on it. */
    public List<@Nullable Object> evaluate(IntFunction<@Nullable Object> inputs) {
        return checked(results(inputs));
    }

    /** The results after the first, which is a condition; null if that is not true. */
    public @Nullable List<@Nullable Object> evaluateWhere(IntFunction<@Nullable Object> inputs) {
        List<@Nullable Object> results = results(inputs);
        return results.getFirst() instanceof GyreException || Values.isTrue(results.getFirst())
                ? checked(results).subList(1, results.size())
                : null;
    }

    private static List<@Nullable Object> checked(List<@Nullable Object> results) {
        for (Object result : results) {
            if (result instanceof GyreException failure) {
                throw failure;
            }
        }
        return results;
    }

    /** A failure is handed on as a value, so that a branch that is not taken can drop it. */
    private static @Nullable Object apply(Op op, List<@Nullable Object> operands) {

        for (Object operand : operands) {
            if (operand instanceof GyreException) {
                Object first = operands.getFirst();
                return switch (op) {
                    case IF -> first instanceof GyreException ? first : operands.get(Values.isTrue(first) ? 1 : 2);
                    case COALESCE -> first == null ? operand : first;
                    case AND, OR -> operands.contains(Values.of(op == Op.OR)) ? Values.of(op == Op.OR) : operand;
                    default -> operand;
                };
            }
        }
        try {
            return op.apply(operands);
        } catch (GyreException failure) {
            if (failure.code() != ErrorCode.INVALID_VALUE) {
                throw failure;
            }
            return failure;
        }
    }

    private List<@Nullable Object> results(IntFunction<@Nullable Object> inputs) {
        List<@Nullable Object> values = new ArrayList<>(steps.size());
        // A sum of quotients grows with the rows, so the limit on widths grows with it.
        long limit = Values.MAX_EVALUATED_BITS;
        for (Step step : steps) {
            Object value = switch (step.op()) {
                case INPUT -> inputs.apply(step.operands().getFirst());
                case CONSTANT -> step.constant();
                default -> apply(step.op(), pick(values, step.operands()));
            };
            if (step.op() == Op.INPUT && value instanceof Fraction sum) {
                limit += 16L * (sum.numerator().bitLength() + sum.denominator().bitLength());
            } else if (value instanceof BigInteger number && number.bitLength() > limit) {
                throw Values.damaged("a number that is too long");
            }
            values.add(value);
        }
        return pick(values, outputs);
    }

    private static List<@Nullable Object> pick(List<@Nullable Object> values, List<Integer> places) {
        List<@Nullable Object> picked = new ArrayList<>(places.size());
        for (int place : places) {
            picked.add(values.get(place));
        }
        return picked;
    }
}
