package dev.gyre.server.pg.catalog;

import static dev.gyre.server.pg.catalog.PgExpression.constant;

import dev.gyre.server.pg.catalog.PgExpression.SortKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses PostgreSQL's expressions, each straight into the function that evaluates it. */
final class PgExpressionParser {
    /** From the loosest to the tightest. */
    private static final List<Set<String>> OPERATORS = List.of(
            Set.of("=", "<>", "!=", "<", "<=", ">", ">="),
            Set.of(
                    "||", "~", "~*", "!~", "!~*", "~~", "~~*", "!~~", "!~~*", "&", "|", "&&", "@>", "<@", "->", "->>",
                    "<<", ">>"),
            Set.of("+", "-"),
            Set.of("*", "/", "%"));

    private static final Set<String> TYPE_WORDS = Set.of("precision", "varying", "with", "without", "time", "zone");
    private static final Set<String> BARE_FUNCTIONS =
            Set.of("current_user", "session_user", "current_role", "user", "current_catalog", "current_schema");

    private final PgTokenCursor in;
    private final Supplier<Function<PgRow, PgRelation>> subquery;

    /** Whether an aggregate was parsed. Each {@code SELECT} has a parser of its own. */
    boolean aggregates;

    PgExpressionParser(PgTokenCursor in, Supplier<Function<PgRow, PgRelation>> subquery) {
        this.in = in;
        this.subquery = subquery;
    }

    PgExpression expression() {
        return in.nested(() -> logic("or", () -> logic("and", this::negation)));
    }

    /** The keys of an {@code ORDER BY}, if one comes next. */
    List<SortKey> orderBy() {
        return !in.accept("order", "by")
                ? List.of()
                : in.list(() -> {
                    SortKey key = new SortKey(expression(), !in.accept("asc") && in.accept("desc"));
                    boolean _ = in.accept("nulls", "first") || in.accept("nulls", "last");
                    return key;
                });
    }

    List<PgExpression> arguments() {
        return in.peek(0).is(")") || in.peek(0).is("]") ? List.of() : in.list(this::expression);
    }

    private PgExpression logic(String word, Supplier<PgExpression> operand) {
        List<PgExpression> operands = new ArrayList<>();
        do {
            operands.add(operand.get());
        } while (in.accept(word));
        return operands.size() == 1
                ? operands.getFirst()
                : PgExpression.of(row -> PgValues.either(
                        word.equals("or"), operands.stream().<@Nullable Object>map(each -> each.at(row))));
    }

    private PgExpression negation() {
        if (in.accept("not")) {
            return not(true, in.nested(this::negation));
        }
        PgExpression value = binary(0);
        while (in.accept("is")) {
            PgExpression left = value;
            boolean negated = in.accept("not");
            boolean distinct = in.accept("distinct", "from");
            PgExpression right = distinct ? binary(0) : primary();
            value = not(
                    negated != distinct,
                    PgExpression.of(row -> PgValues.ORDER.compare(left.at(row), right.at(row)) == 0));
        }
        return value;
    }

    private static PgExpression not(boolean negated, PgExpression value) {
        return negated ? PgExpression.of(row -> PgValues.operate("=", value.at(row), false)) : value;
    }

    private PgExpression binary(int level) {
        if (level == OPERATORS.size()) {
            return in.accept("-") ? operation("-", constant(0L), in.nested(() -> binary(level))) : postfix();
        }
        Supplier<PgExpression> operand = () -> level == 0 ? membership(binary(1)) : binary(level + 1);
        PgExpression value = operand.get();
        for (String operator = operator(level); operator != null; operator = operator(level)) {
            value = compared(operator, value, operand);
        }
        return value;
    }

    private @Nullable String operator(int level) {
        if (level == 1 && in.accept("operator", "(", "pg_catalog", ".")) {
            String operator = in.take().text();
            in.expect(")");
            return operator;
        }
        return in.peek(0).kind() == PgToken.Kind.SYMBOL
                        && OPERATORS.get(level).contains(in.peek(0).text())
                ? in.take().text()
                : null;
    }

    /** The right side may be {@code ANY (...)} or {@code ALL (...)}. */
    private PgExpression compared(String operator, PgExpression left, Supplier<PgExpression> operand) {
        boolean any = in.accept("any") || in.accept("some");
        return any || in.accept("all")
                ? quantified(operator, any, left, in.inParentheses(() -> in.startsSelect(0) ? column() : expression()))
                : operation(operator, left, operand.get());
    }

