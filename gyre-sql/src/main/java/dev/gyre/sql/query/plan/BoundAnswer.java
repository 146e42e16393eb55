package dev.gyre.sql.query.plan;

import dev.gyre.sql.Cell;
import dev.gyre.sql.query.client.AnswerColumn;
import dev.gyre.sql.query.expr.Range;
import dev.gyre.sql.query.model.Models;
import dev.gyre.sql.query.syntax.Parser;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A statement's columns, which binding shows before anything is planned.
 *
 * @param bits for each column of numbers, those of a signed integer that holds any value that the tables' types and rows allow
 */
public record BoundAnswer(List<AnswerColumn> columns, List<Integer> bits) {
    public static BoundAnswer of(String sql, List<Cell> parameters, List<Catalog> tables) {
        BoundQuery query = new QueryBinder(new Terms(new Models()), tables, Map.of(), null)
                .bind(Parser.statement(sql, parameters, Functions::exists, Functions::aggregates)
                        .query());
        List<AnswerColumn> columns = new ArrayList<>();
        List<Integer> bits = new ArrayList<>();
        for (BoundSelect.Result column : query.columns()) {
            Typed value = column.value();
            columns.add(new AnswerColumn(query.names().get(columns.size()), value.type(), value.scale()));
            Range range = value.expr().range();
            bits.add(Math.max(range.min().bitLength(), range.max().bitLength()) + 1);
        }
        return new BoundAnswer(columns, bits);
    }
}
