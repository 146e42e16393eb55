package dev.gyre.sql.query.answer;

import dev.gyre.sql.query.client.ClientPlanCodec;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Labels;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Values;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The key holder's operations, on {@linkplain SlotColumns columns of slots}. What is clear is worked out at once. Secret text
 * is always a label, and a secret quotient a fraction whose terms are kept apart.
 */
record SlotArithmetic(SlotColumns columns, int slots) {
    private static final Set<Op> ON_CODES = EnumSet.of(Op.IF, Op.COALESCE, Op.LEAST, Op.GREATEST, Op.EQUAL, Op.LESS);

    private Exprs exprs() {
        return columns.exprs;
    }

    List<Expr> evaluate(Formula formula, List<Expr> row) {
        List<Expr> steps = new ArrayList<>();
        for (Formula.Step step : formula.steps()) {
            steps.add(
                    switch (step.op()) {
                        case INPUT -> row.get(step.operands().getFirst());
                        case CONSTANT -> exprs().constant(step.constant());
                        default ->
                            call(
                                    step.op(),
                                    step.operands().stream().map(steps::get).toArray(Expr[]::new));
                    });
        }
        return formula.outputs().stream().map(steps::get).toList();
    }

    /** Whether both are true. It is never NULL. */
    Expr both(Expr a, Expr b) {
        return call(Op.COALESCE, call(Op.AND, a, b), exprs().truth(false));
    }

    Expr onlyIf(Expr condition, Expr value) {
        return call(Op.IF, condition, value, exprs().constant(null));
    }

    Expr call(Op op, Expr... arguments) {
        List<Expr> operands = List.of(arguments);
        if (operands.stream().noneMatch(Expr::secret)) {
            return inTheClear(op, operands);
        }
        Expr first = operands.getFirst();
        if (op == Op.FRACTION) {
            return exprs().fraction(first, operands.getLast());
        }
        if (op == Op.LABEL) {
            return new Labels(exprs())
                    .of(first, Labels.split(String.valueOf(operands.getLast().payload())));
        }
        if (operands.stream().anyMatch(operand -> operand.op() == Op.FRACTION)) {
            return onFractions(op, operands);
        }
        if (ON_CODES.contains(op) && operands.stream().anyMatch(Expr::text)) {
            List<String> texts = texts(operands);
            Expr result = exprs().call(
                            op,
                            operands.stream()
                                    .map(operand -> code(operand, texts))
                                    .toArray(Expr[]::new));
            return op == Op.EQUAL || op == Op.LESS ? result : new Labels(exprs()).of(result, texts);
        }
        Expr result =
                op == Op.NUMERATOR ? first : op == Op.DENOMINATOR ? denominator(first) : exprs().call(op, arguments);
        if (result.op() == Op.UNSEAL) {
            throw Unfinishable.because("give or compute on the text of a varchar");
        }
        if (result.op() == Op.CALL) {
            String name = String.valueOf(first.payload());
            String what = switch (name) {
                case "root" -> "a square root, as SQRT, STDDEV and CORR need,";
                case "spell", "read" -> "a cast between text and other types";
                default -> "the function " + name.toUpperCase(Locale.ROOT);
            };
            throw Unfinishable.because("compute " + what + " on encrypted values");
        }
        return result;
    }

    private Expr inTheClear(Op op, List<Expr> operands) {
        List<Integer> places = IntStream.range(0, operands.size()).boxed().toList();
        List<Formula.Step> steps = new ArrayList<>();
        places.forEach(place -> steps.add(new Formula.Step(Op.INPUT, List.of(place), null)));
        steps.add(new Formula.Step(op, places, null));
        Formula formula = new Formula(steps, List.of(operands.size()));
        List<List<@Nullable Object>> values =
                operands.stream().map(operand -> columns.values(operand, slots)).toList();
        List<@Nullable Object> results = new ArrayList<>();
        while (results.size() < slots) {
            results.add(formula.evaluate(place -> values.get(place).get(results.size()))
                    .getFirst());
        }
        return columns.clear(results);
    }

    /** A fraction's denominator is positive wherever its numerator is not NULL. */
    private Expr onFractions(Op op, List<Expr> operands) {
        Expr a = operands.getFirst(), b = operands.getLast();
        return switch (op) {
            case NUMERATOR -> numerator(a);
            case DENOMINATOR -> denominator(a);
            case IS_NULL -> exprs().call(op, numerator(a));
            case COALESCE -> call(Op.IF, exprs().isPresent(numerator(a)), a, b);
            case IF ->
                exprs().fraction(
                                exprs().call(op, a, numerator(operands.get(1)), numerator(b)),
                                exprs().call(op, a, denominator(operands.get(1)), denominator(b)));
            case LESS, EQUAL ->
                exprs().call(
                                op,
                                exprs().call(Op.MULTIPLY, numerator(a), denominator(b)),
                                exprs().call(Op.MULTIPLY, numerator(b), denominator(a)));
            case LEAST -> onlyIf(exprs().isPresent(numerator(a)), call(Op.IF, call(Op.LESS, a, b), a, b));
            case GREATEST -> onlyIf(exprs().isPresent(numerator(a)), call(Op.IF, call(Op.LESS, b, a), a, b));
            default -> throw Unfinishable.because("add up quotients that are not rounded");
        };
    }

    private static Expr numerator(Expr value) {
        return value.op() == Op.FRACTION ? value.operand(0) : value;
    }

    private Expr denominator(Expr value) {
        return exprs().unlessNull(numerator(value), value.op() == Op.FRACTION ? value.operand(1) : exprs().number(1));
    }

    /** The column, and if it is text that varies, as a label whose codes are in the order of its texts. */
    Expr labelled(Expr column) {
        if (!column.text() || column.isConstant()) {
            return column;
        }
        List<String> texts = texts(List.of(column));
        return new Labels(exprs()).of(code(column, texts), texts);
    }

    /** All the texts that these can be, in order. */
    private List<String> texts(List<Expr> operands) {
        List<String> texts = operands.stream()
                .filter(Expr::text)
                .flatMap(text -> text.op() == Op.LABEL || text.isConstant()
                        ? Labels.list(text).stream()
                        : columns.values(text, slots).stream()
                                .filter(Objects::nonNull)
                                .map(String::valueOf))
                .distinct()
                .sorted(Values::compare)
                .toList();
        long bytes = texts.stream()
                .mapToLong(text -> text.getBytes(StandardCharsets.UTF_8).length + 1L)
                .sum();
        if (bytes > ClientPlanCodec.MAX_TEXT_BYTES || texts.stream().anyMatch(text -> text.contains("\0"))) {
            throw Unfinishable.because("sort or choose clear text that holds NUL, or over 1 MiB of it");
        }
        return texts;
    }

    /** The place of a text among some that are in order. Other values stay as they are. */
    private Expr code(Expr column, List<String> texts) {
        if (!column.text()) {
            return column;
        }
        if (column.op() == Op.LABEL) {
            return new Labels(exprs()).codeIn(column, texts);
        }
        List<@Nullable Object> codes = columns.values(column, slots);
        codes.replaceAll(text ->
                text == null ? null : BigInteger.valueOf(Collections.binarySearch(texts, text, Values::compare)));
        return columns.clear(codes);
    }
}