    private static PgExpression operation(String operator, PgExpression left, PgExpression right) {
        return PgExpression.of(row -> PgValues.operate(operator, left.at(row), right.at(row)));
    }

    private static PgExpression quantified(String operator, boolean any, PgExpression left, PgExpression array) {
        return PgExpression.of(row -> {
            Object items = array.at(row);
            Object value = left.at(row);
            return items == null
                    ? null
                    : PgValues.either(
                            any,
                            PgValues.array(items).stream()
                                    .<@Nullable Object>map(item -> PgValues.operate(operator, value, item)));
        });
    }

    private PgExpression membership(PgExpression left) {
        boolean negated = in.accept("not");
        if (in.accept("in")) {
            return not(
                    negated,
                    quantified(
                            "=",
                            true,
                            left,
                            in.inParentheses(() -> in.startsSelect(0) ? column() : array(arguments()))));
        } else if (in.accept("between")) {
            PgExpression low = operation(">=", left, binary(1));
            in.expect("and");
            PgExpression high = operation("<=", left, binary(1));
            return not(
                    negated,
                    PgExpression.of(row ->
                            PgValues.either(false, Stream.of(low, high).<@Nullable Object>map(side -> side.at(row)))));
        } else if (in.peek(0).is("like") || in.peek(0).is("ilike")) {
            return compared((negated ? "!" : "") + (in.take().is("like") ? "~~" : "~~*"), left, this::likePattern);
        } else if (negated) {
            throw in.unexpected();
        }
        return left;
    }

    private PgExpression likePattern() {
        PgExpression pattern = binary(1);
        return in.accept("escape") ? call("like_escape", List.of(pattern, binary(1))) : pattern;
    }

    private PgExpression postfix() {
        PgExpression value = primary();
        while (true) {
            PgExpression operand = value;
            if (in.accept("::")) {
                value = cast(operand);
            } else if (in.accept("collate")) {
                in.dottedName();
            } else if (in.accept("[")) {
                PgExpression index = expression();
                value = in.accept(":")
                        ? call("a slice", List.of(expression()))
                        : call("array_element", List.of(operand, index));
                in.expect("]");
            } else if (in.accept(".")) {
                value = call(in.name(), List.of(operand));
            } else {
                return value;
            }
        }
    }

    private PgExpression cast(PgExpression value) {
        String type = in.dottedName().getLast();
        while (in.peek(0).kind() == PgToken.Kind.WORD
                && TYPE_WORDS.contains(in.peek(0).text())) {
            in.take();
        }
        if (in.peek(0).is("(")) {
            in.inParentheses(this::arguments);
        }
        String target = in.accept("[", "]") ? "array" : type;
        return PgExpression.of(value.label().equals(PgExpression.UNNAMED) ? type : value.label(), row -> {
            Object operand = value.at(row);
            return operand == null ? null : PgFunctions.cast(operand, target, row.catalog());
        });
    }

    private PgExpression primary() {
        PgToken token = in.peek(0);
        switch (token.kind()) {
            case STRING -> {
                return constant(in.take().text());
            }
            case NUMBER -> {
                return constant(
                        in.take().text().matches("[0-9]{1,18}")
                                ? (Object) Long.valueOf(token.text())
                                : PgValues.number(token.text()));
            }
            case PARAMETER -> {
                int index = Integer.parseInt(in.take().text()) - 1;
                return PgExpression.of(row -> row.parameters().get(index));
            }
            default -> {}
        }
        if (token.is("(")) {
            return in.inParentheses(() -> {
                if (in.startsSelect(0)) {
                    return call("array_element", List.of(column(), constant(1L)));
                }
                List<PgExpression> items = in.list(this::expression);
                return items.size() == 1 ? items.getFirst() : array(items);
            });
        } else if (in.accept("null")) {
            return constant(null);
        } else if (token.is("true") || token.is("false")) {
            return constant(in.take().is("true"));
        } else if (in.accept("case")) {
            return choice();
        } else if (in.accept("cast")) {
            return in.inParentheses(() -> {
                PgExpression value = expression();
                in.expect("as");
                return cast(value);
            });
        } else if (in.accept("exists")) {
            Function<PgRow, PgRelation> query = in.inParentheses(subquery);
            return PgExpression.of("exists", row -> !query.apply(row).rows().isEmpty());
        } else if (in.accept("array", "[")) {
            PgExpression array = array(arguments());
            in.expect("]");
            return array;
        } else if (in.accept("array")) {
            return in.inParentheses(this::column);
        }
        return named();
    }

