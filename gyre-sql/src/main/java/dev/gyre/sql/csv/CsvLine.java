package dev.gyre.sql.csv;

import java.util.List;
import java.util.Set;

/**
 * One record of a CSV file.
 *
 * @param number the line it starts on, counted from 1
 * @param cells its cells; those that were not quoted have lost their padding
 * @param marked whether the first cell alone was quoted, which is how a row of NULLs differs from a blank line
 * @param quoted whether any cell was quoted
 * @param afterBlank whether a blank line, or a row of bare separators, stands before it
 */
record CsvLine(long number, List<String> cells, boolean marked, boolean quoted, boolean afterBlank) {
    int size() {
        return cells.size();
    }

    /** A cell, or the empty one past the last. */
    String cell(int index) {
        return index < cells.size() ? cells.get(index) : "";
    }

    /** How many cells are not empty. */
    int filled() {
        int filled = 0;
        for (String cell : cells) {
            filled += cell.isEmpty() ? 0 : 1;
        }
        return filled;
    }

    /** The first column that is not empty, or the one past the last. */
    int firstFilled() {
        int column = 0;
        while (column < cells.size() && cells.get(column).isEmpty()) {
            column++;
        }
        return column;
    }

    CellShape shape(int column) {
        return CellShape.of(trim(cell(column)));
    }

    /** Whether this is a header of several names once more, perhaps after the byte-order mark of a joined file. */
    boolean repeats(CsvLine header) {
        for (int i = Math.max(size(), header.size()) - 1; i >= 0; i--) {
            String cell = cell(i).startsWith("\ufeff") ? cell(i).replaceAll("[\ufeff\"]", "") : cell(i);
            if (!cell.equalsIgnoreCase(header.cell(i))) {
                return false;
            }
        }
        return header.filled() > 1;
    }

    /** With these cells made empty. */
    CsvLine without(Set<String> markers) {
        return markers.isEmpty()
                ? this
                : new CsvLine(
                        number,
                        cells.stream()
                                .map(cell -> markers.contains(trim(cell)) ? "" : cell)
                                .toList(),
                        marked,
                        quoted,
                        afterBlank);
    }

    boolean isBlank() {
        return !marked && filled() == 0;
    }

    /** Drops the spaces at both ends, no-break ones too. */
    static String trim(String text) {
        int from = 0;
        int to = text.length();
        while (from < to && isPadding(text.charAt(from))) {
            from++;
        }
        while (from < to && isPadding(text.charAt(to - 1))) {
            to--;
        }
        return text.substring(from, to);
    }

    private static boolean isPadding(char c) {
        return c <= ' ' ? c == ' ' || c == '\t' : c >= 0xa0 && Character.isSpaceChar(c);
    }
}
