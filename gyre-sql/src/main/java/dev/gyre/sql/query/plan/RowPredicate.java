package dev.gyre.sql.query.plan;

import dev.gyre.ErrorCode;
import dev.gyre.sql.Cell;
import dev.gyre.sql.query.expr.Exprs;
import dev.gyre.sql.query.expr.Formula;
import dev.gyre.sql.query.expr.Values;
import dev.gyre.sql.query.syntax.Parser;
import dev.gyre.sql.query.syntax.Syntax;
import dev.gyre.sql.table.Column;
import dev.gyre.sql.table.ColumnType;
import dev.gyre.sql.table.Limits;
import dev.gyre.sql.table.Names;
import dev.gyre.sql.table.Schema;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A condition, as {@code WHERE} would have it, on one decrypted row: true only where it is neither false nor NULL. */
public final class RowPredicate implements Predicate<IntFunction<Cell>> {
    private final Schema schema;
    private final Exprs exprs = new Exprs();
    private final Formula formula;

    public RowPredicate(String condition, Schema schema) {
        this.schema = schema;
        formula = Formula.of(
                List.of(new Binder(exprs, this::resolve).condition(Parser.expression(condition), "the condition")));
    }

    private @Nullable Typed resolve(Syntax syntax) {
        if (syntax instanceof Syntax.Name name) {
            return column(name);
        }
        if (syntax instanceof Syntax.Call call && !Functions.exists(call.name())) {
            throw call.at().error(ErrorCode.UNDEFINED_FUNCTION, "there is no function " + call.name());
        }
        if (syntax instanceof Syntax.Literal
                || syntax instanceof Syntax.Cast
                || syntax instanceof Syntax.Interval
                || (syntax instanceof Syntax.Call call && !Functions.isAggregate(call))) {
            return null;
        }
        throw syntax.at()
                .error(
                        ErrorCode.GROUPING_ERROR,
                        "the condition is on one row, so it can have no aggregate, window or subquery");
    }

    private Typed column(Syntax.Name name) {
        if (name.table() != null && !Names.fold(name.table()).equals("t")) {
            throw name.at().error(ErrorCode.UNDEFINED_TABLE, "name a column alone, in double quotes if it has a dot");
        }
        int index = schema.indexOf(name.name())
                .orElseThrow(() -> name.at()
                        .error(
                                ErrorCode.UNDEFINED_COLUMN,
                                "there is no column " + Syntax.Name.spell(name.name()) + "; did you mean "
                                        + Syntax.Name.spell(Names.nearest(name.name(), schema.names())
                                                .orElseThrow()) + "?"));
        Column column = schema.column(index);
        // Here a varchar is plain text, with no row key, and nothing is secret.
        ColumnType type =
                column.type() instanceof ColumnType.Varchar ? new ColumnType.Text(Limits.CODE_BITS) : column.type();
        Column clear = new Column(column.name(), type, column.nullable(), true);
        return ColumnValues.of(
                exprs, new Schema(List.of(clear)), 0, _ -> exprs.input(index, ColumnValues.traits(clear)));
    }

    @Override
    public boolean test(IntFunction<Cell> row) {
        return Values.isTrue(formula.evaluate(column -> {
                    Cell cell = row.apply(column);
                    return cell instanceof Cell.Text && schema.column(column).type() instanceof ColumnType.Spelled type
                            ? type.encode(cell)
                            : Values.of(cell);
                })
                .getFirst());
    }
}