    private PgExpression named() {
        if (in.isReserved() && !in.peek(1).is("(")) {
            throw in.unexpected();
        }
        List<String> parts = in.dottedName();
        String name = parts.getLast();
        if (in.accept("(")) {
            return function(name);
        } else if (parts.size() == 1 && BARE_FUNCTIONS.contains(name)) {
            return call(name, List.of());
        }
        String table = parts.size() > 1 ? parts.get(parts.size() - 2) : null;
        return new PgExpression(name, table == null, row -> row.get(table, name));
    }

    /** What follows a function's name and its parenthesis. */
    private PgExpression function(String name) {
        boolean distinct = in.accept("distinct");
        boolean _ = in.accept("both");
        List<PgExpression> arguments = new ArrayList<>(in.accept("*") ? List.of(constant(true)) : arguments());
        while (in.accept("from") || in.accept("for")) {
            arguments.add(expression());
        }
        List<SortKey> order = orderBy();
        in.expect(")");
        PgExpression filter = in.accept("filter")
                ? in.inParentheses(() -> {
                    in.expect("where");
                    return expression();
                })
                : constant(true);
        if (in.accept("over")) {
            return in.inParentheses(() -> window(name));
        } else if (!PgFunctions.AGGREGATES.contains(name)) {
            return call(name, arguments);
        }
        aggregates = true;
        return PgExpression.of(name, row -> {
            Stream<List<@Nullable Object>> values = row.peers().stream()
                    .filter(filter::holds)
                    .sorted(SortKey.order(order))
                    .map(peer -> PgExpression.values(arguments, peer));
            return PgFunctions.aggregate(name, (distinct ? values.distinct() : values).toList());
        });
    }

    @SuppressWarnings("ReferenceEquality") // Equal rows have different numbers.
    private PgExpression window(String name) {
        List<PgExpression> partition = in.accept("partition", "by") ? arguments() : List.of();
        List<SortKey> order = orderBy();
        IdentityHashMap<PgRow, Long> numbers = new IdentityHashMap<>();
        return !name.equals("row_number")
                ? call(name + " over a window", List.of())
                : PgExpression.of(name, row -> {
                    if (!numbers.containsKey(row)) {
                        numbers.clear();
                        Map<List<@Nullable Object>, Long> counts = new HashMap<>();
                        row.peers().stream()
                                .sorted(SortKey.order(order))
                                .forEachOrdered(peer -> numbers.put(
                                        peer, counts.merge(PgExpression.values(partition, peer), 1L, Long::sum)));
                    }
                    return numbers.get(row);
                });
    }

    private PgExpression choice() {
        PgExpression subject = in.peek(0).is("when") ? constant(true) : expression();
        List<Map.Entry<PgExpression, PgExpression>> branches = new ArrayList<>();
        while (in.accept("when")) {
            PgExpression test = operation("=", subject, expression());
            in.expect("then");
            branches.add(Map.entry(test, expression()));
        }
        PgExpression otherwise = in.accept("else") ? expression() : constant(null);
        in.expect("end");
        return PgExpression.of(
                "case",
                row -> branches.stream()
                        .filter(branch -> branch.getKey().holds(row))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(otherwise)
                        .at(row));
    }

    /** A subquery's first column, as an array. */
    private PgExpression column() {
        Function<PgRow, PgRelation> query = subquery.get();
        return PgExpression.of(
                "array",
                row -> query.apply(row).rows().stream()
                        .<@Nullable Object>map(List::getFirst)
                        .toList());
    }

    private static PgExpression array(List<PgExpression> items) {
        return PgExpression.of("array", row -> PgExpression.values(items, row));
    }

    private static PgExpression call(String name, List<PgExpression> arguments) {
        return PgExpression.of(
                name.equals("array_element") ? PgExpression.UNNAMED : name,
                row -> PgFunctions.call(name, PgExpression.values(arguments, row), row.catalog()));
    }
}
