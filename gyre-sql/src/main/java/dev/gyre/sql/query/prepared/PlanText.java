package dev.gyre.sql.query.prepared;

import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.method.HiddenConstants;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.ClearJoin;
import dev.gyre.sql.query.plan.JoinedColumn;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.syntax.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** A fragment in words and in a kind of SQL, for people to see what the server will read. */
final class PlanText {
    /** A part that is used twice gets a name if it is longer, so that the text grows in step with the plan. */
    private static final int LONGEST_REPEAT = 60;

    private static final Map<Op, String> INFIX = Map.of(
            Op.ADD,
            "+",
            Op.SUBTRACT,
            "-",
            Op.MULTIPLY,
            "*",
            Op.DIVIDE,
            "/",
            Op.REMAINDER,
            "%",
            Op.EQUAL,
            "=",
            Op.LESS,
            "<",
            Op.AND,
            "AND",
            Op.OR,
            "OR");

    private final Catalog table;
    private final Map<Expr, String> texts = new HashMap<>();
    private final List<String> lines = new ArrayList<>();

    private PlanText(Catalog table) {
        this.table = table;
    }

    static List<String> of(String table, QueryPlan plan, HiddenConstants constants) {
        PlanText text = new PlanText(plan.table());
        text.line("table", table);
        List<Expr> roots = new ArrayList<>(plan.expressions());
        plan.joins().forEach(join -> roots.addAll(join.keys()));
        List<Expr> nodes = Expr.inOrder(roots);
        Map<Expr, Integer> uses = new HashMap<>();
        nodes.forEach(node -> node.operands().forEach(operand -> uses.merge(operand, 1, Integer::sum)));
        nodes.forEach(node -> text.define(node, uses.getOrDefault(node, 0) > 1));
        for (ClearJoin join : plan.joins()) {
            ClearJoin.Source other = join.source();
            String theirs = other.search().steps().stream()
                    .filter(step -> step.op() == Op.INPUT)
                    .map(step -> Syntax.Name.spell(
                            other.catalog().column(step.operands().getFirst()).name()))
                    .collect(Collectors.joining(", "));
            text.line(
                    "join",
                    other.name() + " (" + theirs + ") on ("
                            + join.keys().stream().map(text::text).collect(Collectors.joining(", ")) + ")");
        }
        for (Expr filter : List.of(plan.clearFilter(), plan.secretFilter())) {
            if (!filter.isTrue()) {
                text.line("where", text.text(filter));
            }
        }
        for (QueryPlan.Column column : plan.columns()) {
            String value = text.text(column.value());
            switch (column) {
                case QueryPlan.Value _ ->
                    text.line("sends", column.value().isTrue() ? "whether each row passed" : value);
                case QueryPlan.Measure measure -> text.line("sends", measure.reducer() + "(" + value + ")");
                case QueryPlan.ClearKey _, QueryPlan.SecretKey _ -> text.line("group by", value);
            }
        }
        if (plan.rowsNeeded() < Long.MAX_VALUE) {
            text.line("limit", Long.toString(plan.rowsNeeded()));
        }
        if (constants.maxRows() > 0) {
            text.line("room for", constants.maxRows() + (constants.maxRows() == 1 ? " row" : " rows"));
        }
        text.line(
                "hidden",
                constants.count() == 0
                        ? "no constant reaches the server encrypted"
                        : constants.count() + " encrypted, each shown as ?");
        return text.lines;
    }

    private void line(String heading, String value) {
        lines.add("%-12s%s".formatted(heading, value));
    }

    private String name(int id) {
        JoinedColumn joined = table.joined().get(id);
        return (joined == null ? "" : joined.source().name() + ".")
                + Syntax.Name.spell(table.column(id).name());
    }

    private String text(Expr node) {
        return Objects.requireNonNull(texts.get(node));
    }

    private void define(Expr node, boolean repeated) {
        List<String> operands = node.operands().stream()
                .map(operand -> INFIX.containsKey(operand.op())
                                && (operand.op() != node.op() || !isLogic(node))
                                && (!isLogic(node) || isLogic(operand))
                        ? "(" + text(operand) + ")"
                        : text(operand))
                .toList();
        String text = switch (node.op()) {
            case INPUT -> name(node.input());
            case PARAMETER -> "?";
            case CONSTANT ->
                node.payload() instanceof String word
                        ? "'" + word.replace("'", "''") + "'"
                        : Objects.toString(node.payload(), "NULL");
            case MEMBER -> operands.getFirst() + " IN ?";
            case NOT -> "NOT " + operands.getFirst();
            case IS_NULL -> operands.getFirst() + " IS NULL";
            default ->
                INFIX.containsKey(node.op())
                        ? String.join(" " + INFIX.get(node.op()) + " ", operands)
                        : node.op() + "("
                                + String.join(
                                        ", ",
                                        node.operands().stream().map(this::text).toList()) + ")";
        };
        if (repeated && text.length() > LONGEST_REPEAT) {
            line("with #" + lines.size(), text);
            text = "#" + (lines.size() - 1);
        }
        texts.put(node, text);
    }

    private static boolean isLogic(Expr node) {
        return node.op() == Op.AND || node.op() == Op.OR;
    }
}
