package dev.gyre.cli;

import dev.gyre.sql.Cell;
import dev.gyre.sql.Rows;
import dev.gyre.sql.csv.Cells;
import dev.gyre.sql.table.HeldRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows in columns, for people: numbers to the right, and NULL as an empty cell. It holds a page of rows at a time. */
final class AlignedTable {
    private static final int PAGE = 1_000;

    /** Characters that a terminal draws two cells wide: East Asian scripts, full-width forms and emoji. */
    private static final Pattern WIDE = Pattern.compile(
            "[\\u1100-\\u115F\\u2E80-\\uA4CF\\uAC00-\\uD7A3\\uF900-\\uFAFF\\uFF00-\\uFF60\\x{20000}-\\x{3FFFD}\\p{IsEmoji_Presentation}]");

    private final List<Cell> header;
    private final Writer out;
    private final int[] widths;
    private final List<List<Cell>> page = new ArrayList<>();
    private long count;

    private AlignedTable(List<String> columns, Writer out) {
        header = columns.stream().<Cell>map(Cell.Text::new).toList();
        this.out = out;
        widths = new int[columns.size()];
    }

    /** Aligned on a terminal, and otherwise CSV. */
    static void show(Rows rows, boolean raw, Terminal terminal) throws IOException {
        if (!terminal.outIsTerminal().getAsBoolean()) {
            terminal.print(rows, raw);
            return;
        }
        AlignedTable table = new AlignedTable(rows.columns(), terminal.out());
        rows.forEach(table::add);
        table.printPage();
        table.out.append("(" + Format.count(table.count, "row") + ")\n").flush();
    }

    /** Rows of numbers and text. */
    static Rows rows(List<String> columns, Stream<List<Object>> rows) {
        return new HeldRows(
                columns,
                rows.map(row -> row.stream()
                                .<Cell>map(value -> value instanceof Number number
                                        ? new Cell.Int(number.longValue())
                                        : new Cell.Text(value.toString()))
                                .toList())
                        .toList());
    }

    private void add(List<Cell> row) {
        if (page.size() == PAGE) {
            try {
                printPage();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        page.add(row);
        count++;
    }

    /** The header is printed for the first page, and again if a later one needs wider columns. */
    private void printPage() throws IOException {
        int[] before = widths.clone();
        Stream.concat(Stream.of(header), page.stream())
                .forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], width(text(row.get(i))))));
        if (!Arrays.equals(before, widths)) {
            printLine(header);
            out.append(IntStream.of(widths).mapToObj("-"::repeat).collect(Collectors.joining("-+-", "", "\n")));
        }
        for (List<Cell> row : page) {
            printLine(row);
        }
        page.clear();
    }

    private void printLine(List<Cell> row) throws IOException {
        out.append(IntStream.range(0, widths.length)
                        .mapToObj(i -> {
                            String text = text(row.get(i));
                            String padding = " ".repeat(widths[i] - width(text));
                            return row.get(i) instanceof Cell.Int || row.get(i) instanceof Cell.Decimal
                                    ? padding + text
                                    : text + padding;
                        })
                        .collect(Collectors.joining(" | "))
                        .stripTrailing())
                .append('\n');
    }

    private static String text(Cell cell) {
        return Cells.escapeControls(cell.toString())
                .replace("\r", "\\r")
                .replace("\n", "\\n")
                .replace("\t", "\\t");
    }

    private static int width(String text) {
        String drawn = text.replaceAll("[\\p{Mn}\\p{Cf}]", "");
        return drawn.codePointCount(0, drawn.length())
                + (int) WIDE.matcher(drawn).results().count();
    }
}
