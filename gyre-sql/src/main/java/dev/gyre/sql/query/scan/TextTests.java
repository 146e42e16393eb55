package dev.gyre.sql.query.scan;

import dev.gyre.spi.scan.Unscannable;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Op;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A query's comparisons of encrypted text with literals. The server does not know a literal's code, so the scan keeps
 * the codes apart and computes every outcome that the tests can have. The key holder has the dictionary, and picks.
 *
 * <p>A <em>test</em> is a largest expression that depends on one text column alone and compares it. Words on which all
 * of a column's tests agree form a <em>class</em>. A <em>case</em> is one class for each tested column, counted through
 * like digits, the first column fastest.
 */
final class TextTests {
    private static final int MAX_CASES = 256;
    private static final long MAX_EVALUATIONS = 1 << 22;

    /**
     * One tested column.
     *
     * @param classes that of each literal, and then that of all other words
     * @param outcomes for each class, each test's value
     * @param underNull each test's value where the column is NULL
     */
    record Tested(
            Expr input,
            List<Expr> tests,
            List<String> literals,
            List<Integer> classes,
            List<List<@Nullable Object>> outcomes,
            List<@Nullable Object> underNull) {}

    /** A test's value for a word, and for NULL. */
    record Outcome(
            Expr input, @Nullable Object forWord, @Nullable Object forNull) {}

    private final List<Tested> columns = new ArrayList<>();
    private final Map<Expr, List<Expr>> testsBelow = new HashMap<>();
    private int cases = 1;

    TextTests(Collection<Expr> roots) {
        // For each node that reads one encrypted text column and nothing else: that input.
        Map<Expr, Expr> onlyInput = new HashMap<>();
        Set<Expr> comparing = new LinkedHashSet<>();
        List<Expr> nodes = Expr.inOrder(roots);
        for (Expr node : nodes) {
            List<Expr> operands = node.operands().stream()
                    .filter(operand -> !operand.isConstant())
                    .toList();
            Expr input = node.op() == Op.INPUT && node.text() && node.secret()
                    ? node
                    : operands.isEmpty() ? null : onlyInput.get(operands.getFirst());
            if (input != null && operands.stream().allMatch(operand -> reads(onlyInput.get(operand), input))) {
                onlyInput.put(node, input);
                if ((node.op() == Op.EQUAL && node.operand(0).text())
                        || operands.stream().anyMatch(comparing::contains)) {
                    comparing.add(node);
                }
            }
        }
        comparing.removeIf(Expr::text);

        Set<Expr> reached = new LinkedHashSet<>(roots);
        Map<Integer, List<Expr>> tests = new TreeMap<>();
        for (Expr node : nodes.reversed()) {
            if (reached.contains(node) && comparing.contains(node)) {
                tests.computeIfAbsent(
                                Objects.requireNonNull(onlyInput.get(node)).input(), _ -> new ArrayList<>())
                        .add(node);
                testsBelow.put(node, List.of(node));
            } else if (reached.contains(node)) {
                reached.addAll(node.operands());
            }
        }
        tests.values().forEach(some -> add(Objects.requireNonNull(onlyInput.get(some.getFirst())), some));
        for (Expr node : tests.isEmpty() ? List.<Expr>of() : nodes) {
            testsBelow.putIfAbsent(
                    node,
                    node.operands().stream()
                            .flatMap(operand -> below(operand).stream())
                            .distinct()
                            .toList());
        }
    }

    private static boolean reads(@Nullable Expr found, Expr input) {
        return found != null && found.input() == input.input();
    }

    private void add(Expr input, List<Expr> tests) {
        Formula formula = Formula.of(tests);
        List<String> literals = formula.steps().stream()
                .flatMap(step -> step.constant() instanceof String literal
                        ? List.of(literal).stream()
                        : List.<String>of().stream())
                .distinct()
                .toList();
        if ((long) literals.size() * formula.steps().size() > MAX_EVALUATIONS) {
            throw new Unscannable("it compares a text column with too many literals");
        }
        List<String> words = new ArrayList<>(literals);
        words.add(String.join("", literals) + "?");
        Map<List<@Nullable Object>, Integer> classes = new LinkedHashMap<>();
        List<Integer> classOfWord = new ArrayList<>();
        for (String word : words) {
            classOfWord.add(classes.computeIfAbsent(formula.evaluate(_ -> word), _ -> classes.size()));
        }
        if ((long) cases * classes.size() > MAX_CASES) {
            throw new Unscannable("its tests of encrypted text can come out in more than " + MAX_CASES + " ways");
        }
        cases *= classes.size();
        // Of a column's inputs, one may stand behind a filter that rules NULL out. A test must hold before the filter
        // too.
        Expr widest = Expr.inOrder(tests).stream()
                .filter(node -> node.op() == Op.INPUT && node.nullable())
                .findFirst()
                .orElse(input);
        columns.add(new Tested(
                widest, tests, literals, classOfWord, List.copyOf(classes.keySet()), formula.evaluate(_ -> null)));
    }

    List<Tested> columns() {
        return columns;
    }

    int cases() {
        return cases;
    }

    /** The tests that an expression depends on. */
    List<Expr> below(Expr value) {
        return testsBelow.getOrDefault(value, List.of());
    }

    boolean isTest(Expr value) {
        return below(value).contains(value);
    }

    Outcome outcome(Expr test, int textCase) {
        int rest = textCase;
        for (Tested column : columns) {
            int at = column.tests().indexOf(test), count = column.outcomes().size();
            if (at >= 0) {
                return new Outcome(
                        column.input(),
                        column.outcomes().get(rest % count).get(at),
                        column.underNull().get(at));
            }
            rest /= count;
        }
        throw new IllegalArgumentException("no such test");
    }
}
