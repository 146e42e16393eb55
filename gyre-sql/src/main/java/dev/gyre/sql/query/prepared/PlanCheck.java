package dev.gyre.sql.query.prepared;

import dev.gyre.GyreException;
import dev.gyre.IntType;
import dev.gyre.sql.query.client.TextDomain;
import dev.gyre.sql.query.expr.Expr;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Op;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.method.HiddenConstants;
import dev.gyre.sql.query.method.Partial;
import dev.gyre.sql.query.plan.Catalog;
import dev.gyre.sql.query.plan.QueryPlan;
import dev.gyre.sql.query.plan.Relation;
import dev.gyre.sql.query.run.MethodChoice;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Width;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds a plan that came from someone else to what the methods assume of the planner's: its shape, its limits, and
 * traits that agree with the table's columns. A plan that passes may still be nonsense, and then so is its answer.
 */
record PlanCheck(QueryPlan plan, HiddenConstants constants, Function<String, GyreException> damaged) {
    QueryPlan checked() {
        Relation source = plan.server().source();
        source = source instanceof Relation.Limit limit && !plan.aggregates() ? limit.source() : source;
        Relation rows = source instanceof Relation.Filter(Relation.Filter(Relation below, Expr clear), Expr _)
                        && !clear.secret()
                ? below
                : plan.server();
        while (rows instanceof Relation.Join join) {
            rows = join.source();
        }
        require(
                rows instanceof Relation.TableScan scan && scan.firstId() == 0,
                "its tree is not a table, its joins, two filters and a computation");
        require(
                plan.joins().stream()
                                .allMatch(join -> join.partners().rows().isEmpty()
                                        && join.ids().size() == join.source().width()
                                        && hasSizes(join.source().catalog()))
                        && hasSizes(plan.table()),
                "it lacks a dictionary's size, or holds a table's rows");
        plan.joins().forEach(join -> Expr.inOrder(join.keys()).forEach(this::check));
        Expr.inOrder(plan.expressions()).forEach(this::check);
        require(plan.withinServerLimits(), "it has an expression that the server cannot compute");
        require(!plan.secretFilter().text() && !plan.clearFilter().text(), "a filter is text");
        require(
                plan.client().columns() == plan.columns().size()
                        && plan.client().tested().isEmpty(),
                "its columns are miscounted");
        require(constants.maxRows() == 0 || !plan.aggregates(), "it is a small lookup that aggregates");
        boolean masked =
                plan.secretFilter().secret() || plan.columns().stream().anyMatch(QueryPlan.SecretKey.class::isInstance);
        require(
                !masked
                        || plan.columns().stream()
                                .noneMatch(column -> column instanceof QueryPlan.Measure measure && !measure.secret()),
                "it aggregates in the clear over rows that the server cannot tell");
        long groups = 1;
        for (int index = 0; index < plan.columns().size(); index++) {
            check(plan.columns().get(index), plan.domain(index));
            groups *= plan.columns().get(index) instanceof QueryPlan.SecretKey key
                    ? key.candidates().size()
                    : 1;
            require(groups > 0 && groups <= MethodChoice.SCAN_GROUPS, "it makes too many groups, or none");
        }
        return plan;
    }

    private static boolean hasSizes(Catalog table) {
        return table.dictionarySizes().size() == table.schema().size();
    }

    private void check(Expr node) {
        Range range = node.range();
        require(
                node.depth() <= 2 * Syntax.MAX_DEPTH
                        && node.operands().size() == node.op().arity()
                        && !range.isEmpty()
                        && range.bits() <= Values.MAX_BITS,
                "an expression is too deep, too wide or incomplete");
        boolean agrees = switch (node.op()) {
            case INPUT -> node.payload() instanceof Integer index && isColumn(node, index);
            case CONSTANT ->
                node.traits().equals(new Exprs().constant(node.payload()).traits());
            case PARAMETER ->
                node.payload() instanceof Integer bit
                        && node.traits().equals(new Expr.Traits(range, false, false, true))
                        && range.contains(BigInteger.ZERO)
                        && range.bits() <= Width.MAX_BITS
                        && constants.has(bit, Partial.type(range), 1, range.bits() + 1);
            case MEMBER -> {
                Expr code = node.operand(0);
                yield node.payload() instanceof Integer bit
                        && node.traits().equals(new Expr.Traits(Range.BOOLEAN, code.nullable(), false, true))
                        && code.op() == Op.INPUT
                        && code.secret()
                        && !code.text()
                        && code.range().min().signum() == 0
                        && code.range().bits() < Short.SIZE
                        && constants.has(
                                bit,
                                IntType.BOOLEAN,
                                1 << code.range().bits(),
                                1 << code.range().bits());
            }
            case SEALED -> false;
            default ->
                node.payload() == null
                        && node.secret() == node.operands().stream().anyMatch(Expr::secret)
                        && (!node.secret() || hasItsTypes(node));
        };
        require(agrees, "an expression does not agree with its operands, its column or its constant");
    }

    /** A prepared query compares the codes of text, so text is only chosen among, or tested for NULL. */
    private static boolean hasItsTypes(Expr node) {
        List<Expr> operands = node.operands();
        return switch (node.op()) {
            case IS_NULL -> !node.text();
            case PERIODS ->
                operands.stream()
                                .skip(1)
                                .allMatch(unit -> unit.payload() instanceof BigInteger number && number.signum() > 0)
                        && !node.operand(0).text();
            case IF, COALESCE ->
                (node.op() == Op.COALESCE || !node.operand(0).text())
                        && operands.stream()
                                .skip(operands.size() - 2L)
                                .allMatch(result -> result.isNull() || result.text() == node.text());
            default -> !node.text() && operands.stream().noneMatch(Expr::text);
        };
    }

    private boolean isColumn(Expr node, int index) {
        Catalog table = plan.table();
        if (index < 0 || index >= table.schema().storedSize() + table.joined().size()) {
            return false;
        }
        Column column = table.column(index);
        Width width = column.type().width();
        boolean text = column.type() instanceof ColumnType.Text;
        return node.secret() != column.clear()
                && (node.text() ? text : !text || node.secret())
                && (!node.nullable() || column.nullable())
                && node.range().equals(node.range().intersect(new Range(width.min(), width.max())));
    }

    private void check(QueryPlan.Column column, @Nullable TextDomain domain) {
        Expr value = column.value();
        boolean fits = switch (column) {
            case QueryPlan.ClearKey _ -> plan.aggregates() && !value.secret();
            case QueryPlan.SecretKey _ -> plan.aggregates() && value.secret();
            case QueryPlan.Output output ->
                (output instanceof QueryPlan.Measure) == plan.aggregates()
                        && (output.secret()
                                ? !output.range().isEmpty() && output.range().bits() <= Width.MAX_BITS
                                : !value.secret())
                        && !(value.text() && output.secret() && !value.secret());
        };
        require(
                fits && (domain != null) == (value.text() && value.secret()),
                "a column of its result is of the wrong kind");
        for (TextDomain.Part part : domain == null ? List.<TextDomain.Part>of() : domain.parts()) {
            Catalog table = plan.table();
            require(
                    (part.column() < table.schema().size() || table.joined().containsKey(part.column()))
                            && table.column(part.column()).hasDictionary()
                            && part.size() == table.dictionarySize(part.column()),
                    "it names a dictionary that the table lacks");
        }
    }

    private void require(boolean condition, String otherwise) {
        if (!condition) {
            throw damaged.apply(otherwise);
        }
    }
}
