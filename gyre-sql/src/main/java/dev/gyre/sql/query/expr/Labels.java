package dev.gyre.sql.query.expr;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Text that an integer picks from a public list, as an enum's does. Whatever is computed from such text and constants is
 * worked out for each text of the list when the query is planned, so the server computes on the integer alone.
 */
public record Labels(Exprs exprs) {
    /** Ends each text of a list. */
    private static final String END = "\0";

    /** The text at a code's place. */
    public Expr of(Expr code, List<String> labels) {
        return exprs.call(
                Op.LABEL,
                exprs.within(code, Range.of(0, labels.size() - 1L)),
                exprs.constant(String.join(END, labels) + END));
    }

    /** The place of a text in a list that has it. For text that a code picks from that list, it is the code. */
    public Expr place(Expr text, List<String> labels) {
        return exprs.within(
                exprs.builtin("place", List.of(text, exprs.constant(String.join(END, labels) + END))),
                Range.of(0, labels.size() - 1L));
    }

    /** Zero if the list lacks the text, as only that of a blanked or a forged row does. */
    static int placeIn(String text, String list) {
        int start = (END + list).indexOf(END + text + END);
        return (int) list.chars().limit(Math.max(0, start)).filter(c -> c == 0).count();
    }

    /** The empty text if there is no such place, as only a blanked or a forged row has none. */
    static String at(BigInteger code, String list) {
        int start = 0;
        for (int end, left = code.intValue(); (end = list.indexOf(END, start)) >= 0; start = end + 1) {
            if (left-- == 0) {
                return list.substring(start, end);
            }
        }
        return "";
    }

    /** An operation on such text as one on its code, or null if there is none. */
    @Nullable
    Expr simplify(Op op, List<Expr> operands) {
        List<Expr> variables =
                operands.stream().filter(operand -> !operand.isConstant()).toList();
        if (variables.stream().noneMatch(operand -> operand.op() == Op.LABEL)) {
            return null;
        }
        if (op == Op.IF || op == Op.COALESCE) {
            return choice(op, operands);
        }
        Expr text = variables.getFirst();
        if (op == Op.IS_NULL) {
            return exprs.call(op, text.operand(0));
        }
        if (variables.size() > 1) {
            Expr other = variables.getLast();
            boolean alike = op == Op.EQUAL && text.op() == other.op() && text.operand(1) == other.operand(1);
            return alike ? exprs.call(op, text.operand(0), other.operand(0)) : null;
        }
        List<@Nullable Object> results = new ArrayList<>();
        for (String label : list(text)) {
            List<@Nullable Object> values = new ArrayList<>();
            operands.forEach(operand -> values.add(operand == text ? label : operand.payload()));
            results.add(op.apply(values));
        }
        List<String> labels = results.stream()
                .flatMap(result -> result instanceof String label ? Stream.of(label) : Stream.of())
                .distinct()
                .toList();
        if (labels.isEmpty()) {
            return table(text.operand(0), results);
        }
        return labels.stream().anyMatch(label -> label.contains(END))
                ? null
                : of(table(text.operand(0), places(results, labels)), labels);
    }

    /** A choice between such text and more of it, or a constant, picks from both lists. */
    private @Nullable Expr choice(Op op, List<Expr> operands) {
        List<Expr> branches = operands.subList(operands.size() - 2, operands.size());
        if (!branches.stream()
                .allMatch(branch -> branch.op() == Op.LABEL
                        || (branch.isConstant()
                                && !String.valueOf(branch.payload()).contains(END)))) {
            return null;
        }
        List<String> labels = branches.stream()
                .flatMap(branch -> list(branch).stream())
                .distinct()
                .toList();
        List<Expr> codes = new ArrayList<>(operands.subList(0, operands.size() - 2));
        for (Expr branch : branches) {
            codes.add(
                    branch.isNull()
                            ? branch
                            : table(
                                    branch.isConstant() ? exprs.number(0) : branch.operand(0),
                                    places(new ArrayList<>(list(branch)), labels)));
        }
        return of(exprs.call(op, codes.toArray(Expr[]::new)), labels);
    }

    /** The texts that a {@link Op#LABEL} or a constant can be. */
    public static List<String> list(Expr text) {
        if (text.isConstant()) {
            return text.payload() instanceof String label ? List.of(label) : List.of();
        }
        return split(Values.text(text.operand(1).payload()));
    }

    /** The texts in the second operand of a {@link Op#LABEL}. */
    public static List<String> split(String list) {
        List<String> parts = List.of(list.split(END, -1));
        return parts.subList(0, parts.size() - 1);
    }

    /** The place of a {@link Op#LABEL}'s text in another list, which has all its texts. */
    public Expr codeIn(Expr text, List<String> labels) {
        List<String> own = list(text);
        return own.equals(labels) ? text.operand(0) : table(text.operand(0), places(new ArrayList<>(own), labels));
    }

    private static List<@Nullable Object> places(List<@Nullable Object> texts, List<String> labels) {
        List<@Nullable Object> places = new ArrayList<>();
        texts.forEach(text -> places.add(text == null ? null : BigInteger.valueOf(labels.indexOf(text))));
        return places;
    }

    /** The number at a code's place. */
    private Expr table(Expr code, List<@Nullable Object> numbers) {
        if (IntStream.range(0, numbers.size())
                .allMatch(place -> BigInteger.valueOf(place).equals(numbers.get(place)))) {
            return code;
        }
        if (Collections.frequency(numbers, Values.TRUE) == 1
                && Collections.frequency(numbers, Values.FALSE) == numbers.size() - 1) {
            return exprs.call(Op.EQUAL, code, exprs.number(numbers.indexOf(Values.TRUE)));
        }
        return exprs.unlessNull(
                code,
                search(
                        code,
                        numbers,
                        IntStream.range(0, numbers.size())
                                .filter(place ->
                                        place == 0 || !Objects.equals(numbers.get(place), numbers.get(place - 1)))
                                .boxed()
                                .toList()));
    }

    /** A binary search among the places where a run of equal numbers starts. */
    private Expr search(Expr code, List<@Nullable Object> numbers, List<Integer> starts) {
        int half = starts.size() / 2;
        return half == 0
                ? exprs.constant(numbers.get(starts.getFirst()))
                : exprs.call(
                        Op.IF,
                        exprs.call(Op.LESS, code, exprs.number(starts.get(half))),
                        search(code, numbers, starts.subList(0, half)),
                        search(code, numbers, starts.subList(half, starts.size())));
    }
}
