package dev.gyre.sql.query;

import dev.gyre.sql.Cell;
import dev.gyre.sql.Cursor;
import dev.gyre.sql.query.plan.BoundAnswer;
import dev.gyre.sql.query.syntax.SqlWords;
import dev.gyre.sql.table.Column;
import java.util.List;

/** What the key holder can tell of a statement before choosing how to send it. Making one refuses wrong names and types. */
public final class QueryOutline {
    private final BoundAnswer answer;
    private final SqlWords words;

    public QueryOutline(List<NamedTable> tables, String sql, List<Cell> parameters) {
        answer = BoundAnswer.of(
                sql, parameters, tables.stream().map(NamedTable::catalog).toList());
        words = new SqlWords(sql, parameters);
    }

    /** The answer's. */
    public List<Cursor.Heading> columns() {
        return answer.columns().stream()
                .map(column -> new Cursor.Heading(
                        column.name(), Cursor.Type.valueOf(column.type().name()), column.scale()))
                .toList();
    }

    /** Those of a signed integer that holds any value of one of the answer's integer columns. */
    public int bits(int column) {
        return answer.bits().get(column);
    }

    /** Whether its {@link #text} would show a value. */
    public boolean hasConstants() {
        return words.hasConstants();
    }

    /** Whether preparing it may leave a constant visible because this column is clear. */
    public boolean mayExposeBy(Column column) {
        return column.clear() && words.hasConstants() && words.mayComputeOn(column.name());
    }

    /** The SQL with no comments, and with its parameters written in. */
    public String text() {
        return words.text();
    }
}
