package dev.gyre.sql.csv;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.gyre.sql.Cell;
import dev.gyre.sql.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;

/** The ways to write rows as CSV: a header, commas, NULL as an empty cell, ISO dates, true and false. */
public enum CsvOutput {
    /** Text that a spreadsheet would run gets an apostrophe before it, and control characters are spelled out. */
    SAFE,
    /** A spreadsheet runs nothing, as with {@link #SAFE}, and reading the output gives the same cells. */
    FILE,
    /** Text as it is, but for control characters. */
    RAW_FOR_TERMINAL,
    /** Text as it is. */
    RAW;

    /** Writes and flushes; the writer stays open. */
    public void write(Rows rows, Writer out) throws IOException {
        Quoting quoting = new Quoting();
        CsvWriter csv = CsvWriter.builder()
                .lineDelimiter(LineDelimiter.LF)
                .quoteStrategy(quoting)
                .build(out);
        try {
            csv.writeRecord(rows.columns().stream().map(this::text).toList());
            rows.forEach(row -> {
                // Bare separators are a blank row to a reader. A lone NULL would be no line at all.
                quoting.marksRow = row.stream().allMatch(Cell.NULL::equals);
                csv.writeRecord(cells(row));
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        csv.flush();
    }

    private List<String> cells(List<Cell> row) {
        return row.stream()
                .map(cell -> cell instanceof Cell.Text(String text) ? text(text) : cell.toString())
                .toList();
    }

    private String text(String text) {
        return switch (this) {
            case SAFE -> Cells.escapeControls(FormulaGuard.add(text));
            case FILE -> FormulaGuard.add(text);
            case RAW_FOR_TERMINAL -> Cells.escapeControls(text);
            case RAW -> text;
        };
    }

    /** Quotes, beyond what the format needs, padding and whatever another dialect would take for a separator. */
    private static final class Quoting implements QuoteStrategy {
        private boolean marksRow;

        @Override
        public boolean quoteEmpty(int line, int column) {
            return marksRow && column == 0;
        }

        @Override
        public boolean quoteValue(int line, int column, String value) {
            return CsvLine.trim(value).length() < value.length()
                    || value.chars().anyMatch(c -> c == ';' || c == '\t' || c == '|');
        }
    }
}
