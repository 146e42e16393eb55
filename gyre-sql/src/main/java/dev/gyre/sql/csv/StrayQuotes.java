package dev.gyre.sql.csv;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds quotes that were meant as characters, such as ditto marks or inches, and so have joined the rows between them
 * into one cell.
 */
final class StrayQuotes {
    private StrayQuotes() {}

    /** The column of a cell that holds what look like whole rows of a table of {@code width} columns, or -1. */
    static int find(CsvLine line, char separator, int width) {
        for (int i = 0; i < line.size() && width > 1; i++) {
            String cell = line.cell(i);
            if ((cell.indexOf('\n') >= 0 || cell.indexOf('\r') >= 0) && holdsRows(line, i, separator, width)) {
                return i;
            }
        }
        return -1;
    }

    private static boolean holdsRows(CsvLine line, int column, char separator, int width) {
        List<List<String>> parts = Stream.of(line.cell(column).split("\r\n|[\r\n]", -1))
                .map(part -> List.of(part.split(Pattern.quote(String.valueOf(separator)), -1)))
                .toList();
        // The first and the last row, as they would be if the quotes were characters.
        List<String> first = new ArrayList<>(line.cells().subList(0, column));
        first.addAll(parts.getFirst());
        List<String> last = new ArrayList<>(parts.getLast());
        last.addAll(line.cells().subList(column + 1, line.size()));
        List<List<String>> between = parts.subList(1, parts.size() - 1).stream()
                .filter(part -> !part.equals(List.of("")))
                .toList();
        if (first.size() != width || last.size() != width || between.stream().anyMatch(row -> row.size() != width)) {
            return false;
        }
        // An address of two lines can have as many commas by chance, so more must speak for rows.
        boolean ditto = parts.getFirst().getFirst().isBlank()
                && parts.getLast().getLast().isBlank();
        return ditto
                || between.size() > 1
                || IntStream.range(0, width)
                        .anyMatch(i -> CellShape.of(CsvLine.trim(first.get(i))).isValue()
                                && CellShape.of(CsvLine.trim(last.get(i))).isValue());
    }
}
